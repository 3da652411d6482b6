"""Two large programs, CPython and Crypto++, under stock ThinLTO, clang's PGO and split links.

A program's own build system compiles it once, and keeps each file's unoptimized bitcode. The
flavours for PGO start from that. Under WORK/large/NAME/arms, each link has a folder, and is made
again only if its command or the plugin has changed.
"""

import argparse
import json
import re
import shlex
import shutil
import statistics
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .build import Plugin, code_bytes
from .programs import Program
from .results import markdown
from .shell import Failure, Finished, in_parallel, llvm, run, say
from .workspace import Workspace, cached, digest, file_digest

THIN = "-flto=thin"
KEEP_BITCODE = "-save-temps=obj"
ARMS = ["stock", "split", "warm", "profile", "pgo", "pgo+split"]


def stock_flags(linker: str) -> list[str]:
    return [THIN, f"-fuse-ld={llvm('lld') if linker == 'lld' else linker}"]


@dataclass
class Benchmark:
    name: str
    arguments: list[str]
    figures: str | None = None  # a pattern for the times that it prints; or else its CPU time
    rates: bool = False  # the figures are the inverse of times

    def time_of(self, done: Finished) -> float:
        if not self.figures:
            return done.cpu_seconds
        found = re.findall(self.figures, done.output.decode(errors="replace"))
        if not found:
            raise Failure(f"{self.name} printed no result")
        mean = statistics.geometric_mean(map(float, found))
        return 1 / mean if self.rates else mean


class Subject(ABC):
    """Commands run in `home`, and executables must lie there to find their data."""

    program: Program
    driver: str
    benchmarks: list[Benchmark]

    def __init__(self, work: Path, jobs: int) -> None:
        self.jobs = jobs
        root = Workspace(work, [self.program]).root
        self.source = root / "src" / str(self.program.package)
        self.home = root / "large" / self.program.name
        key = digest(self.program.version, llvm("clang"))
        self.inputs: list[str] = cached(self.home, key, self.compile)

    def expand(self, text: str, *variables: str) -> list[str]:
        command = ["make", "--silent", *variables, "--eval", f"show: ; $(info {text})", "show"]
        return shlex.split(run(command, self.home).output.decode().strip().splitlines()[-1])

    def output_of(self, *command: str) -> str:
        """Whether or not it succeeds."""
        done = run(["sh", "-c", f"{shlex.join(command)} || true"], self.home)
        return done.output.decode(errors="replace")

    @abstractmethod
    def compile(self) -> list[str]:
        """Returns the words of the link."""

    @abstractmethod
    def train(self, executable: str) -> None: ...

    @abstractmethod
    def passed_tests(self, executable: str) -> list[str]: ...


class Python(Subject):
    """With its extension modules built in."""

    program = Program("python", "c", [], package="python3.11", version="3.11.2-6+deb12u8")
    driver = llvm("clang")
    # The interpreter, its types and the modules written in C; none needs a network or a terminal.
    tests = """array ast bigaddrspace binascii bisect builtin bytes cmath codecs collections compile
    complex coroutines csv deque descr dict exceptions float format fractions functools gc
    generators grammar heapq int iter itertools json list long marshal math memoryview operator
    pickle range re set sort string struct tuple types unicode unicodedata""".split()
    # The quicker half of what its own build trains on.
    training = """array base64 binascii binop bisect bytes cmath collections complex dataclasses
    difflib float fstring functools generators heapq int json long operator ordered_dict pprint re
    set struct""".split()

    def __init__(self, work: Path, jobs: int) -> None:
        super().__init__(work, jobs)
        tools = self.source / "Tools"
        self.benchmarks = [
            Benchmark("var_access", [f"{tools}/scripts/var_access_benchmark.py"], r"([\d.]+) ns"),
            Benchmark("stringbench", [f"{tools}/stringbench/stringbench.py", "-u", "dna", "join"],
                      r"(?m)^\S+\t([\d.]+)\t.*TOTAL"),
            Benchmark("sortperf", ["-m", "test.sortperf", "17", "18", "1"]),
        ]

    def compile(self) -> list[str]:
        say("compiling CPython")
        run([self.source / "configure", f"CC={self.driver}", f"AR={llvm('llvm-ar')}",
             "MODULE_BUILDTYPE=static", "OPT=-DNDEBUG -fwrapv -O3", "--without-ensurepip"],
            self.home)
        modules = (self.home / "Modules/Setup.stdlib").read_text()
        # It needs a symbol that the bootstrap interpreter lacks.
        modules = re.sub(r"(?m)^_testinternalcapi .*", "", modules)
        (self.home / "Modules/Setup.local").write_text(modules)
        run(["make", "Makefile"], self.home)
        quick = shlex.join([*stock_flags("lld"), "-Wl,--lto-O0,--lto-CGO0,--thinlto-cache-dir=O0"])
        run(["make", f"-j{self.jobs}", f"CFLAGS_NODIST={THIN} {KEEP_BITCODE}",
             f"LDFLAGS_NODIST={quick}", "python", "pybuilddir.txt"], self.home)
        return self.expand("Programs/python.o $(LINK_PYTHON_OBJS) $(LINKFORSHARED) $(LIBS) "
                           "$(MODLIBS) $(SYSLIBS)")

    def train(self, executable: str) -> None:
        self.output_of(executable, "-m", "test", "--pgo", *(f"test_{it}" for it in self.training))

    def passed_tests(self, executable: str) -> list[str]:
        names = [f"test_{test}" for test in self.tests]
        log = self.output_of(executable, "-m", "test", f"-j{self.jobs}", *names)
        return re.findall(r"\] (test_\w+) passed", log)


class Cryptopp(Subject):
    """cryptest, which holds the whole library, its validation suite and its benchmarks."""

    program = Program("cryptopp", "c++", [], package="libcrypto++", version="8.7.0+git220824-1")
    driver = llvm("clang++")
    benchmarks = [
        Benchmark(name, [command, "0.02"], r"Geometric Average: ([\d.]+)", rates=True)
        for name, command in [("hashes", "b1"), ("ciphers", "b2"), ("public keys", "b3"),
                              ("elliptic curves", "b4")]
    ]

    def compile(self) -> list[str]:
        say("compiling Crypto++")
        shutil.copytree(self.source, self.home, dirs_exist_ok=True)
        # Its makefile detects no CPU features if a goal's name holds "zip", as gzip.o does.
        variables = [f"CXX={self.driver}", "CXXFLAGS=-DNDEBUG -g0 -O3 -w", "DETECT_FEATURES=1"]
        objects = self.expand("$(TESTOBJS) $(LIBOBJS)", *variables)
        shutil.copy(self.home / "adhoc.cpp.proto", self.home / "adhoc.cpp")
        commands = run(["make", "--dry-run", *variables, *objects], self.home).output.decode()

        def compile_one(line: str) -> None:
            run([*shlex.split(line), THIN, KEEP_BITCODE], self.home)
            (self.home / line.split()[-1]).with_suffix(".ii").unlink()

        lines = [line for line in commands.splitlines() if line.startswith(self.driver)]
        list(in_parallel(compile_one, lines, self.jobs))
        return [*objects, "-pthread"]

    def train(self, executable: str) -> None:
        self.output_of(executable, "v")

    def passed_tests(self, executable: str) -> list[str]:
        """Many lines hold random data, so each is known by its place."""
        verdicts = re.findall(r"(?m)^(passed|FAILED|All tests passed)",
                              self.output_of(executable, "v"))
        return [f"{place} {it}" for place, it in enumerate(verdicts) if it != "FAILED"]


SUBJECTS: dict[str, type[Subject]] = {"python": Python, "cryptopp": Cryptopp}


class Arms:
    def __init__(self, subject: Subject, plugin: Plugin, args: argparse.Namespace) -> None:
        self.subject, self.plugin, self.options = subject, plugin, args.options
        self.home = subject.home
        self.plugin_key = "" if args.keep_links else plugin.key

    def recompile(self, flavour: str, flags: list[str]) -> list[str]:
        def compile_one(word: str) -> str:
            if not word.endswith(".o"):
                return word
            made = f"{flavour}/{word.replace('/', '-')}"
            run([self.subject.driver, "-O3", "-w", *flags, "-c", f"{word[:-2]}.bc", "-o", made],
                self.home)
            return made

        def compile_all() -> list[str]:
            say(f"compiling for {flavour}")
            return list(in_parallel(compile_one, self.subject.inputs, self.subject.jobs))

        return list(cached(self.home / flavour, digest(flags), compile_all))

    def pgo_inputs(self) -> list[str]:
        def train() -> None:
            flags = ["-fprofile-generate=counts"]
            # Archives are not compiled again, and hold bitcode.
            command = [self.subject.driver, *stock_flags("lld"), *flags]
            run([*command, *self.recompile("counting", flags), "-o", "counter"], self.home)
            self.subject.train("./counter")
            run([llvm("llvm-profdata"), "merge", "counts", "-o", "counts/profdata"], self.home)

        cached(self.home / "counts", "trained", train)
        return self.recompile("pgo", [THIN, "-fprofile-use=counts/profdata"])

    def profile(self, linker: str) -> str:
        def train() -> None:
            self.split("recording", linker, [f"profile-generate={path}"], self.subject.inputs)
            self.subject.train(f"./{linker}-recording")

        path = f"profiles/{linker}/funcspec.profile"
        cached((self.home / path).parent, "trained", train)
        return path

    def link(self, name: str, flags: list[str], inputs: list[str], depends: object = None) -> Any:
        command = [self.subject.driver, "-O3", THIN, f"-flto-jobs={self.subject.jobs}", *flags,
                   *inputs, "-o", name]

        def perform() -> dict[str, Any]:
            say(f"linking {name}")
            if name.endswith("split"):
                shutil.rmtree(self.home / f"{name}.cache", ignore_errors=True)
            done = run(command, self.home, self.plugin.environment())
            (self.home / "arms" / name / "link.log").write_text(done.errors)
            if "funcspec-lto: warning" in done.errors:
                raise Failure(f"the link of {name} gave a warning; see arms/{name}/link.log")
            steps = Counter(re.findall(r"(?m)^ran (optimize|generate) ", done.errors))
            return {"name": name, "seconds": done.cpu_seconds, "peak": done.peak_bytes,
                    "steps": f"{steps['optimize']}, {steps['generate']}"}

        stamp = self.home / "arms" / name / "done.json"
        if depends is not None and not self.plugin_key and stamp.exists():
            return json.loads(stamp.read_text())["result"]
        return cached(stamp.parent, digest(command, depends), perform)

    def split(self, arm: str, linker: str, options: Sequence[str], inputs: list[str]) -> Any:
        """The arms that share the objects of `split` share its cache."""
        cache = f"{linker}-{arm if arm.endswith('split') else 'split'}.cache"
        options = [f"linker={linker}", "thin=split", f"cache-dir={cache}", "dump=jobs", *options]
        return self.link(f"{linker}-{arm}", Plugin.flags([*options, *self.options]), inputs,
                         self.plugin_key)

    def make(self, arm: str, linker: str) -> Any:
        inputs = self.pgo_inputs() if arm.startswith("pgo") else self.subject.inputs
        if arm in ("stock", "pgo"):
            return self.link(f"{linker}-{arm}", stock_flags(linker), inputs)
        options = [f"profile-use={self.profile(linker)}"] if arm == "profile" else []
        return self.split(arm, linker, options, inputs)

    def passed_tests(self, name: str) -> set[str]:
        def test() -> list[str]:
            say(f"testing {name}")
            return self.subject.passed_tests(f"./{name}")

        return set(cached(self.home / "tests" / name, file_digest(self.home / name), test))


def time_table(subject: Subject, names: list[str], rounds: int) -> str:
    """The arms take turns, and the best round of each counts."""
    lines = [["Time", *names[1:]]]
    for benchmark in subject.benchmarks:
        times = [
            [benchmark.time_of(run([f"./{name}", *benchmark.arguments], subject.home))
             for name in names]
            for _ in range(rounds)
        ]
        stock, *others = (min(column) for column in zip(*times))
        lines.append([benchmark.name, *(f"{time / stock:.3f}" for time in others)])
    return markdown(lines)


def measure_large(args: argparse.Namespace, plugin: Plugin) -> bool:
    if unknown := set(args.arms) - set(ARMS):
        raise Failure(f"no arm is called {unknown.pop()}; there are {', '.join(ARMS)}")
    subject, good = SUBJECTS[args.subject](args.work, args.jobs), True
    arms = Arms(subject, plugin, args)
    for linker in args.linkers:
        links = [arms.make(arm, linker) for arm in ARMS if arm == "stock" or arm in args.arms]
        lines = [["Link", "CPU s", "Peak MB", "Code bytes", "Optimized, generated", "Tests"]]
        wanted = set() if args.no_tests else arms.passed_tests(links[0]["name"])
        for link in links:
            name, tests = link["name"], "-"
            if name.endswith("warm"):
                good &= file_digest(arms.home / name) == file_digest(arms.home / f"{linker}-split")
            elif not args.no_tests:
                passed = wanted & arms.passed_tests(name)
                good &= bool(wanted) and passed == wanted
                tests = f"{len(passed)} of {len(wanted)}"
            lines.append([name, f"{link['seconds']:.1f}", f"{link['peak'] / 1e6:.0f}",
                          str(code_bytes(arms.home / name)), link["steps"], tests])
        print(markdown(lines))
        if args.rounds:
            names = [link["name"] for link in links if not link["name"].endswith("warm")]
            print(time_table(subject, names, args.rounds))
    return good
