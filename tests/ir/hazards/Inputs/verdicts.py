"""verdicts.py REPORT: prints each function in a report, with `cloned` or why it was not."""

import json
import sys

with open(sys.argv[1]) as file:
    report = json.load(file)
verdicts = {entry["function"]: entry["reason"] for entry in report["rejected"]}
called = {entry["function"] for entry in report["clones"] if entry["kind"] == "function"}
for function in {entry["function"] for entry in report["clones"]}:
    only_guarded = verdicts.get(function) == "interposable" and function not in called
    verdicts[function] = "interposable, guarded" if only_guarded else "cloned"
for function, verdict in sorted(verdicts.items()):
    print(f"{function}: {verdict}")
