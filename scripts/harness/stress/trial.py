"""What every campaign shares: a link's result, its counts, and the search for a bad clone."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

MOST_CLONES = 1 << 20
SANITIZE = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


@dataclass
class Attempt:
    """One link with the plugin, and a run of what it made."""

    fault: str | None = None
    clones: list[Any] = field(default_factory=list)


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    messages: list[str] = field(default_factory=list)
    milliseconds: Counter[str] = field(default_factory=Counter)  # of CPU time, for each step

    def count_clones(self, attempt: Attempt) -> None:
        self.counts["clones"] += len(attempt.clones)
        self.counts["guarded"] += sum(clone["guarded"] for clone in attempt.clones)
        self.counts["regions"] += sum(clone["kind"] == "region" for clone in attempt.clones)
        self.counts["shortcuts"] += sum(clone["kind"] == "shortcut" for clone in attempt.clones)
        facts = [fact for clone in attempt.clones for fact in clone.get("constants", [])]
        self.counts["clones for CPUs"] += sum(fact["name"] == "cpu" for fact in facts)

    def add_fault(self, message: str) -> None:
        self.counts["faults"] += 1
        self.messages.append(f"FAULT {message}")


def bisect(attempt: Callable[[str, str], Attempt]) -> str:
    """`attempt` takes a suffix for the link's folder, and one more option."""

    def fails(limit: int) -> bool:
        return attempt("bad", f"limit={limit}").fault is not None

    def symbols(suffix: str, limit: int) -> set[str]:
        return {clone["symbol"] for clone in attempt(suffix, f"limit={limit}").clones}

    if fails(0):
        return "It fails with limit=0 too, so no clone is to blame."
    good, bad = 0, 1
    while not fails(bad):
        if bad > MOST_CLONES:
            return "It did not fail again."
        good, bad = bad, 2 * bad
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if fails(middle) else (middle, bad)
    new = symbols("bad", bad) - symbols("good", good)
    added = f", which adds {', '.join(sorted(new))}" if new else ""
    return f"It passes with limit={good} and fails with limit={bad}{added}."
