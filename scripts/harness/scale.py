"""Measures how the plugin's time and memory grow, on generated modules of extreme shapes. The
figures are those of `opt -passes=funcspec`, less those of opt reading the module alone."""

import json
from collections.abc import Callable, Iterator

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


def fields(size: int) -> Iterator[str]:
    """Each function loads its constant from one of many contexts, which one function fills in."""
    yield "define internal i32 @init(i32 %x, ptr %context, i32 %d) noinline {\n"
    yield "  store i32 %d, ptr %context\n  ret i32 %x\n}\n"
    for index in range(size):
        yield f"@context{index} = internal global i32 0\n"
        yield kernel(f"f{index}", "ptr %context", "%d = load i32, ptr %context")
    yield from grouped(size, lambda i: [
        ("init", f", ptr @context{i}, i32 {3 + i % 4}"), (f"f{i}", f", ptr @context{i}")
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


SHAPES = {"functions": functions, "fields": fields, "call-sites": call_sites, "chain": chain}


def sizes(text: str) -> list[int]:
    return list(map(arguments.positive, arguments.names(text)))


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
            say(f"{shape}, {size}")
            stem = f"{shape}-{size}"
            with open(folder / f"{stem}.ll", "w") as module:
                module.write(PRELUDE)
                module.writelines(SHAPES[shape](size))
            opt = [llvm("opt"), f"-load-pass-plugin={plugin.library}", "-disable-output"]
            options = " ".join([*args.options, f"report={stem}.json"])
            env = plugin.environment() | {"FUNCSPEC_OPTIONS": options}
            base = run([*opt, "-passes=verify", f"{stem}.ll"], folder, plugin.environment())
            full = run([*opt, "-passes=funcspec", f"{stem}.ll"], folder, env)
            report = json.loads((folder / f"{stem}.json").read_text())
            seconds, peak = full.cpu_seconds - base.cpu_seconds, full.peak_bytes - base.peak_bytes
            lines.append([
                shape, str(size), f"{seconds:.2f}", f"{peak / 1e6:.0f}",
                f"{seconds / size * 1e6:.0f}", f"{peak / size / 1e3:.1f}",
                str(len(report["clones"])),
                ", ".join(limit["limit"] for limit in report["limits"]) or "none",
            ])
    print(markdown(lines), end="")
    return True
