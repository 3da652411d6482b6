"""Writes measured tables into docs/benchmark.md, each between a comment that says what it holds,
<!-- table KIND PROGRAM,GROUP ARM,ARM -->, and <!-- end of table -->."""

import re
from collections.abc import Callable
from pathlib import Path

from . import programs
from .build import version
from .programs import Program
from .shell import ROOT, llvm, say

PAGE = ROOT / "docs/benchmark.md"
TABLE = re.compile(r"(?s)(<!-- table (\S+) (\S+) (\S+) -->\n).*?(?=<!-- end of table -->)")
MACHINE = re.compile(r"(?m)^Measured on: .*")


def machine() -> str:
    model = re.search(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    tools = [version(tool) for tool in (llvm("clang"), "gcc", "ld.gold", "valgrind")]
    return "; ".join([model[1] if model else "unknown CPU", *tools])


def update(table: Callable[[str, list[Program], list[str]], str | None]) -> None:
    """`table` gives the text for a kind, some programs and some arms, or None to leave it be."""

    def rewrite(found: re.Match[str]) -> str:
        marker, kind, names, arms = found.groups()
        text = table(kind, programs.select(names.split(","), hazards=False), arms.split(","))
        if text is None:
            return found[0]
        say(f"rewrote the table of {kind} for {names} in {PAGE}")
        return marker + text

    signature = f"Measured on: {machine()}."
    PAGE.write_text(MACHINE.sub(lambda _: signature, TABLE.sub(rewrite, PAGE.read_text())))
