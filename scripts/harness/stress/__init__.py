"""Differential testing. Links programs with the plugin, compares their output with a plain
build's, and bisects a failure to one clone. A seed always gives the same program and plan."""

import argparse
import functools
import os
from collections import Counter
from collections.abc import Iterator

from .. import arguments, generator, programs
from ..shell import Failure, in_parallel, say
from . import generated
from .recipe import LINKERS, TRAITS
from .trial import Outcome
from .written import Campaign

FEATURES = list(dict.fromkeys([*generator.FAMILIES, *TRAITS, "stock-bits", "switches", *LINKERS]))


def features(text: str) -> list[str]:
    names = arguments.names(text.lower())
    for name in names:
        if name not in FEATURES:
            raise argparse.ArgumentTypeError(f"no '{name}': choose from {', '.join(FEATURES)}")
    return names


def parse() -> argparse.Namespace:
    parser = arguments.parser(__doc__, programs="cases,corpus", options=True)
    add = parser.add_argument
    add("source", choices=["generated", "csmith", "programs"],
        help="this project's generator, csmith, or the programs named by --programs")
    add("--seed", type=arguments.positive, default=1, metavar="N", help="the first seed")
    add("--count", type=arguments.positive, metavar="N",
        help="how many seeds (default: 100, or 2 for each of --programs)")
    add("--batch", type=arguments.positive, default=50, metavar="N",
        help="generated programs in one link (default: 50)")
    add("--features", type=features, default=[], metavar="A,B",
        help=f"generate only these families, in builds with these traits: {', '.join(FEATURES)}")
    add("--sanitize", action="store_true",
        help="build the plain program with ASan and UBSan, which checks the generator")
    add("--no-bisect", dest="bisect", action="store_false", help="only list the faults")
    add("--keep", action="store_true", help="keep the random programs that pass too")
    return parser.parse_args()


def outcomes(args: argparse.Namespace) -> Iterator[Outcome]:
    seeds = range(args.seed, args.seed + (args.count or (2 if args.source == "programs" else 100)))
    if args.source == "generated":
        batches = generated.batches(seeds, args.batch)
        return in_parallel(functools.partial(generated.compare, args), batches, args.jobs)
    if args.source == "csmith":
        return in_parallel(Campaign(args, []).csmith, seeds, args.jobs)
    listed = programs.select(args.programs)
    campaign = Campaign(args, listed)
    pairs = [(program, seed) for seed in seeds for program in listed]
    return in_parallel(lambda pair: campaign.listed(*pair), pairs, args.jobs)


def summary(counts: Counter[str]) -> str:
    names = ["programs", "skipped", "specialized", "clones", "guarded", "regions", "faults"]
    names += ["clones for CPUs", "shortcuts"]
    seconds = sum(os.times()[:4])
    return ", ".join(f"{counts[name]} {name}" for name in names) + f", {seconds:.0f} CPU s"


def main() -> bool:
    counts: Counter[str] = Counter()
    milliseconds: Counter[str] = Counter()
    for number, outcome in enumerate(outcomes(parse()), 1):
        counts += outcome.counts
        milliseconds += outcome.milliseconds
        for message in outcome.messages:
            print(f"{message}\n", flush=True)
        if number % 10 == 0:
            say(f"so far: {summary(counts)}")
    if milliseconds:
        steps = (f"{step} {time / 1000:.1f}" for step, time in milliseconds.items())
        say(f"CPU s: {', '.join(steps)}")
    print(summary(counts))
    if not counts["clones"] and not counts["faults"]:
        raise Failure("no clone was made, so nothing was tested")
    return not counts["faults"]
