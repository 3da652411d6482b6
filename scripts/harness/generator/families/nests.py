"""Loop nests whose guards test how arrays lie, how far an index goes, or how long a loop is.

Each function is called in rounds that differ, so that its guard both passes and fails, often by one
element. All of its memory lies in one pool, so that any overlap is well defined.
"""

from ..body import Body
from ..world import World

ROUNDS = 24
POOL = 2048  # elements
COUNTERS = ["int", "int", "u32", "long", "u64", "short"]
ELEMENTS = ["u8", "u16", "u32", "u64"]


def loop_over(world: World, index: str, first: str, end: str) -> str:
    """Visits [first, end), or some of it. 0 <= first <= end."""
    type, step = world.random.choice(COUNTERS), world.random.choice([2, 3])
    first, end = f"({type})({first})", f"({type})({end})"
    return world.random.choice([
        f"for ({type} {index} = {first}; {index} < {end}; {index}++)",
        f"for ({type} {index} = {first}; {index} < {end}; {index}++)",
        f"for ({type} {index} = {first}; {index} < {end}; {index} += {step})",
        f"for ({type} {index} = {first}; {index} + 1 <= {end}; {index}++)",
        f"for ({type} {index} = {end}; {index}-- > {first};)",
        f"for (int {index} = (int){end} - 1; {index} >= (int){first}; {index} -= {step - 1})",
    ])


def add_rounds(world: World, name: str, element: str, lines: list[str], steps: int = 100) -> None:
    """`lines` run in each round. They have the pool, and a random word `r`."""
    world.define(f"u32 @{name}_rounds(u32 h)", "\n".join([
        f"  {element} *pool = ({element} *)malloc({POOL} * sizeof *pool);",
        f"  for (int i = 0; i < {POOL}; i++) pool[i] = (h = h * 69069 + 1) * 0x100000001ull >> 9;",
        f"  for (int turn = 0; turn < {ROUNDS}; turn++) {{",
        "    u32 r = (h = h * 69069 + 1 + zero) >> 8;",
        *(f"    {line}" for line in lines),
        "  }",
        f"  for (int i = 0; i < {POOL}; i++) h = h * 31 + fold(pool[i]);",
        "  free(pool);",
        "  return h;",
    ]), noinline=1)

    def call(body: Body) -> None:
        if body.spend(steps):
            body.absorb(f"@{name}_rounds(h)")

    world.statements += [call, call]


def add_in_place(world: World) -> None:
    choice, element = world.random.choice, world.random.choice(ELEMENTS)
    name, odd = world.fresh("map"), world.odd()
    work = choice([
        f"to[i] = from[i] * {odd}u + other[i];",
        "to[i] = from[i] > other[i] ? from[i] - other[i] : from[i] >> 1;",
        "{ h += from[i]; to[i] = from[i] ^ other[i]; }",
        f"to[i] = from[i + 1] + {odd}u;",
        f"to[i + 1] = from[i] + {odd}u;",
        "{ to[i] = from[i] + 1; h ^= from[i]; }",
    ])
    held = world.chance(0.4)
    world.declare(f"struct @{name}_job {{ {element} *to; const {element} *from, *other; }};")
    pointers = f"{element} *to, const {element} *from, const {element} *other"
    head = f"u32 @{name}({f'const struct @{name}_job *job' if held else pointers}, int n)"
    for pointer in ("to", "from", "other") if held else ():
        work = work.replace(f"{pointer}[", f"job->{pointer}[")
    loop = loop_over(world, "i", "0", "n")
    world.define(head, f"  u32 h = 1;\n  {loop} {work}\n  return h;", noinline=1)
    arguments = "&job" if held else "job.to, job.from, job.other"
    add_rounds(world, name, element, [
        f"{element} *to = pool + 64 + r % 512;",
        f"struct @{name}_job job = {{to, r >> 9 & 3 ? to : to + r % 7 - 3, pool + 1024}};",
        "if (r % 5 == 0) job.other = to + (r >> 12) % 3 - 1;",
        f"h += @{name}({arguments}, (r >> 11) % 150);",
        "job.from = job.to;" * world.chance(0.5) + f" h += @{name}({arguments}, r % 67);",
    ])


def add_apart(world: World) -> None:
    """The bounds and offsets are elements of the pool too, and the loop may write over them. Each
    is read through a mask, so it stays safe whatever it becomes."""
    choice, element = world.random.choice, world.random.choice(ELEMENTS)
    name, odd = world.fresh("blend"), world.odd()
    count, rows, bias = "(shape[0] & 63)", "(shape[1] & 3)", "shape[2]"
    if world.chance(0.5):
        world.declare(f"struct @{name}_view {{ {element} *to; const {element} *from; int n; }};")
        parameters = f"const struct @{name}_view *view"
        to, source, arguments = "view->to", "view->from", "&view"
        count = choice([count, "view->n"])
        setup = f"struct @{name}_view view = {{to, from, (int)(r >> 3 & 63)}};"
    else:
        parameters = f"{element} *to, const {element} *from"
        to, source, arguments, setup = "to", "from", "to, from", ""
    row = loop_over(world, "i", choice(["0", "0", f"{count} / 2"]), count)
    nest = choice([
        f"{row} {to}[i] = {source}[i] * {odd}u + {bias};",
        f"{row} {to}[i + 1] = {to}[i] + {source}[i] + {bias};",
        f"{row} {to}[2 * i] = {source}[63 - i] ^ {bias};",
        f"{row} {to}[{source}[i] & 31] += {bias};",
        f"{row} if ({source}[i] & 1) {to}[k++ & 127] = {bias};",
        f"{row} if ({source}[i] & 2) {to}[k++] = {source}[i] + {bias};",
        f"{row} if (({to}[i] += {bias}) % 61 == 0) k += touch(shape + 2, sizeof *shape, k);",
        f"{row} {to}[(u8)shape[3]++] = {source}[i];",
        f"{row} if ({source}[i] & 4) {to}[shape[3]++ & 63] = {bias};",
        f"{row} {{ shape[3] += {source}[i]; {to}[i] = shape[3]; }}",
        f"{row} {{ if (({source}[i] & 63) == 7) break; {to}[i] -= {bias}; }}",
        f"for (u32 y = 0; y < {rows}; y++) {row} {to}[y * 64 + i] += {source}[i] + {bias};",
        f"for (u32 y = 0; y < {rows}; y++) {row} {to}[y * {count} + i] = {source}[y + i] + 1;",
        f"for (u32 y = 0; y < {rows}; y++) {row} {to}[k++] = {source}[i] + {bias};",
        f"for ({element} *p = {to}, *end = p + {count}; p != end; p++) *p += {bias} + k++;",
        f"for ({element} *p = {to} + {count}; p > {to};) *--p = {source}[k++] + {bias};",
    ])
    head = f"u32 @{name}({parameters}, {element} *shape)"
    world.define(head, f"  u32 k = 0;\n  {nest}\n  return k;", noinline=1)
    add_rounds(world, name, element, [
        f"{element} *to = pool + 300 + r % 64, *shape = pool + 1500 + r % 256;",
        f"const {element} *from = r >> 8 & 3 ? pool + 1000 : to + (r >> 10) % 140 - 70;",
        "int near = r & 64 ? (int)((r >> 3 & 63) + r % 5) - 4 : (int)((r >> 12) % 9) - 5;",
        "if (turn % 3 == 0) shape = to + near;",
        "shape[0] = r >> 3;",
        setup,
        f"h += @{name}({arguments}, shape);",
    ])


def add_appends(world: World) -> None:
    """A sink's position is a field. The bytes that go to it may land on its other fields."""
    choice, name = world.random.choice, world.fresh("append")
    type = choice(["int", "u32", "u64"])
    fields = f"u8 *bytes, *next; {type} used; u8 key, room[200], last;"
    world.declare(f"struct @{name}_sink {{ {fields} }};")
    place = choice(["sink->bytes[sink->used++]", "*sink->next++", "sink->room[sink->used++]"])
    put = f"{place} = from[i] ^ sink->key ^ sink->last;"
    work = choice([put, f"if (from[i] & 3) {put}", f"{{ {put} if (from[i] & 1) {put} }}"])
    head = f"void @{name}(struct @{name}_sink *sink, const u8 *from, int n)"
    world.define(head, f"  {loop_over(world, 'i', '0', 'n')} {work}", noinline=1)
    add_rounds(world, name, "u8", [
        f"struct @{name}_sink sink = {{pool + 1024, pool + 1024, ({type})(r & 1), (u8)r}};",
        f"size_t key_at = offsetof(struct @{name}_sink, key);",
        "if (turn % 3 == 0) sink.bytes = sink.next = (u8 *)&sink + key_at;",
        f"@{name}(&sink, turn % 5 ? pool + r % 512 : sink.room, (r >> 9) % 99);",
        "h += sink.used + sink.key + (u32)(sink.next - sink.bytes);",
        "memcpy(pool + r % 512, sink.room, sizeof sink.room);",
    ])
    world.includes.add("stddef.h")


def add_divisors(world: World) -> None:
    choice, name = world.random.choice, world.fresh("divide")
    type, bits = choice([
        ("u32", 32), ("int", 32), ("u64", 64), ("long long", 64), ("u16", 16), ("signed char", 8),
    ])
    element, is_signed = f"u{bits}", not type.startswith("u")
    # The least value is divided by anything but -1, and nothing is divided by 0.
    safe = f"({type})({element})(({element})1 << {bits - 1})"
    dividend = f"({type})from[i]"
    if is_signed:
        dividend = f"(d == -1 && {dividend} == {safe} ? 5 : {dividend})"
    work = choice(["x / d", "x % d", f"({element})(x / d) + 3u * ({element})(x % d)"])
    use = choice([
        f"to[i] = {work};", f"h += {work};", f"if (x & 1) to[i] ^= {work};",
        f"if (from[i] % 61 == 0) h += touch(to, sizeof *to, 1); h += {work};",
    ])
    test = choice(["if (d) ", "if (d && from[i] != 9) "])
    nest = f"{loop_over(world, 'i', '0', 'n')} {test}{{ {type} x = {dividend}; {use} }}"
    if world.chance(0.3):
        nest = f"for (int y = 0; y < n % 3; y++) {nest}"
    head = f"u32 @{name}({element} *to, const {element} *from, int n, {type} d)"
    world.define(head, f"  u64 h = 1;\n  {nest}\n  return fold(h);", noinline=1)
    add_rounds(world, name, element, [
        f"u64 power = 1ull << r % {bits}, any = pool[r % 512] >> (r >> 9) % {bits};",
        "u64 d = r >> 16 & 1 ? any : power + (r >> 17) % 3 - 1;",
        "if (r >> 19 & 1) d = -d;",
        f"u64 edges[] = {{0, 1, ~0ull, d, d - 1, -d, 1ull << {bits - 1}, ~0ull >> {65 - bits}}};",
        "for (int i = 0; i < 8; i++) pool[i] = edges[i];",
        f"h += @{name}(pool + 1024, pool, (r >> 4) % 90, ({type})d);",
    ])


def add_tiles(world: World) -> None:
    """A loop ends at the lesser of two numbers. Most tiles are whole, and some are cut or empty."""
    choice, name = world.random.choice, world.fresh("tile")
    type, size = choice(["int", "long", "u32", "u64", "short"]), choice([2, 4, 7, 8, 16])
    whole = choice([f"x + {size}", f"x + {size}", "x + window", "window"])
    clamp = choice([f"{whole} < limit ? {whole} : limit", f"limit < {whole} ? limit : {whole}"])
    work = choice(["h = h * 5 + items[i];", "items[i] += h++;", "if (items[i] & 1) h += end;"])
    tile = f"{type} end = {clamp}; for ({type} i = x; i < end; i++) {work} h ^= end;"
    nest = choice([tile, f"for (int k = 0; k < 5; k++, x += {size - 1}) {{ {tile} }}"])
    head = f"u32 @{name}(u32 *items, {type} x, {type} limit, {type} window)"
    world.define(head, f"  u32 h = 1;\n  {nest}\n  return h;", noinline=1)
    add_rounds(world, name, "u32", [
        f"int x = r % 8, limit = r >> 3 & 3 ? 100 + r % 50 : x + {size} + 1 - (r >> 5) % 3;",
        f"h += @{name}(pool, x, r % 11 ? limit : 3, {size} + 8 + zero);",
    ])


def add_reloaded_divisors(world: World) -> None:
    """The divisor lies in the pool, where the loop's own stores sometimes change it."""
    choice, name = world.random.choice, world.fresh("spread")
    type, element = choice([("u32", "u32"), ("int", "u32"), ("u64", "u64"), ("long long", "u64")])
    work = f"h += (from[i] >> 1) {choice('/%')} *d" if type[0] == "u" else (
        f"h += (({type})(from[i] >> 1) - 99999) {choice('/%')} *d")
    store = choice(["to[i] = h >> 40 | 1;", "to[h % 64] = -(h % 999) - 2;", "to[i] |= 4;"])
    head = f"u32 @{name}({element} *to, const {element} *from, int n, const {type} *d)"
    nest = f"{loop_over(world, 'i', '0', 'n')} {{ {work}; {store} }}"
    world.define(head, f"  u64 h = 1;\n  {nest}\n  return fold(h);", noinline=1)
    add_rounds(world, name, element, [
        f"{element} *d = pool + 1024 + r % 200;",
        "*d = r >> 8 & 1 ? *d | 1 : 1 + (r >> 9) % 700;",
        f"h += @{name}(pool + 1024, pool, (r >> 4) % 90, (const {type} *)d);",
    ])


def add_ranges(world: World) -> None:
    choice, element = world.random.choice, world.random.choice(ELEMENTS)
    name, type = world.fresh("window"), world.random.choice(["int", "int", "long", "short"])
    index = choice(["x + i", "x - i", "x + 2 * i", "x + i - n / 2", "x + i * step", "x + i + j"])
    work = choice([
        "if (at >= 0 && at < limit) h += items[at];",
        "if (at > 0 && at <= limit) h += items[at]; else h *= 3;",
        "if (at >= low && limit > at) h ^= items[at] + 1u * i;",
        "if ((u32)at < (u32)limit) items[at] += i;",
        "h += items[at < 0 ? 0 : at > limit ? limit : at];",
        "if (at < low || at >= limit) return h + 1; h += items[at];",
        "if (at < limit) h += at; else h += touch(items, sizeof *items, h);",
        "if (at == limit) h *= 5; else h += at;",
        "if ((u8)at < limit) h += items[(u8)at];",
        "if ((int)((u32)at + 0x7fffff80u) > low) h += 7 * i; else h *= 3;",
    ])
    outer = loop_over(world, "row", "0", "n % 5" if "j" in index else "1")
    nest = f"{outer} {loop_over(world, 'column', choice(['0', 'row']), 'n + 4')}"
    body = f"{{ {type} i = column, j = row, at = {index}; (void)j; {work} }}"
    head = f"u32 @{name}({element} *items, {type} low, {type} limit, {type} x, int n, int step)"
    world.define(head, f"  u32 h = 1;\n  {nest} {body}\n  return h;", noinline=1)
    add_rounds(world, name, element, [
        "int n = r % 29, limit = 100 + (r >> 5) % 64, near = (int)((r >> 11) % 9) - 4;",
        "int places[] = {50, 60, near, n + 4 + near, limit - n - 4 + near, limit + near};",
        f"h += @{name}(pool, r >> 15 & 3, limit, places[turn % 6], n, (int)(r >> 17 & 3) - 1);",
    ])
