"""Callbacks that are the C library's. LLVM knows much about a direct call of one."""

from ..body import Body
from ..world import ARRAY, Kind, Values, World, either

COPIER = Kind("copier", "@copy_fn")
MOVER = Kind("mover", "@copy_fn")  # a copier that allows overlap
ALLOCATOR = Kind("allocator", "@allocate_fn")
MATH = Kind("math", "@math_fn")
SPAWNER = Kind("spawner", "@spawn_fn")
PROCESS_STEPS = 2000


def add_copiers(world: World) -> None:
    """In glibc, memcpy and memmove have one address."""

    def length(body: Body) -> str:
        return body.choice([f"{body.size()} * 16", "24", "48", "96", "128"])

    def move(body: Body) -> None:
        to, source = (f"(u8 *){body.read(ARRAY)} + {body.size()}" for _ in range(2))
        if body.spend(20):
            body.emit(f"{body.read(MOVER)}({to}, {source}, {length(body)});")

    def copy(body: Body) -> None:
        if body.spend(20):
            body.emit(f"{body.read(COPIER)}(@right + {body.size()}, @left, {length(body)});")

    world.declare("typedef void *(*@copy_fn)(void *, const void *, size_t);")
    head = "void *@move(void *to, const void *from, size_t size)"
    world.define(head, "  @sum += size;\n  return memmove(to, from, size);", noinline=0.3)
    world.add_kind(MOVER, Values(["memmove", "memmove", "@move"], decoys=["memcpy"]))
    world.statements.append(move)
    if world.chance(0.4):
        world.add_kind(COPIER, Values(["memcpy", "memmove", "@move"]))
        world.statements.append(copy)


def add_errno(world: World) -> None:
    """Stock LLVM forgets that malloc sets errno, so it is never shown a direct call."""

    def allocate(body: Body) -> None:
        size = f"({body.condition()} ? (size_t)-4096 - zero : 16)"
        allocator = body.temporary(ALLOCATOR.type, body.read(ALLOCATOR))
        if body.spend(100):
            body.emit("errno = 0;")
            block = body.temporary("void *volatile", f"{allocator}({size})")
            body.absorb(f"(errno == ENOMEM && !{block})")
            body.emit(f"free({block});")

    def calculate(body: Body) -> None:
        body.emit("errno = 0;")
        result = body.temporary("double", f"{body.read(MATH)}(({body.size()} - 3) * 0.75)")
        body.absorb(f"({result} == {result} ? bits({result}) : 1) + (errno == EDOM)")

    world.includes.add("errno.h")
    if world.chance(0.6):
        world.declare("typedef void *(*@allocate_fn)(size_t);")
        world.define("void *@refuse(size_t size)", f"  @sum += {world.odd()};\n  return 0;")
        hidden = [either(ALLOCATOR, "@refuse", name) for name in ("malloc", "malloc", "valloc")]
        world.add_kind(ALLOCATOR, Values(["@refuse"], hidden))
        world.statements.append(allocate)
    else:
        names = ["sqrt", *world.random.sample(["floor", "ceil", "round", "rint", "fabs"], 2)]
        world.declare("typedef double (*@math_fn)(double);")
        for name in names:  # by a name that C++ does not overload
            world.declare(f'double c_{name}(double) __asm__("{name}");')
        values = Values([f"c_{name}" for name in names[1:]])
        values.computed = [either(MATH, values.constants[0], "c_sqrt")]
        world.add_kind(MATH, values)
        world.statements.append(calculate)


def add_wipes(world: World) -> None:
    """A secret is cleared through a volatile pointer to memset, so that the stores must stay."""

    def wipe(body: Body) -> None:
        if not body.spend(200):
            return
        rows, width = body.choice([1, 4, 12]), body.choice([8, 32])
        secret = body.temporary("u8 *", f"(u8 *)new_secret({rows * width})")
        clear = body.temporary("@set_fn", "@clear") if body.chance(0.7) else "@clear"
        with body.block(f"for (int row = 0; row < {rows}; row++)"):
            body.emit(f"{clear}({secret} + row * {width}, 0, {width});")
            if body.chance(0.5):
                body.compute()
        body.emit(f"free({secret});")

    world.declare("typedef void *(*@set_fn)(void *, int, size_t);")
    world.variable(f"@set_fn {'const ' * world.chance(0.5)}volatile @clear", "memset")
    world.statements.append(wipe)


def add_vfork(world: World) -> None:
    """The child of vfork borrows its parent's stack, so it must not return from any function."""

    def spawn(body: Body) -> None:
        if not body.spend(PROCESS_STEPS):
            return
        child, tries = body.temporary("pid_t", "0"), body.temporary("int", f"{body.size()} + 99")
        with body.block(body.choice(["", "if (!zero)"])):
            spawner = body.temporary(SPAWNER.type, body.read(SPAWNER))
            body.emit(f"do {child} = {spawner}(); while ({child} < 0 && --{tries} > 0);")
        body.emit(f"if ({child} == 0) _exit({world.random.randrange(100)});")
        status = body.temporary("int", "0")
        body.emit(f"waitpid({child}, &{status}, 0);")
        body.absorb(f"(u32){status}")

    world.includes |= {"sys/wait.h", "unistd.h"}
    world.declare("typedef pid_t (*@spawn_fn)(void);")
    world.add_kind(SPAWNER, Values(["fork"], [either(SPAWNER, "fork", "vfork")]))
    world.statements.append(spawn)
