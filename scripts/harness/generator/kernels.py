"""The frame of every program: callbacks, kernels that loop, and an entry that calls them."""

from .body import Body
from .world import ARRAY, MOST_SIZE, OP, SIZE, WORD, Function, Place, Values, World

KERNEL_STEPS = 20_000
ENTRY_STEPS = 100_000
OP_HEAD = "u32 {}(u32 x, u32 y)"


def op_body(world: World) -> Body:
    body = Body(world, [Place("x", WORD), Place("y", WORD)])
    body.emit(f"h += x {body.choice('+^*-')} y;")
    return body


def add_basics(world: World) -> None:
    sizes = [str(size) for size in world.random.sample(range(MOST_SIZE + 1), 3)]
    words = ["0u", "1u", "10u", "256u", "0x80000000u", "0xffffffffu", "0x1020304u"]
    ops = ["@op_a", "@op_b"]
    world.add_kind(SIZE, Values(sizes, derive=Body.derived_size), favoured=False)
    world.add_kind(WORD, Values(words, derive=Body.word), favoured=False)
    world.add_kind(OP, Values(ops.copy()), favoured=False)
    world.add_kind(ARRAY, Values(["@left", "@right", "(@left + 4)"]), favoured=False)
    for name in ("left", "right"):
        contents = ", ".join(str(world.random.getrandbits(16)) for _ in range(12))
        world.variable(f"u32 @{name}[ARRAY_LENGTH]", f"{{{contents}}}")
    world.variable("u32 @sum", "0")
    world.globals.append(Place("@sum", WORD, writable=True))

    def write_ops() -> None:
        for name in ops:
            body = op_body(world)
            if world.chance(0.3):
                body.change()
            world.define(OP_HEAD.format(name), body.text(), noinline=0.2)

    world.later.append(write_ops)


def signature(world: World, name: str, counts_down: bool) -> Function:
    pool = [SIZE, SIZE, SIZE, WORD, OP, ARRAY, *world.favoured * 2]
    kinds = [SIZE] * counts_down + world.random.choices(pool, k=world.random.randint(1, 3))
    types = [world.random.choice([kind.type, *kind.other_types]) for kind in kinds]
    return Function(name, kinds, types)


def write_kernel(world: World) -> None:
    """One function, or two that call each other. Recursion counts the first parameter down."""
    recursive = world.chance(0.2)
    first = signature(world, world.fresh("@kernel"), recursive)
    if world.decorators and world.chance(0.7):
        world.random.choice(world.decorators)(first)
    group = [first]
    if recursive and world.chance(0.3):
        group.append(Function(f"{first.name}_partner", first.kinds, first.types))
    calls = MOST_SIZE + 1 if recursive else 1
    for function, callee in zip(group, reversed(group)):
        body = Body(world, function.parameters(), KERNEL_STEPS // calls)
        if world.chance(0.5):
            body.local()
        body.statements(body.choice([0, 0, 1]))
        body.loop() if world.chance(0.8) else body.feature()
        if recursive:
            arguments = ", ".join(["p0 - 1", *body.arguments(first.kinds[1:])])
            body.emit(f"if (p0 > 0) h = h * 33 + {callee.name}({arguments});")
        body.statements(body.choice([0, 1]))
        world.define_kernel(function, body.text(), noinline=0.4 if recursive else 0.85)
        first.steps = max(first.steps, body.steps * calls)
    world.kernels.append(first)


def write_entry(world: World) -> None:
    """Sets globals as an application would, calls every kernel twice, and sums up the state."""
    body = Body(world, [], ENTRY_STEPS)
    with body.inside(world.around_entry):
        for place in world.globals:
            if place.writable and place.kind.storable and place.text[1:].isalnum():
                body.emit(f"{place.text} = {world.literal(place.kind)};")
        body.emit("#pragma nounroll")
        with body.block("for (u32 round = 0; round < 2 + zero; round++)"):
            for kernel in world.random.sample(world.kernels * 2, 2 * len(world.kernels)):
                with body.inside(world.catchers):
                    body.call(kernel)
                if world.chance(0.2):
                    body.change()
        for place in body.places + world.globals:
            if place.kind is SIZE and place.writable:
                body.absorb(f"(u32){place.text}")
    body.absorb("digest(@left) + 3 * digest(@right) + @sum")
    world.define("u32 @run(void)", body.text(), noinline=1)


def write_program(world: World) -> None:
    for kind in world.storable_kinds():
        world.add_global(kind)
    for write in world.later:
        write()
    count = max(world.random.choice([1, 2, 2]), len(world.kernel_writers))
    for writer in [*world.kernel_writers, write_kernel, write_kernel][:count]:
        writer(world)
    write_entry(world)
