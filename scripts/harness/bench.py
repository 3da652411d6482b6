"""Builds the cases and the corpus in several ways, checks their output, and compares their speed,
size and link cost with stock clang LTO. docs/benchmark.md gives the method."""

import argparse
import dataclasses
import json
import re
import shutil
from pathlib import Path

from . import arguments, arms, measure, programs, results
from .arms import Arm, Contest
from .build import Binary, Builder, Plugin, version
from .programs import Program
from .results import Cell, Row
from .shell import ROOT, Failure, in_parallel, llvm, say
from .workspace import Workspace, locked

PAGE = ROOT / "docs/benchmark.md"
TABLE = re.compile(r"(?s)(?<=<!-- table -->\n).*(?=<!-- end of table -->)")


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="cases,corpus", options=True)
    add = parser.add_argument
    add("--arms", type=arguments.names, default="all", metavar="A,B",
        help=f"any of {', '.join(arm.name for arm in arms.ARMS)} and budget=VALUE, or the groups "
        "peers, sweep and all (default: all)")
    add("--no-time", action="store_true", help="only count instructions, which needs no quiet core")
    add("--seconds", type=float, default=0.4, metavar="S",
        help="least CPU time spent timing each arm of each program (default: 0.4)")
    add("--update-docs", action="store_true",
        help="rewrite the table in docs/benchmark.md, and its plot")
    return parser.parse_args()


class Entry:
    """One program's way through the benchmark."""

    def __init__(self, contest: Contest, chosen: list[Arm]) -> None:
        self.contest = contest
        self.workspace = contest.builder.workspace
        self.program = contest.builder.program
        self.arms = [arm for arm in chosen if self.program.train or not arm.needs_other_input]
        self.row = Row(self.program.name, self.program.language, real=bool(self.program.package))
        self.binaries: dict[str, Binary] = {}

    def count(self) -> None:
        workspace, program = self.workspace, self.program
        for arm in self.arms:
            try:
                binary = arm.build(self.contest, arm.name)
                expected = self.contest.builder.expected_output
                measure.check_output(workspace, program, binary.path, expected)
                self.row.arms[arm.name] = Cell(
                    instructions=measure.instructions(workspace, program, binary.path),
                    code_bytes=binary.code_bytes,
                    link_seconds=binary.link_seconds,
                    link_peak_bytes=binary.link_peak_bytes,
                    clones=len(binary.report()["clones"]) if arm.ours else None,
                )
                self.binaries[arm.name] = binary
            except (Failure, OSError) as failure:
                say(f"{program.name}, {arm.name}: {failure}")
                self.row.arms[arm.name] = Cell(error=str(failure))
                if arm.name == "stock":
                    return

    def time(self, seconds: float) -> None:
        for arm in self.arms[1:]:
            if arm.timed and arm.name in self.binaries:
                pair = self.binaries["stock"].path, self.binaries[arm.name].path
                times = measure.compare_time(self.workspace, self.program, *pair, seconds)
                self.row.stock_seconds, self.row.arms[arm.name].time_ratio = times
        if "funcspec" in self.binaries:
            # The earlier links shared the machine, and stock's may be from another day.
            with measure.pinned():
                rounds = [
                    (self.contest.builder.link_stock("stock.timed", reuse=False),
                     self.contest.funcspec("funcspec.timed"))
                    for _ in range(measure.LEAST_ROUNDS)
                ]
            for name, links in zip(("stock", "funcspec"), zip(*rounds)):
                self.row.arms[name].link_seconds = min(link.link_seconds for link in links)
                self.row.arms[name].link_peak_bytes = min(link.link_peak_bytes for link in links)

    def failed(self) -> bool:
        """A peer that fails is a result. Stock or the plugin failing is an error."""
        vital = [arm.name for arm in self.arms if arm.ours or arm.name == "stock"]
        return any(name not in self.binaries for name in vital)


def machine() -> str:
    model = re.search(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    tools = [version(tool) for tool in (llvm("clang"), "gcc", "ld.gold", "valgrind")]
    return "; ".join([model[1] if model else "unknown CPU", *tools])


def publish(rows: list[Row], names: list[str], args: argparse.Namespace) -> None:
    table = results.table(rows, names)
    print(table, end="")
    record = {"machine": machine(), "options": args.options}
    record["programs"] = [dataclasses.asdict(row) for row in rows]
    (args.work / "results.json").write_text(json.dumps(record, indent=1) + "\n")
    say(f"wrote {args.work / 'results.json'}")
    picture = args.work / "results.svg"
    if args.update_docs or any(name.startswith("budget=") for name in names):
        from . import plot  # matplotlib takes a second to load

        plot.draw(rows, picture)
        say(f"wrote {picture}")
    if args.update_docs:
        # The sweep is in the plot.
        table = results.table(rows, [name for name in names if not name.startswith("budget=")])
        text = f"Measured on: {record['machine']}.\n\n{table}\n"
        text += "![Instructions against code size](benchmark.svg)\n"
        PAGE.write_text(TABLE.sub(lambda _: text, PAGE.read_text()))
        shutil.copy(picture, PAGE.with_suffix(".svg"))
        say(f"rewrote the table in {PAGE}")


def main() -> bool:
    args = parse()
    chosen = arms.select(args.arms if args.no_time else ["control", *args.arms])
    wanted = programs.select(args.programs, hazards=False)
    plugin = Plugin(args.build) if any(arm.ours for arm in chosen) else None
    workspace = Workspace(args.work, wanted)

    def count(program: Program) -> Entry:
        entry = Entry(Contest(Builder(workspace, program), plugin, args.options), chosen)
        with locked(workspace.home(program)):
            entry.count()
        return entry

    entries = []
    for entry in in_parallel(count, wanted, args.jobs):
        entries.append(entry)
        say(f"[{len(entries)}/{len(wanted)}] built and counted {entry.program.name}")
    for number, entry in enumerate([] if args.no_time else entries, 1):
        with locked(workspace.home(entry.program)):
            entry.time(args.seconds)
        say(f"[{number}/{len(wanted)}] timed {entry.program.name}")
    publish([entry.row for entry in entries], [arm.name for arm in chosen], args)
    return not any(entry.failed() for entry in entries)
