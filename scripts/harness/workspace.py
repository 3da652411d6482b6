"""The work directory: downloaded sources, generated inputs, and a cache of finished steps.

Every command runs with the workspace as its current directory and names files relative to it, so
the results do not depend on where it is.
"""

import fcntl
import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .programs import APPLICATIONS, CASES, CORPUS, Program
from .shell import Failure, llvm, run, say

SUITE = "bookworm"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:20]


def cached(directory: Path, key: str | None, step: Callable[[], Any]) -> Any:
    """Runs `step` in an emptied directory, unless it last finished there with this key.

    The step's result is stored as JSON. A key of None always runs it.
    """
    stamp = directory / "done.json"
    if key and stamp.exists():
        done = json.loads(stamp.read_text())
        if done["key"] == key:
            return done["result"]
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    result = step()
    draft = stamp.with_suffix(".new")
    draft.write_text(json.dumps({"key": key, "result": result}))
    draft.replace(stamp)
    return result


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Keeps two scripts that share a workspace from overwriting each other's files."""
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class Workspace:
    def __init__(self, root: Path, programs: list[Program]) -> None:
        self.root = root.resolve()
        with locked(self.root):
            self._mirror(CASES, "cases")
            self._mirror(CORPUS / "drivers", "drivers")
            self._mirror(APPLICATIONS, "applications")
            self._download(programs)
            self._prepare(programs)
            self._generate_inputs(programs)

    def home(self, program: Program) -> Path:
        return self.root / "programs" / program.name

    def relative(self, path: Path) -> str:
        return str(path.relative_to(self.root))

    def sources(self, program: Program) -> list[Path]:
        found = []
        for pattern in program.sources:
            matches = sorted(self.root.glob(pattern))
            if not matches:
                raise Failure(f"{program.name}: no file matches {self.root / pattern}")
            found += [path for path in matches if path.name not in program.exclude]
        return found

    def scripts_in(self, *commands: str) -> list[str]:
        """Digests of our own files that shell commands name."""
        names = re.findall(r"\b(?:applications|drivers)/[\w.]+", " ".join(commands))
        return [file_digest(self.root / name) for name in names]

    def _mirror(self, source: Path, name: str) -> None:
        for path in filter(Path.is_file, source.rglob("*")):
            copy = self.root / name / path.relative_to(source)
            if not copy.exists() or copy.read_bytes() != path.read_bytes():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(path.read_bytes())

    def _download(self, programs: list[Program]) -> None:
        versions = {program.package: program.version for program in programs if program.package}
        missing = [name for name in versions if not (self.root / "src" / name).exists()]
        if not missing:
            return
        (self.root / "src").mkdir(exist_ok=True)
        apt = self.private_apt()
        for name in missing:
            say(f"downloading {name}")
            with tempfile.TemporaryDirectory(dir=self.root) as scratch:
                run([*apt, "source", "--download-only", f"{name}/{SUITE}"], cwd=Path(scratch))
                description = next(Path(scratch).glob("*.dsc"))
                if f"\nVersion: {versions[name]}\n" not in description.read_text():
                    say(f"warning: got {description.stem}; the manifest has {versions[name]}")
                run(["dpkg-source", "--extract", description, "tree"], cwd=Path(scratch))
                Path(scratch, "tree").rename(self.root / "src" / name)

    def _prepare(self, programs: list[Program]) -> None:
        for program in programs:
            if program.package and program.prepare:
                tree = self.root / "src" / program.package
                done = tree / f".{digest(program.prepare)}"
                if not done.exists():
                    say(f"configuring {program.package}")
                    run(["sh", "-c", program.prepare], cwd=tree)
                    done.touch()

    def private_apt(self) -> list[str]:
        """An apt-get that sees the sources on the system's mirror, and needs no root."""
        listing = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        mirrors = run(listing).output.decode().split()
        if not mirrors:
            raise Failure("apt knows no Debian mirror to download from: run apt-get update")
        state = self.root / "apt"
        (state / "lists/partial").mkdir(parents=True, exist_ok=True)
        (state / "sources.list").write_text(
            f"deb-src [signed-by={KEYRING}] {mirrors[0]} {SUITE} main\n"
        )
        apt = [
            "apt-get",
            f"-oDir::Etc::SourceList={state}/sources.list",
            "-oDir::Etc::SourceParts=-",
            f"-oDir::State::Lists={state}/lists",
            f"-oDir::Cache={state}",
        ]
        run([*apt, "update"])
        return apt

    def _generate_inputs(self, programs: list[Program]) -> None:
        commands = sorted({command for program in programs for command in program.setup})
        if not commands:
            return
        generator = [file_digest(self.root / "drivers" / name) for name in ("gen.c", "common.h")]

        def compile_generator() -> None:
            run([llvm("clang"), "-O2", "drivers/gen.c", "-o", "inputs/gen"], cwd=self.root)

        cached(self.root / "inputs", digest(generator), compile_generator)
        for command in commands:
            done = self.root / "inputs" / f".{digest(command, *self.scripts_in(command))}"
            if not done.exists():
                run(["sh", "-c", command], cwd=self.root)
                done.touch()
