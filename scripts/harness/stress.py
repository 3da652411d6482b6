"""Differential testing. Links programs with stress=SEED, compares their output with a plain
build's, and bisects a failure to one clone. A seed always gives the same program and plan."""

import argparse
import os
import random
import shutil
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from . import arguments, generator, measure, programs
from .build import GOLD, Builder, Objects, Plugin
from .programs import Program
from .shell import Failure, in_parallel, llvm, run, say
from .workspace import Workspace, locked

# How objects are compiled decides what the plugin is handed: rolled or vectorized loops, debug
# records, ThinLTO summaries.
COMPILE_FLAGS = [["-O1"], ["-O1", "-g"], ["-O2"], ["-O3"], ["-O2", "-funified-lto", "-g"], ["-Os"]]
SANITIZE = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
CSMITH = ["csmith", "--max-funcs", "6", "--max-block-depth", "3", "--no-argc"]
CSMITH_FLAGS = ["-I/usr/include/csmith", "-fno-inline"]
# Some of csmith's programs never end, and are skipped.
PLAIN_LIMIT_SECONDS = 1
STRESS_LIMIT_SECONDS = 20
MOST_CLONES = 1 << 20


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    fault: str | None = None


@dataclass
class Trial:
    builder: Builder
    objects: Objects
    expected: bytes
    plugin: Plugin
    seed: int
    options: list[str]

    def attempt(self, name: str, *options: str) -> tuple[str | None, list[Any]]:
        """What went wrong, if anything, and the clones that were made."""
        workspace, program = self.builder.workspace, self.builder.program
        clones = []
        try:
            everything = [*self.options, f"stress={self.seed}", *options]
            folder = f"stress-{self.seed}-{name}"
            binary = self.builder.specialize(folder, self.objects, self.plugin, everything)
            clones = binary.report()["clones"]
            measure.check_output(workspace, program, binary.path, self.expected)
        except (Failure, OSError) as failure:
            return str(failure), clones
        return None, clones

    def bisect(self) -> str:
        def fails(limit: int) -> bool:
            return self.attempt("bad", f"limit={limit}")[0] is not None

        if fails(0):
            return "It fails with limit=0 too, so no clone is to blame."
        good, bad = 0, 1
        while not fails(bad):
            if bad > MOST_CLONES:
                return "It did not fail again."
            good, bad = bad, 2 * bad
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (good, middle) if fails(middle) else (middle, bad)
        before = {clone["symbol"] for clone in self.attempt("good", f"limit={good}")[1]}
        after = {clone["symbol"] for clone in self.attempt("bad", f"limit={bad}")[1]}
        added = f", which adds {', '.join(sorted(after - before))}" if after - before else ""
        return f"It passes with limit={good} and fails with limit={bad}{added}."

    def run(self, programs: int) -> Outcome:
        fault, clones = self.attempt("all")
        counts = Counter(programs=programs, clones=len(clones))
        counts["guarded"] = sum(clone["guarded"] for clone in clones)
        counts["regions"] = sum(clone["kind"] == "region" for clone in clones)
        if fault:
            home = self.builder.home
            fault = f"{home.name}, stress={self.seed}: {fault}\n{self.bisect()} See {home}."
        return Outcome(counts, fault)


class Campaign:
    def __init__(self, args: argparse.Namespace, fixed: list[Program]) -> None:
        self.args = args
        self.plugin = Plugin(args.build)
        self.workspace = Workspace(args.work, fixed)

    def fixed(self, program: Program, seed: int) -> Outcome:
        builder = Builder(self.workspace, program)
        with locked(builder.home):
            objects, expected = builder.compile(), builder.expected_output
            return Trial(builder, objects, expected, self.plugin, seed, self.args.options).run(1)

    def random(self, seeds: range) -> Outcome:
        """One executable of new programs, whose files are kept only if it fails."""
        name = f"{self.args.source}-{seeds[0]}"
        program = Program(name, "c", [f"programs/{name}/src/*.c"])
        program.run = f"ulimit -t {STRESS_LIMIT_SECONDS}; $EXE"
        builder = Builder(self.workspace, program)
        shutil.rmtree(builder.home, ignore_errors=True)
        folder = builder.home / "src"
        folder.mkdir(parents=True)
        if self.args.source == "csmith":
            run([*CSMITH, "--seed", str(seeds[0]), "--output", "main.c"], cwd=folder)
            program.cflags = CSMITH_FLAGS
        else:
            for file, text in generator.generate(seeds).items():
                (folder / file).write_text(text)

        expected = self.plain_output(builder)
        outcome = Outcome(Counter(skipped=len(seeds)))
        if expected is not None:
            objects = builder.compile(flags=random.Random(seeds[0]).choice(COMPILE_FLAGS))
            trial = Trial(builder, objects, expected, self.plugin, seeds[0], self.args.options)
            outcome = trial.run(len(seeds))
        if not outcome.fault and not self.args.keep:
            shutil.rmtree(builder.home)
        return outcome

    def plain_output(self, builder: Builder) -> bytes | None:
        """Unoptimized and as one unit, so that it shares no optimizer with the build on trial."""
        plain, program = builder.home / "plain", builder.program
        first, *others = self.workspace.sources(program)
        flags = [*program.cflags, *(f"--include={path}" for path in others)]
        flags += SANITIZE if self.args.sanitize else [GOLD]
        run([llvm("clang"), "-w", *flags, first, "-o", plain])
        try:
            command = f"ulimit -t {PLAIN_LIMIT_SECONDS}; $EXE"
            return measure.execute(self.workspace, plain, command).output
        except Failure:
            if self.args.source == "csmith":
                return None
            raise


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="cases,corpus", options=True)
    add = parser.add_argument
    add("source", choices=["generated", "csmith", "programs"],
        help="this project's generator, csmith, or the programs named by --programs")
    add("--seed", type=arguments.positive, default=1, metavar="N", help="the first seed")
    add("--count", type=arguments.positive, metavar="N",
        help="how many seeds (default: 100, or 2 for each of --programs)")
    add("--batch", type=arguments.positive, default=4, metavar="N",
        help="generated programs in one link (default: 4)")
    add("--sanitize", action="store_true",
        help="build the plain program with ASan and UBSan, which checks the generator")
    add("--keep", action="store_true", help="keep the random programs that pass too")
    return parser.parse_args()


def main() -> bool:
    args = parse()
    fixed = programs.select(args.programs) if args.source == "programs" else []
    campaign = Campaign(args, fixed)
    seeds = range(args.seed, args.seed + (args.count or (2 if fixed else 100)))
    if fixed:
        pairs = [(program, seed) for seed in seeds for program in fixed]
        outcomes = in_parallel(lambda pair: campaign.fixed(*pair), pairs, args.jobs)
    else:
        size = args.batch if args.source == "generated" else 1
        batches = [seeds[start:start + size] for start in range(0, len(seeds), size)]
        outcomes = in_parallel(campaign.random, batches, args.jobs)

    counts: Counter[str] = Counter()

    def summary() -> str:
        names = ["programs", "skipped", "clones", "guarded", "regions", "faults"]
        seconds = sum(os.times()[:4])
        return ", ".join(f"{counts[name]} {name}" for name in names) + f", {seconds:.0f} CPU s"

    for number, outcome in enumerate(outcomes, 1):
        counts += outcome.counts
        if outcome.fault:
            counts["faults"] += 1
            print(f"FAULT {outcome.fault}\n", flush=True)
        if number % 10 == 0:
            say(f"so far: {summary()}")
    print(summary())
    if not counts["clones"]:
        raise Failure("no clone was made, so nothing was tested")
    return not counts["faults"]
