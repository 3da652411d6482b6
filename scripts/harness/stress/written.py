"""The campaigns on programs that others wrote: the cases, the corpus and csmith's."""

import argparse
import random
import shutil

from .. import measure
from ..build import GOLD, Builder, Objects, Plugin
from ..programs import Program
from ..shell import Failure, llvm, run
from ..workspace import Workspace, locked
from .recipe import LEVELS
from .trial import SANITIZE, Attempt, Outcome, bisect

CSMITH = ["csmith", "--max-funcs", "6", "--max-block-depth", "3", "--no-argc"]
CSMITH_FLAGS = ["-I/usr/include/csmith", "-fno-inline"]
# Some of csmith's programs never end, and are skipped.
PLAIN_LIMIT_SECONDS = 1
STRESS_LIMIT_SECONDS = 20


class Campaign:
    def __init__(self, args: argparse.Namespace, programs: list[Program]) -> None:
        self.args = args
        self.plugin = Plugin(args.build)
        self.workspace = Workspace(args.work, programs)

    def stress(self, builder: Builder, objects: Objects, expected: bytes, seed: int) -> Outcome:
        def attempt(suffix: str, *more: str) -> Attempt:
            result = Attempt()
            try:
                options = [*self.args.options, f"stress={seed}", *more]
                name = f"stress-{seed}-{suffix}"
                binary = builder.specialize(name, objects, self.plugin, options)
                result.clones = binary.report()["clones"]
                measure.check_output(self.workspace, builder.program, binary.path, expected)
            except (Failure, OSError) as failure:
                result.fault = str(failure)
            return result

        whole, outcome, home = attempt("all"), Outcome(), builder.home
        outcome.counts["programs"] = 1
        outcome.counts["specialized"] = int(bool(whole.clones))
        outcome.count_clones(whole)
        if whole.fault:
            advice = f"{bisect(attempt)} " if self.args.bisect else ""
            outcome.add_fault(f"{home.name}, stress={seed}: {whole.fault}\n{advice}See {home}.")
        return outcome

    def listed(self, program: Program, seed: int) -> Outcome:
        builder = Builder(self.workspace, program)
        with locked(builder.home):
            return self.stress(builder, builder.compile(), builder.expected_output, seed)

    def csmith(self, seed: int) -> Outcome:
        name = f"csmith-{seed}"
        program = Program(name, "c", [f"programs/{name}/main.c"], cflags=CSMITH_FLAGS)
        program.run = f"ulimit -t {STRESS_LIMIT_SECONDS}; $EXE"
        builder = Builder(self.workspace, program)
        home, outcome = builder.home, Outcome()
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        run([*CSMITH, "--seed", str(seed), "--output", "main.c"], cwd=home)
        flags = SANITIZE if self.args.sanitize else [GOLD]
        run([llvm("clang"), "-w", *CSMITH_FLAGS, *flags, "main.c", "-o", "plain"], cwd=home)
        try:
            command = f"ulimit -t {PLAIN_LIMIT_SECONDS}; $EXE"
            expected = measure.execute(self.workspace, home / "plain", command).output
        except Failure:
            outcome.counts["skipped"] = 1
        else:
            objects = builder.compile(flags=[random.Random(seed).choice(LEVELS)])
            outcome = self.stress(builder, objects, expected, seed)
        if not outcome.messages and not self.args.keep:
            shutil.rmtree(home)
        return outcome
