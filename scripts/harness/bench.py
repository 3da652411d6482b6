"""Builds programs in several ways, checks their output, and compares their speed,
size and link cost with stock clang LTO. docs/benchmark.md gives the method."""

import argparse
import dataclasses
import json

from . import arguments, arms, measure, page, programs, results
from .arms import Arm, Contest
from .build import Binary, Builder, Plugin
from .programs import Program
from .results import Cell, Row
from .shell import Failure, in_parallel, say
from .workspace import Workspace, locked


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="held-out,tuning,corpus,shared,cases", options=True)
    add = parser.add_argument
    add("--arms", type=arguments.names, default="all", metavar="A,B",
        help=f"any of {', '.join(arm.name for arm in arms.ARMS)} and budget=VALUE, or the groups "
        "peers, sweep and all (default: all)")
    add("--no-time", action="store_true", help="only count instructions, which needs no quiet core")
    add("--no-count", action="store_true", help="only time, without cachegrind")
    add("--seconds", type=float, default=1, metavar="S",
        help="least CPU time spent timing each arm of each program (default: 1)")
    add("--links", type=int, default=3, metavar="N",
        help="times that stock and funcspec are linked in turn, for the link time "
        "(default: 3)")
    add("--update-docs", action="store_true",
        help="rewrite each table in docs/benchmark.md that this run has every figure for")
    return parser.parse_args()


def count_clones(cell: Cell, binary: Binary) -> None:
    report = binary.report()
    clones = report["clones"]
    cell.clones = len(clones)
    cell.predicted_ratio = max(1 - report["saved_cycles"] / (report.get("run_cycles") or 1), 0.01)
    if cell.instructions:
        entered = measure.functions_run(binary.path)
        cell.clone_bytes = sum(clone["bytes"] for clone in clones)
        cell.clone_bytes_run = sum(clone["bytes"] for clone in clones if clone["symbol"] in entered)


class Entry:
    """One program's way through the benchmark."""

    def __init__(self, contest: Contest, chosen: list[Arm]) -> None:
        self.contest = contest
        self.workspace = contest.builder.workspace
        self.program = contest.builder.program
        self.arms = [arm for arm in chosen if arm.applies_to(self.program)]
        self.row = Row(self.program.name, self.program.language, self.program.group)
        self.binaries: dict[str, Binary] = {}

    def build(self, counting: bool) -> None:
        workspace, program = self.workspace, self.program
        for arm in self.arms:
            try:
                binary = arm.build(self.contest, arm.name)
                expected = self.contest.builder.expected_output
                measure.check_output(workspace, program, binary.path, expected)
                self.row.arms[arm.name] = cell = Cell(code_bytes=binary.code_bytes)
                if counting:
                    cell.instructions = measure.instructions(workspace, program, binary.path)
                if arm.ours:
                    count_clones(cell, binary)
                self.binaries[arm.name] = binary
            except (Failure, OSError) as failure:
                say(f"{program.name}, {arm.name}: {failure}")
                self.row.arms[arm.name] = Cell(error=str(failure))
                if arm.name == "stock":
                    return

    def time(self, seconds: float) -> None:
        names = [arm.name for arm in self.arms if arm.timed and arm.name in self.binaries]
        if names:
            paths = [self.binaries[name].path for name in names]
            times = measure.compare_time(self.workspace, self.program, paths, seconds)
            self.row.stock_seconds, ratios = times
            for name, ratio in zip(names, ratios):
                self.row.arms[name].time_ratio = ratio

    def time_links(self, count: int) -> None:
        """Earlier links shared the machine, wrote a report, or are from another day."""
        builder, plugin = self.contest.builder, self.contest.plugin
        options = {arm.name: [*self.contest.options, *arm.options]
                   for arm in self.arms if arm.options is not None and arm.name in self.binaries}
        if not (options and plugin):
            return
        with measure.pinned():
            rounds = [
                [builder.link_stock("stock.timed", reuse=False),
                 *(builder.link_plainly("funcspec.timed", plugin, own) for own in options.values())]
                for _ in range(count)
            ]
        for name, links in zip(["stock", *options], zip(*rounds)):
            self.row.arms[name].link_seconds = min(link.link_seconds for link in links)
            self.row.arms[name].link_peak_bytes = min(link.link_peak_bytes for link in links)

    def failed(self) -> bool:
        """A peer that fails is a result. Stock or the plugin failing is an error."""
        vital = [arm.name for arm in self.arms if arm.ours or arm.name == "stock"]
        return any(name not in self.binaries for name in vital)


def update_docs(rows: list[Row], names: list[str]) -> None:
    measured = {row.program: row for row in rows}

    def table(kind: str, wanted: list[Program], wanted_arms: list[str]) -> str | None:
        chosen = [measured[program.name] for program in wanted if program.name in measured]
        complete = len(chosen) == len(wanted) and set(wanted_arms) <= set(names)
        if not complete or kind not in results.TABLES or not results.has_figures(kind, chosen):
            return None
        return results.TABLES[kind](chosen, wanted_arms)

    page.update(table)


def publish(rows: list[Row], names: list[str], args: argparse.Namespace) -> None:
    rivals = [name for name in names if name not in ("stock", "control")] or ["stock"]
    print(f"Against stock, on {page.machine()}.\n")
    for arm in rivals:
        print(f"{arm}\n\n{results.programs_table(rows, [arm])}")
    print(results.means_table(rows, rivals))
    if "funcspec" in names and not args.no_count:
        print(f"funcspec\n\n{results.cost_table(rows, ['funcspec'])}")
    record = {"machine": page.machine(), "options": args.options}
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

    def build(program: Program) -> Entry:
        entry = Entry(Contest(Builder(workspace, program), plugin, args.options), chosen)
        with locked(workspace.home(program)):
            entry.build(counting=not args.no_count)
        return entry

    entries = []
    for entry in in_parallel(build, wanted, args.jobs):
        entries.append(entry)
        say(f"[{len(entries)}/{len(wanted)}] built {entry.program.name}")
    for number, entry in enumerate([] if args.no_time else entries, 1):
        with locked(workspace.home(entry.program)):
            entry.time(args.seconds)
            entry.time_links(args.links)
        say(f"[{number}/{len(wanted)}] timed {entry.program.name}")
    publish([entry.row for entry in entries], [arm.name for arm in chosen], args)
    return not any(entry.failed() for entry in entries)
