"""The programs under tests/programs: small cases of our own, the corpus of real programs that suit
the plugin, and applications that were picked blind."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path

from .shell import ROOT, Failure

CASES = ROOT / "tests/programs/cases"
CORPUS = ROOT / "tests/programs/corpus"
APPLICATIONS = ROOT / "tests/programs/applications"
LANGUAGES = {".c": "c", ".cpp": "c++", ".f90": "fortran"}


@dataclass
class Program:
    """Paths are relative to the workspace. `run` and `train` are shell commands."""

    name: str
    language: str
    sources: list[str]
    run: str = "$EXE"
    train: str | None = None
    exclude: list[str] = dataclasses.field(default_factory=list)
    cflags: list[str] = dataclasses.field(default_factory=list)
    fflags: list[str] = dataclasses.field(default_factory=list)  # for Fortran files alone
    ldflags: list[str] = dataclasses.field(default_factory=list)
    setup: list[str] = dataclasses.field(default_factory=list)
    package: str | None = None
    version: str | None = None
    expected: bytes | None = None
    hazard: bool = False
    host: str | None = None  # if set, `sources` make a shared library and this is its user
    prepare: str | None = None  # a shell command that configures the unpacked source
    hand: list[str] | None = None  # the sources of a case's hand-specialized version
    field: str | None = None  # an application's field of use
    group: str = "cases"  # or "corpus", "shared", "tuning", "held-out" or "large"


def cases() -> list[Program]:
    exceptions = json.loads((CASES / "cases.json").read_text())["cases"]
    found = []
    for expected in sorted(CASES.glob("*/expected.txt")):
        name = expected.parent.name
        extra = exceptions.get(name, {})
        suffix = next(it for it in LANGUAGES if (CASES / name / f"lib{it}").exists())
        language, files = LANGUAGES[suffix], [f"lib{suffix}", f"main{suffix}"]
        sources = [f"cases/{name}/{file}" for file in files]
        if (CASES / name / "hand").exists():
            extra["hand"] = [f"cases/{name}/hand/{file}" for file in files]
        host = sources.pop() if extra.pop("shared", False) else None
        found.append(
            Program(name, language, sources, expected=expected.read_bytes(), host=host, **extra)
        )
    return found


def corpus() -> list[Program]:
    manifest = json.loads((CORPUS / "corpus.json").read_text())
    return [Program(**entry, group="corpus") for entry in manifest["programs"]]


def shared_libraries() -> list[Program]:
    """Programs of the corpus as a distribution ships them, with every function exported."""
    hosts = json.loads((CORPUS / "corpus.json").read_text())["shared"]
    return [
        dataclasses.replace(
            program,
            name=f"{program.name}-shared",
            group="shared",
            host=hosts[program.name],
            exclude=[*program.exclude, Path(hosts[program.name]).name],
        )
        for program in corpus()
        if program.name in hosts
    ]


def applications() -> list[Program]:
    manifest = json.loads((APPLICATIONS / "applications.json").read_text())
    groups = ("tuning", "held-out", "large")
    return [Program(**entry, group=group) for group in groups for entry in manifest[group]]


def select(names: list[str], hazards: bool = True) -> list[Program]:
    """The programs named, where the name of a group stands for all of its programs."""
    known: dict[str, list[Program]] = {}
    everything = [case for case in cases() if hazards or not case.hazard]
    everything += corpus() + shared_libraries() + applications()
    for program in everything:
        known.setdefault(program.group, []).append(program)
    known |= {program.name: [program] for program in everything}
    for name in names:
        if name not in known:
            raise Failure(f"no program '{name}': choose from {', '.join(known)}")
    return list({program.name: program for name in names for program in known[name]}.values())
