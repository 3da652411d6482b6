"""Callbacks that depend on the x86-64 assembly of their own module."""

from ..body import Body
from ..kernels import OP_HEAD
from ..world import MODULES, World


def module_assembly(*lines: str) -> str:
    return '__asm__("' + "".join(f"{line}\\n" for line in lines) + '");'


def routine(name: str, *lines: str, exported: bool = False) -> str:
    head = [f".globl {name}"] * exported + [f".type {name}, %function", f"{name}:"]
    return module_assembly(".pushsection .text", *head, *lines, ".popsection")


def local_symbol(world: World, module: list[str], op: str, private: str) -> None:
    module.append(routine(private, f"lea {world.odd()}(%rdi,%rsi,2), %eax", "ret"))
    module.append(f'BEGIN_C __attribute__((visibility("hidden"))) u32 {private}(u32, u32); END_C')
    world.define(OP_HEAD.format(op), f"  return {private}(x, y) + 1;", module=module)


def static_named_by_assembly(world: World, module: list[str], op: str, private: str) -> None:
    head = f"__attribute__((used)) static {OP_HEAD.format(private)}"
    module.append(f'{head} __asm__("{private}");')
    module.append(f"{head} {{ return x * {world.odd()} + y; }}")
    module.append(routine(op, f"jmp {private}", exported=True))
    world.declare(f"{OP_HEAD.format(op)};")


def macro(world: World, module: list[str], op: str, private: str) -> None:
    """Not inlined, since stock ThinLTO would import the use without the macro."""
    module.append(module_assembly(f".macro {private} to", f"add ${world.odd()}, \\\\to", ".endm"))
    text = f'  __asm__("{private} %0" : "+r"(x) : : "cc");\n  return x ^ y;'
    world.define(OP_HEAD.format(op), text, noinline=1, module=module)


def symbol_version(world: World, module: list[str], op: str, private: str) -> None:
    """The first version of realpath refuses a null buffer."""
    module.append(module_assembly(f".symver {private}, realpath\\100GLIBC_2.2.5"))
    module.append(f"BEGIN_C char *{private}(const char *, char *); END_C")
    text = f'  return x * {world.odd()} + y + !{private}("/", 0);'
    world.define(OP_HEAD.format(op), text, noinline=1, module=module)


def local_label(world: World, module: list[str], op: str, private: str) -> None:
    code = f"test $1, %0; jz 1f; add ${world.odd()}, %0; 1:"
    text = f'  __asm__("{code}" : "+r"(x) : : "cc");\n  return x + y;'
    world.define(OP_HEAD.format(op), text, module=module)


def add(world: World) -> None:
    forms = [local_symbol, local_symbol, static_named_by_assembly, macro, local_label]
    if "mold" not in world.traits:
        forms.append(symbol_version)
    form = world.random.choice(forms)
    # Only ThinLTO keeps the private names of two modules apart.
    clash = "thin" in world.traits and form is not symbol_version and world.chance(0.3)
    for name in MODULES if clash else [world.random.choice(MODULES)]:
        op = world.fresh("@assembled")
        form(world, world.files[name], op, "@local" if clash else world.fresh("@local"))
        world.add_op(op)
    world.statements.append(Body.callback)
