"""usage: clones.py COMPILER ARGUMENT...

Builds a program with the default options and with budget=off, and fails unless both print the same.
Then lists each clone with its constants' values, and what its machine code still holds.
"""

import json
import re
import subprocess
import sys

COSTLY = {
    "an indirect call": r"\bcallq?\s+\*|\bblr\b",
    "a division": r"\b[isu]?div[lq]?\s",
    "a call to memcpy": r"<memcpy",
    "a call to a string function": r"<(str|memchr|memcmp|bcmp)",
}


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(name, option):
    link = ["-O3", "-flto", "-fuse-ld=funcspec", f"-Wl,--funcspec={option}"]
    output_of(*sys.argv[1:], *link, "-o", name)
    return output_of(f"./{name}")


assert build("plain", "budget=off") == build("program", "report=report.json")
with open("report.json") as report:
    clones = json.load(report)["clones"]
for clone in clones:
    code = output_of("llvm-objdump", f"--disassemble-symbols={clone['symbol']}", "program")
    assert re.search(r"^ *[0-9a-f]+:\s", code, re.MULTILINE), f"no code for {clone['symbol']}"
    kept = [what for what, pattern in COSTLY.items() if re.search(pattern, code)]
    values = " ".join(sorted({constant["value"] for constant in clone["constants"]}))
    how = "guarded" if clone["guarded"] else "called"
    print(f"{clone['function']}, {how}, on {values}: keeps {' and '.join(kept) or 'nothing'}")
