"""Measures thin=split against stock ThinLTO. `programs` gives instruction counts and checks the
budget. `python` and `cryptopp` give the cost of linking a large program, its tests and speed."""

import argparse

from . import arguments, measure, programs
from .budget import size_faults
from .build import Builder, Objects, Plugin
from .large import ARMS, SUBJECTS, THIN, measure_large, stock_flags
from .programs import Program
from .results import markdown
from .shell import in_parallel, say
from .workspace import Workspace, locked


def record_profile(builder: Builder, objects: Objects, plugin: Plugin, options: list[str]) -> str:
    """Trains on the input that is measured."""
    path = builder.workspace.relative(builder.home / "thin-recording" / "profile")
    recorder = builder.specialize("thin-recording", objects, plugin,
                                  [*options, f"profile-generate={path}"])
    measure.output_of(builder.workspace, builder.program, recorder.path)
    return path


def compare(builder: Builder, plugin: Plugin, linker: str, args: argparse.Namespace) -> list[str]:
    """One line of the table. It fails if the output is wrong or the budget was passed."""
    workspace, program = builder.workspace, builder.program
    objects = builder.compile("thin", [THIN])
    options = [f"linker={linker}", "thin=split", *args.options]
    stock = builder.link(f"thin-{linker}-stock", objects, stock_flags(linker))
    if args.defer:
        objects = builder.defer("thin-deferred", plugin, [THIN])
    base = builder.specialize(f"thin-{linker}-off", objects, plugin, [*options, "budget=off"])
    if args.profile:
        options.append(f"profile-use={record_profile(builder, objects, plugin, options)}")
    split = builder.specialize(f"thin-{linker}-split", objects, plugin, options)
    expected = program.expected or measure.output_of(workspace, program, stock.path)
    measure.check_output(workspace, program, split.path, expected)
    ratio = "-"
    if not args.no_count:
        ours, theirs = (measure.instructions(workspace, program, it.path) for it in (split, stock))
        ratio = f"{ours / theirs:.3f}"
    report = split.report()
    return [
        program.name, linker, ratio, str(len(report["clones"])),
        f"{split.code_bytes - base.code_bytes:+}", f"{report['growth_bytes']:+}",
        str(report["budget_bytes"]), "; ".join(size_faults("auto", base, split)) or "ok",
    ]


def measure_programs(args: argparse.Namespace, plugin: Plugin) -> bool:
    wanted = programs.select(args.programs)
    workspace = Workspace(args.work, wanted)

    def perform(pair: tuple[Program, str]) -> list[str]:
        builder = Builder(workspace, pair[0])
        with locked(builder.home):
            line = compare(builder, plugin, pair[1], args)
        say(" ".join(line))
        return line

    pairs = [(program, linker) for program in wanted for linker in args.linkers]
    lines = list(in_parallel(perform, pairs, args.jobs))
    heads = ["Program", "Linker", "Instructions", "Clones", "Growth", "Reported", "Budget", "Check"]
    print(markdown([heads, *lines]), end="")
    return all(line[-1] == "ok" for line in lines)


def main() -> bool:
    parser = arguments.parser(__doc__, programs="sort-callbacks,stb_ds,speex", options=True)
    add = parser.add_argument
    add("subject", choices=["programs", *SUBJECTS])
    add("--linkers", type=arguments.names, default="gold,lld", metavar="A,B",
        help="any of gold, bfd, lld and mold (default: %(default)s)")
    add("--no-count", action="store_true", help="check the budget and the output only")
    add("--profile", action="store_true", help="link the programs with a profile of their run")
    add("--defer", action="store_true", help="compile them as the wrappers do, for CPU clones")
    add("--no-tests", action="store_true", help="do not run a large program's tests")
    add("--arms", type=arguments.names, default=ARMS, metavar="A,B",
        help=f"of a large program, besides stock (default: {','.join(ARMS[1:])})")
    add("--rounds", type=int, default=3, metavar="N",
        help="of timing; 0 skips a large program's benchmarks (default: %(default)s)")
    add("--keep-links", action="store_true",
        help="use a large program's earlier links, even if the plugin has changed")
    args = parser.parse_args()
    subject = measure_programs if args.subject == "programs" else measure_large
    return subject(args, Plugin(args.build))
