"""Floating point. Values stay finite. Only results that every compiler must agree on count, except
in a build with the trait `stock-bits`, whose reference is a stock build with the same flags."""

from ..body import Body
from ..expressions import Scope
from ..world import ARRAY, ORDER, Kind, Values, World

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


def add_library_calls(world: World) -> None:
    """Calls that LLVM would fold or rewrite on a constant, with other bits than libm gives."""

    def call(scope: Scope) -> str:
        size, data = scope.size(), f"(1 + (({scope.leaf()} & 1023) + zero) / 77.0)"
        name = scope.choice(["sin", "cos", "tan", "exp", "log", "log10", "tanh", "atan", "sinh"])
        return "bits({})".format(scope.choice([
            f"pow({data}, {size})", f"pow({data}, {size} - 3)", f"pow({data}, {size} * 0.5)",
            f"powf({data}, {size} - 1)", f"pow({size} + 2, {data})",
            f"{name}f({size} * 0.37f + 0.11f)", f"{name}({size} + 0.3)",
            f"__builtin_powi({size} + 1.1, {scope.size()} + 5)",
            f"{scope.choice(['fmax', 'fmin'])}(-(double)zero, (double)({size} & 1))",
            f"@through({scope.choice(['pow', 'atan2', 'fmax'])}, {data}, {size})",
            f"@ramp({size})",
        ]))

    def calls_in_loop(body: Body) -> None:
        with body.looping():
            body.absorb(f"h / ((u32){body.size()} + 1) + {call(body)}")

    world.includes.add("math.h")
    world.define(
        "double @through(double (*function)(double, double), double x, double y)",
        "  return function(x, y);", noinline=0.5,
    )
    world.define("double @ramp(int i)", "  return (i + 3) * 0.7 - 2.1;", noinline=0.2)
    world.words.append(call)
    world.statements.append(calls_in_loop)


def add_loop_results(world: World) -> None:
    """Loops whose results depend on how they are vectorized or unrolled."""

    def loop(body: Body) -> None:
        if not body.spend(200):
            return
        count = body.choice([f"{body.size()} * 8 + 3", "32", "64", "67 - (int)zero"])
        count, array = body.temporary("int", count), body.temporary("u32 *", body.read(ARRAY))
        head, element = f"for (int k = 0; k < {count}; k++)", f"(float)(int)({array}[k] & 0xffff)"
        total = body.temporary("float", "0")
        form = body.choice(["reordered", "reordered", "ramp", "library", "zeros"])
        if form == "reordered":
            body.emit("#pragma " + body.choice([
                f"omp simd reduction(+ : {total})", "clang loop vectorize(enable)",
                "clang loop vectorize_width(4)",
            ]))
            body.emit(f"{head} {total} += {element} / 7;")
        elif form == "zeros":
            body.emit(f"{head} {total} = fmaxf({total}, {array}[k] & 4 ? 0.0f : -0.0f);")
        else:
            factor = "(k * 0.013f + 0.3f)" if form == "ramp" else f"sinf({element})"
            body.emit(f"{head} @results[k] = {element} * {factor};")
            body.emit("#pragma nounroll", f"{head} h = h * 33 + bits(@results[k]);")
        body.absorb(f"bits({total})")

    world.includes.add("math.h")
    world.variable("float @results[ARRAY_LENGTH]", "{0}")
    world.statements.append(loop)
