"""Expressions over the places in scope. None has a side effect, and arithmetic is unsigned."""

from collections.abc import Callable

from .world import ARRAY, MOST_SIZE, SIZE, WORD, Kind, Place, World


class Scope:
    def __init__(self, world: World, places: list[Place]) -> None:
        self.world = world
        self.choice = world.random.choice
        self.chance = world.chance
        self.places = [inner for place in places for inner in world.reachable(place)]

    def one_of(self, *ways: Callable[[], str]) -> str:
        return self.choice(ways)()

    def read(self, kind: Kind) -> str:
        """Mostly what the function was given, since that is what a clone can know."""
        near = [place.text for place in self.places if place.kind is kind]
        far = [place.text for place in self.world.globals if place.kind is kind]
        direct = [text for text in near if text.isalnum()]
        for texts, probability in ((direct, 0.55), (near, 0.85), (far, 0.9)):
            if texts and self.chance(probability):
                return "(int)" * (kind is SIZE) + self.choice(texts)
        return self.world.literal(kind)

    def size(self) -> str:
        return self.read(SIZE)

    def derived_size(self) -> str:
        size = self.size()
        return self.choice([
            f"(({size} + 1) % {MOST_SIZE + 1})", f"({size} / 2)", f"({MOST_SIZE} - {size})",
            f"(int)(zero + {self.world.random.randint(0, MOST_SIZE)})", "(int)(h & 7)",
        ])

    def element(self) -> str:
        index = self.size()
        if self.chance(0.4):
            index += f" * {self.size()} + {self.size()}"
        return f"{self.read(ARRAY)}[{index}]"

    def leaf(self) -> str:
        return self.one_of(
            lambda: "h",
            lambda: f"(u32){self.read(WORD)}",
            lambda: f"(u32){self.size()}",
            self.element,
        )

    def word(self, depth: int = 1) -> str:
        if depth == 0:
            return self.leaf()
        if self.world.words and self.chance(0.5):
            return self.choice(self.world.words)(self)
        inner = self.word(depth - 1)
        return self.one_of(
            lambda: f"({inner} {self.choice('+-*^|&')} {self.word(depth - 1)})",
            lambda: f"({inner} {self.choice('/%')} ((u32){self.size()} + 1))",
            lambda: f"(h {self.choice('/%')} ((u32){self.size()} + 1))",
            lambda: f"({inner} {self.choice(['<<', '>>'])} {self.size()})",
            lambda: f"(u32)((int)({inner} & 1023) / (-1 - {self.size()}))",
            lambda: f"(u32)({self.choice(['signed char', 'short', 'u8'])}){inner}",
            lambda: f"fold((u64){inner} * 0x100000001b3u << {self.size()})",
            lambda: f"({self.condition()} ? {inner} : h)",
        )

    def condition(self) -> str:
        if self.chance(0.4):
            return f"(h >> {self.choice([0, 3, 7])} & {self.choice([1, 3])}) == 0"
        kind = self.choice([SIZE, SIZE, *(it for it in self.world.favoured if it.comparisons)])
        return f"{self.read(kind)} {self.choice(kind.comparisons)} {self.world.constant(kind)}"
