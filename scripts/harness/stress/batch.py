"""Building and running one executable of generated programs.

Its folder has the sources and, for each build, a folder with `program` and the `build.sh` that
made it.
"""

import json
import os
import shlex
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import generator
from ..build import Plugin, code_bytes
from ..shell import Command, Failure, llvm, quoted, run
from .recipe import SCRIPTS, Recipe
from .trial import SANITIZE

Results = dict[int, str]  # what each program printed

LIMITS = "ulimit -c 0; ulimit -s 8192; ulimit -t 5"
RUN_ENVIRONMENT = {
    "PATH": os.environ["PATH"], "OMP_WAIT_POLICY": "passive", "KMP_AFFINITY": "none",
    "ASAN_OPTIONS": "allocator_may_return_null=1:detect_leaks=0",
}
CXX_FLAGS = ["-xc++", "-Wno-c++11-narrowing"]


class Batch:
    def __init__(
        self, home: Path, seeds: Sequence[int], recipe: Recipe, families: Sequence[str]
    ) -> None:
        self.home = home
        self.seeds = seeds
        self.recipe = recipe
        self.families = families
        self.milliseconds: Counter[str] = Counter()
        self.driver = llvm("clang++" if "c++" in recipe.traits else "clang")
        files = generator.generate(seeds, recipe.traits, families)
        self.modules = [name for name in files if name.endswith(".c") and name != generator.NATIVE]
        self.fortran = [name for name in files if name.endswith(".f90")]
        shutil.rmtree(home, ignore_errors=True)
        generator.write(files | SCRIPTS, home)

    def build(self, name: str, commands: list[Command], plugin: Plugin | None = None) -> None:
        folder = self.home / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        lines = ["set -e", quoted(["cd", self.home])]
        if plugin:
            lines.append(f'PATH={shlex.quote(str(plugin.bin))}:"$PATH"')
        (folder / "build.sh").write_text("\n".join([*lines, *map(quoted, commands), ""]))
        for command in commands:
            done = run(command, cwd=self.home, env=plugin.environment() if plugin else None)
            self.milliseconds[name.partition("-")[0]] += round(1000 * done.cpu_seconds)

    def objects(self, folder: str) -> list[str]:
        return [f"{folder}/{Path(name).stem}.o" for name in self.modules + self.fortran]

    def compilations(self, folder: str, optimized: bool, more: Sequence[str] = ()) -> list[Command]:
        recipe, is_cxx = self.recipe, "c++" in self.recipe.traits
        c, fortran = [self.driver], [llvm("flang-new")]
        if folder == "bitcode" and "wrappers" in recipe.traits:
            c, fortran = ["funcspec-c++" if is_cxx else "funcspec-cc"], ["funcspec-fc"]
            deferring = ["env", "FUNCSPEC_OPTIONS=cpus=v3+sve2"]  # or the objects would be stock's
            c, fortran = deferring + c, deferring + fortran
        c += ["-w", *recipe.compile_flags, *CXX_FLAGS * is_cxx]
        c += [*[recipe.level, *recipe.lto_flags] * optimized, *more]
        fortran += ["-fPIC"]
        fortran += [recipe.level.replace("-Os", "-O2"), "-flto"] * optimized
        compilers = [c + ["-fshort-wchar"] * (name == generator.NARROW) for name in self.modules]
        compilers += [fortran] * len(self.fortran)
        jobs = zip(compilers, self.modules + self.fortran, self.objects(folder))
        return [[*compiler, "-c", source, "-o", target] for compiler, source, target in jobs]

    def links(self, folder: str, objects: str, flags: list[str], both: list[str]) -> list[Command]:
        """`flags` are for the link of the generated modules, and `both` for their host's too."""
        command = [self.driver, "-Wl,--wrap=free", *both]
        libraries = ["-lm", *["-l:libomp.so.5"] * ("openmp" in self.recipe.traits)]
        modules = [*command, *flags, *self.objects(objects), *libraries]
        host = ["plain/native.o", "-o", f"{folder}/program"]
        if "shared" not in self.recipe.traits:
            return [modules + host]
        library = f"{folder}/library.so"
        return [
            [*modules, *self.recipe.library_flags, "-Wl,-soname,library.so", "-o", library],
            [*command, "-fuse-ld=gold", "-rdynamic", library, "-Wl,-rpath,$ORIGIN", *host],
        ]

    def build_plain(self, sanitize: bool) -> None:
        """Unoptimized, so that it shares no optimizer with the builds on trial."""
        checks = SANITIZE * sanitize
        native = [llvm("clang"), "-w", "-fPIC", *checks, "-c", generator.NATIVE]
        commands = self.compilations("plain", optimized=False, more=checks)
        commands.append([*native, "-o", "plain/native.o"])
        self.build("plain", commands + self.links("plain", "plain", ["-fuse-ld=gold"], checks))
        if sanitize:  # the other builds have no sanitizer's run-time
            run([*(it for it in native if it not in checks), "-o", "plain/native.o"], cwd=self.home)

    def compile(self, plugin: Plugin) -> None:
        self.build("bitcode", self.compilations("bitcode", optimized=True), plugin)

    def optimized_links(self, name: str, objects: str, flags: list[str]) -> list[Command]:
        recipe = self.recipe
        flags = [recipe.level, recipe.lto_flags[0], *recipe.link_flags, *flags]
        if "-fuse-ld=gold" in flags:
            flags = [flag for flag in flags if flag != "-Wl,--no-fork"]  # mold's alone
        return self.links(name, objects, flags, [])

    def link_stock(self, linker: str, *more: str, compile_flags: Sequence[str] = ()) -> None:
        """Nothing of the project's touches the objects either."""
        commands = self.compilations("stock", optimized=True, more=compile_flags)
        flags = [f"-fuse-ld={linker}", *more]
        self.build("stock", commands + self.optimized_links("stock", "stock", flags))

    def specialize(self, name: str, plugin: Plugin, options: Sequence[str]) -> list[Any]:
        """Returns the clones."""
        ours = [f"linker={self.recipe.linker}", *self.recipe.options, f"report={name}/report.json"]
        links = self.optimized_links(name, "bitcode", plugin.flags([*ours, *options]))
        self.build(name, links, plugin)
        reports = sorted((self.home / name).glob("report.json*"))
        return [clone for path in reports for clone in json.loads(path.read_text())["clones"]]

    def linked(self, name: str) -> Path:
        return self.home / name / ("library.so" if "shared" in self.recipe.traits else "program")

    def code_bytes(self, name: str) -> int:
        return code_bytes(self.linked(name))

    def budget_bytes(self, name: str) -> int:
        """That of the whole link, as its report has it."""
        return int(json.loads((self.home / name / "report.json").read_text())["budget_bytes"])

    def results(self, name: str, emulator: str = "") -> Results:
        script = f"{LIMITS}; exec {emulator} {name}/program"
        done = run(["sh", "-c", script], cwd=self.home, env=RUN_ENVIRONMENT)
        self.milliseconds["run"] += round(1000 * done.cpu_seconds)
        (self.home / name / "errors.log").write_text(done.errors)
        lines = (line.partition(" ") for line in done.output.decode(errors="replace").splitlines())
        found = {seed: rest for seed, _, rest in lines}
        return {seed: found.get(str(seed), "printed nothing") for seed in self.seeds}

    def describe(self, seed: int) -> str:
        families = generator.program(seed, self.recipe.traits, self.families).families
        return f"program {seed} ({', '.join(families)})"

    def expected(self) -> Results:
        results = self.results("plain")
        for seed, result in results.items():
            if result.startswith(("ended", "printed")):
                where = self.home / "plain"
                raise Failure(f"{self.describe(seed)} {result} without optimization: see {where}")
        return results
