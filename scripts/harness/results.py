"""What the benchmark measured, and its tables. Each table answers one question, with every figure
a ratio to stock."""

import statistics
from dataclasses import dataclass, field

# A program that saves less than this share of its instructions has gained nothing.
LEAST_GAIN = 0.005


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
    predicted_ratio: float | None = None  # of the run's time, by the link's report
    clone_bytes: int = 0
    clone_bytes_run: int = 0  # of the clones that the measured run entered


@dataclass
class Row:
    program: str
    language: str
    group: str
    stock_seconds: float | None = None
    arms: dict[str, Cell] = field(default_factory=dict)

    def ratio(self, arm: str, measure: str) -> float | None:
        value = getattr(self.arms.get(arm), measure, None)
        base = 1.0 if measure.endswith("_ratio") else getattr(self.arms["stock"], measure)
        return value / base if value and base else None


def mean_ratio(rows: list[Row], arm: str, measure: str) -> float | None:
    """The geometric mean, or None unless every row has the figure."""
    if measure == "code_bytes":
        # flang's static run-time library dwarfs a program, and gfortran's is shared.
        rows = [row for row in rows if row.language != "fortran"] or rows
    ratios = [ratio for row in rows if (ratio := row.ratio(arm, measure))]
    return statistics.geometric_mean(ratios) if rows and len(ratios) == len(rows) else None


def worst_ratio(rows: list[Row], arm: str, measure: str) -> float | None:
    return max((ratio for row in rows if (ratio := row.ratio(arm, measure))), default=None)


def markdown(lines: list[list[str]]) -> str:
    """A table whose first line is its header, aligned to be read as plain text too."""
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    text = ""
    for first, *rest in [lines[0], rule, *lines[1:]]:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        text += f"| {' | '.join(cells)} |\n"
    return text


def without_empty_columns(lines: list[list[str]]) -> list[list[str]]:
    columns = [column for column in zip(*lines) if set(column[1:]) != {"-"}]
    return [list(line) for line in zip(*columns)]


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def growth(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio - 1:+.1%}"


def share_run(cells: list[Cell]) -> str:
    total = sum(cell.clone_bytes for cell in cells)
    return f"{sum(cell.clone_bytes_run for cell in cells) / total:.0%}" if total else "-"


def by_group(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.group: [other for other in rows if other.group == row.group] for row in rows}


def programs_table(rows: list[Row], arms: list[str]) -> str:
    """What does one arm do to each program?"""
    (arm,) = arms
    lines = [["Program", "Predicted", "Instructions", "CPU time", "Noise", "Code size", "Bytes",
              "Clones", "Bytes that run", "Link time"]]
    for row in rows:
        cell, stock = row.arms.get(arm), row.arms["stock"]
        if cell and cell.code_bytes and stock.code_bytes:
            lines.append([
                row.program,
                number(cell.predicted_ratio, 3),
                number(row.ratio(arm, "instructions"), 3),
                number(cell.time_ratio),
                number(row.ratio("control", "time_ratio")),
                growth(row.ratio(arm, "code_bytes")),
                f"{cell.code_bytes - stock.code_bytes:+,}",
                number(cell.clones, 0),
                share_run([cell]),
                number(row.ratio(arm, "link_seconds")),
            ])
        elif cell:
            lines.append([row.program, "fails"] + ["-"] * (len(lines[0]) - 2))
    for group, members in by_group(rows).items():
        if group != "cases" and len(members) > 2:  # the cases were written to show gains
            lines.append([
                f"Mean of {group}",
                number(mean_ratio(members, arm, "predicted_ratio"), 3),
                number(mean_ratio(members, arm, "instructions"), 3),
                number(mean_ratio(members, arm, "time_ratio")),
                number(mean_ratio(members, "control", "time_ratio")),
                growth(mean_ratio(members, arm, "code_bytes")),
                "-",
                "-",
                share_run([row.arms[arm] for row in members if arm in row.arms]),
                number(mean_ratio(members, arm, "link_seconds")),
            ])
    return markdown(without_empty_columns(lines)) if lines[1:] else ""


def times_table(rows: list[Row], arms: list[str]) -> str:
    """Which way of building makes each program fastest?"""
    arms = ["control", *arms]
    lines = [["Program", *(f"`{arm}`" for arm in arms)]]
    for row in rows:
        lines.append([row.program, *(number(row.ratio(arm, "time_ratio")) for arm in arms)])
    lines.append(["Mean", *(number(mean_ratio(rows, arm, "time_ratio"), 3) for arm in arms)])
    lines.append(["Code size", *(growth(mean_ratio(rows, arm, "code_bytes")) for arm in arms)])
    return markdown(lines)


def means_table(rows: list[Row], arms: list[str]) -> str:
    """How much faster and larger does each arm make each group of programs?"""
    lines = [["Programs", "Arm", "Instructions", "CPU time", "Code size"]]
    for group, members in by_group(rows).items():
        for arm in arms:
            lines.append([
                f"{group} ({len(members)})",
                arm,
                number(mean_ratio(members, arm, "instructions"), 3),
                number(mean_ratio(members, arm, "time_ratio")),
                growth(mean_ratio(members, arm, "code_bytes")),
            ])
    return markdown(without_empty_columns(lines))


def cost_table(rows: list[Row], arms: list[str]) -> str:
    """What does one arm cost, above all where it gains nothing?"""
    (arm,) = arms
    columns = [[
        "", f"Programs that gain under {LEAST_GAIN:.1%}", "Their code size", "Clone bytes that run",
        "Link time", "Link time, the worst", "Link memory", "Instructions, the worst",
        "CPU time, the worst", "The same for `control`",
    ]]
    for group, members in by_group(rows).items():
        idle = [row for row in members if (row.ratio(arm, "instructions") or 0) > 1 - LEAST_GAIN]
        columns.append([
            group,
            f"{len(idle)} of {len(members)}",
            growth(mean_ratio(idle, arm, "code_bytes")),
            share_run([row.arms[arm] for row in members if arm in row.arms]),
            number(mean_ratio(members, arm, "link_seconds")),
            number(worst_ratio(members, arm, "link_seconds")),
            number(mean_ratio(members, arm, "link_peak_bytes")),
            number(worst_ratio(members, arm, "instructions"), 3),
            number(worst_ratio(members, arm, "time_ratio")),
            number(worst_ratio(members, "control", "time_ratio")),
        ])
    return markdown([list(line) for line in zip(*without_empty_columns(columns))])


TABLES = {"programs": programs_table, "times": times_table, "cost": cost_table}


def has_figures(kind: str, rows: list[Row]) -> bool:
    """Whether the run took the measurements that a table of this kind is about."""
    stock = rows[0].arms["stock"]
    needs = {"programs": stock.instructions, "times": stock.time_ratio}
    return bool(needs.get(kind, stock.instructions and stock.link_seconds))
