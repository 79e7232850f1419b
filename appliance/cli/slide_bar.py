"""The bar that shows how far a whole slide is."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from appliance.pipeline import Page
    from appliance.pipeline.slide_run import OnProgress


@contextmanager
def slide_bar(page: "Page") -> Iterator["OnProgress"]:
    """Draws only on a terminal, and is gone before the result is printed."""
    if not (page.whole_slide and sys.stderr.isatty()):
        yield lambda done, total: None
        return

    from rich import progress

    from appliance.cli.terminal import error_console

    name = progress.TextColumn("{task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=error_console(), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(f"{page.name}: outlining", total=None)
        yield lambda done, total: bar.update(task, description=page.name, completed=done, total=total)
