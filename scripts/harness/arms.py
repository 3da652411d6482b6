"""The ways of building a program that the benchmark compares."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .build import GCC, GOLD, Binary, Builder, Objects, Plugin
from .measure import code_digest, execute
from .programs import Program
from .shell import Failure, llvm, run
from .workspace import cached, digest, file_digest

INLINE = "-inline-threshold=1000"
V3 = "-march=x86-64-v3"


class Contest:
    """Builds the arms of one program. A training `input` is "same" or "other"."""

    def __init__(self, builder: Builder, plugin: Plugin | None, options: list[str]) -> None:
        self.builder = builder
        self.plugin = plugin
        self.options = options

    def stock(self, name: str) -> Binary:
        return self.builder.link_stock(name)

    def reordered(self, name: str) -> Binary:
        sorting = "-Wl,--sort-section=name"
        return self.builder.link(name, self.builder.compile(), [GOLD, sorting])

    def forced(self, name: str) -> Binary:
        flags = [GOLD, "-Wl,-plugin-opt=-force-specialization"]
        return self.builder.link(name, self.builder.compile(), flags)

    def inline(self, name: str) -> Binary:
        objects = self.builder.compile("inline", ["-mllvm", INLINE])
        return self.builder.link(name, objects, [GOLD, f"-Wl,-plugin-opt={INLINE}"])

    def v3(self, name: str) -> Binary:
        # Fused multiplications would change the output. flang has no -mno-fma.
        unfused = "-ffp-contract=off" if self.builder.program.language == "fortran" else "-mno-fma"
        return self.builder.link(name, self.builder.compile("v3", [V3, unfused]), [GOLD, V3])

    def gcc(self, name: str) -> Binary:
        # flang accepts old Fortran's mismatched arguments, and gfortran has to be asked.
        flags = ["-std=legacy"] if self.builder.program.language == "fortran" else []
        return self.builder.link(name, self.builder.compile("gcc", flags, GCC), [])

    def hand(self, name: str) -> Binary:
        program = self.builder.program
        assert program.hand
        builder = Builder(self.builder.workspace, replace(program, sources=program.hand))
        return builder.link(name, builder.compile("hand"), [GOLD])

    def pgo(self, name: str, input: str) -> Binary:
        return self.builder.link(name, self._pgo_objects(input), [GOLD])

    def funcspec(
        self, name: str, *options: str, objects: Objects | None = None, depends: str = ""
    ) -> Binary:
        assert self.plugin
        objects = objects or self.builder.compile()
        everything = [*self.options, *options]
        return self.builder.specialize(name, objects, self.plugin, everything, depends)

    def deferred(self, name: str) -> Binary:
        """As the wrappers build it with cpus=auto: vectorizing is put off until the link."""
        assert self.plugin
        return self.funcspec(name, objects=self.builder.defer("deferred", self.plugin))

    def instrumented(self, name: str, objects: Objects | None = None) -> Binary:
        profile = self.builder.workspace.relative(self.builder.home / name / "profile")
        return self.funcspec(name, f"profile-generate={profile}", objects=objects)

    def profile(
        self, name: str, input: str, on_pgo: bool = False, options: Sequence[str] = ()
    ) -> Binary:
        workspace = self.builder.workspace
        objects = self._pgo_objects(input) if on_pgo else None
        trainer = self.instrumented(f"{name}.instrumented" if on_pgo else "instrumented", objects)
        kept = self.train(trainer, name, input)
        use = f"profile-use={workspace.relative(kept)}"
        return self.funcspec(name, use, *options, objects=objects, depends=file_digest(kept))

    def train(self, trainer: Binary, name: str, input: str) -> Path:
        """Runs an instrumented program, and returns its profile."""
        workspace, command = self.builder.workspace, self._command(input)
        kept = self.builder.home / f"{name}.training" / "profile"

        def record() -> None:
            written = trainer.path.with_name("profile")
            written.unlink(missing_ok=True)
            execute(workspace, trainer.path, command)
            if not written.exists():
                raise Failure(f"{trainer.path} wrote no profile")
            shutil.copy(written, kept)

        inputs = [command, self.builder.program.setup, workspace.scripts_in(command)]
        cached(kept.parent, digest(code_digest(trainer.path), inputs), record)
        return kept

    def _command(self, input: str) -> str:
        command = self.builder.program.run if input == "same" else self.builder.program.train
        assert command
        return command

    def _pgo_objects(self, input: str) -> Objects:
        builder, workspace = self.builder, self.builder.workspace
        flags = ["-fprofile-generate"]
        counting = builder.compile("counting", flags)
        trainer = builder.link("pgo.instrumented", counting, [GOLD, *flags])
        directory = builder.home / f"pgo.{input}.counts"
        merged = directory / "merged.profdata"

        def train() -> None:
            raw = workspace.relative(directory / "%m.profraw")
            execute(workspace, trainer.path, self._command(input), f"env LLVM_PROFILE_FILE={raw}")
            run([llvm("llvm-profdata"), "merge", "-o", merged, *directory.glob("*.profraw")])

        key = digest(code_digest(trainer.path), self._command(input), builder.program.setup)
        cached(directory, key, train)
        use = f"-fprofile-use={workspace.relative(merged)}"
        return builder.compile(f"pgo-{input}", [use], depends=key)


@dataclass
class Arm:
    name: str
    build: Callable[[Contest, str], Binary]
    ours: bool = False
    timed: bool = True
    # If stock's objects are linked with just these options, the link can be timed against stock's.
    options: list[str] | None = None

    def applies_to(self, program: Program) -> bool:
        if self.name == "hand":
            return bool(program.hand)
        return bool(program.train) or not self.name.endswith("-other")


def plain_arm(name: str, *options: str) -> Arm:
    return Arm(name, lambda contest, _: contest.funcspec(name, *options), True, True, [*options])


ARMS = [
    Arm("stock", Contest.stock),
    Arm("control", Contest.stock),
    Arm("reordered", Contest.reordered),
    Arm("forced", Contest.forced),
    Arm("inline", Contest.inline),
    Arm("v3", Contest.v3),
    Arm("gcc", Contest.gcc),
    Arm("hand", Contest.hand),
    plain_arm("funcspec"),
    Arm("deferred", Contest.deferred, ours=True),
    Arm("instrumented", Contest.instrumented, ours=True),
    Arm("profile", lambda contest, name: contest.profile(name, "same"), ours=True),
    Arm("profile-other", lambda contest, name: contest.profile(name, "other"), ours=True),
    Arm("pgo", lambda contest, name: contest.pgo(name, "same")),
    Arm("pgo-other", lambda contest, name: contest.pgo(name, "other")),
    Arm("pgo+profile", lambda contest, name: contest.profile(name, "same", True), ours=True),
    Arm("pgo+profile-other", lambda contest, name: contest.profile(name, "other", True), ours=True),
]
SWEEP = ["budget=0", "budget=2K", "budget=6K"]


def budget_arm(option: str) -> Arm:
    def build(contest: Contest, name: str) -> Binary:
        # A percent sign in a file's name would be a pattern to the profilers.
        return contest.funcspec(name.replace("=", "-").replace("%", "pc"), option)

    return Arm(option, build, ours=True, timed=False)


def select(names: list[str]) -> list[Arm]:
    """Stock, which everything is compared with, and then the arms named."""
    known = {arm.name: [arm] for arm in ARMS}
    known |= {name: [budget_arm(name)] for name in SWEEP + names if name.startswith("budget=")}
    known["peers"] = [arm for arm in ARMS if not arm.ours]
    known["sweep"] = [known[name][0] for name in SWEEP]
    known["all"] = ARMS + known["sweep"]
    for name in names:
        if name not in known:
            raise Failure(f"no arm '{name}': choose from {', '.join(known)}, or any budget=VALUE")
    return list({arm.name: arm for name in ["stock", *names] for arm in known[name]}.values())
