"""Functions with unusual attributes, and functions that another definition replaces."""

from ..body import Body
from ..kernels import OP_HEAD, op_body
from ..world import NARROW, NATIVE, OP, SIZE, Function, Kind, Place, Values, World

EXPORTED = Kind("exported", "const int *")  # a size that the executable may define again
WEAK = "__attribute__((weak))"
ATTRIBUTES = [
    "aligned(64)", "cold", "hot", "used", "minsize", "flatten", "disable_tail_calls",
    'visibility("hidden")', 'visibility("protected")', 'annotate("funcspec_always")',
]
# A lazy PLT entry does not keep the registers that preserve_most promises.
X86_ATTRIBUTES = ["ms_abi", 'preserve_most, visibility("hidden")', "force_align_arg_pointer"]


def add_attributes(world: World) -> None:
    def decorate(kernel: Function) -> None:
        choices = ATTRIBUTES + X86_ATTRIBUTES * ("x86_64" in world.traits)
        kernel.attribute = f"__attribute__(({world.random.choice(choices)}))"

    def write_private_ops() -> None:
        """A static function with static data, and an alias of it, which other modules reach."""
        body, module = op_body(world), world.module()
        body.emit("static u32 calls;", "h += calls++;")
        head = f"static {OP_HEAD.format('@private')}"
        module += [f'{head} __asm__("@private");', f"{head} {{\n{body.text()}\n}}"]
        world.variable("const op_fn @published", "@private", module)
        world.declare(f"{OP_HEAD.format('@renamed')};")
        module.append(f'{OP_HEAD.format("@renamed")} __attribute__((alias("@private")));')

    world.decorators.append(decorate)
    world.values[OP].computed += ["@published", "@renamed"]
    world.favoured.append(OP)
    world.later.append(write_private_ops)


def add_module_flags(world: World) -> None:
    """Stock ThinLTO links modules whose flags conflict, as long as it imports nothing from them."""
    text = f"  return x * {world.odd()} + y * sizeof L'a';"
    world.define(OP_HEAD.format("@narrow"), text, noinline=1, module=world.files[NARROW])
    world.add_op("@narrow")
    world.statements.append(Body.callback)


def replace(world: World, name: str) -> None:
    """The replacement ignores its arguments, so it suits any function that returns a word."""
    effect = f"observed = observed * {world.odd()} + 1"
    world.files[NATIVE].append(f"{OP_HEAD.format(name)} {{ return {effect}; }}")


def add_replaced_op(world: World, attribute: str, hidden: bool) -> None:
    name = world.fresh("@replaced")
    world.define(f"{attribute} {OP_HEAD.format(name)}".lstrip(), op_body(world).text())
    replace(world, name)
    world.add_op(name, hidden)
    world.statements.append(Body.callback)


def add_replaced_kernels(world: World, attribute: str) -> None:
    def decorate(kernel: Function) -> None:
        kernel.attribute = attribute
        if world.chance(0.5):
            replace(world, kernel.name)

    world.decorators.append(decorate)


def add_weak(world: World) -> None:
    add_replaced_op(world, WEAK, hidden=False)
    add_replaced_kernels(world, WEAK)


def add_replaced_constant(world: World) -> None:
    world.variable("const int @kept_size", world.constant(SIZE))
    world.variable("const int @replaced_size", world.constant(SIZE))
    world.files[NATIVE].append(f"const int @replaced_size = {world.random.randint(0, 8)};")
    values = Values(["(&@kept_size)", "(&@replaced_size)"])
    values.parts = lambda place: [Place(f"(*{place.text})", SIZE)]
    world.add_kind(EXPORTED, values)


def add_interposers(world: World) -> None:
    """The executable replaces what its library exports, unless the library binds to itself.

    Without -fsemantic-interposition, clang may use the body of any function that it calls directly.
    """
    semantic = "semantic-interposition" in world.traits
    add_replaced_op(world, "", hidden=not semantic)
    if semantic:
        add_replaced_constant(world)
        add_replaced_kernels(world, "")
