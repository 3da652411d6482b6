"""Constants that pass through a run-time library on their way to a callback."""

from ..body import Body
from ..world import ARRAY, SIZE, WORD, Function, Kind, Place, World

THREAD_STEPS = 2000
# The result type of a thread's function, and the statements that run it and wait for it.
THREADS = [
    ("void *", "pthread_t thread; if (pthread_create(&thread, 0, {}, &{})) abort();",
     "pthread_join(thread, 0);"),
    ("int ", "thrd_t thread; if (thrd_create(&thread, {}, &{}) != thrd_success) abort();",
     "thrd_join(thread, 0);"),
]


def pack(body: Body, kinds: list[Kind]) -> tuple[str, str, list[Place]]:
    """Puts values in a struct. Returns its type, its name, and its fields as seen from `pack`."""
    type = f"struct {body.world.fresh('@pack')}"
    members = " ".join(f"{kind.type} m{index};" for index, kind in enumerate(kinds))
    body.world.declare(f"{type} {{ {members} u32 result; }};")
    name = body.temporary(type, f"{{{', '.join(body.arguments(kinds))}}}")
    return type, name, [Place(f"pack->m{index}", kind) for index, kind in enumerate(kinds)]


def call_in_thread(body: Body, callee: Function) -> None:
    if not body.spend(THREAD_STEPS):
        return body.call_directly(callee)
    world = body.world
    result, start, join = body.choice(THREADS)
    type, packed, fields = pack(body, callee.kinds)
    thread = Body(world, [])
    thread.emit(f"{type} *pack = ({type} *)data;")
    with thread.inside(world.catchers):
        thread.absorb(f"{callee.name}({', '.join(place.text for place in fields)})")
    name = world.fresh("@thread")
    world.define(f"{result}{name}(void *data)", thread.text("pack->result = h; return 0;"))
    with body.block(""):
        body.emit(start.format(name, packed), join)
    body.absorb(f"{packed}.result")


def call_in_std_thread(body: Body, callee: Function) -> None:
    if not body.spend(THREAD_STEPS):
        return body.call_directly(callee)
    body.world.includes.add("thread")
    arguments = ", ".join(body.arguments(callee.kinds))
    names = [place.text.replace("p", "a") for place in callee.parameters()]
    parameters = ", ".join(f"{kind.type} {name}" for kind, name in zip(callee.kinds, names))
    with body.block(f"std::thread([&h]({parameters})", f"}}, {arguments}).join();"):
        with body.inside(body.world.catchers):
            body.absorb(f"{callee.name}({', '.join(names)})")


def add_threads(world: World) -> None:
    """Each thread is joined at once, so it may run any kernel."""
    world.includes |= {"pthread.h", "threads.h"}
    standard = "c++" in world.traits and world.chance(0.6)
    world.ways_to_call.append(call_in_std_thread if standard else call_in_thread)


def add_qsort(world: World) -> None:
    """The order is total and the comparison is pure, so any algorithm gives the same result."""

    def sort(body: Body) -> None:
        if not body.spend(500):
            return
        type, packed, fields = pack(body, [SIZE, body.choice(world.storable_kinds())])
        key, compare = world.fresh("@key"), world.fresh("@compare")
        ranking = Body(world, [*fields, Place("x", WORD)])
        ranking.absorb("x / (u32)(pack->m0 + 1) % 7")
        ranking.compute()
        world.define(f"u32 {key}(u32 x, const {type} *pack)", ranking.text())
        world.define(f"int {compare}(const void *a, const void *b, void *data)", "\n".join([
            "  u32 x = *(const u32 *)a, y = *(const u32 *)b;",
            f"  u64 p = (u64){key}(x, ({type} *)data) << 32 | x;",
            f"  u64 q = (u64){key}(y, ({type} *)data) << 32 | y;",
            "  return (p > q) - (p < q);",
        ]))
        with body.block(""):
            body.emit("u32 items[8];", f"memcpy(items, {body.read(ARRAY)}, sizeof items);")
            body.emit(f"qsort_r(items, {body.size()}, sizeof *items, {compare}, &{packed});")
            body.absorb("items[0] + 3 * items[2] + 5 * items[7]")

    world.statements.append(sort)


def add_openmp(world: World) -> None:
    """The trips of a parallel loop only read, and their sum does not depend on their order."""

    def reduce(body: Body) -> None:
        if not body.spend(THREAD_STEPS):
            return
        total, size = body.temporary("u32", "0"), body.declare(SIZE, body.value(SIZE))
        clauses = ["", f"firstprivate({size})", "schedule(static, 3)", f"if({size} > 2)"]
        clause = body.choice(clauses)
        body.emit(f"#pragma omp parallel for num_threads(2) reduction(+ : {total}) {clause}")
        with body.block(f"for (u32 trip = 0; trip < {body.choice(['20', '9 + zero'])}; trip++)"):
            body.emit(f"{total} += (trip + h) / (u32)({size} + 1) * {body.word(2)};")
        body.absorb(total)

    world.statements.append(reduce)
