"""damage.py truncate|newer INPUT OUTPUT: copies bitcode, cut in half or as from a later LLVM."""

import sys

how, source, target = sys.argv[1:]
with open(source, "rb") as file:
    data = bytearray(file.read())

if how == "truncate":
    data = data[: len(data) // 8 * 4]
else:
    # The file opens with its magic and an identification block, whose last record is the epoch:
    # a 6-bit field holding 0, after the 5-bit abbreviation number 5.
    end = 12 + 4 * int.from_bytes(data[8:12], "little")
    block = int.from_bytes(data[12:end], "little")
    block |= 1 << (block.bit_length() + 2)
    data[12:end] = block.to_bytes(end - 12, "little")

with open(target, "wb") as file:
    file.write(data)
