"""The command-line options that the scripts share."""

import argparse
import os
import shlex
from pathlib import Path

from .shell import ROOT


def names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parser(
    description: str | None, programs: str = "", parallel: bool = True, options: bool = False
) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    add = result.add_argument
    add("--build", type=Path, default=ROOT / "build", metavar="DIR",
        help="the plugin's build tree or installed prefix (default: build)")
    add("--work", type=Path, default=ROOT / "build/work", metavar="DIR",
        help="where downloads, objects and results are kept (default: build/work)")
    if parallel:
        add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
            help="programs to work on at once (default: one a core)")
    if options:
        add("--options", type=shlex.split, default=[], metavar="'K=V ...'",
            help="more options for the plugin")
    if programs:
        add("--programs", type=names, default=programs, metavar="A,B",
            help="names of programs, or the groups cases, corpus, shared, tuning, held-out and "
            f"large (default: {programs})")
    return result
