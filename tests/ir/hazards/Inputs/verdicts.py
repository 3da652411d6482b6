"""verdicts.py REPORT: prints each function in a report, with `cloned` or why it was not."""

import json
import sys

with open(sys.argv[1]) as file:
    report = json.load(file)
verdicts = {entry["function"]: entry["reason"] for entry in report["rejected"]}
verdicts |= {entry["function"]: "cloned" for entry in report["clones"]}
for function, verdict in sorted(verdicts.items()):
    print(f"{function}: {verdict}")
