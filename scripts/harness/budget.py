"""Checks the promise about size. For each program, linker and budget: the executable sections grow
over budget=off by no more than the budget, the report tells the growth, and the output is right.
With budget=off, the code is what the stock toolchain makes."""

import argparse
from collections.abc import Iterator

from . import arguments, measure, programs
from .build import Binary, Builder, Plugin
from .programs import Program
from .results import markdown
from .shell import Failure, in_parallel, llvm, run, say
from .workspace import Workspace, locked

PADDING_BYTES = 64
REPORT_ERROR_BYTES = 128
AUTO_LEAST_BYTES = 16 * 1024
AUTO_PERCENT = 10


def allowed_bytes(budget: str, base_bytes: int) -> int:
    """Worked out from the linked file, so that the plugin's own figure is checked too."""
    if budget == "auto":
        return max(AUTO_LEAST_BYTES, base_bytes * AUTO_PERCENT // 100)
    if budget.endswith("%"):
        return int(base_bytes * float(budget[:-1]) / 100)
    return int(budget[:-1]) * 1024 if budget.endswith("K") else int(budget)


def budgets(text: str) -> list[str]:
    for budget in arguments.names(text):
        allowed_bytes(budget, 0)  # its ValueError becomes a usage message
    return arguments.names(text)


def size_faults(budget: str, base: Binary, binary: Binary) -> Iterator[str]:
    report = binary.report()
    growth = binary.code_bytes - base.code_bytes
    allowed = allowed_bytes(budget, base.code_bytes)
    if report["budget_bytes"] > allowed:
        yield f"took the budget for {report['budget_bytes']} bytes, but it is at most {allowed}"
    if growth > report["budget_bytes"] + PADDING_BYTES:
        yield f"grew by {growth} bytes, past its budget of {report['budget_bytes']}"
    if abs(growth - report["growth_bytes"]) > REPORT_ERROR_BYTES:
        yield f"grew by {growth} bytes, but reported {report['growth_bytes']}"


def text_section(binary: Binary, program: Program) -> bytes:
    path = binary.path.with_name("libcase.so") if program.host else binary.path
    return run([llvm("llvm-objcopy"), "-O", "binary", "--only-section=.text", path, "-"]).output


class Check:
    """One program on one linker."""

    def __init__(self, builder: Builder, plugin: Plugin, linker: str) -> None:
        self.builder = builder
        self.plugin = plugin
        self.linker = linker
        self.label = f"{builder.program.name}, {linker}"
        self.cells: dict[str, str] = {}
        self.faults: list[str] = []
        self.clones = 0

    def link(self, budget: str) -> Binary:
        name = f"check-{self.linker}-{budget.replace('%', 'pc')}"
        options = [f"linker={self.linker}", f"budget={budget}"]
        return self.builder.specialize(name, self.builder.compile(), self.plugin, options)

    def reference(self) -> Binary:
        lld = self.linker == "lld"
        linker = llvm("lld") if lld else self.linker
        flags = [f"-fuse-ld={linker}"]
        if self.builder.program.hazard:  # which LLVM's own specializer would break
            flags.append("-Wl,-plugin-opt=-funcspec-max-clones=0")
        return self.builder.link(f"check-{self.linker}-stock", self.builder.compile(), flags)

    def run(self, chosen: list[str]) -> None:
        workspace, program = self.builder.workspace, self.builder.program
        reference, base = self.reference(), self.link("off")
        expected = self.builder.expected_output
        measure.check_output(workspace, program, base.path, expected)
        if text_section(base, program) != text_section(reference, program):
            self.faults.append("with budget=off, .text is not the stock toolchain's")
        for budget in chosen:
            binary = self.link(budget)
            measure.check_output(workspace, program, binary.path, expected)
            self.faults += [f"budget={budget} {it}" for it in size_faults(budget, base, binary)]
            clones = len(binary.report()["clones"])
            self.cells[budget] = f"{binary.code_bytes - base.code_bytes:+} ({clones})"
            self.clones += clones


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="cases,corpus")
    parser.add_argument("--budgets", type=budgets, default="0,600,2K,5%,auto", metavar="A,B",
                        help="each N, NK, N%% or auto (default: %(default)s)")
    parser.add_argument("--linkers", type=arguments.names, default="gold,lld", metavar="A,B",
                        help="any of gold, bfd, lld and mold (default: %(default)s)")
    return parser.parse_args()


def main() -> bool:
    args = parse()
    plugin = Plugin(args.build)
    wanted = programs.select(args.programs)
    workspace = Workspace(args.work, wanted)

    def perform(check: Check) -> Check:
        try:
            with locked(check.builder.home):
                check.run(args.budgets)
        except (Failure, OSError) as failure:
            check.faults.append(str(failure))
        return check

    checks = [
        Check(Builder(workspace, program), plugin, linker)
        for linker in args.linkers
        for program in wanted
    ]
    for number, check in enumerate(in_parallel(perform, checks, args.jobs), 1):
        say(f"[{number}/{len(checks)}] {check.label}: {'; '.join(check.faults) or 'ok'}")
    lines = [[check.label, *(check.cells.get(it, "-") for it in args.budgets)] for check in checks]
    print(markdown([["Bytes of growth (clones)", *args.budgets], *lines]))
    faults = [f"{check.label}: {fault}" for check in checks for fault in check.faults]
    clones = sum(check.clones for check in checks)
    print(*faults, f"{len(checks)} checks, {clones} clones, {len(faults)} faults", sep="\n")
    return not faults
