"""Fortran kernels, called from C, with dummy procedures and optional arguments.

Fortran forbids a call whose changed arguments overlap, and flang relies on that. The elements of
one call are therefore distinct, while those of two calls often are not. Values stay below 2**16.
"""

from ..body import Body
from ..world import Kind, Values, World, either

PROCEDURE = Kind("procedure", "@procedure")
ELEMENTS = 3
UPDATES = ["{0} + {1}", "{0} * 3 + {1}", "ieor({0}, {1}) + 1", "{0} + {1} / 2 + 7"]


def fortran_type(world: World) -> tuple[str, str, str]:
    """A type in Fortran and in C, and the form that keeps a value of it in range."""
    if world.chance(0.5):
        return "integer", "int", "iand({}, 65535)"
    return "integer(8)", "long", "mod({}, 65521_8)"


def write_procedure(world: World, name: str, type: str, bounded: str) -> None:
    lines = [f"subroutine {name}(a, b)", f"  {type} :: a, b"]
    for _ in range(world.random.choice([1, 1, 2])):
        to, other = world.random.sample("ab", 2)
        update = world.random.choice(UPDATES).format(to, other)
        lines.append(f"  {to} = {bounded.format(f'{update} + {world.odd()}')}")
    world.files["procedures.f90"] += [*lines, "end subroutine"]


def write_sweep(world: World, type: str, bounded: str) -> None:
    choice = world.random.choice

    def statement() -> str:
        first, second = choice([("i", "j"), ("j", "i"), ("k", "l"), ("l", "k")])
        return choice([
            *[f"call f(x({first}), x({second}))"] * 4,
            f"x({first}) = {bounded.format(f'x({second}) / (n + 1) + step')}",
            f"if (present(extra)) x({first}) = {bounded.format(f'x({first}) + extra')}",
        ])

    world.files["sweeps.f90"] += [
        "subroutine @sweep(f, x, n, i, j, k, l, extra)",
        "  external f",
        f"  {type} :: x(0:{choice(['*', str(ELEMENTS - 1)])})",
        f"  integer{choice(['', ', intent(in)'])} :: n, i, j, k, l",
        "  integer, optional :: extra",
        "  integer :: step",
        f"  do step = {choice(['1, n', 'n, 0, -1', '1, n + 2'])}",
        *(f"    {statement()}" for _ in range(world.random.randint(2, 4))),
        "  end do",
        "end subroutine",
    ]


def add(world: World) -> None:
    type, c_type, bounded = fortran_type(world)

    def sweep(body: Body) -> None:
        if not body.spend(300):
            return
        indices = []
        for _ in range(2):
            first = body.temporary("int", f"{body.choice([body.size(), '(h >> 4)'])} % {ELEMENTS}")
            second = f"({first} + 1 + {body.choice(['0', '1', '(h >> 9 & 1)'])}) % {ELEMENTS}"
            indices += [first, body.temporary("int", second)]
        count, extra = (body.temporary("int", body.size()) for _ in range(2))
        optional = body.choice(["0", f"&{extra}", f"h & 1 ? &{extra} : 0"])
        scalars = ", ".join(f"&{name}" for name in [count, *indices])
        procedure = body.read(PROCEDURE)
        # LLVM miscompiles a procedure that it inlines twice. Stock ThinLTO never gets that far,
        # and so would not excuse a merged link.
        if "thin" in world.traits:
            procedure = either(PROCEDURE, "abort", procedure)
        call = f"@sweep_({procedure}, @cells, {scalars}, {optional});"
        body.emit(f"NOINLINE {call}")
        body.absorb("(u32)(@cells[0] + 3 * @cells[1] + 5 * @cells[2])")

    names = ["@first", "@second"]
    world.declare(f"typedef void (*@procedure)({c_type} *, {c_type} *);")
    for name in names:
        write_procedure(world, name, type, bounded)
        world.declare(f"void {name}_({c_type} *, {c_type} *);")
    write_sweep(world, type, bounded)
    world.declare(f"void @sweep_(@procedure, {c_type} *{', int *' * 6});")
    world.variable(f"{c_type} @cells[{ELEMENTS}]", "{1, 20, 300}")
    world.add_kind(PROCEDURE, Values([f"{name}_" for name in names]))
    world.statements.append(sweep)
