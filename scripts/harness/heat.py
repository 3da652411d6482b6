"""Scores the engine's guesses of where a program spends its time against a profile of a real run.
docs/benchmark.md explains the figures."""

import re
import statistics
from dataclasses import astuple, dataclass

from . import arguments, page, programs
from .arms import Contest
from .build import Binary, Builder, Plugin
from .programs import Program
from .results import markdown
from .shell import Failure, in_parallel
from .workspace import Workspace, locked

DUMP = ["dump=summaries", "limit=0"]

# By function, the share of a run that each of its blocks takes.
Shares = dict[str, list[float]]


@dataclass
class Score:
    functions: float  # the share of the run that the guess puts in the right function
    blocks: float  # the same, in the right block
    never_run: float  # the share of the guess that is in blocks which did not run


def read_shares(log: str) -> Shares:
    """From what dump=summaries prints for each function."""
    found = re.findall(r"(?m)^function (.*): size .*\n  cycles (.*)", log)
    cycles = {name: [float(number) for number in numbers.split()] for name, numbers in found}
    total = sum(sum(blocks) for blocks in cycles.values())
    if not total:
        raise Failure("dump=summaries printed no cycles")
    return {name: [block / total for block in blocks] for name, blocks in cycles.items()}


def score(guess: Shares, truth: Shares) -> Score:
    pairs = [pair for name in truth for pair in zip(guess[name], truth[name], strict=True)]
    return Score(
        functions=sum(min(sum(guess[name]), sum(truth[name])) for name in truth),
        blocks=sum(min(pair) for pair in pairs),
        never_run=sum(guessed for guessed, real in pairs if not real),
    )


def table(rows: dict[str, list[Score]]) -> str:
    return markdown([["Programs", "Right function", "Right block", "Never runs"]] + [
        [label, *(f"{statistics.mean(column):.0%}" for column in zip(*map(astuple, members)))]
        for label, members in rows.items()
    ])


def main() -> bool:
    parser = arguments.parser(__doc__, programs="held-out,tuning")
    parser.add_argument("--update-docs", action="store_true",
                        help="rewrite the table in docs/benchmark.md")
    args = parser.parse_args()
    plugin, wanted = Plugin(args.build), programs.select(args.programs, hazards=False)
    workspace = Workspace(args.work, wanted)

    def shares(binary: Binary) -> Shares:
        return read_shares(binary.path.with_name("link.log").read_text())

    def score_program(program: Program) -> Score:
        contest = Contest(Builder(workspace, program), plugin, [])
        with locked(workspace.home(program)):
            guessed = contest.funcspec("heat-guessed", *DUMP)
            counted = contest.profile("heat-counted", "same", options=DUMP)
            return score(shares(guessed), shares(counted))

    scores = dict(zip([one.name for one in wanted], in_parallel(score_program, wanted, args.jobs)))

    def means(kind: str, chosen: list[Program], _: list[str]) -> str | None:
        if kind != "heat" or any(one.name not in scores for one in chosen):
            return None
        groups: dict[str, list[Score]] = {}
        for one in chosen:
            groups.setdefault(f"Mean of {one.group}", []).append(scores[one.name])
        return table(groups)

    print(table({name: [one] for name, one in scores.items()}))
    print(means("heat", wanted, []), end="")
    if args.update_docs:
        page.update(means)
    return True
