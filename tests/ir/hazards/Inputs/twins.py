"""twins.py TABLE: writes a module with one small function for each row of the table.

Each function divides by its second parameter, and is called with two constants there, so it is
worth cloning. A row is a name, and then `field=text` items, parted by " | ", that add a hazard.
"""

import sys

FUNCTION = """
define {linkage} {convention} i32 @{name}(i32 %x, i32 %by{parameters}) noinline {attributes} {{
  {body}
  %quotient = udiv i32 %x, %by
  {end}
}}
define i32 @call_{name}(i32 %x, ptr %pointer) {caller} {{
  %first = call {convention} {type} @{name}(i32 %x, i32 10{arguments}) {call}
  %second = call {convention} {type} @{name}(i32 %first, i32 7{arguments}) {call}
  ret i32 %second
}}"""
PLAIN = {"linkage": "internal", "type": "i32", "end": "ret i32 %quotient"}
FIELDS = ["convention", "parameters", "attributes", "body", "caller", "arguments", "call"]

print('target triple = "x86_64-unknown-linux-gnu"')
with open(sys.argv[1]) as table:
    for row in table:
        name, *items = row.strip().split(" | ")
        if name.isidentifier():
            given = dict(item.replace(" \\ ", "\n").split("=", 1) for item in items)
            print(FUNCTION.format_map(dict.fromkeys(FIELDS, "") | PLAIN | given | {"name": name}))
        else:
            print(row, end="")
