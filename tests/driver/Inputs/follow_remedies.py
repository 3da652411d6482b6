"""Links again with each remedy of a report, and checks that the clone is then made.

usage: follow_remedies.py REPORT LINK_COMMAND...
"""

import json
import subprocess
import sys

report, *link = sys.argv[1:]


def read(path, key):
    with open(path, encoding="utf-8") as file:
        return json.load(file)[key]


def subject(entry):
    return entry["function"], {(fact["name"], fact["value"]) for fact in entry["constants"]}


curable = [entry for entry in read(report, "rejected") if "remedy" in entry]
for remedy in sorted({entry["remedy"] for entry in curable}):
    words = [*remedy.split(), "report=again.json"]
    subprocess.run(link + [f"-Wl,--funcspec={word}" for word in words], check=True)
    made = [subject(clone) for clone in read("again.json", "clones")]
    for entry in curable:
        if entry["remedy"] == remedy:
            print(entry["reason"], "cured" if subject(entry) in made else "STILL LEFT OUT",
                  "by", remedy, subject(entry))
