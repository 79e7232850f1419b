"""Measured figures beside their targets, as Markdown tables."""

from dataclasses import dataclass

SCORE = "{:.3f}"
SHARE = "{:.1%}"
POINTS = "{:.2f} points"
MILLISECONDS = "{:.1f} ms"
SECONDS = "{:.2f} s"
COUNT = "{:.0f}"
PIXELS = "{:.2f} px"
TIMES = "{:.1f} times"
MEGABYTES = "{:.0f} MB"


@dataclass(frozen=True)
class Figure:
    """`form` formats the value and its target. A value of None could not be measured, and `note` says why."""

    what: str
    value: float | None
    form: str
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def verdict(self) -> str:
        if self.value is None:
            return "not measured"
        if self.at_least is not None:
            return "met" if self.value >= self.at_least else "MISSED"
        if self.at_most is not None:
            return "met" if self.value <= self.at_most else "MISSED"
        return ""

    def cells(self) -> list[str]:
        bounds = (("at least ", self.at_least), ("at most ", self.at_most))
        target = "".join(words + self.form.format(bound) for words, bound in bounds if bound is not None)
        return [self.what, "" if self.value is None else self.form.format(self.value), target, self.verdict, self.note]


@dataclass(frozen=True)
class Table:
    title: str
    figures: list[Figure]

    def markdown(self) -> str:
        rows = [["what", "measured", "target", "verdict", "note"], *(figure.cells() for figure in self.figures)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
        return "\n".join([f"## {self.title}", "", *lines, ""])
