"""Trains each program with `funcspec train --pgo` on one input, and times it on another, beside
stock clang LTO and clang's PGO from the same training input. docs/train.md gives the method."""

import argparse
import re
import shlex
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from . import arguments, measure, programs
from .arms import Contest
from .build import OPTIMIZE, Builder, Plugin, code_bytes
from .programs import Program
from .shell import Failure, quoted, run, say
from .workspace import Workspace, cached, digest, file_digest, locked

WRAPPERS = {"c": "funcspec-cc", "c++": "funcspec-c++", "fortran": "funcspec-fc"}
# The control is stock once more: what it differs by is noise.
ARMS = ["stock", "control", "pgo", "train"]


@dataclass
class Result:
    program: Program
    kept: str
    binaries: dict[str, Path]
    seconds: dict[str, list[float]] = field(default_factory=dict)

    def ratio(self, arm: str, base: str) -> float:
        return statistics.median(a / b for a, b in zip(self.seconds[arm], self.seconds[base]))


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="held-out", parallel=False, options=True)
    add = parser.add_argument
    add("--measure", default="time", metavar="WHAT", help="what training goes by (default: time)")
    add("--rounds", type=arguments.positive, default=15, metavar="N",
        help="timed runs of each build (default: 15)")
    add("--no-time", action="store_true", help="only train and build, which a later run reuses")
    return parser.parse_args()


def makefile(workspace: Workspace, program: Program, project: Path) -> str:
    """An ordinary build of the program, with the flags that the other arms have."""

    def rule(target: str, needs: list[str], command: list[str]) -> str:
        output = ["-o", workspace.relative(project / target)]
        line = f"cd {shlex.quote(str(workspace.root))} && {quoted(command + output)}"
        return f"{target}: {' '.join(needs)}\n\t{line.replace('$', '$$')}\n"

    sources = workspace.sources(program)
    objects = [f"{source.stem}.o" for source in sources]
    files = [workspace.relative(project / name) for name in objects]
    text = rule("program", objects, [WRAPPERS[program.language], *OPTIMIZE, *files, *program.ldflags])
    for source, name in zip(sources, objects):
        language = "c" if program.language == "fortran" and source.suffix == ".c" else program.language
        command = [WRAPPERS[language], *OPTIMIZE, "-w", *program.cflags]
        if language == "fortran":
            command += ["-J", workspace.relative(project), *program.fflags]
        text += rule(name, [], [*command, "-c", workspace.relative(source)])
    return text


def train(workspace: Workspace, program: Program, plugin: Plugin, args: argparse.Namespace) -> Path:
    project = workspace.home(program) / "train"
    here, text = workspace.relative(project), makefile(workspace, program, project)
    workload = (f"cd {shlex.quote(str(workspace.root))} && export EXE={here}/program OUT={here}/out "
                f"&& rm -rf $OUT && mkdir $OUT && {{ {program.train}\n}}")
    command = ["funcspec", "train", "linker=gold", *args.options, "--pgo"]
    command += ["--measure", args.measure, "--run", workload]

    def step() -> float:
        (project / "Makefile").write_text(text)
        done = run(command, cwd=project, env=plugin.environment())
        (project / "train.log").write_text(done.errors + done.output.decode())
        return done.cpu_seconds

    key = digest(plugin.key, file_digest(plugin.bin / "funcspec"), text, command)
    say(f"trained {program.name} in {cached(project, key, step):.0f} CPU seconds")
    return project


def prepare(workspace: Workspace, program: Program, plugin: Plugin, args: argparse.Namespace) -> Result:
    if not program.train or program.host:
        raise Failure(f"{program.name} has no second input, or is a library")
    builder = Builder(workspace, program)
    project = train(workspace, program, plugin, args)
    stock, pgo = builder.link_stock(), Contest(builder, None, []).pgo("pgo-other", "other")
    binaries = dict(zip(ARMS, [stock.path, stock.path, pgo.path, project / "program"]))
    for path in pgo.path, project / "program":
        measure.check_output(workspace, program, path, builder.expected_output)
    summary = (project / "funcspec-training/summary.txt").read_text()
    return Result(program, re.findall(r"(?m)^Kept (.*?), ", summary)[0], binaries)


def time(workspace: Workspace, result: Result, rounds: int) -> None:
    with measure.pinned():
        for first in range(rounds):
            for arm in (ARMS[(first + i) % len(ARMS)] for i in range(len(ARMS))):
                done = measure.execute(workspace, result.binaries[arm], result.program.run)
                result.seconds.setdefault(arm, []).append(done.cpu_seconds)


def table(results: list[Result]) -> str:
    pairs = [("control", "stock"), ("pgo", "stock"), ("train", "stock"), ("train", "pgo")]
    lines = [["Program", "Kept", *(f"{arm} / {base}" for arm, base in pairs), "Code size"],
             ["---", "---", *["---:"] * (len(pairs) + 1)]]
    sizes = [code_bytes(each.binaries["train"]) / code_bytes(each.binaries["stock"]) for each in results]
    for result, size in zip(results, sizes):
        ratios = [f"{result.ratio(*pair):.2f}" for pair in pairs]
        lines.append([result.program.name, result.kept, *ratios, f"{size - 1:+.0%}"])
    means = [statistics.geometric_mean(each.ratio(*pair) for each in results) for pair in pairs]
    growth = statistics.geometric_mean(sizes) - 1
    lines.append(["Geometric mean", "", *(f"{mean:.3f}" for mean in means), f"{growth:+.0%}"])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> bool:
    args = parse()
    wanted = programs.select(args.programs, hazards=False)
    plugin, workspace = Plugin(args.build), Workspace(args.work, wanted)
    results = []
    for program in wanted:
        try:
            with locked(workspace.home(program)):
                results.append(prepare(workspace, program, plugin, args))
        except Failure as failure:
            say(f"{program.name}: {failure}")
    for result in [] if args.no_time else results:
        time(workspace, result, args.rounds)
        say(f"timed {result.program.name}")
    if results and not args.no_time:
        print(table(results), end="")
    return len(results) == len(wanted)
