"""The statements of one function. They all feed its checksum, `h`.

A function calls only kernels that were written before it, and a running estimate of its steps
keeps the run short.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from .expressions import Scope
from .world import ARRAY, MOST_SIZE, OP, SIZE, WORD, Function, Kind, Place, Surround, World

CALLBACK_STEPS = 10
LOOP_PRAGMAS = ["nounroll", "unroll 2", "clang loop vectorize(disable)"]


class Body(Scope):
    def __init__(self, world: World, places: list[Place], most_steps: int = 0) -> None:
        """With no steps to spend, it calls nothing, and so can be a callback."""
        super().__init__(world, places)
        self.lines = [f"  u32 h = {world.odd()};"]
        self.indent = 1
        self.loops = 0
        self.repeats = 1
        self.steps = 1
        self.most_steps = most_steps

    def text(self, ending: str = "return h;") -> str:
        return "\n".join([*self.lines, f"  {ending}"])

    def emit(self, *lines: str) -> None:
        self.lines += ["  " * self.indent + line for line in lines]
        self.steps += len(lines) * self.repeats

    def absorb(self, value: str) -> None:
        self.emit(f"h = h * 33 + {value};")

    def affords(self, steps: int) -> bool:
        return self.steps + steps * self.repeats <= self.most_steps

    def spend(self, steps: int) -> bool:
        affordable = self.affords(steps)
        self.steps += affordable * steps * self.repeats
        return affordable

    def temporary(self, type: str, value: str) -> str:
        """A local that no other statement uses."""
        name = self.world.fresh("t")
        self.emit(f"{type} {name} = {value};")
        return name

    def declare(self, kind: Kind, value: str, writable: bool = True) -> str:
        name = self.world.fresh("v")
        self.emit(f"{kind.type} {name} = {value};")
        self.places += self.world.reachable(Place(name, kind, writable))
        return name

    @contextmanager
    def block(self, opening: str, closing: str = "}", trips: int = 1) -> Iterator[None]:
        self.emit(f"{opening} {{".lstrip())
        outside = len(self.places), self.indent, self.loops, self.repeats
        self.indent += 1
        self.loops += trips > 1
        self.repeats *= trips
        yield
        visible, self.indent, self.loops, self.repeats = outside
        del self.places[visible:]
        self.emit(closing)

    @contextmanager
    def inside(self, surrounds: Iterable[Surround]) -> Iterator[None]:
        with ExitStack() as stack:
            for surround in surrounds:
                stack.enter_context(surround(self))
            yield

    def value(self, kind: Kind) -> str:
        """Something to pass or store: a literal, a value handed on, or one derived from them."""
        world, roll = self.world, self.world.random.random()
        derive = world.values[kind].derive
        if derive and self.chance(0.2 if kind.storable else 0.4):
            return derive(self)
        if roll < (0.45 if kind.storable else 0.15):
            return world.literal(kind)
        if roll < 0.55 and kind.storable:
            first, second = (f"({kind.type}){world.literal(kind)}" for _ in range(2))
            return f"(h & {self.choice([1, 2, 12])} ? {first} : {second})"
        return self.read(kind)

    def arguments(self, kinds: list[Kind]) -> list[str]:
        return [self.value(kind) for kind in kinds]

    # Statements

    def statements(self, count: int) -> None:
        for _ in range(count):
            choices: list[Callable[[], None]] = [self.compute, self.change, self.store]
            if self.most_steps:
                choices += [self.call, self.callback, self.local]
                choices += [self.feature] * 4
            if self.indent < 4:
                choices += [self.branch] + [self.loop] * (self.loops < 2 and self.affords(200))
            if self.loops:
                choices += [self.leave]
            self.choice(choices)()

    def feature(self) -> None:
        """A statement of one of the program's families."""
        self.choice(self.world.statements or [Body.compute])(self)

    def compute(self) -> None:
        self.absorb(self.word(self.choice([1, 1, 2])))

    def store(self) -> None:
        if self.chance(0.7):
            self.emit(f"{self.element()} += {self.word()};")
        else:
            arrays = f"{self.read(ARRAY)} + 1, {self.read(ARRAY)}"
            self.emit(f"__builtin_memmove({arrays}, {self.size()} * sizeof(u32));")

    def callback(self) -> None:
        if not self.spend(CALLBACK_STEPS):
            return self.compute()
        call = f"{self.read(OP)}(h, {self.leaf()})"
        if self.chance(0.2):
            self.emit(f"{call};")
        elif self.chance(0.3):
            self.absorb(f"({call} {self.choice(['<', '>', '>='])} h)")
        else:
            self.absorb(call)

    def call(self, callee: Function | None = None) -> None:
        options = [it for it in self.world.kernels if self.affords(it.steps)]
        if not (callee or options):
            return self.callback()
        callee = callee or self.choice(options)
        self.steps += callee.steps * self.repeats
        if self.world.ways_to_call and self.chance(0.6):
            self.choice(self.world.ways_to_call)(self, callee)
        else:
            self.call_directly(callee)

    def call_directly(self, callee: Function) -> None:
        self.absorb(f"{callee.name}({', '.join(self.arguments(callee.kinds))})")

    def change(self) -> None:
        """Overwrites something that a clone may have taken for constant, often only at times."""
        near, far = (
            [place for place in places if place.writable and place.kind.storable]
            for places in (self.places, self.world.globals)
        )
        place = self.choice(self.choice([near, near, far]) or far)
        rarely = f"if ({self.condition()}) " * self.chance(0.6)
        self.emit(f"{rarely}{place.text} = {self.value(place.kind)};")

    def local(self) -> None:
        kind = self.choice([SIZE, WORD, *self.world.favoured * 2])
        self.declare(kind, self.read(kind) if self.chance(0.6) else self.value(kind))

    def leave(self) -> None:
        way = self.choice(["break", "break", "continue", f"return h + {self.leaf()}"])
        self.emit(f"if ({self.condition()}) {way};")

    def branch(self) -> None:
        if self.chance(0.25):
            with self.block(f"switch ({self.size()})"):
                for size in self.world.values[SIZE].constants[:2]:
                    with self.block(f"case {size}:", self.choice(["} break;", "}"])):
                        self.statements(1)
        else:
            with self.block(f"if ({self.condition()})"):
                self.statements(1)

    @contextmanager
    def looping(self) -> Iterator[str]:
        """The counter is declared outside, so that it can be used after the loop."""
        bound = self.size() if self.chance(0.7) else f"(int)zero + {self.choice([3, 5, 8])}"
        i = self.declare(SIZE, "0", writable=False)
        opening, closing = self.choice([
            (f"for (; {i} < {bound}; {i}++)", "}"),
            (f"for (; {i} < {bound}; {i}++)", "}"),
            (f"for ({i} = {bound}; {i} > 0; {i}--)", "}"),
            ("do", f"}} while (++{i} < {bound});"),
        ])
        if self.chance(0.1):
            self.emit(f"#pragma {self.choice(LOOP_PRAGMAS)}")
        with self.block(opening, closing, trips=MOST_SIZE):
            yield i
        if self.chance(0.4):
            self.absorb(f"(u32){i}")

    def loop(self) -> None:
        with self.looping():
            self.choice([self.compute, self.feature] if self.most_steps else [self.compute])()
            self.statements(self.choice([0, 1, 1, 2]))
