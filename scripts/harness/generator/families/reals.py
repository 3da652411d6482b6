"""Floating point. Values stay finite, and only results that every compiler must agree on count."""

from ..body import Body
from ..expressions import Scope
from ..world import ORDER, Kind, Values, World

REAL = Kind("real", "double", ("float",), comparisons=ORDER)
RATE = Kind("rate", "double")


def add_reals(world: World) -> None:
    def derive(body: Body) -> str:
        return body.choice(["(-({}))", "({} * 0.5)", "({} + 1)"]).format(body.read(REAL))

    def word(scope: Scope) -> str:
        real = f"(double){scope.read(REAL)}"
        return scope.choice([
            f"bits({real})", f"bits({real} * ({scope.leaf()} & 15))",
            f"bits(__builtin_copysign(1.0, {real}))", f"bits({real} / ({scope.size()} + 1))",
        ])

    world.add_kind(REAL, Values(["0.0", "-0.0", "0.5", "1.0", "-1.5", "3.0"], derive=derive))
    world.words.append(word)


def add_contraction(world: World) -> None:
    """a * b + c, on values for which a fused operation rounds differently."""

    def has_one_value(body: Body) -> None:
        """It may be fused or not, but the variable that holds it has one value."""
        rate = body.temporary("double", body.read(RATE))
        formula = body.choice(["{} * 10 - 2", "{} * 100 - 29", "12 - {} * 10"]).format(rate)
        value = body.temporary("u32", f"(u32)({formula})")
        divisor = body.temporary("u32", f"(u32)({rate} * 10)")
        kept = body.temporary("volatile u32", value)
        body.statements(body.choice([0, 1, 2]))
        with body.looping():
            body.absorb(f"h / {divisor} + ({value} != {kept})")
            body.statements(body.choice([0, 1]))

    def is_not_fused(scope: Scope) -> str:
        """Baseline x86-64 cannot fuse what it computes at run time."""
        unknown = f"(double)(({scope.leaf()} & 255) + zero)"
        return f"bits({scope.read(RATE)} * {unknown} + {scope.read(RATE)})"

    world.add_kind(RATE, Values(world.random.sample(["0.3", "0.6", "0.7", "0.9", "1.1"], 2)))
    world.statements.append(has_one_value)
    if "x86_64" in world.traits:
        world.words.append(is_not_fused)
