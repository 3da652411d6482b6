"""Trains memcached, by its own build system, on one load over loopback, and lets `funcspec train
--pgo` measure the candidates on another. docs/benchmark.md gives the method."""

import argparse
import getpass
import shlex
import shutil

from . import arguments
from .build import Plugin
from .programs import Program
from .shell import llvm, quoted, run, say
from .train import build_seconds, plain_build_seconds
from .workspace import Workspace, cached, digest, file_digest, locked

MEMCACHED = Program("memcached", "c", [], package="memcached", version="1.6.18-1")
BUILD, CLEAN = "make memcached", "make clean"
# The server takes a free port, and writes its number to the file once it listens.
START = (
    "rm -f port; MEMCACHED_PORT_FILENAME=port ./memcached -l 127.0.0.1 -p -1 -U 0 -t 1 "
    f"-u {shlex.quote(getpass.getuser())} & "
    "for try in $(seq 1000); do [ -s port ] && exit; sleep 0.01; done; exit 1"
)
# Batches, a seed, and the longest value.
TRAINING_LOAD, OTHER_LOAD = "1000 1 100", "2000 2 300"


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, parallel=False, options=True)
    add = parser.add_argument
    add("--measure", metavar="WHAT", help="such as cpu (default: requests a second)")
    add("--runs", type=arguments.positive, default=31, metavar="N",
        help="timed runs of each candidate (default: 31)")
    add("--no-time", action="store_true", help="only build, which a later run reuses")
    return parser.parse_args()


def main() -> bool:
    args = parse()
    plugin, workspace = Plugin(args.build), Workspace(args.work, [MEMCACHED])
    project, driver = workspace.home(MEMCACHED) / "train", workspace.root / "drivers/memload.c"
    environment = plugin.environment()
    train = ["funcspec", "train", *args.options, "--pgo", "--build", BUILD, "--clean", CLEAN,
             "--start", START]
    scored = ["--maximize", "Requests/s:"]

    def prepare() -> tuple[float, float]:
        shutil.copytree(workspace.root / "src/memcached", project, dirs_exist_ok=True)
        run([llvm("clang"), "-O2", driver, "-o", "memload"], cwd=project)
        run(["autoreconf", "--install", "--force"], cwd=project)
        run(["funcspec", "run", "--", "./configure", "--disable-docs", "--disable-coverage",
             "CFLAGS=-O2 -Wno-error"], cwd=project, env=environment)
        plain = plain_build_seconds(plugin, project, BUILD)
        load = ["--run", f"./memload port {TRAINING_LOAD}"]
        done = run([*train, *scored, *load, "--prepare", "candidates"], project, environment)
        return plain, build_seconds(done.errors)

    key = digest(plugin.key, file_digest(plugin.bin / "funcspec"), file_digest(driver),
                 quoted(train), TRAINING_LOAD)
    with locked(project.with_suffix(".lock")):
        plain, prepared = cached(project, key, prepare)
        say(f"memcached: the candidates took {prepared / plain:.1f} plain builds")
        if args.no_time:
            return True
        flags = ["--measure", args.measure, "--no-compare"] if args.measure else scored
        flags += ["--runs", str(args.runs), "--run", f"./memload port {OTHER_LOAD}"]
        done = run([*train, *flags, "--resume", "candidates"], project, environment)
    print(done.output.decode(), end="")
    print(f"Training took {(prepared + build_seconds(done.errors)) / plain:.1f} plain builds.")
    return True
