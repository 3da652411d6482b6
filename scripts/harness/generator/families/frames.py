"""A deep recursion that fits the stack only while large buffers stay out of its frame."""

from ..body import Body
from ..kernels import OP_HEAD, op_body, signature
from ..world import OP, SIZE, Function, World

DEPTH = 1500
BUFFER_BYTES = 16384
LEVEL_STEPS = 60


def scoped_buffer(body: Body) -> None:
    with body.block(""):
        # Through a variable, or a literal size would give an array that is in every frame.
        body.emit(f"int halves = {body.size()} + 1;")
        body.emit(f"u8 buffer[halves * {BUFFER_BYTES // 2}];")
        body.absorb("touch(buffer, sizeof buffer, h)")


def write_recursion(world: World) -> None:
    first = signature(world, "@descend", counts_down=False)
    first.kinds += [OP, SIZE]
    first.types += [OP.type, SIZE.type]
    names = [first.name, "@descend_partner"][: world.random.choice([1, 1, 2])]
    passed = ", ".join(place.text for place in first.parameters())
    for name, callee in zip(names, reversed(names)):
        body = Body(world, first.parameters(), LEVEL_STEPS)
        body.choice([Body.callback, scoped_buffer, Body.feature, Body.compute])(body)
        body.emit(f"if (depth) h = h * 33 + {callee}(depth - 1, {passed});")
        body.choice([Body.callback, Body.callback, scoped_buffer])(body)
        head = Function(name, first.kinds, first.types).head().replace("(", "(u32 depth, ", 1)
        world.define(head, body.text(), noinline=1)

    start = Function("@deep", first.kinds, first.types, steps=DEPTH * LEVEL_STEPS)
    world.define(start.head(), f"  return @descend({DEPTH} + zero, {passed});")
    world.kernels.append(start)


def add(world: World) -> None:
    def write_op() -> None:
        body = op_body(world)
        body.emit(body.choice([
            f"u8 buffer[{BUFFER_BYTES}];", f"u8 buffer[{BUFFER_BYTES}];",
            f"u8 buffer[{BUFFER_BYTES} + zero];",
            f"void *buffer = __builtin_alloca({BUFFER_BYTES} + zero);",
        ]))
        body.absorb(f"touch(buffer, {BUFFER_BYTES}, h)")
        world.define(OP_HEAD.format("@roomy"), body.text())

    world.add_op("@roomy", hidden=True)
    world.later.append(write_op)
    world.kernel_writers.append(write_recursion)
