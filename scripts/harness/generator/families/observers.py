"""Objects that seem to be a callee's alone, and that other code can still observe."""

from ..body import Body
from ..world import World

TERMS = "(taps[0] ^ 5) * i + (taps[1] | 3) * (taps[2] + 7) + taps[3] * taps[3]"


def write_filter(world: World, pause: str, qualifier: str = "") -> str:
    """It stores a stage, pauses, and stores the next. The first store looks dead."""
    name = world.fresh("@stages")
    head = f"void {name}(const u32 *taps, u32 *{qualifier} out, u32 count, int mode)"
    world.define(head, "\n".join([
        "  out[4] = 1;", f"  {pause}", "  if (mode) out[4] = 2;",
        f"  for (u32 i = 0; i < count; i++) out[i & 3] += {TERMS} / (u32)(mode + 2);",
    ]), noinline=1)
    return name


def add_pool(world: World) -> str:
    """An allocator that promises new memory, and keeps an eye on it."""
    world.variable("u32 @pool[5]", "{0}")
    world.variable("u32 @seen", "0")
    world.define("__attribute__((malloc)) u32 *@take(void)", "  return @pool + zero;", noinline=1)
    world.define("void @audit(void)", "  @seen = @seen * 3 + @pool[4];", noinline=1)
    callee = write_filter(world, "@audit();")
    return f"  {callee}(@left + zero, @take(), 20 + zero, 1);\n  return @seen;"


def add_exit(world: World, leave: str) -> None:
    """A `restrict` object whose owner reads it after its user has left without returning."""
    world.variable("u32 @job[5]", "{0}")
    world.define("void @check(u32 count)", f"  if (count == 23) {leave};", noinline=1)
    callee = write_filter(world, "@check(count);", world.random.choice(["", "__restrict"]))
    loop = f"for (u32 n = 20; n < 30 + zero; n++) {callee}(@left + zero, (u32 *)job, n, 1);"
    world.define("void *@work(void *__restrict job)", f"  {loop}\n  return 0;", noinline=1)


def add_jump(world: World) -> str:
    world.includes.add("setjmp.h")
    world.variable("jmp_buf @failed", "{0}")
    add_exit(world, "longjmp(@failed, 1)")
    return "  if (!setjmp(@failed)) @work(@job + zero);\n  return @job[4] + @job[0];"


def add_thread(world: World) -> str:
    world.includes.add("pthread.h")
    add_exit(world, "pthread_exit(0)")
    return "\n".join([
        "  pthread_t thread;", "  if (pthread_create(&thread, 0, @work, @job + zero)) abort();",
        "  pthread_join(thread, 0);", "  return @job[4] + @job[0];",
    ])


def add(world: World) -> None:
    def observe(body: Body) -> None:
        if body.spend(500):
            body.absorb("@observe()")

    scenario = world.random.choice([add_pool, add_jump, add_thread])
    world.define("u32 @observe(void)", scenario(world), noinline=1)
    world.statements += [observe] * ("openmp" not in world.traits)
