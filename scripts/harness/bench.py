"""Builds programs in several ways, checks their output, and compares their speed,
size and link cost with stock clang LTO. docs/benchmark.md gives the method."""

import argparse
import dataclasses
import json
import re
from pathlib import Path

from . import arguments, arms, measure, programs, results
from .arms import Arm, Contest
from .build import Binary, Builder, Plugin, version
from .programs import Program
from .results import Cell, Row
from .shell import ROOT, Failure, in_parallel, llvm, say
from .workspace import Workspace, locked

PAGE = ROOT / "docs/benchmark.md"
# The page names each of its tables: <!-- table KIND GROUP,GROUP ARM,ARM -->
TABLE = re.compile(r"(?s)(<!-- table (\S+) (\S+) (\S+) -->\n).*?(?=<!-- end of table -->)")


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="held-out,tuning,corpus,shared,cases", options=True)
    add = parser.add_argument
    add("--arms", type=arguments.names, default="all", metavar="A,B",
        help=f"any of {', '.join(arm.name for arm in arms.ARMS)} and budget=VALUE, or the groups "
        "peers, sweep and all (default: all)")
    add("--no-time", action="store_true", help="only count instructions, which needs no quiet core")
    add("--seconds", type=float, default=0.4, metavar="S",
        help="least CPU time spent timing each arm of each program (default: 0.4)")
    add("--links", type=int, default=3, metavar="N",
        help="times that stock and funcspec are linked in turn, for the link time (default: 3)")
    add("--update-docs", action="store_true",
        help="rewrite each table in docs/benchmark.md that this run has every figure for")
    return parser.parse_args()


def count_clones(cell: Cell, binary: Binary) -> None:
    clones, entered = binary.report()["clones"], measure.functions_run(binary.path)
    cell.clones = len(clones)
    cell.clone_bytes = sum(clone["bytes"] for clone in clones)
    cell.clone_bytes_run = sum(clone["bytes"] for clone in clones if clone["symbol"] in entered)


class Entry:
    """One program's way through the benchmark."""

    def __init__(self, contest: Contest, chosen: list[Arm]) -> None:
        self.contest = contest
        self.workspace = contest.builder.workspace
        self.program = contest.builder.program
        self.arms = [arm for arm in chosen if self.program.train or not arm.needs_other_input]
        self.row = Row(self.program.name, self.program.language, self.program.group)
        self.binaries: dict[str, Binary] = {}

    def count(self) -> None:
        workspace, program = self.workspace, self.program
        for arm in self.arms:
            try:
                binary = arm.build(self.contest, arm.name)
                expected = self.contest.builder.expected_output
                measure.check_output(workspace, program, binary.path, expected)
                self.row.arms[arm.name] = cell = Cell(
                    instructions=measure.instructions(workspace, program, binary.path),
                    code_bytes=binary.code_bytes,
                    link_seconds=binary.link_seconds,
                    link_peak_bytes=binary.link_peak_bytes,
                )
                if arm.ours:
                    count_clones(cell, binary)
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

    def time_links(self, count: int) -> None:
        """The earlier links shared the machine, and stock's may be from another day."""
        builder, plugin = self.contest.builder, self.contest.plugin
        if "funcspec" in self.binaries and plugin:
            with measure.pinned():
                rounds = [
                    (builder.link_stock("stock.timed", reuse=False),
                     builder.link_plainly("funcspec.timed", plugin, self.contest.options))
                    for _ in range(count)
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


def update_docs(rows: list[Row], names: list[str]) -> None:
    measured = {row.program: row for row in rows}

    def rewrite(table: re.Match[str]) -> str:
        marker, kind, groups, wanted_arms = table.groups()
        wanted = [program.name for program in programs.select(groups.split(","), hazards=False)]
        if not (set(wanted) <= set(measured) and set(wanted_arms.split(",")) <= set(names)):
            return table[0]
        say(f"rewrote the table of {kind} for {groups} in {PAGE}")
        chosen = [measured[name] for name in wanted]
        return marker + results.TABLES[kind](chosen, wanted_arms.split(","))

    PAGE.write_text(TABLE.sub(rewrite, PAGE.read_text()))


def publish(rows: list[Row], names: list[str], args: argparse.Namespace) -> None:
    rivals = [name for name in names if name not in ("stock", "control")] or ["stock"]
    print(f"Against stock, on {machine()}.\n")
    for arm in rivals:
        print(f"{arm}\n\n{results.programs_table(rows, [arm])}")
    print(results.means_table(rows, rivals))
    if "funcspec" in names:
        print(results.cost_table(rows, ["funcspec"]))
    record = {"machine": machine(), "options": args.options}
    record["programs"] = [dataclasses.asdict(row) for row in rows]
    (args.work / "results.json").write_text(json.dumps(record, indent=1) + "\n")
    say(f"wrote {args.work / 'results.json'}")
    if any(name.startswith("budget=") for name in names):
        from . import plot  # matplotlib takes a second to load

        plot.draw(rows, args.work / "results.svg")
        say(f"wrote {args.work / 'results.svg'}")
    if args.update_docs:
        update_docs(rows, names)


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
            entry.time_links(args.links)
        say(f"[{number}/{len(wanted)}] timed {entry.program.name}")
    publish([entry.row for entry in entries], [arm.name for arm in chosen], args)
    return not any(entry.failed() for entry in entries)
