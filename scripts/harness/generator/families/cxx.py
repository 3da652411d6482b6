"""C++: exceptions that cross clones, destructors, and virtual calls."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..body import CALLBACK_STEPS, Body
from ..kernels import OP_HEAD, op_body
from ..world import OP, SIZE, WORD, Kind, Place, Values, World

SHAPE = Kind("shape", "@shape *")


@contextmanager
def catching(body: Body) -> Iterator[None]:
    with body.block("try", "} catch (const @error &error) { h = h * 7 + error.code; }"):
        yield


def add_exceptions(world: World) -> None:
    def write_op() -> None:
        body = op_body(world)
        body.emit(f"if (h % {body.choice([3, 7, 19])} == 0) throw @error{{h}};")
        world.define(OP_HEAD.format("@thrower"), body.text(), noinline=0.3)

    def attempt(body: Body) -> None:
        if not body.spend(300):
            return
        with body.block("try"):
            body.callback() if body.chance(0.5) else body.call()
            body.statements(body.choice([0, 1]))
        with body.block(body.choice(["catch (const @error &)", "catch (...)"])):
            body.choice([body.compute, body.change])()
            if body.chance(0.3):
                body.emit(f"if ({body.condition()}) throw;")

    def clean_up(body: Body) -> None:
        body.emit(f"@tally {world.fresh('t')}{{{body.word()}}};")
        body.callback()

    def throw(body: Body) -> None:
        body.emit(f"if (h % 5 == 0 && {body.condition()}) throw @error{{{body.leaf()}}};")

    world.declare("struct @error { u32 code; };")
    world.declare("struct @tally { u32 value; ~@tally() { @sum = @sum * 3 + value; } };")
    world.add_op("@thrower")
    world.values[OP].computed.append("@thrower")
    world.later.append(write_op)
    world.statements += [attempt, attempt, clean_up, throw]
    world.catchers.append(catching)


def add_virtual(world: World) -> None:
    """One class has a second base, so its calls go through a thunk."""
    bases = {"@plain": "@shape", "@mixed": "@other, @shape"}
    if world.chance(0.3):
        bases["@refined"] = "@plain"

    def parts(place: Place) -> Iterator[Place]:
        yield Place(f"{place.text}->size", SIZE, writable=True)

    def write() -> None:
        for name in bases:
            body = Body(world, [Place("x", WORD), Place("size", SIZE, writable=True)])
            body.absorb("x / (u32)(size + 1)")
            body.choice([body.compute, body.change, body.loop])()
            world.module().append(f"u32 {name}::apply(u32 x) {{\n{body.text()}\n}}")
            world.variable(f"{name} {name}_object", f"{name}({world.constant(SIZE)})")
        cases = [f"  if (which == {n}) return new {name}(size);" for n, name in enumerate(bases)]
        text = "\n".join([*cases[1:], "  return new @plain(size);"])
        world.define("@shape *@make(int which, int size)", text, noinline=0.5)

    def apply(body: Body) -> None:
        if body.spend(10 * CALLBACK_STEPS):
            body.absorb(f"{body.read(SHAPE)}->apply(h)")

    def cast(body: Body) -> None:
        body.absorb(f"(dynamic_cast<{body.choice(list(bases))} *>({body.read(SHAPE)}) != 0)")

    world.declare("struct @other { virtual u32 tag() { return 1; } };")
    world.declare(
        "struct @shape { int size; constexpr @shape(int n) : size(n) {} "
        "virtual u32 apply(u32) = 0; };"
    )
    for name, base in bases.items():
        parent = base.split()[-1]
        members = f"using {parent}::{parent}; u32 apply(u32) override;"
        world.declare(f"struct {name} : {base} {{ {members} }};")
    values = Values([f"((@shape *)&{name}_object)" for name in bases], parts=parts)
    values.computed = [f"@make({which}, {world.constant(SIZE)})" for which in range(2)]
    world.add_kind(SHAPE, values)
    world.later.append(write)
    world.statements += [apply, apply, apply, cast]
