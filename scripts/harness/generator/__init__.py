"""Random programs, free of undefined behaviour, in which constants reach loops in many ways.

A program draws a few families of features. Each family adds kinds of values, statements or
callbacks to the program's world, and the kernels are then written from all of them together.
Many programs share one executable. Each runs in a process of its own, and prints a checksum.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from .families import FAMILIES, draw_families
from .kernels import add_basics, write_program
from .world import HEADER, MODULES, NARROW, NATIVE, World, macro_of

__all__ = ["FAMILIES", "NARROW", "NATIVE", "generate", "program", "write"]

SUPPORT = Path(__file__).with_name("support")


def program(seed: int, traits: frozenset[str], names: Sequence[str]) -> World:
    world = World(seed, traits)
    add_basics(world)
    world.families = draw_families(world, names)
    world.declare(f"/* Program {seed}: {', '.join(world.families)} */")
    for name in world.families:
        FAMILIES[name].add(world)
    write_program(world)
    return world


def generate(
    seeds: Sequence[int], traits: frozenset[str] = frozenset(), families: Sequence[str] = ()
) -> dict[str, str]:
    """The files of one executable. `traits` say how it will be built, and so what it may use."""
    files: dict[str, list[str]] = defaultdict(list, {name: [] for name in MODULES})
    includes: set[str] = set()
    for seed in seeds:
        world = program(seed, traits, families)
        includes |= world.includes
        for name, lines in world.files.items():
            # Assembly writes a real @ as \100.
            files[name] += [line.replace("@", f"s{seed}_") for line in lines]

    declarations = ["BEGIN_C", *files[HEADER], "END_C"]
    files[HEADER] = ['#include "support.h"', *(f"#include <{it}>" for it in sorted(includes))]
    files[HEADER] += declarations
    for name in files.keys() & {*MODULES, NARROW}:
        files[name].insert(0, f'#define {macro_of(name)}\n#include "{HEADER}"')
    files[NATIVE].insert(0, (SUPPORT / NATIVE).read_text())
    files["support.h"] = [(SUPPORT / "support.h").read_text()]

    entry = "run_programs" if "shared" in traits else "main"
    runs = [f"  if (start_program({seed})) end_program(s{seed}_run());" for seed in seeds]
    files[MODULES[-1]] += [f"int {entry}(void) {{", *runs, "  return 0;", "}"]
    if "shared" in traits:
        files[NATIVE].append("int main(void) { return run_programs(); }")
    return {name: "\n".join(lines) + "\n" for name, lines in sorted(files.items())}


def write(files: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
