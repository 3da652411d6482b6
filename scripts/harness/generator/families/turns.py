"""A second thread that changes the program's state while the first waits for it.

The two take turns, so there is no race and the result is fixed. A waiting callback names only its
argument, and yet any memory may have changed when it returns.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from ..body import Body
from ..world import Kind, Values, World, either

WAITER = Kind("waiter", "@wait_fn")
GIVE = "__atomic_store_n(&gate->turn, 1, __ATOMIC_{});"
SPIN = "while (__atomic_load_n(&gate->turn, __ATOMIC_{})) {}"
FENCE = "__atomic_thread_fence(__ATOMIC_{});"
# The C library's waits, and what ends each.
WAKERS = {
    "sem_wait(&gate->semaphore);": "sem_post(&@gate.semaphore);",
    "pthread_barrier_wait(&gate->barrier);": "pthread_barrier_wait(&@gate.barrier);",
}
# Ways to give the turn away, and wait until it comes back.
HANDOVERS = [
    [GIVE.format("SEQ_CST"), SPIN.format("SEQ_CST", ";")],
    [GIVE.format("RELEASE"), SPIN.format("ACQUIRE", ";")],
    [GIVE.format("RELEASE"), SPIN.format("ACQUIRE", "sched_yield();")],
    [FENCE.format("RELEASE"), GIVE.format("RELAXED"), SPIN.format("RELAXED", ";"),
     FENCE.format("ACQUIRE")],
    ["__atomic_exchange_n(&gate->turn, 1, __ATOMIC_RELEASE);",
     "while (!__sync_bool_compare_and_swap(&gate->turn, 0, 0)) ;"],
    *([GIVE.format("RELEASE"), wait] for wait in WAKERS),
]
# Spinning costs a time slice on a busy machine, so the turns soon become rare.
RARELY = "if (++gate->calls > 4 && gate->calls % 61 != 0 || gate->calls > 200) return;"


def write_partner(world: World, handover: list[str]) -> None:
    body = Body(world, [])
    with body.block("for (;;)"):
        body.emit("int turn;")
        body.emit("while (!(turn = __atomic_load_n(&@gate.turn, __ATOMIC_ACQUIRE))) usleep(20);")
        body.emit("if (turn < 0) break;", "@news += h++;")
        for _ in range(3):
            body.choice([body.change, body.change, body.store])()
        body.emit("__atomic_store_n(&@gate.turn, 0, __ATOMIC_RELEASE);")
        body.emit(*(wake for wait, wake in WAKERS.items() if wait in handover))
    world.define("void *@partner(void *unused)", body.text("return 0;"))


@contextmanager
def with_partner(body: Body) -> Iterator[None]:
    body.emit("sem_init(&@gate.semaphore, 0, 0);", "pthread_barrier_init(&@gate.barrier, 0, 2);")
    body.emit("pthread_t partner;", "if (pthread_create(&partner, 0, @partner, 0)) abort();")
    yield
    body.emit("__atomic_store_n(&@gate.turn, -1, __ATOMIC_RELEASE);", "pthread_join(partner, 0);")


def add(world: World) -> None:
    handover = world.random.choice(HANDOVERS)

    def wait(body: Body) -> None:
        if body.chance(0.2):
            with body.block("if (++@gate.calls < 5)"):
                body.emit("struct @gate *gate = &@gate;", *handover)
        else:
            body.emit(f"{body.read(WAITER)}(&@gate);")
        body.absorb(f"@news + {body.word()}")

    world.includes |= {"pthread.h", "semaphore.h", "unistd.h"}
    world.declare(
        "struct @gate { int turn; u32 calls; sem_t semaphore; pthread_barrier_t barrier; };"
    )
    world.declare("typedef void (*@wait_fn)(struct @gate *);")
    world.variable("struct @gate @gate", "{0, 0}")
    world.variable("u32 @news", "0")
    text = "\n".join(f"  {line}" for line in [RARELY, *handover])
    world.define("void @wait(struct @gate *gate)", text, noinline=0.7)
    world.define("void @go_on(struct @gate *gate)", "")
    # Stock LLVM itself moves loads over a direct call that names only its argument.
    world.add_kind(WAITER, Values(["@go_on"], [either(WAITER, "@go_on", "@wait")]))
    world.statements.append(wait)
    world.later.append(lambda: write_partner(world, handover))
    world.around_entry.append(with_partner)
