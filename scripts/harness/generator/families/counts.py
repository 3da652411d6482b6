"""Loops whose counts are multiples of a vector's length, on some calls or on all."""

from ..body import Body
from ..world import ARRAY, World

TYPES = ["int", "u32", "long", "u64", "u8", "short"]


def add_multiples(world: World) -> None:
    count_type = world.random.choice(TYPES)
    loop = f"for ({count_type} i = 0; i < count; i++) h += items[i] ^ {world.odd()};"
    head = f"u32 @multiple_total(const u32 *items, {count_type} count)"
    world.define(head, f"  u32 h = 1;\n  {loop}\n  return h;", noinline=1)

    def call(body: Body) -> None:
        if body.spend(80):
            size = body.size()
            count = body.choice([
                f"8 * {size}", f"{size} << 2", "(h & 56) + 8", f"8 * {size} + (h & 1)", "h & 63",
                f"({size} * 9) & ~7", f"{size} * 4 + 4", "h & 1 ? 16 : 48",
            ])
            body.absorb(f"@multiple_total({body.read(ARRAY)}, {count})")

    world.statements.append(call)
