"""Speed against size: a line for the plugin as its budget grows, and a point for each peer."""

import math
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .results import Row

PEERS = {"forced": "v", "inline": "s", "gcc": "D", "pgo": "^", "profile": "*"}
COLUMNS = 5


def draw(rows: list[Row], path: Path) -> None:
    columns = min(COLUMNS, len(rows))
    lines = math.ceil(len(rows) / columns)
    figure = Figure(figsize=(max(7, 2.6 * columns), 2.1 * lines + 1), layout="constrained")
    legend = {}
    for index, row in enumerate(rows):
        axes = figure.add_subplot(lines, columns, index + 1, title=row.program)
        points = {
            arm: (100 * (size - 1), count)
            for arm in row.arms
            if (size := row.ratio(arm, "code_bytes")) and (count := row.ratio(arm, "instructions"))
        }
        if row.language == "fortran":
            points.pop("gcc", None)  # its size leaves out the run-time library
        ours = [arm for arm in points if arm == "funcspec" or arm.startswith("budget=")]
        axes.axhline(1, color="0.8", linewidth=1, zorder=0)
        axes.axvline(0, color="0.8", linewidth=1, zorder=0)
        if ours:
            curve = zip(*sorted(points[arm] for arm in ours))
            legend["funcspec, by budget"] = axes.plot(*curve, "o-", color="C0", markersize=4)[0]
        for colour, (arm, marker) in enumerate(PEERS.items(), 1):
            if arm in points:
                legend[arm] = axes.plot(*points[arm], marker, color=f"C{colour}")[0]
    figure.supxlabel("Code size over stock, %")
    figure.supylabel("Instructions, as a share of stock")
    figure.suptitle(" ")  # keeps a strip free for the legend
    figure.legend(legend.values(), legend, loc="upper center", ncol=len(PEERS) + 1, frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "funcspec"}):
        figure.savefig(path, metadata={"Date": None})
