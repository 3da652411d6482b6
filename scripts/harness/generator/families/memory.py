"""Constants in memory: contexts, constant tables, scalars by reference and unusual globals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..body import CALLBACK_STEPS, Body
from ..world import EQUALITY, OP, SIZE, WORD, Kind, Place, Values, World

CONTEXT = Kind("context", "struct @context *", storable=False)
VIEW = Kind("view", "const struct @context *", storable=False)
COPY = Kind("copy", "struct @context", storable=False)
VISIT = Kind("visit", "@visit_fn")
TABLE = Kind("table", "const struct @table *", comparisons=EQUALITY)
SIZE_IN = Kind("size_in", "const int *", storable=False)
SIZE_OUT = Kind("size_out", "int *", storable=False)
MAYBE_SIZE = Kind("maybe_size", "const int *")
MAYBE_OP = Kind("maybe_op", "op_fn")

# Each member's declaration, and the name and kind of the field in it that is initialized.
ODD_MEMBERS = [
    ("u8 narrow;", "narrow", SIZE),
    ("u64 wide;", "wide", SIZE),
    ("u32 packed : 4, spare : 9;", "packed", SIZE),
    ("struct { char tag; int n; } inner;", "inner.n", SIZE),
    ("union { u32 word; u16 half[2]; u8 byte[4]; } mixed;", "mixed.word", WORD),
]


def initializer(fields: dict[str, Kind], value: Callable[[Kind], str]) -> str:
    return "{" + ", ".join(f".{name} = {value(kind)}" for name, kind in fields.items()) + "}"


class Contexts:
    """A struct with a field of each of the program's kinds: global, on the stack or on the heap."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.fields: dict[str, Kind] = {}
        world.declare("struct @context;")
        world.add_kind(CONTEXT, Values(["(&@shared)"], parts=self.parts))
        world.add_kind(VIEW, Values(["(&@preset)", "(&@shared)"], parts=self.parts), False)
        world.add_kind(COPY, Values(["@preset"], derive=self.copy, parts=self.parts), False)
        world.favoured += [world.random.choice([CONTEXT, VIEW, COPY])]
        if world.chance(0.3):
            world.declare("typedef u32 (*@visit_fn)(void *, u32);")
            world.add_kind(VISIT, Values(["@visit_a", "@visit_b"]))
            world.statements.append(self.visit)
        world.later.insert(0, self.write)
        world.around_entry.insert(0, self.set_up)

    def parts(self, place: Place) -> Iterator[Place]:
        pointer = f"(&{place.text})" if place.kind is COPY else place.text
        writable = place.kind is not VIEW
        yield Place(pointer, VIEW)
        yield Place(pointer, CONTEXT) if writable else Place(f"(*{pointer})", COPY)
        for name, kind in self.fields.items():
            yield from self.world.reachable(Place(f"{pointer}->{name}", kind, writable))
        if "mixed.word" in self.fields:
            for name in ("byte[3]", "half[1]"):
                yield Place(f"{pointer}->mixed.{name}", WORD, writable)
        if SIZE_OUT in self.world.values:
            yield Place(f"(&{pointer}->size)", SIZE_OUT if writable else SIZE_IN)

    def copy(self, body: Body) -> str:
        name = body.declare(COPY, f"*{body.read(VIEW)}")
        body.emit(f"{name}.size = {self.world.literal(SIZE)};")
        return name

    def visit(self, body: Body) -> None:
        if body.spend(10 * CALLBACK_STEPS):
            body.absorb(f"{body.read(VISIT)}({body.read(CONTEXT)}, h)")

    def write(self) -> None:
        world = self.world
        members = [(f"{it.type} {it.name};", it.name, it) for it in world.storable_kinds()]
        members += world.random.sample(ODD_MEMBERS, world.random.randint(0, 2))
        world.random.shuffle(members)
        self.fields.update((name, kind) for _, name, kind in members)
        world.declare(f"struct @context {{ {' '.join(text for text, _, _ in members)} }};")
        for declaration in ("const struct @context @preset", "struct @context @shared"):
            world.variable(declaration, initializer(self.fields, world.constant))
        world.variable("struct @context *@current", "&@shared")
        for name, kind in world.random.sample(list(self.fields.items()), 2):
            world.globals.append(Place(f"@current->{name}", kind, writable=True))

        for name in world.values[VISIT].constants if VISIT in world.values else []:
            body = Body(world, [Place("x", WORD)])
            body.declare(CONTEXT, f"({CONTEXT.type})state", writable=False)
            body.absorb(f"x + {body.word()}")
            body.choice([body.loop, body.compute, body.change])()
            world.define(f"u32 {name}(void *state, u32 x)", body.text(), noinline=0.2)

        body = Body(world, [Place("size", SIZE), Place("op", OP)])
        body.emit(f"*c = (struct @context){initializer(self.fields, body.value)};")
        body.emit("c->size = size, c->op = op;")
        world.define("u32 @init(struct @context *c, int size, op_fn op)", body.text(), noinline=0.6)

    @contextmanager
    def set_up(self, body: Body) -> Iterator[None]:
        body.emit("struct @context stack, *heap = (struct @context *)malloc(sizeof *heap);")
        contexts = self.world.random.sample(["(&stack)", "heap"], body.choice([1, 1, 2]))
        for context in contexts:
            body.emit(f"@init({context}, {body.value(SIZE)}, {body.value(OP)});")
            body.places += self.world.reachable(Place(context, CONTEXT))
        body.emit(f"@current = {body.choice([*contexts, '&@shared'])};")
        yield
        body.emit("free(heap);")


def add_contexts(world: World) -> None:
    Contexts(world)


def add_tables(world: World) -> None:
    fields = {"size": SIZE, "steps[0]": SIZE, "steps[1]": SIZE, "op": OP}

    def parts(place: Place) -> Iterator[Place]:
        return (Place(f"{place.text}->{name}", kind) for name, kind in fields.items())

    def write() -> None:
        rows = ", ".join(initializer(fields, world.constant) for _ in range(2))
        world.variable("const struct @table @tables[2]", f"{{{rows}}}")

    world.declare("struct @table { int size; op_fn op; int steps[2]; };")
    world.declare("extern const struct @table @tables[2];")
    values = Values(["(&@tables[0])", "(&@tables[1])"], parts=parts)
    values.derive = lambda body: f"(&@tables[{body.size()} & 1])"
    world.add_kind(TABLE, values)
    world.later.append(write)


def add_references(world: World) -> None:
    """Scalars that are passed by address, and a global pointer that may name any of them."""

    def parts(place: Place) -> Iterator[Place]:
        yield Place(f"(*{place.text})", SIZE, writable=place.kind is SIZE_OUT)
        yield Place(place.text, SIZE_IN)

    def address_of_local(body: Body) -> str:
        return f"(&{body.declare(SIZE, body.value(SIZE))})"

    @contextmanager
    def aim_alias(body: Body) -> Iterator[None]:
        body.emit(f"@alias = {body.value(SIZE_OUT)};")
        yield

    width = f"(&{world.add_global(SIZE).text})"
    world.variable("const int @fixed", world.constant(SIZE))
    world.variable("int *@alias", width)
    world.globals.append(Place("(*@alias)", SIZE, writable=True))
    world.add_kind(SIZE_IN, Values([width, "(&@fixed)"], derive=address_of_local, parts=parts))
    world.add_kind(SIZE_OUT, Values([width], derive=address_of_local, parts=parts))
    world.around_entry.append(aim_alias)


def add_nullable(world: World) -> None:
    """Pointers that are tested before they are used. A guard must not load through them early."""

    def parts(place: Place) -> Iterator[Place]:
        yield Place(f"({place.text} ? *{place.text} : {default})", SIZE)

    def use(body: Body) -> None:
        size = body.temporary(MAYBE_SIZE.type, body.read(MAYBE_SIZE))
        op = body.temporary(MAYBE_OP.type, body.read(MAYBE_OP))
        body.emit(f"if ({size}) h += h / (u32)(*{size} + 1);")
        if body.spend(CALLBACK_STEPS):
            body.emit(f"h = {op} ? {op}(h, {body.leaf()}) : h + 1;")

    default, null = world.constant(SIZE), "((const int *)0)"
    world.variable("const int @given", world.constant(SIZE))
    variable = f"(&{world.add_global(SIZE).text})"
    sizes = Values([null, "(&@given)", variable], parts=parts)
    sizes.computed = [f"(h & 2 ? {variable} : {null})"]
    world.add_kind(MAYBE_SIZE, sizes)
    world.add_kind(MAYBE_OP, Values(["((op_fn)0)", *world.values[OP].constants]))
    world.statements.append(use)


def add_storage(world: World) -> None:
    """Globals that are volatile, thread-local or weak."""
    forms = ["{type} volatile {name}", "__attribute__((weak)) {type} {name}"]
    if "openmp" not in world.traits:  # where any thread may run any trip of a loop
        forms.append("__thread {type} {name}")

    def write() -> None:
        for kind in world.storable_kinds():
            world.add_global(kind, world.random.choice(forms))

    world.later.append(write)
