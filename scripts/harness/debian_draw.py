"""Draws Debian source packages by a rule that reads only apt's index, and so knows nothing of how
they will build.

A candidate is small, is built by debhelper with the tools in TOOLS alone, and ships compiled code.
Each group's candidates are taken in the order of their names' SHA-256, but those that declare tests
come first.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from .shell import Failure, run

Paragraph = dict[str, str]

AUTOTOOLS = {"autoconf", "automake", "autotools-dev", "dh-autoreconf", "libtool"}
# `scripts/setup all` installs these.
TOOLS = AUTOTOOLS | {
    "debhelper", "debhelper-compat", "dpkg-dev", "dh-exec", "autoconf-archive", "cmake", "meson",
    "ninja-build", "pkg-config", "pkgconf", "gfortran", "bison", "flex", "help2man", "chrpath",
    "d-shlibs", "python3", "perl", "quilt", "zlib1g-dev", "libblas-dev", "liblapack-dev",
    "libgtest-dev", "libcmocka-dev", "check",
}
# Their tests talk to other hosts, or manage this one.
LEFT_OUT_SECTIONS = {"net", "web", "httpd", "mail", "news", "comm", "admin", "kernel"}
MOST_SOURCE_BYTES = 200_000  # compressed
MOST_INSTALLED_KIB = 600  # of the packages with compiled code
# Each group's share of the first draw, and of every later one. The last makes up for any that
# runs short.
SHARES = {
    "autotools": (8, 2), "cmake": (11, 3), "meson": (4, 1), "fortran": (3, 1), "make": (14, 3),
}


@dataclass
class Package:
    name: str
    group: str
    language: str


def paragraphs(text: bytes) -> Iterator[Paragraph]:
    for paragraph in text.decode(errors="replace").strip().split("\n\n"):
        yield dict(re.findall(r"^([\w-]+): ?(.*(?:\n .*)*)", paragraph, re.MULTILINE))


def sources(apt: list[str]) -> Iterator[Paragraph]:
    listing = run([*apt, "indextargets", "--format", "$(FILENAME)", "Created-By: Sources"])
    index = listing.output.decode().strip()
    return paragraphs(run(["/usr/lib/apt/apt-helper", "cat-file", index]).output)


def names_in(paragraph: Paragraph, *fields: str) -> set[str]:
    """The packages that the fields name: of alternatives, the first."""
    relations = ",".join(paragraph.get(field, "") for field in fields)
    return set(re.findall(r"(?:^|,)\s*([a-z0-9][a-z0-9+.-]*)", relations))


def needs(source: Paragraph) -> set[str]:
    return names_in(source, "Build-Depends", "Build-Depends-Arch")


def compiled_binaries() -> dict[str, list[Paragraph]]:
    """By the name of their source."""
    found = defaultdict(list)
    for binary in paragraphs(run(["apt-cache", "dumpavail"]).output):
        if "libc6" in names_in(binary, "Depends"):
            found[binary.get("Source", binary["Package"]).split()[0]].append(binary)
    return found


def is_candidate(source: Paragraph, binaries: list[Paragraph]) -> bool:
    size = sum(int(line.split()[1]) for line in source["Files"].strip().splitlines())
    return (
        size <= MOST_SOURCE_BYTES
        and 0 < sum(int(binary["Installed-Size"]) for binary in binaries) <= MOST_INSTALLED_KIB
        and source.get("Section") not in LEFT_OUT_SECTIONS
        and "Extra-Source-Only" not in source
        and "Build-Conflicts" not in source
        and not needs(source).isdisjoint({"debhelper", "debhelper-compat"})
        and needs(source) <= TOOLS
    )


def classify(source: Paragraph, binaries: list[Paragraph]) -> Package:
    """The group `make` is all that name no other build system, though some of them have one."""
    libraries = {name for binary in binaries for name in names_in(binary, "Depends")}
    language = "C++" if "libstdc++6" in libraries else "C"
    if "libgfortran5" in libraries:
        return Package(source["Package"], "fortran", "Fortran")
    for group, tools in (("meson", {"meson"}), ("cmake", {"cmake"}), ("autotools", AUTOTOOLS)):
        if tools & needs(source):
            return Package(source["Package"], group, language)
    return Package(source["Package"], "make", language)


def rank(source: Paragraph) -> tuple[bool, bytes]:
    tested = "Testsuite" in source or "nocheck" in source.get("Build-Depends", "")
    return not tested, hashlib.sha256(source["Package"].encode()).digest()


def take(ranked: list[Package], draws: int, fetch: Callable[[str], bool]) -> list[Package]:
    """The packages of the first so many draws."""
    total = sum(first + later * (draws - 1) for first, later in SHARES.values())
    taken: list[Package] = []
    for group, (first, later) in SHARES.items():
        share = total - len(taken) if group == "make" else first + later * (draws - 1)
        members = (each for each in ranked if each.group == group and fetch(each.name))
        taken += islice(members, share)
    if len(taken) < total:
        raise Failure(f"only {len(taken)} packages fit the rule, and {total} are needed")
    return taken


def draw(apt: list[str], number: int, fetch: Callable[[str], bool]) -> list[Package]:
    """The packages of one draw, counted from 1. No two draws share a package.

    One that cannot be fetched gives its place to the next.
    """
    binaries = compiled_binaries()
    candidates = {source["Package"]: source for source in sources(apt)
                  if is_candidate(source, binaries[source["Package"]])}
    ranked = [classify(source, binaries[source["Package"]])
              for source in sorted(candidates.values(), key=rank)]
    earlier = take(ranked, number - 1, fetch) if number > 1 else []
    return [package for package in take(ranked, number, fetch) if package not in earlier]
