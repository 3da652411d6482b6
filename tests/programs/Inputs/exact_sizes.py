"""exact_sizes.py REPORT PROGRAM [PREFIX]: fails unless each clone, or each whose name starts with
PREFIX, is as large as the report says. Inlined clones and their callers are left out."""

import json
import subprocess
import sys

ALIGNMENT = 16

with open(sys.argv[1]) as file:
    prefix = "".join(sys.argv[3:])
    clones = [clone for clone in json.load(file)["clones"] if clone["symbol"].startswith(prefix)]
listing = subprocess.check_output(["llvm-nm", "-S", "--defined-only", sys.argv[2]], text=True)
sizes = {name: int(size, 16) for _, size, _, name in map(str.split, listing.splitlines())}
inlined = [clone for clone in clones if clone["symbol"] not in sizes]
grown = {caller for clone in inlined for caller in clone["callers"]}
clones = [clone for clone in clones if clone not in inlined and clone["symbol"] not in grown]
if len(clones) < len(inlined):
    sys.exit("most clones are missing")
for clone in clones:
    if not 0 <= clone["bytes"] - sizes[clone["symbol"]] < ALIGNMENT:
        sys.exit(f"{clone['symbol']} has {sizes[clone['symbol']]} bytes, not {clone['bytes']}")
