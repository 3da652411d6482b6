"""The campaign on generated programs. Each batch is linked with default options and under stress.

A difference from the unoptimized build is a fault, unless stock LLVM gets that program wrong too.
With the trait `stock-bits`, the reference is the stock build instead.
A program that fails is then built alone, where the search for the clone at fault is quick.
"""

import argparse
import functools
import re
import shutil
from collections.abc import Sequence

from .. import generator
from ..build import Plugin
from ..shell import Failure
from .batch import Batch, Results
from .recipe import draw_recipe
from .trial import Attempt, Outcome, bisect

# A program gets another plan when it is alone, so it may take several to meet its fault again.
PLANS_ALONE = 4
AMPLE_BYTES = 16 * 1024
PROFILE = "runs.profile"
OWNER = re.compile(r"s(\d+)_")  # a symbol has the seed of its program


def batches(seeds: range, size: int) -> list[range]:
    """A seed falls in the same batch, and so has the same recipe, wherever the campaign starts."""
    starts = range(seeds[0] - (seeds[0] - 1) % size, seeds.stop, size)
    return [range(max(start, seeds.start), min(start + size, seeds.stop)) for start in starts]


class Comparison:
    """A batch, with what its programs must print."""

    def __init__(self, args: argparse.Namespace, seeds: Sequence[int]) -> None:
        self.args = args
        self.plugin = Plugin(args.build)
        families = [name for name in args.features if name in generator.FAMILIES]
        needs = {trait for name in families for trait in generator.FAMILIES[name].needs}
        recipe = draw_recipe((seeds[0] - 1) // args.batch, {*args.features, *needs})
        span = f"{seeds[0]}-{seeds[-1]}" if len(seeds) > 1 else f"{seeds[0]}"
        home = args.work.resolve() / "programs" / f"generated-{span}"
        self.batch = Batch(home, seeds, recipe, families)
        self.batch.build_plain(args.sanitize)
        self.expected = dict.fromkeys([*recipe.emulators, ""], self.batch.expected())
        if "stock-bits" in recipe.traits:  # libm itself may give other bits on another CPU
            self.batch.link_stock(recipe.linker)
            self.expected = {cpu: self.batch.results("stock", cpu) for cpu in self.expected}
        self.batch.compile(self.plugin)
        self.skipped: set[int] = set()
        self.wrong: list[int] = []  # in the latest attempt

    def differences(self, name: str) -> Results:
        wrong = {}
        for emulator, expected in self.expected.items():
            for seed, result in self.batch.results(name, emulator).items():
                if result != expected[seed]:
                    under = f" under {emulator}" * bool(emulator)
                    wrong[seed] = f"{result}{under}, not {expected[seed]}"
        return wrong

    @functools.cached_property
    def wrong_in_stock(self) -> set[int]:
        """A fault of LLVM's can depend on how modules are merged. On mold the plugin merges them
        as gold does. It merges unified bitcode and ThinLTO's, which a stock link does not."""
        recipe = self.batch.recipe
        if "stock-bits" in recipe.traits:
            return set()
        try:
            self.batch.link_stock(recipe.linker)
            wrong = set(self.differences("stock"))
            if recipe.linker == "mold" or "-funified-lto" in recipe.lto_flags:
                unified = ["-Wl,-plugin-opt=unifiedlto"] * ("-funified-lto" in recipe.lto_flags)
                self.batch.link_stock("gold", *unified)
                wrong |= self.differences("stock").keys()
            if "thin=merge" in recipe.options:
                self.batch.link_stock(recipe.linker, compile_flags=["-flto=full"])
                wrong |= self.differences("stock").keys()
            return wrong
        except Failure:
            return set(self.batch.seeds)

    def attempt(self, plan: str, suffix: str = "", *more: str) -> Attempt:
        """`plan` is `instrumented`, `default`, `budget` or `stress=SEED`."""
        name = "-".join([*plan.split("="), *[suffix] * bool(suffix)])
        options = [*self.args.options, *[plan] * plan.startswith("stress"), *more]
        if plan.startswith("stress") and "switches" in self.batch.recipe.traits:
            options.append("switch-clones=stress")
        if plan == "instrumented":
            options.append(f"profile-generate={PROFILE}")
        elif (self.batch.home / PROFILE).exists():
            options.append(f"profile-use={PROFILE}")
        attempt, self.wrong = Attempt(), []
        try:
            attempt.clones = self.batch.specialize(name, self.plugin, options)
            wrong = self.differences(name)
        except Failure as failure:
            if self.wrong_in_stock == set(self.batch.seeds):
                self.skipped |= self.wrong_in_stock
            else:
                attempt.fault = str(failure)
            return attempt
        self.skipped |= wrong.keys() & self.wrong_in_stock if wrong else set()
        self.wrong = sorted(wrong.keys() - self.skipped)
        lines = [f"{self.batch.describe(seed)}: {wrong[seed]}" for seed in self.wrong]
        if lines:
            attempt.fault = "\n".join(["wrong output", *lines])
        elif attempt.clones and plan in ("default", "budget"):
            growth_bytes, budget_bytes = self.growth_bytes(name), self.batch.budget_bytes(name)
            if growth_bytes > budget_bytes:
                attempt.fault = f"the code grew by {growth_bytes} bytes, past {budget_bytes}"
        return attempt

    def growth_bytes(self, name: str) -> int:
        if not self.batch.linked("off").exists():
            self.batch.specialize("off", self.plugin, [*self.args.options, "budget=off"])
        return self.batch.code_bytes(name) - self.batch.code_bytes("off")

    def check_budget(self, budget_bytes: int) -> Attempt:
        """Any gain earns a clone here, so that the plan fills the budget."""
        attempt = self.attempt("budget", "", f"budget={budget_bytes}", "min-gain=0")
        if attempt.clones and self.batch.budget_bytes("budget") > budget_bytes:
            attempt.fault = f"the report has a larger budget than {budget_bytes}"
        return attempt

    def discard(self) -> None:
        if not self.args.keep:
            shutil.rmtree(self.batch.home)

    def narrow(self, plan: str) -> str:
        """Finds fewer programs that fail too, and then the clone at fault."""
        seeds, middle = self.batch.seeds, len(self.batch.seeds) // 2
        parts = [self.wrong[:1]] if self.wrong else [list(seeds[:middle]), list(seeds[middle:])]
        for part in parts if middle else []:
            smaller = Comparison(self.args, part)
            if "profile" in smaller.batch.recipe.traits and plan != "instrumented":
                smaller.attempt("instrumented")
            others = [f"stress={n}" for n in range(PLANS_ALONE)] if len(part) == 1 else []
            for other in [plan, *others]:
                if smaller.attempt(other).fault:
                    return smaller.narrow(other)
            smaller.discard()
        return f"With {plan}, in {self.batch.home}: {bisect(functools.partial(self.attempt, plan))}"


def compare(args: argparse.Namespace, seeds: range) -> Outcome:
    comparison, outcome = Comparison(args, seeds), Outcome()
    batch = comparison.batch
    title = f"{batch.home.name} ({batch.recipe})"
    training = ["instrumented"] * ("profile" in batch.recipe.traits)
    specialized: set[str] = set()

    def record(plan: str, attempt: Attempt, bisecting: bool) -> None:
        outcome.count_clones(attempt)
        for clone in attempt.clones:
            specialized.update(OWNER.findall(" ".join([clone["symbol"], *clone["callers"]]))[:1])
        if attempt.fault:
            advice = comparison.narrow(plan) if bisecting else f"See {batch.home}."
            outcome.add_fault(f"{title}, {plan}: {attempt.fault}\n{advice}")

    for plan in [*training, "default", f"stress={seeds[0]}"]:
        record(plan, comparison.attempt(plan), args.bisect)
    budget_bytes = batch.recipe.budget_bytes
    attempt = comparison.check_budget(AMPLE_BYTES if budget_bytes is None else budget_bytes)
    record("budget", attempt, bisecting=False)
    if attempt.clones and not attempt.fault:
        # One byte less than that plan took: any size that the plugin underrates now shows.
        tight_bytes = max(comparison.growth_bytes("budget") - 1, 0)
        record("budget", comparison.check_budget(tight_bytes), bisecting=False)
    if comparison.skipped:
        skipped = ", ".join(map(str, sorted(comparison.skipped)))
        outcome.messages.append(f"SKIPPED {title}: stock LLVM fails too on {skipped}")
    outcome.counts["skipped"] = len(comparison.skipped)
    outcome.counts["programs"] = len(seeds) - len(comparison.skipped)
    outcome.counts["specialized"] = len(set(map(int, specialized)) - comparison.skipped)
    outcome.milliseconds = batch.milliseconds
    if not outcome.messages:
        comparison.discard()
    return outcome
