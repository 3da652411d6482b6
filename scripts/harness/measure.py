"""Running a built program: its output, its instruction count and its CPU time."""

import hashlib
import os
import re
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .programs import Program
from .shell import Failure, Finished, run
from .workspace import Workspace, cached, digest, file_digest

# A miscompiled program may never end.
CPU_LIMIT_SECONDS = 120
LEAST_ROUNDS = 7


def code_digest(path: Path) -> str:
    """Of a program, and of any shared library that was built with it."""
    return "".join(map(file_digest, [path, *sorted(path.parent.glob("*.so"))]))


def execute(workspace: Workspace, path: Path, command: str, wrapper: str = "") -> Finished:
    """Runs a manifest's command. Every binary sees the same environment, and a name as long."""
    with tempfile.TemporaryDirectory(dir=workspace.root, prefix="run-") as scratch:
        Path(scratch, "exe").symlink_to(path)
        Path(scratch, "out").mkdir()
        here = Path(scratch).name
        env = {"PATH": os.environ["PATH"], "EXE": f"{wrapper} {here}/exe", "OUT": f"{here}/out"}
        script = f"ulimit -t {CPU_LIMIT_SECONDS}; {command}"
        return run(["sh", "-c", script], cwd=workspace.root, env=env)


def output_of(workspace: Workspace, program: Program, path: Path) -> bytes:
    return execute(workspace, path, program.run).output


def check_output(workspace: Workspace, program: Program, path: Path, expected: bytes) -> None:
    output = output_of(workspace, program, path)
    if output != expected:
        raise Failure(f"wrong output from {path}: {summary(output)}, not {summary(expected)}")


def summary(output: bytes) -> str:
    if len(output) <= 80:
        return repr(output)
    return f"{len(output)} bytes with SHA-256 {hashlib.sha256(output).hexdigest()[:12]}"


def instructions(workspace: Workspace, program: Program, path: Path) -> int:
    """Cachegrind's count, over all of the run's processes. Equal binaries are counted once."""
    scripts = workspace.scripts_in(program.run, *program.setup)
    key = digest([code_digest(path), *scripts], program.run, program.setup)
    directory = workspace.home(program) / "counts" / key

    def count() -> int:
        prefix = workspace.relative(directory / "cachegrind")
        tool = "valgrind -q --tool=cachegrind --cache-sim=no --demangle=no"
        execute(workspace, path, program.run, f"{tool} --cachegrind-out-file={prefix}.%p")
        texts = [file.read_text(errors="replace") for file in directory.glob("cachegrind.*")]
        totals = re.findall(r"(?m)^summary: (\d+)", "".join(texts))
        if not totals:
            raise Failure(f"cachegrind wrote no count for {path}")
        return sum(map(int, totals))

    total: int = cached(directory, key, count)
    shortcut = path.with_name("counts")
    shortcut.unlink(missing_ok=True)
    shortcut.symlink_to(os.path.relpath(directory, path.parent))
    return total


def functions_run(path: Path) -> set[str]:
    """The symbols that ran when `instructions` counted this binary."""
    files = path.with_name("counts").glob("cachegrind.*")
    text = "".join(file.read_text(errors="replace") for file in files)
    return set(re.findall(r"(?m)^fn=(.*)", text))


@contextmanager
def pinned() -> Iterator[None]:
    """Holds this thread, and the processes that it starts, to one core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def compare_time(
    workspace: Workspace, program: Program, paths: list[Path], seconds: float
) -> tuple[float, list[float]]:
    """The CPU seconds of the first binary, and the ratio of each to it. These are medians over
    rounds in which each runs once, in an order that turns."""
    times: list[list[float]] = [[] for _ in paths]
    with pinned():
        while len(times[0]) < LEAST_ROUNDS or sum(times[0]) < seconds:
            first = len(times[0])
            for turn in range(first, first + len(paths)):
                index = turn % len(paths)
                times[index].append(execute(workspace, paths[index], program.run).cpu_seconds)
    ratios = [statistics.median(b / a for a, b in zip(times[0], own)) for own in times]
    return statistics.median(times[0]), ratios
