"""Checks that the C and C++ sources keep to the layout of docs/design.md: a folder includes only
its own headers and those of the layers before it, and holds few sources."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# Lowest first. Folders on one line do not include each other. A file takes the longest match.
LAYERS = [
    ["lto/core", "lto/bridge", "lto/profile/data"],
    ["lto"],
    ["lto/bridge/trial"],
    ["lto/ir"],
    ["lto/legal"],
    ["lto/prove"],
    ["lto/hints"],
    ["lto/profile"],
    ["lto/heat"],
    ["lto/shortcut"],
    ["lto/cpu"],
    ["lto/guard"],
    ["lto/facts"],
    ["lto/facts/loops"],
    ["lto/propose"],
    ["lto/edit", "lto/size"],
    ["lto/clone"],
    ["lto/feedback"],
    ["lto/report"],
    ["lto/run.c"],
    ["lto/split"],
    ["plugin/link", "plugin/fat"],
    ["plugin/backend"],
    ["plugin/gold", "plugin/pass"],
    ["plugin/support", "plugin/bridge"],
    ["plugin/gcc", "plugin/measure"],
    ["plugin/viewer", "plugin/wrappers"],
    ["plugin/train"],
    ["plugin/command"],
]
RANKS = {folder: rank for rank, layer in enumerate(LAYERS) for folder in layer}
SUFFIXES = (".c", ".h", ".cpp", ".hpp")
MOST_SOURCES = 14
INCLUDE = re.compile(r'^#include "((?:lto|plugin)/[^"]+)"', re.MULTILINE)


def home(path: Path) -> str:
    return str(path) if str(path) in RANKS else str(path.parent)


def faults(root: Path) -> Iterator[str]:
    paths = [*(root / "lto").rglob("*"), *(root / "plugin").rglob("*")]
    files = sorted(it.relative_to(root) for it in paths if it.suffix in SUFFIXES)
    for file in files:
        own = home(file)
        for header in INCLUDE.findall((root / file).read_text()):
            other = home(Path(header))
            if own not in RANKS or other not in RANKS:
                yield f"{file}: {other if own in RANKS else own} has no layer in {__file__}"
            elif other != own and RANKS[other] >= RANKS[own]:
                yield f"{file} includes {header}, and {other} is not below {own}"
    sources = Counter(file.parent for file in files if file.suffix in (".c", ".cpp"))
    for folder, count in sources.items():
        if count > MOST_SOURCES:
            yield f"{folder} has {count} sources; split it"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
