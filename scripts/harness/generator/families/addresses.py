"""Two things with one address. A guard that finds the address has not found the thing."""

from ..body import Body
from ..expressions import Scope
from ..kernels import OP_HEAD
from ..world import OP, Kind, Values, World

END = Kind("end", "const u32 *")  # has four words before it


def add_twins(world: World) -> None:
    """Callbacks that --icf folds. The twin that never runs is undefined for some arguments."""
    step = world.odd() << 18
    formula = world.random.choice([f"x + {step}", f"x * {world.odd()}", f"x - {step}"])
    twin = world.random.choice([
        f"  return (u32)({formula.replace('x', '(int)x')});",
        f"  if (x > 255) __builtin_unreachable();\n  return {formula};",
        f"  if (y & 1) __builtin_unreachable();\n  return {formula};",
    ])
    world.define(OP_HEAD.format("@total"), f"  return {formula};")
    world.define(OP_HEAD.format("@partial"), twin)
    world.add_op("@total")
    world.values[OP].computed.append("@total")
    world.values[OP].decoys.append("@partial")

    def compare(body: Body) -> None:
        if body.spend(10):
            body.absorb(f"((int){body.read(OP)}(h, h) < (int)h) + (h >> 9) + (h & 1)")

    world.statements += [compare, Body.callback]


def add_table_ends(world: World) -> None:
    """The end of one table is often the start of the next."""
    module, qualifier = world.module(), "const " * world.chance(0.8)
    names = [f"@row_{letter}" for letter in "abc"]
    for name in names:
        same = world.random.choice([0, 0, 7]) if world.chance(0.5) else None
        words = [world.odd() if same is None else same for _ in range(4)]
        world.variable(f"{qualifier}u32 {name}[4]", f"{{{', '.join(map(str, words))}}}", module)

    def word(scope: Scope) -> str:
        back = scope.choice(["1", "4", f"1 - ({scope.size()} & 3)", "1 - (int)(h & 3)"])
        return f"(h / ({scope.read(END)}[-{back}] + 1))"

    ends = [f"({name} + 4)" for name in names]
    world.add_kind(END, Values(ends, [f"({name} + 4 + zero)" for name in names], decoys=names[1:]))
    world.words.append(word)
    world.statements.append(lambda body: body.absorb(word(body)))
