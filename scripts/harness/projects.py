"""Builds real projects with their own build systems under stress=SEED, and runs their own tests."""

import argparse
import shutil
from dataclasses import dataclass

from . import arguments
from .build import Plugin
from .programs import Program
from .shell import Failure, llvm, run, say
from .workspace import Workspace

# Fewer would mean that the build went round the plugin.
LEAST_CLONES = 24
CMAKE = "cmake -B out -DCMAKE_BUILD_TYPE=Release"


@dataclass
class Project:
    version: str
    build: str
    test: str
    tested: str


PROJECTS = {
    "bzip2": Project("1.0.8-5", "make LDFLAGS=-flto bzip2", "make test", "bzip2"),
    "expat": Project(
        "2.5.0-1+deb12u2",
        # Debian's patches need XML_DTD to be 1, and the CMake option defines it as nothing.
        f"{CMAKE} -S expat -DEXPAT_SHARED_LIBS=OFF -DEXPAT_DTD=OFF -DCMAKE_C_FLAGS=-DXML_DTD=1"
        " && make -C out runtests",
        "out/tests/runtests",
        "out/tests/runtests",
    ),
    # C++, whose tests throw and catch.
    "muparser": Project(
        "2.3.3-0.1",
        f"{CMAKE} -DBUILD_SHARED_LIBS=OFF -DENABLE_OPENMP=OFF && make -C out t_ParserTest",
        "out/t_ParserTest",
        "out/t_ParserTest",
    ),
}


def check(args: argparse.Namespace, name: str) -> str:
    project, plugin = PROJECTS[name], Plugin(args.build)
    source = Program(name, "c", [], package=name, version=project.version)
    workspace = Workspace(args.work, [source])
    tree = workspace.root / "projects" / name
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(workspace.root / "src" / name, tree, symlinks=True)

    environment = plugin.environment() | {"FUNCSPEC_OPTIONS": f"stress={args.seed}"}
    run(["funcspec", "run", "--", "sh", "-c", project.build], cwd=tree, env=environment)
    clones = run([llvm("llvm-nm"), project.tested], cwd=tree).output.count(b".funcspec.")
    if clones < LEAST_CLONES:
        raise Failure(f"only {clones} clones were made")
    output = run(["sh", "-c", project.test], cwd=tree).output
    (tree / "test.log").write_bytes(output)
    return f"its tests pass with {clones} clones"


def main() -> bool:
    parser = arguments.parser(__doc__, parallel=False)
    parser.add_argument("--seed", type=arguments.positive, default=1, metavar="N")
    parser.add_argument("--project", choices=PROJECTS, help="only this one (default: all)")
    args = parser.parse_args()
    good = True
    for name in [args.project] if args.project else PROJECTS:
        say(f"building {name}")
        try:
            print(f"{name}: {check(args, name)}", flush=True)
        except Failure as failure:
            print(f"FAULT {name}, stress={args.seed}: {failure}", flush=True)
            good = False
    return good
