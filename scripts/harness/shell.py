"""Running commands, and the frame of a script: progress, parallel work and failure."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TypeVar

ROOT = Path(__file__).resolve().parents[2]

Item = TypeVar("Item")
Result = TypeVar("Result")
Command = Sequence[str | Path]


class Failure(Exception):
    """Something went wrong that the user should read about, without a traceback."""


@dataclass
class Finished:
    output: bytes
    errors: str
    cpu_seconds: float
    peak_bytes: int


def llvm(tool: str) -> str:
    return f"{tool}-{os.environ.get('FUNCSPEC_LLVM_MAJOR', '22')}"


def quoted(command: Command) -> str:
    return shlex.join(map(str, command))


def run(command: Command, cwd: Path | None = None, env: dict[str, str] | None = None) -> Finished:
    """Runs a command to success. Its time and memory include its children's."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            child = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
            )
        except FileNotFoundError as error:
            raise Failure(f"{error.filename} is missing: run scripts/setup all") from error
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = code = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        message = errors.read().decode(errors="replace")
        if code:
            how = f"status {code}" if code > 0 else signal.strsignal(-code)
            raise Failure(f"{how} from {quoted(command)}\n{message[-4000:]}".rstrip())
        seconds = usage.ru_utime + usage.ru_stime
        return Finished(output.read(), message, seconds, usage.ru_maxrss * 1024)


def say(message: str) -> None:
    sys.stderr.write(message + "\n")


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """Yields results in order. An interrupt or a failure cancels what has not started."""
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(work, items)


def run_script(main: Callable[[], bool]) -> NoReturn:
    try:
        sys.exit(0 if main() else 1)
    except (Failure, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
