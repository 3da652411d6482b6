"""Constant-time code, whose secret is sometimes a literal. Memcheck counts any branch on it."""

from ..body import Body
from ..world import World

# How the secret bit enters the loop. None of them branches.
MIXERS = [
    "out[i] -= in[i] & -bit;",
    "u32 t = (out[i] ^ in[i]) & (0 - bit); out[i] ^= t; h += t;",
    "out[i] += in[i] * bit + (in[i] >> 7) * bit * bit;",
    "h = (h << bit) ^ (h >> 3 * bit) ^ in[i];",  # memcheck takes a vector shift for a branch
    "h = h * (bit + 2) + in[i] * (1 - bit);",
]
# How a secret is made to look like one of the program's literals.
SOURCES = ["conceal(h) & 1", "conceal(h) >> 31", "(u32)(conceal(h & 3) == 0)"]


def write_kernel(world: World, name: str, parameter: str, bit: str) -> None:
    mixer = world.random.choice(MIXERS).replace("bit", bit)
    loop = f"for (u32 i = 0; i < count; i++) {{ {mixer} }}"
    if world.chance(0.3):  # the same function, on public data, may branch
        loop = f"if (zero) {{ for (u32 i = 0; i < count * {bit}; i++) out[i & 15]++; }} else {loop}"
    head = f"u32 {name}(u32 *out, const u32 *in, u32 count, {parameter})"
    world.define(head, f"  u32 h = 1;\n  {loop}\n  return h;", noinline=1)


def add(world: World) -> None:
    world.declare("struct @key { u32 rounds, bit; };")
    world.variable("struct @key @keys[3]", "{{1, 1}, {2, 0}, {3, 1}}")
    world.variable("u32 @key_bit", world.random.choice("01"))
    write_kernel(world, "@by_value", "u32 secret", "secret")
    write_kernel(world, "@by_field", "const struct @key *key", "key->bit")
    write_kernel(world, "@by_global", "u32 unused", "@key_bit")

    def use(body: Body) -> None:
        if not body.spend(600):
            return
        secret = body.choice(SOURCES)
        setting, call = body.choice([
            ("", f"@by_value(out, in, n, turn ? {secret} : 1)"),
            (f"key.bit = 1; if (turn) key.bit = {secret};", "@by_field(out, in, n, &key)"),
            (f"u32 raw[2] = {{1, {secret}}}; if (turn) memcpy(&key, raw, 8 + zero);",
             "@by_field(out, in, n, &key)"),
            (f"@keys[turn + zero].bit = {secret};", "@by_field(out, in, n, @keys + turn)"),
            (f"if (turn) @key_bit = {secret};", "@by_global(out, in, n, 0)"),
        ])
        with body.block(""):
            body.emit("u32 out[16] = {h}, in[16] = {3, h, 5, 7}, n = 16 + zero, sum = 0;")
            body.emit("struct @key key = {1, 0};")
            with body.block("for (u32 turn = 0; turn < 3 + zero; turn++)"):
                body.emit(setting, f"sum += {call};")
            body.absorb("reveal(sum + out[0] + 3 * out[1] + 5 * out[3])")
            body.emit("@key_bit = 1;")

    # One thread at a time, since the globals and memcheck's count are shared.
    world.statements += [use] * ("openmp" not in world.traits)
