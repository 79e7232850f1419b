"""Files out to a crew, and their outcomes back in the order given."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from appliance.batch.crew import Crew, WorkerLostError
from appliance.batch.job import Analyst
from appliance.batch.outcome import Outcome
from appliance.errors import RefusalError
from appliance.imaging.files import printable
from appliance.imaging.whole_slide import is_slide
from appliance.pipeline import Page

FILES_A_SEAT = 4  # taken up ahead, so that one slow file leaves no worker idle
MOST_FILES = 512
MOST_FILE_BYTES = 1_000_000_000

Part = Callable[[Path, int], list[Outcome]]  # a picture file's outcomes from this page on, or the first of them


def spread(
    files: Iterable[Path], analyst: Analyst, crew: Crew, part: Part, slide: Callable[[Path], Outcome]
) -> Generator[tuple[Path, Outcome], None, None]:
    """`part` is called in other threads. `slide` is called in this one, when a whole slide's turn has come."""
    ahead: deque[tuple[Path, int, Future[list[Outcome]] | None]] = deque()

    def is_full(size: int) -> bool:
        most = min(FILES_A_SEAT * crew.seats, MOST_FILES)
        return len(ahead) >= most or size + sum(each[1] for each in ahead) > MOST_FILE_BYTES

    def oldest() -> Iterator[tuple[Path, Outcome]]:
        path, _, begun = ahead.popleft()
        for outcome in _pages(path, begun, part, analyst) if begun else [slide(path)]:
            yield path, outcome

    threads = ThreadPoolExecutor(MOST_FILES, "file")
    try:
        for path in files:
            whole_slide = analyst.analyser.takes_slides and is_slide(path)
            size = 0 if whole_slide else _size_of(path)
            while ahead and is_full(size):
                yield from oldest()
            ahead.append((path, size, None if whole_slide else threads.submit(part, path, 1)))
        while ahead:
            yield from oldest()
    finally:
        crew.close()
        threads.shutdown(cancel_futures=True)


def _pages(path: Path, begun: Future[list[Outcome]], part: Part, analyst: Analyst) -> Iterator[Outcome]:
    done, pages = 0, 1
    try:
        while done < pages:
            outcomes = part(path, done + 1) if done else begun.result()
            if not outcomes:
                raise WorkerLostError("the file changed while it was being analysed")
            yield from outcomes
            done, pages = outcomes[-1].result.page, outcomes[-1].result.pages
    except WorkerLostError as lost:
        for number in range(done + 1, pages + 1):
            page = Page(printable(path.name), RefusalError(str(lost)), None, number, pages)
            yield Outcome(replace(analyst.outcome(page).result, status="failed"))


def _size_of(path: Path) -> int:
    with suppress(OSError):  # reading it names the cause
        return path.stat().st_size
    return 0
