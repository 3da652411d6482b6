"""Vector arguments, and loops that a newer CPU would run with other instructions."""

from ..body import Body
from ..expressions import Scope
from ..world import ARRAY, Kind, Values, World

# Each lane holds 0 to 8. The baseline passes a wide vector in memory, and AVX in a register.
VECTOR = Kind("vector", "@lanes")
WIDE_VECTOR = Kind("wide_vector", "@lanes")
MOST_LENGTH = 67


def add_arguments(world: World) -> None:
    kind, count = world.random.choice([(VECTOR, 4), (VECTOR, 2), (WIDE_VECTOR, 8)])

    def constant() -> str:
        lanes = ", ".join(str(world.random.randint(0, 8)) for _ in range(count))
        return f"((@lanes){{{lanes}}})"

    def derive(body: Body) -> str:
        return body.choice(["({} / 2)", "(8 - {})", "({} & h & 7)"]).format(body.read(kind))

    def lane(scope: Scope) -> str:
        return f"(h / ({scope.read(kind)}[{scope.size()} & {count - 1}] + 1))"

    def shuffle(body: Body) -> None:
        order, array = body.temporary(kind.type, body.read(kind)), body.read(ARRAY)
        with body.block(""):
            body.emit("@lanes from, to;", f"memcpy(&from, {array}, sizeof from);")
            body.emit(f"for (int k = 0; k < {count}; k++) to[k] = from[{order}[k] % {count}];")
            operation = body.choice(["/", "%", "<<", "*"])
            body.emit(f"to = (to {operation} ({body.read(kind)} + 1)) + h;")
            body.emit(f"memcpy({body.read(ARRAY)}, &to, sizeof to);")

    # Aligned as malloc aligns, since a context may hold one.
    world.declare(f"typedef u32 @lanes __attribute__((vector_size({4 * count}), aligned(8)));")
    world.add_kind(kind, Values([constant(), constant()], derive=derive))
    world.words.append(lane)
    world.statements.append(shuffle)


def scalar(scope: Scope, x: str) -> str:
    """An operation on a word that some CPUs do in one instruction."""
    rounding = scope.choice(["floor", "ceil", "trunc", "rint"])
    return scope.choice([
        f"(u32)__builtin_popcount({x})",
        f"(u32)__builtin_clz({x} | 1)",
        f"(u32)({x} ? __builtin_ctz({x}) : 32)",
        f"(u32)(int)__builtin_{rounding}((int)({x} & 4095) * 0.37)",
        f"(u32)(int)__builtin_{rounding}f((float)((int)({x} & 4095) - 2000) / 8)",
        f"({x} * {scope.world.odd()} >> ({x} & 7))",
        f"({x} < h ? {x} : h)",
    ])


def array_loop(body: Body) -> None:
    """The two arrays may overlap."""
    if not body.spend(3 * MOST_LENGTH):
        return
    length = body.choice([f"{body.size()} * 8 + 3", "64", f"{MOST_LENGTH} - (int)zero"])
    element = body.choice(["u32", "u32", "u8"])
    length, size = body.temporary("int", length), body.temporary("int", body.size())
    to, source = (body.temporary(f"{element} *", f"({element} *){body.read(ARRAY)}") for _ in "ab")
    value = scalar(body, f"(u32){source}[k]")
    loop = f"for (int k = 0; k < {length}; k++)"
    form = body.choice(["map", "filter", "sum", "real sum"])
    if form == "map":
        body.emit(f"{loop} {to}[k] += {value} << {size};")
    elif form == "filter":
        body.emit(f"{loop} {to}[k] = ({source}[k] * 3u + {source}[k + {size}]) >> 2;")
    elif form == "sum":
        total = body.temporary("u32", "0")
        body.emit(f"{loop} {total} += {value} * {to}[k];")
        body.absorb(total)
    else:  # whose rounding shows its order
        total = body.temporary("float", "0")
        body.emit(f"{loop} {total} += (float)({value} & 0xffff) / 7;")
        body.absorb(f"bits({total})")


def add_loops(world: World) -> None:
    world.words.append(lambda scope: scalar(scope, scope.leaf()))
    world.statements.append(array_loop)
