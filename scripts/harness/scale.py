"""Measures how the plugin's time and memory grow, on generated modules of extreme shapes. The
figures are those of `opt -passes=funcspec`, less those of opt reading the module alone."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from . import arguments
from .build import Plugin
from .results import markdown
from .shell import Failure, llvm, run, say

PRELUDE = 'target triple = "x86_64-unknown-linux-gnu"\n'  # opt fills in the data layout
CALLS_PER_GROUP = 100


def kernel(name: str, parameter: str = "i32 %d", load: str = "") -> str:
    """A loop that divides by %d, which is worth knowing."""
    return f"""\
define internal i32 @{name}(i32 %x, {parameter}) noinline {{
entry:
  {load}
  br label %loop
loop:
  %value = phi i32 [ %x, %entry ], [ %quotient, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %quotient = udiv i32 %value, %d
  %digit = urem i32 %value, %d
  %next = add i32 %sum, %digit
  %done = icmp eq i32 %quotient, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %next
}}
"""


def caller(name: str, calls: list[tuple[str, str]]) -> Iterator[str]:
    """Threads one value through calls, each a callee and the arguments after that value."""
    yield f"define {'' if name == 'main' else 'internal '}i32 @{name}(i32 %v0) noinline {{\n"
    for index, (callee, rest) in enumerate(calls):
        yield f"  %v{index + 1} = call i32 @{callee}(i32 %v{index}{rest})\n"
    yield f"  ret i32 %v{len(calls)}\n}}\n"


def grouped(size: int, calls: Callable[[int], list[tuple[str, str]]]) -> Iterator[str]:
    starts = range(0, size, CALLS_PER_GROUP)
    for start in starts:
        members = range(start, min(size, start + CALLS_PER_GROUP))
        yield from caller(f"group{start}", [call for index in members for call in calls(index)])
    yield from caller("main", [(f"group{start}", "") for start in starts])


def functions(size: int) -> Iterator[str]:
    """Each function is called with two constants."""
    yield from (kernel(f"f{index}") for index in range(size))
    yield from grouped(size, lambda i: [(f"f{i}", f", i32 {d}") for d in (10, 11 + i % 50)])


def setter(name: str, variable: str) -> str:
    return f"""\
@{variable} = internal global i32 0
define internal i32 @{name}(i32 %x, i32 %d) noinline {{
  store i32 %d, ptr @{variable}
  ret i32 %x
}}
"""


def fields(size: int) -> Iterator[str]:
    """Each function loads its constant from a context of its own, which is set to one of two."""
    for index in range(size):
        yield setter(f"set{index}", f"context{index}")
        yield kernel(f"f{index}", "ptr %context", "%d = load i32, ptr %context")
    yield from grouped(size, lambda i: [
        (f"set{i}", ", i32 3"), (f"set{i}", ", i32 4"), (f"f{i}", f", ptr @context{i}")
    ])


def call_sites(size: int) -> Iterator[str]:
    """One function makes every call, each with a constant of its own."""
    yield kernel("f")
    yield from caller("main", [("f", f", i32 {3 + index}") for index in range(size)])


def chain(size: int) -> Iterator[str]:
    """Two constants are handed down the whole depth."""
    for index in range(size):
        yield f"define internal i32 @f{index}(i32 %x, i32 %d) noinline {{\n"
        yield f"  %r = call i32 @f{index + 1}(i32 %x, i32 %d)\n"
        yield "  %s = add i32 %r, 1\n  ret i32 %s\n}\n"
    yield kernel(f"f{size}")
    yield from caller("main", [("f0", ", i32 10"), ("f0", ", i32 16")])


def forwarding(size: int) -> Iterator[str]:
    """One function hands its constant to each of many."""
    for index in range(size):
        yield f"define internal i32 @f{index}(i32 %x, i32 %d) noinline {{\n"
        yield "  %r = udiv i32 %x, %d\n  ret i32 %r\n}\n"
    yield "define internal i32 @host(i32 %v0, i32 %d) noinline {\n"
    for index in range(size):
        yield f"  %v{index + 1} = call i32 @f{index}(i32 %v{index}, i32 %d)\n"
    yield f"  ret i32 %v{size}\n}}\n"
    yield from caller("main", [("host", ", i32 10"), ("host", ", i32 16")])


def ring(size: int) -> Iterator[str]:
    """One recursion runs through every function, and each makes a call that is worth a clone."""
    yield kernel("leaf")
    for index in range(size):
        yield f"""\
define internal i32 @f{index}(i32 %x) noinline {{
  %sum = call i32 @leaf(i32 %x, i32 {3 + index % 8})
  %done = icmp eq i32 %sum, 0
  br i1 %done, label %exit, label %next
next:
  %r = call i32 @f{(index + 1) % size}(i32 %sum)
  ret i32 %r
exit:
  ret i32 %x
}}
"""
    yield from caller("main", [("f0", "")])


def host(body: Iterator[str], size: int) -> Iterator[str]:
    """A function of many parts, from block %b0 to %b`size`. They can use %d, which is a constant
    argument, and load @setting, which is one of two constants."""
    yield setter("set", "setting")
    yield "@sink = global i32 0\n"
    yield "define internal i32 @host(i32 %x, i32 %d) noinline {\n  br label %b0\n"
    yield from body
    yield f"b{size}:\n  ret i32 %x\n}}\n"
    yield from caller("main", [(name, f", i32 {d}") for d in (5, 7) for name in ("set", "host")])


def loops(size: int) -> Iterator[str]:
    """One function is a row of loops, with bounds from an argument and divisors from memory."""
    return host((f"""\
b{i}:
  %s{i} = load i32, ptr @setting
  br label %l{i}
l{i}:
  %i{i} = phi i32 [ 0, %b{i} ], [ %n{i}, %l{i} ]
  %v{i} = load volatile i32, ptr @sink
  %q{i} = udiv i32 %v{i}, %s{i}
  store volatile i32 %q{i}, ptr @sink
  %n{i} = add nuw i32 %i{i}, 1
  %c{i} = icmp ult i32 %n{i}, %d
  br i1 %c{i}, label %l{i}, label %b{i + 1}
""" for i in range(size)), size)


def division(index: int, successor: int) -> str:
    return f"""\
t{index}:
  %s{index} = load i32, ptr @setting
  %q{index} = udiv i32 %x, %s{index}
  %r{index} = urem i32 %q{index}, %d
  store i32 %r{index}, ptr @sink
  br label %b{successor}
"""


def blocks(size: int) -> Iterator[str]:
    """One function is a row of branches."""
    return host((f"""\
b{i}:
  %v{i} = load volatile i32, ptr @sink
  %c{i} = icmp ult i32 %v{i}, %d
  br i1 %c{i}, label %t{i}, label %b{i + 1}
""" + division(i, i + 1) for i in range(size)), size)


def switch(size: int) -> Iterator[str]:
    """One function is an interpreter: a loop around a switch."""
    def body() -> Iterator[str]:
        yield f"b0:\n  %v = load volatile i32, ptr @sink\n  switch i32 %v, label %b{size} [\n"
        yield from (f"    i32 {index}, label %t{index}\n" for index in range(size))
        yield "  ]\n"
        yield from (division(index, 0) for index in range(size))
    return host(body(), size)


def indirect(size: int) -> Iterator[str]:
    """Every function is stored in one pointer, and called through it in as many places."""
    yield "@hook = internal global ptr null\n"
    for index in range(size):
        yield f"""\
define internal i32 @f{index}(i32 %x, i32 %d) noinline {{
  store ptr @f{(index + 1) % size}, ptr @hook
  %r = udiv i32 %x, %d
  ret i32 %r
}}
define internal i32 @g{index}(i32 %x) noinline {{
  %f = load ptr, ptr @hook
  %r = call i32 %f(i32 %x, i32 {3 + index % 4})
  ret i32 %r
}}
"""
    yield from grouped(size, lambda i: [(f"g{i}", "")])


SHAPES = {
    "functions": functions, "fields": fields, "call-sites": call_sites, "chain": chain,
    "forwarding": forwarding, "ring": ring, "indirect": indirect, "loops": loops,
    "blocks": blocks, "switch": switch,
}


def sizes(text: str) -> list[int]:
    return list(map(arguments.positive, arguments.names(text)))


def read_report(path: Path) -> tuple[int, list[str]]:
    report = json.loads(path.read_text())
    return len(report["clones"]), [limit["limit"] for limit in report["limits"]]


def main() -> bool:
    parser = arguments.parser(__doc__, parallel=False, options=True)
    parser.add_argument("--shapes", type=arguments.names, default=",".join(SHAPES), metavar="A,B",
                        help="default: %(default)s")
    parser.add_argument("--sizes", type=sizes, default="10000,100000", metavar="N,M",
                        help="default: %(default)s")
    args = parser.parse_args()
    if unknown := set(args.shapes) - set(SHAPES):
        raise Failure(f"no shape '{min(unknown)}': choose from {', '.join(SHAPES)}")
    plugin = Plugin(args.build)
    folder = args.work / "scale"
    folder.mkdir(parents=True, exist_ok=True)

    lines = [["Shape", "Size", "CPU s", "Peak MB", "µs each", "KB each", "Clones", "Limits met"]]
    for shape in args.shapes:
        for size in args.sizes:
            stem = f"{shape}-{size}"
            with open(folder / f"{stem}.ll", "w") as module:
                module.write(PRELUDE)
                module.writelines(SHAPES[shape](size))
            opt = [llvm("opt"), f"-load-pass-plugin={plugin.library}", "-disable-output"]
            options = " ".join([*args.options, f"report={stem}.json"])
            env = plugin.environment() | {"FUNCSPEC_OPTIONS": options}
            base = run([*opt, "-passes=verify", f"{stem}.ll"], folder, plugin.environment())
            full = run([*opt, "-passes=funcspec", f"{stem}.ll"], folder, env)
            with ProcessPoolExecutor(1) as pool:  # a child's peak is never less than its parent's
                clones, limits = pool.submit(read_report, folder / f"{stem}.json").result()
            seconds, peak = full.cpu_seconds - base.cpu_seconds, full.peak_bytes - base.peak_bytes
            lines.append([
                shape, str(size), f"{seconds:.2f}", f"{peak / 1e6:.0f}",
                f"{seconds / size * 1e6:.0f}", f"{peak / size / 1e3:.1f}",
                str(clones), ", ".join(limits) or "none",
            ])
            say(", ".join(lines[-1]))
    print(markdown(lines), end="")
    return True
