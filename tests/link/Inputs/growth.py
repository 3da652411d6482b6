"""growth.py BASE FILE BUDGET: fails if FILE's executable sections outgrow BASE's by too much."""

import json
import subprocess
import sys

SHF_EXECINSTR = 4


def code_bytes(path: str) -> int:
    listing = subprocess.check_output(["llvm-readobj", "--elf-output-style=JSON", "-S", path])
    sections = [entry["Section"] for entry in json.loads(listing)[0]["Sections"]]
    return sum(section["Size"] for section in sections if section["Flags"]["Value"] & SHF_EXECINSTR)


if __name__ == "__main__":
    base, specialized, budget = sys.argv[1:]
    growth = code_bytes(specialized) - code_bytes(base)
    if growth > int(budget):
        sys.exit(f"{specialized} grew by {growth} bytes on a budget of {budget}")
