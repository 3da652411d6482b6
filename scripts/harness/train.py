"""Trains each program with `funcspec train --pgo` on one input, and times it on another, beside
stock clang LTO and clang's PGO from the same training input. docs/benchmark.md gives the method."""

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
from .shell import Failure, in_parallel, quoted, run, say
from .workspace import Workspace, cached, digest, file_digest, locked

WRAPPERS = {"c": "funcspec-cc", "c++": "funcspec-c++", "fortran": "funcspec-fc"}
# The control is stock once more: what it differs by is noise.
ARMS = ["stock", "control", "pgo", "train"]


@dataclass
class Trainee:
    program: Program
    project: Path
    command: list[str]  # of `funcspec train`, less --prepare or --resume
    binaries: dict[str, Path]
    plain_seconds: float  # of CPU time, for one plain build
    training_seconds: float  # the same for all of training's builds, without the workload's runs
    kept: str = ""
    seconds: dict[str, list[float]] = field(default_factory=dict)

    @property
    def cost(self) -> float:
        return self.training_seconds / self.plain_seconds

    def ratios(self, arm: str, base: str) -> list[float]:
        return sorted(a / b for a, b in zip(self.seconds[arm], self.seconds[base]))

    def ratio(self, arm: str, base: str) -> float:
        return statistics.median(self.ratios(arm, base))


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="held-out", options=True)
    add = parser.add_argument
    add("--measure", default="time", metavar="WHAT", help="what training goes by (default: time)")
    add("--runs", type=arguments.positive, metavar="N",
        help="timed runs of each candidate in training (default: as `funcspec train` decides)")
    add("--rounds", type=arguments.positive, default=15, metavar="N",
        help="timed runs of each arm on the other input (default: 15)")
    add("--no-time", action="store_true", help="only build, which a later run reuses")
    return parser.parse_args()


def plain_build_seconds(plugin: Plugin, project: Path, build: str, *options: str) -> float:
    """Of a clean build through the wrappers, with no clones."""
    command = ["funcspec", "run", *options, "budget=off", "--", "sh", "-c", build]
    return run(command, cwd=project, env=plugin.environment()).cpu_seconds


def build_seconds(log: str) -> float:
    """What `funcspec train` says that its builds have cost."""
    return float(re.findall(r"The builds took ([\d.]+) CPU seconds", log)[-1])


def makefile(workspace: Workspace, program: Program, project: Path) -> str:
    """An ordinary build of the program, with the flags that the other arms have."""

    def rule(target: str, needs: list[str], command: list[str]) -> str:
        output = ["-o", workspace.relative(project / target)]
        line = f"cd {shlex.quote(str(workspace.root))} && {quoted(command + output)}"
        return f"{target}: {' '.join(needs)}\n\t{line.replace('$', '$$')}\n"

    sources = workspace.sources(program)
    objects = [f"{source.stem}.o" for source in sources]
    files = [workspace.relative(project / name) for name in objects]
    link = [WRAPPERS[program.language], *OPTIMIZE, *files, *program.ldflags]
    text = rule("program", objects, link)
    for source, name in zip(sources, objects):
        language = "c" if source.suffix == ".c" else program.language
        command = [WRAPPERS[language], *OPTIMIZE, "-fno-fat-lto-objects", "-w", *program.cflags]
        if language == "fortran":
            command += ["-J", workspace.relative(project), *program.fflags]
        text += rule(name, [], [*command, "-c", workspace.relative(source)])
    return text + "clean:\n\trm -f program *.o\n"


def prepare(workspace: Workspace, program: Program, plugin: Plugin, options: list[str]) -> Trainee:
    """Everything that minds no noise: the peers, and the candidates of the training."""
    if not program.train or program.host:
        raise Failure("it has no second input, or is a library")
    builder = Builder(workspace, program)
    with locked(builder.home):
        stock, pgo = builder.link_stock(), Contest(builder, None, []).pgo("pgo-other", "other")

    project = builder.home / "train"
    here, text = workspace.relative(project), makefile(workspace, program, project)
    # The peers are trained, and all arms are timed, with no locale. Another may take other paths.
    workload = (f"cd {shlex.quote(str(workspace.root))} && export LC_ALL=C EXE={here}/program "
                f"OUT={here}/out && mkdir -p $OUT && {{ {program.train}\n}}")
    command = ["funcspec", "train", "linker=gold", *options, "--pgo", "--clean", "make clean",
               "--run", workload]

    def step() -> tuple[float, float]:
        (project / "Makefile").write_text(text)
        plain = plain_build_seconds(plugin, project, "make", "linker=gold")
        done = run([*command, "--prepare", "candidates"], cwd=project, env=plugin.environment())
        (project / "prepare.log").write_text(done.errors)
        return plain, build_seconds(done.errors)

    key = digest(plugin.key, file_digest(plugin.bin / "funcspec"), text, command)
    with locked(project.with_suffix(".lock")):
        plain, prepared = cached(project, key, step)
    say(f"{program.name}: the candidates took {prepared / plain:.1f} plain builds")
    binaries = dict(zip(ARMS, [stock.path, stock.path, pgo.path, project / "program"]))
    return Trainee(program, project, command, binaries, plain, prepared)


def choose(workspace: Workspace, trainee: Trainee, plugin: Plugin, flags: list[str]) -> None:
    """Lets the training finish. It sees only the training input."""
    command = [*trainee.command, *flags, "--resume", "candidates"]
    done = run(command, cwd=trainee.project, env=plugin.environment())
    (trainee.project / "resume.log").write_text(done.errors + done.output.decode())
    trainee.kept = re.findall(r"(?m)^Kept (.*?), ", done.output.decode())[0]
    trainee.training_seconds += build_seconds(done.errors)
    expected = Builder(workspace, trainee.program).expected_output
    for arm in "pgo", "train":
        measure.check_output(workspace, trainee.program, trainee.binaries[arm], expected)


def time(workspace: Workspace, trainee: Trainee, rounds: int) -> None:
    for first in range(rounds):
        for arm in (ARMS[(first + i) % len(ARMS)] for i in range(len(ARMS))):
            done = measure.execute(workspace, trainee.binaries[arm], trainee.program.run)
            trainee.seconds.setdefault(arm, []).append(done.cpu_seconds)


def table(trainees: list[Trainee]) -> str:
    pairs = [("control", "stock"), ("pgo", "stock"), ("train", "stock"), ("train", "pgo")]
    lines = [["Program", "Kept", *(" / ".join(pair) for pair in pairs), "Quartiles", "Code size",
              "Plain builds"],
             ["---", "---", *["---:"] * (len(pairs) + 3)]]
    sizes = [code_bytes(each.binaries["train"]) / code_bytes(each.binaries["stock"])
             for each in trainees]
    for each, size in zip(trainees, sizes):
        medians = [f"{each.ratio(*pair):.2f}" for pair in pairs]
        ours = each.ratios("train", "stock")
        spread = f"{ours[len(ours) // 4]:.2f} to {ours[-1 - len(ours) // 4]:.2f}"
        lines.append([each.program.name, each.kept, *medians, spread, f"{size - 1:+.0%}",
                      f"{each.cost:.1f}"])
    means = [statistics.geometric_mean(each.ratio(*pair) for each in trainees) for pair in pairs]
    growth = statistics.geometric_mean(sizes) - 1
    cost = statistics.geometric_mean(each.cost for each in trainees)
    lines.append(["Geometric mean", "", *(f"{mean:.3f}" for mean in means), "", f"{growth:+.0%}",
                  f"{cost:.1f}"])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> bool:
    args = parse()
    wanted = programs.select(args.programs, hazards=False)
    plugin, workspace = Plugin(args.build), Workspace(args.work, wanted)

    def try_to_prepare(program: Program) -> Trainee | None:
        try:
            return prepare(workspace, program, plugin, args.options)
        except Failure as failure:
            say(f"{program.name}: {failure}")
            return None

    prepared = [each for each in in_parallel(try_to_prepare, wanted, args.jobs) if each]
    if args.no_time:
        return len(prepared) == len(wanted)

    flags = ["--measure", args.measure, *(["--runs", str(args.runs)] if args.runs else [])]
    timed = []
    for trainee in prepared:
        try:
            with locked(trainee.project.with_suffix(".lock")), measure.pinned():
                choose(workspace, trainee, plugin, flags)
                time(workspace, trainee, args.rounds)
        except Failure as failure:
            say(f"{trainee.program.name}: {failure}")
            continue
        timed.append(trainee)
        say(f"{trainee.program.name}: kept {trainee.kept}, "
            f"{trainee.ratio('train', 'stock'):.2f} of stock's time")
    if timed:
        print(table(timed), end="")
    return len(timed) == len(wanted)
