"""Callbacks whose calls mean more than a jump: they copy, promise, or never come back."""

from ..body import CALLBACK_STEPS, Body
from ..kernels import OP_HEAD, op_body
from ..world import ARRAY, OP, SIZE, WORD, Function, Kind, Place, Values, World

UPDATER = Kind("updater", "@update_fn")
MAPPER = Kind("mapper", "@map_fn")
SUMMER = Kind("summer", "@sum_fn")


def add_restrict(world: World) -> None:
    """The arguments of one call never overlap. Those of two calls often do."""

    def update(body: Body) -> None:
        if not body.spend(3 * CALLBACK_STEPS):
            return
        updater = body.temporary(UPDATER.type, body.read(UPDATER))
        array = body.temporary(ARRAY.type, body.read(ARRAY))
        for _ in range(body.choice([1, 2, 2, 3])):
            first = body.temporary("int", f"{body.choice([body.size(), '(h >> 4)'])} % 3")
            body.emit(f"{updater}({array} + {first}, {array} + ({first} + 1) % 3);")
        body.absorb(f"{array}[1]")

    names = ["@update_a", "@update_b"]
    world.declare("typedef void (*@update_fn)(u32 *, u32 *);")
    for name in names:
        pairs = (world.random.sample("ab", 2) for _ in range(world.random.choice([1, 2])))
        text = "\n".join(f"  *{to} += *{other} * {world.odd()};" for to, other in pairs)
        world.define(f"void {name}(u32 *__restrict a, u32 *__restrict b)", text)
    world.add_kind(UPDATER, Values(names))
    world.statements.append(update)


def add_unshared(world: World) -> None:
    """A loop reloads what its stores may change. Its callers' arrays overlap, or do not."""

    def call(body: Body) -> None:
        if not body.spend(200):
            return
        taps, out = world.fresh("taps"), world.fresh("out")
        with body.block(""):
            body.emit(f"u32 {taps}[6] = {{h, {body.word()}, 3, 4}}, {out}[4] = {{h}};")
            kept = body.chance(0.2)
            target = body.choice([
                out, out, body.read(ARRAY), f"{taps} + {body.choice('012')}",
                f"h & 1 ? {taps} : {out}",
            ])
            body.emit(*[f"@kept = {taps};"] * kept)
            body.emit(f"@filter({taps}, {'@kept' if kept else target}, {body.size()});")
            body.absorb(f"{taps}[1] + 3 * {taps}[2] + 5 * {out}[0] + 7 * {out}[3]")

    terms = " + ".join(f"(taps[{index}] ^ {world.odd()}) * (i + {index})" for index in range(4))
    loop = f"for (u32 i = 0; i < count + zero; i++) out[i & 3] += {terms};"
    world.variable("u32 *@kept", "0")
    world.define("void @filter(const u32 *taps, u32 *out, u32 count)", f"  {loop}", noinline=1)
    world.statements.append(call)


def add_aggregates(world: World) -> None:
    """Structs that are passed and returned by value, in registers or in memory."""
    names, count = ["@map_a", "@map_b"], world.random.choice([1, 3, 9])

    def fields(name: str) -> list[Place]:
        last = Place(f"{name}.words[{count - 1}]", WORD, writable=True)
        return [Place(f"{name}.size", SIZE, writable=True), last]

    def write() -> None:
        for name in names:
            body = Body(world, fields("in"))
            body.choice([body.compute, body.change])()
            body.emit(body.choice(["", "@record.words[0]++;", "in.size /= 2;"]))
            body.emit("struct @record out = in;", "out.words[0] += h / (u32)(in.size + 1);")
            head = f"struct @record {name}(struct @record in)"
            world.define(head, body.text("return out;"), noinline=0.3)

    def apply(body: Body) -> None:
        if body.spend(3 * CALLBACK_STEPS):
            local = body.temporary("struct @record", f"{{{body.value(SIZE)}, {{h}}}}")
            to, source = (body.choice([local, "@record"]) for _ in range(2))
            body.emit(f"{to} = {body.read(MAPPER)}({source});")
            body.places += fields(local)
            body.absorb(f"{to}.words[0] / (u32)({source}.size + 1)")

    world.declare(f"struct @record {{ int size; u32 words[{count}]; }};")
    world.declare("typedef struct @record (*@map_fn)(struct @record);")
    world.variable("struct @record @record", f"{{{world.constant(SIZE)}}}")
    world.globals += fields("@record")
    world.add_kind(MAPPER, Values(names))
    world.later.append(write)
    world.statements.append(apply)


def add_variadic(world: World) -> None:
    def add_up(body: Body) -> None:
        if body.spend(3 * CALLBACK_STEPS):
            body.absorb(f"{body.read(SUMMER)}({body.size()} % 3, h, 0.5, {body.leaf()}, 3.0)")

    world.declare("typedef u32 (*@sum_fn)(int, ...);")
    world.define("u32 @add_up(int count, ...)", "\n".join([
        "  va_list list;", "  va_start(list, count);", f"  u32 h = {world.odd()};",
        "  while (count--) h += va_arg(list, u32), h ^= bits(va_arg(list, double));",
        "  va_end(list);", "  return h;",
    ]))
    world.define("u32 @count(int count, ...)", f"  return (u32)count * {world.odd()};")
    world.includes.add("stdarg.h")
    world.add_kind(SUMMER, Values(["@add_up", "@count"]))
    world.statements.append(add_up)


def add_jumps(world: World) -> None:
    """A callback leaves by longjmp, out of any number of clones."""

    def write_op() -> None:
        body = op_body(world)
        body.emit(f"if (@landing && h % {body.choice([3, 19])} == 0) longjmp(*@landing, 1);")
        world.define(OP_HEAD.format("@jumper"), body.text(), noinline=0.3)

    def call_and_land(body: Body, callee: Function) -> None:
        """From a function of its own, where setjmp leaves no local in doubt."""
        caller = Function(world.fresh("@land"), callee.kinds, callee.types)
        passed = ", ".join(place.text for place in caller.parameters())
        world.define(caller.head(), "\n".join([
            "  jmp_buf here, *outer = @landing;", "  volatile u32 h = 1;",
            f"  if (!setjmp(here)) @landing = &here, h = {callee.name}({passed});",
            "  @landing = outer;", "  return h;",
        ]))
        body.call_directly(caller)

    world.includes.add("setjmp.h")
    world.variable("__thread jmp_buf *@landing", "0")
    world.add_op("@jumper")
    world.values[OP].computed.append("@jumper")
    world.later.append(write_op)
    world.ways_to_call.append(call_and_land)
    world.statements.append(Body.callback)
