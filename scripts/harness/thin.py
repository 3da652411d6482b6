"""Measures thin=split against stock ThinLTO. `programs` gives instruction counts and checks the
budget. `python` gives the time and memory of linking CPython: cold, warm and after an edit."""

import argparse
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

from . import arguments, measure, programs
from .budget import size_faults
from .build import Builder, Plugin, code_bytes
from .programs import Program
from .results import markdown
from .shell import Failure, Finished, in_parallel, llvm, run, say
from .workspace import Workspace, locked

THIN = "-flto=thin"
PYTHON = Program("python", "c", [], package="python3.11", version="3.11.2-6+deb12u8")
# The interpreter, its types and the modules written in C; none needs a network or a terminal.
PYTHON_TESTS = """array ast bigaddrspace binascii bisect builtin bytes cmath codecs collections
compile complex coroutines csv deque descr dict exceptions float format fractions functools gc
generators grammar heapq int iter itertools json list long marshal math memoryview operator pickle
range re set sort string struct tuple types unicode unicodedata""".split()
PYTHON_EDIT = ("Objects/listobject", "pop from empty list", "pop from an empty list")


def stock_flags(linker: str) -> list[str]:
    return [THIN, f"-fuse-ld={llvm('lld') if linker == 'lld' else linker}"]


def compare(builder: Builder, plugin: Plugin, linker: str, args: argparse.Namespace) -> list[str]:
    """One line of the table. It fails if the output is wrong or the budget was passed."""
    workspace, program = builder.workspace, builder.program
    objects = builder.compile("thin", [THIN])
    options = [f"linker={linker}", "thin=split", *args.options]
    stock = builder.link(f"thin-{linker}-stock", objects, stock_flags(linker))
    base = builder.specialize(f"thin-{linker}-off", objects, plugin, [*options, "budget=off"])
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


class Python:
    """CPython with its extension modules built in, compiled once and linked in many ways."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.jobs = args.jobs
        self.source = Path("../src") / str(PYTHON.package)
        self.home = Workspace(args.work, [PYTHON]).root / "python"
        self.home.mkdir(exist_ok=True)
        if not (self.home / "pybuilddir.txt").exists():
            self.compile()
        self.inputs = self.expand("Programs/python.o $(LINK_PYTHON_OBJS) $(LINKFORSHARED) $(LIBS) "
                                  "$(MODLIBS) $(SYSLIBS)")

    def compile(self) -> None:
        say("compiling CPython")
        run([self.source / "configure", f"CC={llvm('clang')}", f"AR={llvm('llvm-ar')}",
             "MODULE_BUILDTYPE=static", "OPT=-DNDEBUG -fwrapv -O3", "--without-ensurepip"],
            self.home)
        modules = (self.home / "Modules/Setup.stdlib").read_text()
        # It needs a symbol that the bootstrap interpreter lacks.
        modules = re.sub(r"(?m)^_testinternalcapi .*", "", modules)
        (self.home / "Modules/Setup.local").write_text(modules)
        run(["make", "Makefile"], self.home)
        quick = shlex.join([*stock_flags("lld"), "-Wl,--lto-O0,--thinlto-cache-dir=quick"])
        run(["make", f"-j{self.jobs}", f"CFLAGS_NODIST={THIN}", f"LDFLAGS_NODIST={quick}",
             "python", "pybuilddir.txt"], self.home)

    def expand(self, text: str) -> list[str]:
        done = run(["make", "--silent", "--eval", f"show: ; $(info {text})", "show"], self.home)
        return shlex.split(done.output.decode())

    def link(self, name: str, flags: list[str], plugin: Plugin, edited: bool = False) -> Finished:
        say(f"linking {name}")
        stem, old, new = PYTHON_EDIT
        # Under one name either way, as in a real edit: ThinLTO imports in the order of the paths.
        text = (self.home / self.source / f"{stem}.c").read_text()
        (self.home / "edited.c").write_text(text.replace(old, new) if edited else text)
        run([*self.expand("$(CC) -c $(PY_CORE_CFLAGS)"), THIN, f"-I{self.source}/Objects",
             "edited.c"], self.home)
        inputs = ["edited.o" if word == f"{stem}.o" else word for word in self.inputs]
        command = [llvm("clang"), "-O3", THIN, f"-flto-jobs={self.jobs}", *flags, *inputs]
        return run([*command, "-o", name], self.home, plugin.environment())

    def passed_tests(self, name: str) -> set[str]:
        say(f"testing {name}")
        names = [f"test_{test}" for test in PYTHON_TESTS]
        command = shlex.join([f"./{name}", "-m", "test", f"-j{self.jobs}", *names])
        log = run(["sh", "-c", f"{command} || true"], self.home).output.decode(errors="replace")
        return set(re.findall(r"\] (test_\w+) passed", log))


def steps_run(done: Finished) -> str:
    counts = Counter(re.findall(r"(?m)^ran (optimize|generate) ", done.errors))
    return f"{counts['optimize']}, {counts['generate']}"


def measure_python(args: argparse.Namespace, plugin: Plugin) -> bool:
    python, good = Python(args), True
    lines = [["Linker", "Link", "CPU s", "Peak MB", "Code bytes", "Optimized, generated"]]
    for linker in args.linkers:
        shutil.rmtree(python.home / "cache", ignore_errors=True)
        options = [f"linker={linker}", "thin=split", "cache-dir=cache", "dump=jobs", *args.options]
        links = {"stock": stock_flags(linker)}
        links |= {name: plugin.flags(options) for name in ("cold", "warm", "edited")}
        links["off"] = plugin.flags([*options, "budget=off"])
        for name, flags in links.items():
            done = python.link(f"python-{name}", flags, plugin, edited=name == "edited")
            lines.append([
                linker, name, f"{done.cpu_seconds:.1f}", f"{done.peak_bytes / 1e6:.0f}",
                str(code_bytes(python.home / f"python-{name}")),
                "-" if name == "stock" else steps_run(done),
            ])
            say(" ".join(lines[-1]))
        cold, warm = (python.home / f"python-{name}" for name in ("cold", "warm"))
        if cold.read_bytes() != warm.read_bytes():
            raise Failure(f"{warm} differs from {cold}")
        if not args.no_tests:
            theirs, ours = python.passed_tests("python-stock"), python.passed_tests("python-cold")
            print(f"{linker}: stock passes {len(theirs)} of {len(PYTHON_TESTS)} test files; split "
                  f"fails {', '.join(sorted(theirs - ours)) or 'none'} of those")
            good &= bool(theirs) and theirs <= ours
    print(markdown(lines), end="")
    return good


def main() -> bool:
    parser = arguments.parser(__doc__, programs="sort-callbacks,stb_ds,speex", options=True)
    add = parser.add_argument
    add("subject", choices=["programs", "python"])
    add("--linkers", type=arguments.names, default="gold,lld", metavar="A,B",
        help="any of gold, bfd, lld and mold (default: %(default)s)")
    add("--no-count", action="store_true", help="check the budget and the output only")
    add("--no-tests", action="store_true", help="do not run CPython's tests")
    args = parser.parse_args()
    subject = measure_programs if args.subject == "programs" else measure_python
    return subject(args, Plugin(args.build))
