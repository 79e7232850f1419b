"""Tables, JSON lines and the progress bar. Results go to stdout and all else to stderr."""

import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_UNWRAPPED_WIDTH = 10_000


def print_json(values: Mapping[str, object]) -> None:
    print(json.dumps(values), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], numeric: Collection[int] = ()) -> None:
    """As wide as it needs: fitted to a narrow terminal, it would cut numbers in two."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        table.add_column(header, justify="right" if index in numeric else "left")
    for row in rows:
        table.add_row(*row)
    Console(width=_UNWRAPPED_WIDTH, markup=False, emoji=False, highlight=False).print(table)


@cache
def error_console() -> "Console":
    """One for all bars, which then stand below each other."""
    from rich.console import Console

    return Console(stderr=True)


@contextmanager
def progress_bar(total: int, *, shown: bool = True) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each image. Draws only on a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield lambda: None
        return

    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=error_console(), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=total)
        yield lambda: progress.advance(task)
