"""squeeze.py CLONE LINK...: runs a link with room to spare, which must make a clone whose name
starts with CLONE. Then it links with budgets that are just too small for that plan, where an error
in a prediction would show. Fails if one of them is passed. The output is `squeezed`."""

import json
import subprocess
import sys

from growth import code_bytes

clone, *command = sys.argv[1:]


def link(budget: int | str) -> int:
    options = f"-Wl,--funcspec=budget={budget},--funcspec=report=squeezed.json"
    subprocess.run([*command, options, "-o", "squeezed"], check=True)
    return code_bytes("squeezed")


base = link("off")
growth = link("1M") - base
with open("squeezed.json") as file:
    report = json.load(file)
if not any(each["symbol"].startswith(clone) for each in report["clones"]):
    sys.exit(f"{clone} was not cloned")
for budget in sorted({report["growth_bytes"], growth - 1, growth * 3 // 4}):
    if budget >= 0 and (grown := link(budget) - base) > budget:
        sys.exit(f"the code grew by {grown} bytes on a budget of {budget}")
