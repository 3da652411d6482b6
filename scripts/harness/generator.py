"""Random C programs, free of undefined behaviour, in which constants reach loops by every road.

A program is safe by construction. Every value has a kind, and every place of a kind only ever
holds values of it: a SIZE is 0 to 8 wherever it is kept, so it can bound a loop or index an array
with no check, even while an alias or a callee changes it. Arithmetic is unsigned, reals stay
finite, and expressions have no side effects. A function calls only earlier ones, or itself or its
partner at a smaller depth, and a running estimate of its steps keeps the run short.
"""

import enum
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

MOST_SIZE = 8
MOST_STEPS = 60_000
FILES = ("library.c", "user.c")

HEADER = """\
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef u32 (*op_fn)(u32, u32);
typedef void (*sink_fn)(u32);
#define NOINLINE __attribute__((noinline))
#define ARRAY_LENGTH 80
extern volatile u32 zero;
void *calloc(__SIZE_TYPE__, __SIZE_TYPE__);
void free(void *);
int printf(const char *, ...);
static inline u32 fold(u64 x) { return (u32)(x ^ x >> 32); }
static inline u32 bits(double x) {
  u64 raw;
  __builtin_memcpy(&raw, &x, sizeof raw);
  return fold(raw);
}
"""


class Kind(enum.Enum):
    """The value is the C type, with @ for the program's prefix."""

    SIZE = "int"
    WORD = "u32"
    REAL = "double"
    OP = "op_fn"
    SINK = "sink_fn"
    VISIT = "@visit_fn"
    ARRAY = "u32 *"
    SIZE_IN = "const int *"
    SIZE_OUT = "int *"
    TABLE = "const struct @table *"
    VIEW = "const struct @context *"
    CONTEXT = "struct @context *"
    COPY = "struct @context"


# Other types that can hold a kind. Arithmetic on a SIZE happens only after a cast.
WIDTHS = {
    Kind.SIZE: ["int", "int", "u8", "short", "u32", "long", "u64"],
    Kind.REAL: ["double", "float"],
}
TABLE_FIELDS = {"n": Kind.SIZE, "steps[0]": Kind.SIZE, "steps[1]": Kind.SIZE, "op": Kind.OP}
CONTEXT_FIELDS = {
    "n": Kind.SIZE, "narrow": Kind.SIZE, "wide": Kind.SIZE, "packed": Kind.SIZE,
    "inner.n": Kind.SIZE, "inner.op": Kind.OP, "op": Kind.OP, "gain": Kind.REAL,
    "mixed.word": Kind.WORD, "table": Kind.TABLE, "visit": Kind.VISIT, "sink": Kind.SINK,
}
CONTEXT_MEMBERS = [
    "int n;", "u8 narrow;", "u64 wide;", "u32 packed : 4, spare : 9;", "op_fn op;", "double gain;",
    "struct { int n; op_fn op; } inner;", "union { u32 word; u16 half[2]; u8 byte[4]; } mixed;",
    "const struct @table *table;", "@visit_fn visit;", "sink_fn sink;",
]
PARAMETER_KINDS = [*Kind, Kind.SIZE, Kind.SIZE, Kind.SIZE, Kind.OP, Kind.CONTEXT, Kind.CONTEXT]


@dataclass
class Place:
    text: str
    kind: Kind
    writable: bool = False


@dataclass
class Function:
    name: str
    kinds: list[Kind]
    types: list[str]
    steps: int = 1

    def head(self) -> str:
        parameters = ", ".join(f"{type} p{index}" for index, type in enumerate(self.types))
        return f"u32 {self.name}({parameters})"


@dataclass
class Source:
    """What one program adds to the header and to each of FILES."""

    header: list[str] = field(default_factory=list)
    files: list[list[str]] = field(default_factory=lambda: [[] for _ in FILES])


def reachable(place: Place) -> Iterator[Place]:
    """A place, and all that can be read through it."""
    yield place
    text, kind = place.text, place.kind
    if kind in (Kind.SIZE_IN, Kind.SIZE_OUT):
        yield Place(f"(*{text})", Kind.SIZE, kind is Kind.SIZE_OUT)
    elif kind is Kind.TABLE:
        for name, inner in TABLE_FIELDS.items():
            yield Place(f"{text}->{name}", inner)
    elif kind is Kind.COPY:
        yield from reachable(Place(f"(&{text})", Kind.CONTEXT))
    elif kind in (Kind.VIEW, Kind.CONTEXT):
        writable = kind is Kind.CONTEXT
        for name, inner in CONTEXT_FIELDS.items():
            yield from reachable(Place(f"{text}->{name}", inner, writable))
        for name in ("n", "inner.n"):
            yield Place(f"(&{text}->{name})", Kind.SIZE_OUT if writable else Kind.SIZE_IN)
        for name in ("byte[0]", "byte[3]", "half[1]"):
            yield Place(f"{text}->mixed.{name}", Kind.WORD, writable)


class World:
    """One program's shared names, and the literals that it favours."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.source = Source()
        self.callable: list[Function] = []
        self.visit_steps = 0
        sizes = [str(size) for size in self.random.sample(range(MOST_SIZE + 1), 4)]
        self.literals = {
            Kind.SIZE: sizes,
            Kind.WORD: ["0u", "1u", "10u", "256u", "0x80000000u", "0xffffffffu", "0x1020304u"],
            Kind.REAL: ["0.0", "-0.0", "0.5", "1.0", "-1.5", "3.0"],
            Kind.OP: ["@op0", "@op1", "@op2"],
            Kind.SINK: ["@sink0", "@sink1"],
            Kind.VISIT: ["@visit0", "@visit1"],
            Kind.ARRAY: ["@left", "@right", "(@left + 4)"],
            Kind.SIZE_IN: ["(&@tables[0].n)", "(&@tables[1].steps[1])", "(&@width)"],
            Kind.SIZE_OUT: ["(&@width)", "(&@shared.n)"],
            Kind.TABLE: ["(&@tables[0])", "(&@tables[1])"],
            Kind.VIEW: ["(&@preset)", "(&@shared)"],
            Kind.CONTEXT: ["(&@shared)"],
            Kind.COPY: ["@preset"],
        }
        self.globals = [
            Place("@width", Kind.SIZE, True),
            Place("@hook", Kind.OP, True),
            Place("@sum", Kind.WORD, True),
            Place("(*@alias)", Kind.SIZE, True),
            Place("@current->n", Kind.SIZE, True),
            Place("@current->op", Kind.OP, True),
            Place("@current->sink", Kind.SINK, True),
        ]

    def literal(self, kind: Kind) -> str:
        return self.random.choice(self.literals[kind])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def define(self, head: str, body: str, noinline: float = 0.0) -> None:
        self.source.header.append(f"{head};")
        attribute = "NOINLINE " * self.chance(noinline)
        self.random.choice(self.source.files).append(f"{attribute}{head} {{\n{body}\n}}")

    def variable(self, declaration: str, value: str) -> None:
        self.source.header.append(f"extern {declaration};")
        self.random.choice(self.source.files).append(f"{declaration} = {value};")


def initializer(fields: dict[str, Kind], value: Callable[[Kind], str]) -> str:
    return "{" + ", ".join(f".{name} = {value(kind)}" for name, kind in fields.items()) + "}"


class Body:
    """Writes the statements of one function. They all feed the checksum `h`."""

    def __init__(self, world: World, places: list[Place], most_steps: int) -> None:
        self.world = world
        self.choice = world.random.choice
        self.chance = world.chance
        self.places = [inner for place in places for inner in reachable(place)]
        self.lines = [f"  u32 h = {world.random.randrange(1000)};"]
        self.indent = 1
        self.loops = 0
        self.names = 0
        self.steps = 1
        self.most_steps = most_steps

    def text(self) -> str:
        return "\n".join([*self.lines, "  return h;"])

    def emit(self, line: str) -> None:
        self.lines.append("  " * self.indent + line)
        self.steps += MOST_SIZE**self.loops

    def affords(self, steps: int) -> bool:
        return bool(self.steps + steps * MOST_SIZE**self.loops <= self.most_steps)

    def declare(self, kind: Kind, value: str, writable: bool = True) -> str:
        self.names += 1
        name = f"v{self.names}"
        self.emit(f"{kind.value} {name} = {value};")
        self.places += reachable(Place(name, kind, writable))
        return name

    @contextmanager
    def block(self, opening: str, closing: str = "}", loop: bool = False) -> Iterator[None]:
        self.emit(opening + " {")
        visible = len(self.places)
        self.indent += 1
        self.loops += loop
        yield
        self.indent -= 1
        self.loops -= loop
        del self.places[visible:]
        self.emit(closing)

    # Expressions

    def read(self, kind: Kind) -> str:
        """Mostly what the function was given, since that is what a clone can know."""
        near = [place.text for place in self.places if place.kind is kind]
        far = [place.text for place in self.world.globals if place.kind is kind]
        direct = [text for text in near if "->" not in text]
        for texts, probability in ((direct, 0.5), (near, 0.85), (far, 0.7)):
            if texts and self.chance(probability):
                return "(int)" * (kind is Kind.SIZE) + self.choice(texts)
        if kind is Kind.VIEW and self.chance(0.5):
            return self.read(Kind.CONTEXT)
        if kind is Kind.SIZE_IN and self.chance(0.5):
            return self.read(Kind.SIZE_OUT)
        if kind is Kind.COPY:
            return f"*{self.read(Kind.CONTEXT)}"
        return self.world.literal(kind)

    def value(self, kind: Kind) -> str:
        """Something to pass or store: a literal, a value handed on, or one derived from them."""
        literal, roll = self.world.literal, self.world.random.random()
        if roll < 0.4 and not (kind is Kind.CONTEXT and self.chance(0.8)):
            return literal(kind)
        if roll < 0.5 and kind is not Kind.COPY:
            return f"(h & {self.choice([1, 2, 12])} ? {literal(kind)} : {literal(kind)})"
        if roll < 0.7 and kind is Kind.SIZE:
            size = self.read(kind)
            return self.choice([
                f"({size} + 1) % {MOST_SIZE + 1}", f"{size} / 2", f"({MOST_SIZE} - {size})",
                f"(int)(zero + {self.world.random.randint(0, MOST_SIZE)})", "(int)(h & 7)",
            ])
        if roll < 0.7 and kind is Kind.REAL:
            return self.choice(["-({})", "{} * 0.5", "{} + 1"]).format(self.read(kind))
        if roll < 0.7 and kind is Kind.WORD:
            return self.word(1)
        return self.read(kind)

    def element(self) -> str:
        index = self.read(Kind.SIZE)
        if self.chance(0.5):
            index += f" * {self.read(Kind.SIZE)} + {self.read(Kind.SIZE)}"
        return f"{self.read(Kind.ARRAY)}[{index}]"

    def one_of(self, *ways: Callable[[], str]) -> str:
        return self.choice(ways)()

    def word(self, depth: int = 2) -> str:
        read = self.read
        if depth == 0 or self.chance(0.2):
            return self.one_of(
                lambda: "h",
                lambda: f"(u32){read(Kind.WORD)}",
                lambda: f"(u32){read(Kind.SIZE)}",
                lambda: f"bits({read(Kind.REAL)})",
                self.element,
            )
        inner = self.word(depth - 1)
        return self.one_of(
            lambda: f"({inner} {self.choice('+-*^|&')} {self.word(depth - 1)})",
            lambda: f"({inner} {self.choice('/%')} ((u32){read(Kind.SIZE)} + 1))",
            lambda: f"({inner} {self.choice(['<<', '>>'])} {read(Kind.SIZE)})",
            lambda: f"(u32)((int)({inner} & 1023) / (-1 - {read(Kind.SIZE)}))",
            lambda: f"(u32)({self.choice(['signed char', 'short', 'u8'])}){inner}",
            lambda: f"fold((u64){inner} * 0x100000001b3u << {read(Kind.SIZE)})",
            lambda: f"bits((double){read(Kind.REAL)} * ({inner} & 15))",
            lambda: f"({self.condition()} ? {inner} : h)",
        )

    def condition(self) -> str:
        if self.chance(0.4):
            return f"(h >> {self.choice([0, 3, 7])} & {self.choice([1, 3])}) == 0"
        kind = self.choice([Kind.SIZE] * 4 + [Kind.REAL, Kind.OP, Kind.ARRAY, Kind.TABLE])
        operator = self.choice(["==", "!=", "<", ">="][: 4 if kind in WIDTHS else 2])
        return f"{self.read(kind)} {operator} {self.world.literal(kind)}"

    # Statements

    def statements(self, count: int) -> None:
        for _ in range(count):
            choices: list[Callable[[], None]] = [self.call, self.call, self.callback]
            choices += [self.compute, self.change, self.local]
            if self.indent < 4:
                choices += [self.branch] + [self.loop] * 2 * (self.loops < 2 and self.affords(100))
            if self.loops:
                choices += [self.compute, self.store, self.leave]
            self.choice(choices)()

    def absorb(self, value: str) -> None:
        self.emit(f"h = h * 33 + {value};")

    def compute(self) -> None:
        self.absorb(self.word())

    def store(self) -> None:
        if self.chance(0.7):
            self.emit(f"{self.element()} += {self.word(1)};")
        else:
            arrays = f"{self.read(Kind.ARRAY)} + 1, {self.read(Kind.ARRAY)}"
            self.emit(f"__builtin_memmove({arrays}, {self.read(Kind.SIZE)} * sizeof(u32));")

    def callback(self) -> None:
        steps = self.world.visit_steps
        if steps and self.affords(steps) and self.chance(0.4):
            self.steps += steps * MOST_SIZE**self.loops
            self.absorb(f"{self.read(Kind.VISIT)}({self.read(Kind.CONTEXT)}, h)")
        elif self.chance(0.3):
            self.emit(f"{self.read(Kind.SINK)}(h);")
        else:
            self.absorb(f"{self.read(Kind.OP)}(h, {self.word(0)})")

    def call(self, callee: Function | None = None) -> None:
        options = [it for it in self.world.callable if self.affords(it.steps)]
        if not (callee or options):
            return self.compute()
        callee = callee or self.choice(options)
        self.steps += callee.steps * MOST_SIZE**self.loops
        self.absorb(f"{callee.name}({', '.join(map(self.argument, callee.kinds))})")

    def argument(self, kind: Kind) -> str:
        if kind in (Kind.SIZE_IN, Kind.SIZE_OUT) and self.chance(0.5):
            return "&" + self.declare(Kind.SIZE, self.value(Kind.SIZE))
        return self.value(kind)

    def change(self) -> None:
        """Overwrites something that a clone may have taken for constant, often only at times."""
        near = [place for place in self.places if place.writable]
        sizes = [place for place in near if place.kind is Kind.SIZE]
        place = self.choice(self.choice([near, sizes, self.world.globals]) or self.world.globals)
        # A pointer to a local could outlive it.
        if place.kind not in (*CONTEXT_FIELDS.values(), Kind.ARRAY):
            return self.compute()
        rarely = f"if ({self.condition()}) " * self.chance(0.6)
        self.emit(f"{rarely}{place.text} = {self.value(place.kind)};")

    def local(self) -> None:
        kind = self.choice([Kind.SIZE, Kind.SIZE, Kind.OP, Kind.WORD, Kind.COPY])
        if kind is Kind.COPY:
            name = self.declare(kind, self.read(kind))
            self.emit(f"{name}.n = {self.world.literal(Kind.SIZE)};")
        else:
            self.declare(kind, self.value(kind))

    def leave(self) -> None:
        way = self.choice(["break", "break", "continue", f"return h + {self.word(0)}"])
        self.emit(f"if ({self.condition()}) {way};")

    def branch(self) -> None:
        if self.chance(0.25):
            with self.block(f"switch ({self.read(Kind.SIZE)})"):
                for size in self.world.literals[Kind.SIZE][:2]:
                    with self.block(f"case {size}:", self.choice(["} break;", "}"])):
                        self.statements(1)
        else:
            with self.block(f"if ({self.condition()})"):
                self.statements(self.choice([1, 2]))

    def loop(self) -> None:
        """The counter is declared outside, so that it can be used after the loop."""
        bound = self.read(Kind.SIZE)
        i = self.declare(Kind.SIZE, "0", writable=False)
        opening, closing = self.choice([
            (f"for (; {i} < {bound}; {i}++)", "}"),
            (f"for (; {i} < {bound}; {i}++)", "}"),
            (f"for ({i} = {bound}; {i} > 0; {i}--)", "}"),
            ("do", f"}} while (++{i} < {bound});"),
        ])
        with self.block(opening, closing, loop=True):
            self.compute()
            self.statements(self.choice([0, 1, 2, 3]))
        if self.chance(0.5):
            self.absorb(f"(u32){i}")


def write_data(world: World) -> None:
    members = world.random.sample(CONTEXT_MEMBERS, len(CONTEXT_MEMBERS))
    world.source.header += [
        "typedef u32 (*@visit_fn)(void *, u32);",
        "struct @table { int n; op_fn op; int steps[2]; };",
        "struct @context {\n  " + "\n  ".join(members) + "\n};",
    ]
    tables = ", ".join(initializer(TABLE_FIELDS, world.literal) for _ in range(2))
    world.variable("const struct @table @tables[2]", f"{{{tables}}}")
    for declaration in ("const struct @context @preset", "struct @context @shared"):
        world.variable(declaration, initializer(CONTEXT_FIELDS, world.literal))
    for name in ("left", "right"):
        words = ", ".join(str(world.random.getrandbits(16)) for _ in range(12))
        world.variable(f"u32 @{name}[ARRAY_LENGTH]", f"{{{words}}}")
    world.variable("int @width", world.literal(Kind.SIZE))
    world.variable("op_fn @hook", world.literal(Kind.OP))
    world.variable("u32 @sum", "0")
    world.variable("int *@alias", "&@width")
    world.variable("struct @context *@current", "&@shared")


def write_callbacks(world: World) -> None:
    for name in world.literals[Kind.OP]:
        body = Body(world, [Place("x", Kind.WORD), Place("y", Kind.WORD)], 0)
        body.emit(f"h += x {body.choice('+^*-')} y;")
        if world.chance(0.3):
            body.change()
        world.define(f"u32 {name}(u32 x, u32 y)", body.text(), noinline=0.2)
    for name in world.literals[Kind.SINK]:
        factor = world.random.randrange(3, 99, 2)
        world.define(f"void {name}(u32 x)", f"  @sum = @sum * {factor} + x;", noinline=0.2)
    steps = []
    for name in world.literals[Kind.VISIT]:
        body = Body(world, [], 150)
        body.emit("h += x;")
        body.declare(Kind.CONTEXT, "state", writable=False)
        body.choice([body.loop, body.compute, body.change])()
        world.define(f"u32 {name}(void *state, u32 x)", body.text(), noinline=0.2)
        steps.append(body.steps)
    world.visit_steps = max(steps)


def write_kernels(world: World, name: str) -> Function:
    """One function, or two that call each other. Recursion counts the first parameter down."""
    recursive = world.chance(0.3)
    kinds = [Kind.SIZE] * recursive
    kinds += world.random.choices(PARAMETER_KINDS, k=world.random.randint(1, 4))
    types = [world.random.choice(WIDTHS.get(kind, [kind.value])) for kind in kinds]
    suffixes = ["", "_partner"][: 1 + (recursive and world.chance(0.3))]
    group = [Function(name + suffix, kinds, types) for suffix in suffixes]
    calls = MOST_SIZE + 1 if recursive else 1
    for function, callee in zip(group, reversed(group)):
        places = [Place(f"p{index}", kind) for index, kind in enumerate(kinds)]
        body = Body(world, places, MOST_STEPS // calls)
        body.statements(body.choice([0, 1]))
        if world.chance(0.8):
            body.loop()
        if recursive:
            arguments = ["p0 - 1", *map(body.argument, kinds[1:])]
            body.emit(f"if (p0 > 0) h = h * 33 + {callee.name}({', '.join(arguments)});")
        body.statements(body.choice([1, 2]))
        world.define(function.head(), body.text(), noinline=0.8)
        group[0].steps = max(group[0].steps, body.steps * calls)
    world.callable.append(group[0])
    return group[0]


def write_entry(world: World, kernels: list[Function]) -> None:
    """Sets up globals and contexts as an application would, and calls every kernel."""
    setup = Body(world, [Place("n", Kind.SIZE), Place("op", Kind.OP)], 0)
    fields = initializer(CONTEXT_FIELDS, setup.value)
    setup.emit(f"*c = (struct @context){fields};")
    setup.emit("c->n = n, c->op = op;")
    world.define("u32 @init(struct @context *c, int n, op_fn op)", setup.text(), noinline=0.6)

    body = Body(world, [], 20 * MOST_STEPS)
    body.emit(f"@width = {body.value(Kind.SIZE)}, @hook = {body.value(Kind.OP)};")
    body.emit("struct @context stack, *heap = calloc(1, sizeof *heap);")
    contexts = ["(&stack)", "heap"]
    for context in contexts:
        body.emit(f"@init({context}, {body.value(Kind.SIZE)}, {body.value(Kind.OP)});")
        body.places += reachable(Place(context, Kind.CONTEXT))
    body.emit(f"@current = {body.choice(contexts)}, @alias = {body.read(Kind.SIZE_OUT)};")
    with body.block("for (u32 round = 0; round < 3 + zero; round++)"):
        for kernel in world.random.sample(kernels * 2, 2 * len(kernels)):
            body.call(kernel)
            if world.chance(0.15):
                body.change()
    for place in body.places + world.globals:
        if place.kind is Kind.SIZE and place.writable:
            body.absorb(f"(u32){place.text}")
    body.emit("for (u32 i = 0; i < ARRAY_LENGTH + zero; i++) h = h * 33 + (@left[i] ^ @right[i]);")
    body.absorb("@sum")
    body.emit("free(heap);")
    world.define("u32 @run(void)", body.text(), noinline=1)


def generate(seeds: range) -> dict[str, str]:
    """The files of one executable, which prints a checksum for the program of each seed."""
    header, files = [HEADER], [['#include "program.h"'] for _ in FILES]
    prints = ""
    for seed in seeds:
        world = World(seed)
        write_data(world)
        write_callbacks(world)
        count = world.random.randint(2, 4)
        write_entry(world, [write_kernels(world, f"@kernel{index}") for index in range(count)])
        for lines, more in zip([header, *files], [world.source.header, *world.source.files]):
            lines += [line.replace("@", f"s{seed}_") for line in more]
        prints += f'  printf("{seed} %08x\\n", s{seed}_run());\n'
    header = ["#pragma once", *header]
    files[-1] += ["volatile u32 zero;", f"int main(void) {{\n{prints}}}"]
    named = zip(["program.h", *FILES], [header, *files])
    return {name: "\n".join(lines) + "\n" for name, lines in named}
