"""What the benchmark measured, and its tables."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Cell:
    """One program built in one way. A field that was not measured is None."""

    error: str | None = None
    instructions: int | None = None
    time_ratio: float | None = None
    code_bytes: int | None = None
    link_seconds: float | None = None
    link_peak_bytes: int | None = None
    clones: int | None = None


@dataclass
class Row:
    program: str
    language: str
    real: bool
    stock_seconds: float | None = None
    arms: dict[str, Cell] = field(default_factory=dict)

    def ratio(self, arm: str, measure: str) -> float | None:
        value = getattr(self.arms.get(arm), measure, None)
        base = 1.0 if measure == "time_ratio" else getattr(self.arms["stock"], measure)
        return value / base if value and base else None


def mean_ratio(rows: list[Row], arm: str, measure: str) -> float | None:
    """The geometric mean, or None unless every row has the figure."""
    if measure == "code_bytes":
        # flang's static run-time library dwarfs a program, and gfortran's is shared.
        rows = [row for row in rows if row.language != "fortran"] or rows
    ratios = [ratio for row in rows if (ratio := row.ratio(arm, measure))]
    return statistics.geometric_mean(ratios) if rows and len(ratios) == len(rows) else None


def markdown(lines: list[list[str]]) -> str:
    """A table whose first line is its header, aligned to be read as plain text too."""
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    text = ""
    for first, *rest in [lines[0], rule, *lines[1:]]:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        text += f"| {' | '.join(cells)} |\n"
    return text


Figure = Callable[[str, str], float | None]


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def table(rows: list[Row], arms: list[str]) -> str:
    """A line for each program, and a mean of the real ones. All figures are against stock."""
    timed = any(row.stock_seconds for row in rows)
    columns = [arm for arm in arms if arm not in ("stock", "control")] or ["stock"]
    has_ours = "funcspec" in arms

    def line(label: str, ratio: Figure, row: Row | None) -> list[str]:
        cells = [label, number(ratio("control", "time_ratio"))][: 1 + timed]
        for arm in columns:
            if row and arm in row.arms and row.arms[arm].error:
                cells.append("fails")
            elif size := ratio(arm, "code_bytes"):
                time = ratio(arm, "time_ratio")
                speed = number(ratio(arm, "instructions"), 3) + (f" / {time:.2f}" if time else "")
                cells.append(f"{speed} / {size - 1:+.0%}")
            else:
                cells.append("-")
        if has_ours:
            cells += growth(row) if row else ["", ""]
            costs = [ratio("funcspec", measure) for measure in ("link_seconds", "link_peak_bytes")]
            cells.append(" / ".join(map(number, costs)))
        return cells

    header = ["Program", "control"][: 1 + timed] + columns + ["Clones", "Bytes", "Link"] * has_ours
    lines = [header] + [line(row.program, row.ratio, row) for row in rows]
    real = [row for row in rows if row.real]
    if len(real) > 1:
        lines.append(line("**Real programs**", lambda *which: mean_ratio(real, *which), None))
    legend = f"Against stock: instructions{' / CPU time' * timed} / code size."
    if has_ours:
        legend += " Clones, Bytes and Link (CPU time / peak memory) are of the `funcspec` arm."
    return f"{legend}\n\n{markdown(lines)}"


def growth(row: Row) -> list[str]:
    ours, stock = row.arms.get("funcspec"), row.arms["stock"]
    if not (ours and ours.code_bytes and stock.code_bytes):
        return ["-", "-"]
    return [str(ours.clones), f"{ours.code_bytes - stock.code_bytes:+,}"]
