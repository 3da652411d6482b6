"""What the parts of one program share: its kinds of values, its globals and its source text.

A program is well defined by construction. Every value has a kind, and every place of a kind only
ever holds values of it. A SIZE is 0 to 8 wherever it is kept, so it can bound a loop or index an
array with no check, even while an alias, a callee or another thread changes it.

In all text, @ stands for the program's prefix.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .body import Body
    from .expressions import Scope

MOST_SIZE = 8
HEADER = "program.h"
MODULES = ("library.c", "user.c")
NATIVE = "native.c"  # compiled without LTO, so the plugin cannot see into it
NARROW = "narrow.c"  # compiled with module flags that conflict with the others'


@dataclass(frozen=True)
class Kind:
    name: str
    type: str
    other_types: tuple[str, ...] = ()  # that a parameter of this kind may have
    storable: bool = True  # false if it may point to a local, which a global would outlive
    comparisons: tuple[str, ...] = ()


EQUALITY = ("==", "!=")
ORDER = (*EQUALITY, "<", ">=")
SIZE = Kind("size", "int", ("int", "u8", "short", "u32", "long", "u64"), comparisons=ORDER)
WORD = Kind("word", "u32")
OP = Kind("op", "op_fn", comparisons=EQUALITY)
ARRAY = Kind("array", "u32 *", comparisons=EQUALITY)  # of at least 76 words


@dataclass
class Place:
    text: str
    kind: Kind
    writable: bool = False


@dataclass
class Values:
    """Where the values of one kind come from."""

    constants: list[str]
    # Expressions that cannot initialize a global.
    computed: list[str] = field(default_factory=list)
    # Values that are not of the kind. They stand on paths that never run, as wrong hints.
    decoys: list[str] = field(default_factory=list)
    # Makes a value from others. For a kind that is not storable, it may declare a local.
    derive: Callable[["Body"], str] | None = None
    # The places that can be reached through a place of this kind.
    parts: Callable[[Place], Iterable[Place]] | None = None


@dataclass
class Function:
    name: str
    kinds: list[Kind]
    types: list[str]
    attribute: str = ""
    private_attribute: str = ""  # which other modules do not see
    steps: int = 1

    def head(self) -> str:
        parameters = ", ".join(f"{type} p{index}" for index, type in enumerate(self.types))
        return f"{self.attribute} u32 {self.name}({parameters})".lstrip()

    def parameters(self) -> list[Place]:
        return [Place(f"p{index}", kind) for index, kind in enumerate(self.kinds)]


Statement = Callable[["Body"], None]
Surround = Callable[["Body"], AbstractContextManager[None]]


def macro_of(module: str) -> str:
    """Only that module defines it."""
    return f"IN_{module.removesuffix('.c').upper()}"


def either(kind: Kind, never: str, always: str) -> str:
    """A choice whose outcome no compiler can know."""
    return f"(zero ? ({kind.type}){never} : ({kind.type}){always})"


class World:
    def __init__(self, seed: int, traits: frozenset[str]) -> None:
        self.random = random.Random(seed)
        self.traits = traits
        self.families: list[str] = []
        self.includes: set[str] = set()
        self.files: dict[str, list[str]] = defaultdict(list)
        self.values: dict[Kind, Values] = {}
        self.globals: list[Place] = []
        self.kernels: list[Function] = []
        self.names = 0

        # A family adds to these. Everything that is written afterwards draws on them.
        self.favoured: list[Kind] = []
        self.statements: list[Statement] = []
        self.words: list[Callable[["Scope"], str]] = []
        self.ways_to_call: list[Callable[["Body", Function], None]] = []
        self.decorators: list[Callable[[Function], None]] = []
        self.kernel_writers: list[Callable[["World"], None]] = []
        self.around_entry: list[Surround] = []
        self.catchers: list[Surround] = []  # stop what a kernel throws
        self.later: list[Callable[[], None]] = []  # run once every family has added its kinds

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def odd(self) -> int:
        """A factor that no other call returns, so that no two functions are equal by chance."""
        self.names += 1
        return 2 * (50 * self.names + self.random.randrange(50)) + 1

    # Values

    def add_kind(self, kind: Kind, values: Values, favoured: bool = True) -> None:
        self.values[kind] = values
        self.favoured += [kind] * favoured

    def add_op(self, name: str, hidden: bool = False) -> None:
        """A hidden callback is one that stock LLVM must not call directly."""
        ops = self.values[OP]
        if hidden:
            ops.computed.append(either(OP, ops.constants[0], name))
        else:
            ops.constants.append(name)
        self.favoured.append(OP)

    def storable_kinds(self) -> list[Kind]:
        return [kind for kind in dict.fromkeys([SIZE, OP, *self.favoured]) if kind.storable]

    def constant(self, kind: Kind) -> str:
        return self.random.choice(self.values[kind].constants)

    def literal(self, kind: Kind) -> str:
        values = self.values[kind]
        computed = values.computed and self.chance(0.6)
        text = self.random.choice(values.computed if computed else values.constants)
        if values.decoys and self.chance(0.6):
            return either(kind, self.random.choice(values.decoys), text)
        return text

    def reachable(self, place: Place) -> Iterator[Place]:
        yield place
        if parts := self.values[place.kind].parts:
            yield from parts(place)

    # Source text

    def module(self) -> list[str]:
        return self.files[self.random.choice(MODULES)]

    def declare(self, text: str) -> None:
        self.files[HEADER].append(text)

    def define(
        self, head: str, body: str, noinline: float = 0, module: list[str] | None = None
    ) -> None:
        self.declare(f"{head};")
        attribute = "NOINLINE " * self.chance(noinline)
        (self.module() if module is None else module).append(f"{attribute}{head} {{\n{body}\n}}")

    def define_kernel(self, kernel: Function, body: str, noinline: float) -> None:
        name, attribute = self.random.choice(MODULES), kernel.private_attribute
        if attribute:
            self.declare(f"#ifdef {macro_of(name)}\n{attribute}\n#endif")
            self.files[name].append(attribute)
        self.define(kernel.head(), body, noinline, self.files[name])

    def variable(self, declaration: str, value: str, module: list[str] | None = None) -> None:
        self.declare(f"extern {declaration};")
        (self.module() if module is None else module).append(f"{declaration} = {value};")

    def add_global(self, kind: Kind, declaration: str = "{type} {name}") -> Place:
        place = Place(self.fresh(f"@{kind.name}"), kind, writable=True)
        self.variable(declaration.format(type=kind.type, name=place.text), self.constant(kind))
        self.globals += self.reachable(place)
        return place
