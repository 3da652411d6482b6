"""Code for particular x86-64 CPUs. It computes the same as the code for the others."""

from ..body import Body
from ..kernels import OP_HEAD
from ..world import OP, Function, World

CRC = "u32 c = x ^ y; for (int i = 0; i < 32; i++) c = c >> 1 ^ (0x82f63b78 & -(c & 1));"
LANES = "typedef int lanes __attribute__((vector_size(32))); lanes v = {(int)x, (int)y};"
# For each feature, two ways to compute `c`: with it, and without.
ROUTINES = {
    "sse4.2": ("u32 c = __builtin_ia32_crc32si(x, y);", CRC),
    "popcnt": ("u32 c = x + __builtin_popcount(y);",) * 2,
    "bmi2": ("u32 c = y + __builtin_ia32_pext_si(x, 0xff00);", "u32 c = y + (x >> 8 & 255);"),
    "avx2": (
        LANES + " u32 c = __builtin_ia32_permvarsi256(v, v & 1)[0];", "u32 c = x & 1 ? y : x;"
    ),
    "fma": ("u32 c = (u32)__builtin_fma(x & 255, y & 255, 3);",) * 2,
    "avx512f": ("u32 c = x; for (u32 i = 0; i < 64; i++) c += @left[i] * y;",) * 2,
}


def add_callbacks(world: World) -> None:
    feature = world.random.choice(list(ROUTINES))
    inline = world.random.choice(["", "always_inline, "])
    special, portable = (f"  {text}\n  return c;" for text in ROUTINES[feature])
    attribute = f'__attribute__(({inline}target("{feature}"))) '
    world.define(attribute + OP_HEAD.format("@special"), special)
    world.define(OP_HEAD.format("@portable"), portable)
    world.values[OP].computed.append(
        f'(__builtin_cpu_supports("{feature}") ? @special : @portable)'
    )
    world.favoured.append(OP)
    world.statements.append(Body.callback)


def add_clones(world: World) -> None:
    def decorate(kernel: Function) -> None:
        # Each of these lacks fused multiply-add, and passes vectors as the baseline does.
        features = world.random.sample(['"sse4.2"', '"popcnt"', '"bmi2"'], 1)
        if not any(kind.name == "wide_vector" for kind in world.values):
            features.append('"avx2"')
        # Stock lld fails if two modules hold the resolver.
        versions = ", ".join([*features, '"default"'])
        kernel.private_attribute = f"__attribute__((target_clones({versions})))"

    world.decorators.append(decorate)
