"""Compiling a program once, and linking it in many ways.

Under WORK/programs/NAME, objects/FLAVOUR holds the objects, and each link has a folder with
`program`, the `link.sh` that made it, `link.log` and, from the plugin, `report.json`.
"""

import functools
import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .measure import output_of
from .programs import Program
from .shell import ROOT, Failure, llvm, quoted, run
from .workspace import Workspace, cached, digest, file_digest

CLANG = {"c": llvm("clang"), "c++": llvm("clang++"), "fortran": llvm("flang-new")}
GCC = {"c": "gcc", "c++": "g++", "fortran": "gfortran"}
OPTIMIZE = ("-O3", "-flto")
GOLD = "-fuse-ld=gold"
SHF_EXECINSTR = 4
# What the plugin does while compiling. Its objects are kept as long as these stay the same.
DEFERRAL = ["defer.c", "loop_bits.c"]


class Plugin:
    """A build tree or an installed prefix."""

    def __init__(self, prefix: Path) -> None:
        self.library = prefix.resolve() / "lib/funcspec-lto.so"
        self.bin = prefix.resolve() / "bin"
        for path in (self.library, self.bin / "ld.funcspec"):
            if not path.exists():
                raise Failure(f"{path} is missing: build the project, or name it with --build")

    @functools.cached_property
    def key(self) -> str:
        return digest(file_digest(self.library), file_digest(self.bin / "ld.funcspec"))

    def environment(self) -> dict[str, str]:
        inherited = {key: value for key, value in os.environ.items() if key != "FUNCSPEC_OPTIONS"}
        return inherited | {"PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}"}

    @staticmethod
    def flags(options: Sequence[str]) -> list[str]:
        words = ["-fuse-ld=funcspec"]
        # Stock is linked by gold. A later linker= among the options overrides this one.
        for flag in (f"--funcspec={option}" for option in ["linker=gold", *options]):
            # -Wl splits a value at its commas, and flang 19 has no -Xlinker.
            words += ["-Xlinker", flag] if "," in flag else [f"-Wl,{flag}"]
        return words


@dataclass
class Objects:
    driver: str
    files: list[str]
    key: str


@dataclass
class Binary:
    path: Path
    code_bytes: int
    link_seconds: float
    link_peak_bytes: int

    def report(self) -> Any:
        return json.loads(self.path.with_name("report.json").read_text())


@functools.cache
def version(tool: str) -> str:
    return run([tool, "--version"]).output.decode().splitlines()[0]


def code_bytes(path: Path) -> int:
    """The size of the executable sections, which is what the budget bounds."""
    listing = run([llvm("llvm-readobj"), "--elf-output-style=JSON", "--sections", path]).output
    sections = [entry["Section"] for entry in json.loads(listing)[0]["Sections"]]
    return sum(entry["Size"] for entry in sections if entry["Flags"]["Value"] & SHF_EXECINSTR)


class Builder:
    def __init__(self, workspace: Workspace, program: Program) -> None:
        self.workspace = workspace
        self.program = program
        self.home = workspace.home(program)

    def compile(
        self,
        flavour: str = "bitcode",
        flags: Sequence[str] = (),
        compilers: dict[str, str] = CLANG,
        depends: str = "",
    ) -> Objects:
        program, relative = self.program, self.workspace.relative
        directory = self.home / "objects" / flavour
        sources = self.workspace.sources(program)
        driver = compilers[program.language]
        command = [driver, *OPTIMIZE, "-w", *flags, *program.cflags]
        if program.host:
            command.append("-fPIC")
        c_command = [compilers["c"], *command[1:]]  # programs in any language may have files in C
        if program.language == "fortran":
            command += ["-J", relative(directory), *program.fflags]
        files = [relative(directory / f"{source.stem}.o") for source in sources]
        ours = self.workspace.root / ("drivers" if program.package else "cases")
        contents = [file_digest(path) for path in sources + sorted(ours.rglob("*.h"))]
        key = digest(version(driver), command, files, contents, depends)

        def compile_all() -> None:
            for source, file in zip(sources, files):
                words = c_command if source.suffix == ".c" else command
                run([*words, "-c", relative(source), "-o", file], cwd=self.workspace.root)

        cached(directory, key, compile_all)
        return Objects(driver, files, key)

    def defer(self, flavour: str, plugin: Plugin, flags: Sequence[str] = ()) -> Objects:
        """Compiles as the wrappers do."""
        key = digest([file_digest(ROOT / "lto/cpu" / name) for name in DEFERRAL])
        return self.compile(flavour, [*flags, f"-fpass-plugin={plugin.library}"], depends=key)

    def _compile_host(self) -> str:
        """The user of a shared library is native code, and the same in every arm."""
        program, root = self.program, self.workspace.root
        assert program.host
        directory = self.home / "objects" / "host"
        file = self.workspace.relative(directory / "host.o")
        command = [CLANG["c"], "-O3", "-w", *program.cflags, "-c", program.host, "-o", file]
        key = digest(command, file_digest(root / program.host))
        cached(directory, key, lambda: run(command, cwd=root).cpu_seconds)
        return file

    def link(self, name: str, objects: Objects, flags: Sequence[str], reuse: bool = True) -> Binary:
        """A link that does not depend on the plugin, and so can be kept."""
        key = digest(objects.key, flags, self.program.ldflags) if reuse else None
        return self._link(name, objects, flags, key, None)

    def link_stock(self, name: str = "stock", reuse: bool = True) -> Binary:
        return self.link(name, self.compile(), [GOLD], reuse)

    @functools.cached_property
    def expected_output(self) -> bytes:
        program = self.program
        return program.expected or output_of(self.workspace, program, self.link_stock().path)

    def specialize(
        self,
        name: str,
        objects: Objects,
        plugin: Plugin,
        options: Sequence[str],
        depends: str | None = None,
    ) -> Binary:
        """The link is kept if `depends` is given: a digest of any files that the options name."""
        report = self.workspace.relative(self.home / name / "report.json")
        flags = plugin.flags([*options, f"report={report}"])
        key = digest(objects.key, flags, self.program.ldflags, plugin.key, depends)
        return self._link(name, objects, flags, None if depends is None else key, plugin)

    def link_plainly(self, name: str, plugin: Plugin, options: Sequence[str]) -> Binary:
        """As a user links, with no report to write."""
        return self._link(name, self.compile(), plugin.flags(options), None, plugin)

    def _link(
        self,
        name: str,
        objects: Objects,
        flags: Sequence[str],
        key: str | None,
        plugin: Plugin | None,
    ) -> Binary:
        program, root = self.program, self.workspace.root
        directory = self.home / name
        executable = directory / "program"
        linked = directory / "libcase.so" if program.host else executable
        command = [objects.driver, *OPTIMIZE, *flags, *objects.files, *program.ldflags]
        if program.host:
            command += ["-shared", f"-Wl,-soname,{linked.name}"]
        command += ["-o", self.workspace.relative(linked)]

        def link() -> tuple[int, float, int]:
            path = f'PATH={shlex.quote(str(plugin.bin))}:"$PATH" ' if plugin else ""
            script = f'{quoted(["cd", root])} &&\n{path}{quoted(command)} "$@"\n'
            (directory / "link.sh").write_text(script)
            done = run(command, cwd=root, env=plugin.environment() if plugin else None)
            (directory / "link.log").write_text(done.output.decode(errors="replace") + done.errors)
            if program.host:
                host = [objects.driver, self._compile_host(), str(linked), *program.ldflags]
                run([*host, "-Wl,-rpath,$ORIGIN", "-o", executable], cwd=root)
            return code_bytes(linked), done.cpu_seconds, done.peak_bytes

        return Binary(executable, *cached(directory, key, link))
