"""The programs under tests/programs: small cases of our own, and the corpus of real ones."""

import json
from dataclasses import dataclass, field

from .shell import ROOT, Failure

CASES = ROOT / "tests/programs/cases"
CORPUS = ROOT / "tests/programs/corpus"


@dataclass
class Program:
    """Paths are relative to the workspace. `run` and `train` are shell commands."""

    name: str
    language: str
    sources: list[str]
    run: str = "$EXE"
    train: str | None = None
    exclude: list[str] = field(default_factory=list)
    cflags: list[str] = field(default_factory=list)
    ldflags: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    package: str | None = None
    version: str | None = None
    expected: bytes | None = None
    hazard: bool = False
    host: str | None = None  # if set, `sources` make a shared library and this is its user


def cases() -> list[Program]:
    exceptions = json.loads((CASES / "cases.json").read_text())["cases"]
    found = []
    for expected in sorted(CASES.glob("*/expected.txt")):
        name = expected.parent.name
        extra = exceptions.get(name, {})
        language, suffix = ("fortran", "f90") if (CASES / name / "lib.f90").exists() else ("c", "c")
        sources = [f"cases/{name}/{stem}.{suffix}" for stem in ("lib", "main")]
        host = sources.pop() if extra.pop("shared", False) else None
        found.append(
            Program(name, language, sources, expected=expected.read_bytes(), host=host, **extra)
        )
    return found


def corpus() -> list[Program]:
    manifest = json.loads((CORPUS / "corpus.json").read_text())
    return [Program(**entry) for entry in manifest["programs"]]


def select(names: list[str], hazards: bool = True) -> list[Program]:
    """The programs named, where `cases` and `corpus` stand for all of their kind."""
    groups = {"cases": [case for case in cases() if hazards or not case.hazard], "corpus": corpus()}
    known = groups | {program.name: [program] for group in groups.values() for program in group}
    for name in names:
        if name not in known:
            raise Failure(f"no program '{name}': choose from {', '.join(known)}")
    return list({program.name: program for name in names for program in known[name]}.values())
