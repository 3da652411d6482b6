"""Constant strings and small tables: given to the C library, or interpreted by a loop."""

from ..body import Body
from ..expressions import Scope
from ..world import SIZE, Kind, Values, World

TEXT = Kind("text", "const char *")  # of at most MOST_LETTERS letters
SCRIPT = Kind("script", "const int *")  # a count, and then that many sizes
LETTERS = ["a", "b", "c", ",", "\\351"]
MOST_LETTERS = 6


def add_texts(world: World) -> None:
    """Literals, a constant array with text after its end, and a buffer that changes."""
    if TEXT in world.values:
        return

    def letters(least: int = 0) -> str:
        return "".join(world.random.choices(LETTERS, k=world.random.randint(least, MOST_LETTERS)))

    def edit(body: Body) -> None:
        body.emit(f"@buffer[h % {MOST_LETTERS}] = \"ab,\"[{body.leaf()} & 3];")

    world.variable("const char @phrase[]", f'"{letters(1)}\\0ab"')
    world.variable(f"char @buffer[{MOST_LETTERS + 1}]", f'"{letters()}"')
    texts = [f'(&"{letters()}"[0])' for _ in range(2)]
    world.add_kind(TEXT, Values([*texts, "(@phrase + 0)", "(@phrase + 1)", "(@buffer + 0)"]))
    if world.chance(0.5):
        world.statements.append(edit)


def add_library(world: World) -> None:
    def word(scope: Scope) -> str:
        text, other = scope.read(TEXT), scope.read(TEXT)
        # The terminator, and a value that is a letter only after it is converted to char.
        letter = scope.choice(['"abc,\\351xy"[h & 7]', "(int)(h & 0x163)", "'a'", "0"])
        return scope.choice([
            f"(u32)strlen({text})",
            f"(u32)strnlen({text}, {scope.size()})",
            f"(u32)(strchr({text}, {letter}) != 0)",
            f"(u32)(strchr({text}, {letter}) != 0)",
            f"(u32)strlen(strrchr({text}, {letter}) ?: \"missing\")",
            f"(u32)strspn({text}, {other})",
            f"(u32)strcspn({text}, {other})",
            f"(u32)(strpbrk({text}, {other}) != 0)",
            f"(u32)(strstr({text}, {other}) != 0)",
            f"(u32)(strcmp({text}, {other}) {scope.choice(['<', '==', '>'])} 0)",
            f"(u32)(strncmp({text}, {other}, {scope.size()}) > 0)",
            f"({{ const char *s = {text}; (u32)(memchr(s, {letter}, strlen(s)) != 0); }})",
            f"({{ const char *s = {text}; (u32)(memcmp(s, @buffer, strlen(s)) "
            f"{scope.choice(['<', '=='])} 0); }})",
        ])

    add_texts(world)
    world.words.append(word)
    world.statements.append(lambda body: body.absorb(word(body)))


def interpret_text(body: Body) -> None:
    """The letter c takes the next one as its operand."""
    cursor = body.temporary(TEXT.type, body.read(TEXT))
    with body.block(f"while (*{cursor})", trips=MOST_LETTERS):
        with body.block(f"switch (*{cursor}++)"):
            for letter in body.world.random.sample("ab,", 2):
                with body.block(f"case '{letter}':", body.choice(["} break;", "} break;", "}"])):
                    body.statements(1)
            body.emit(f"case 'c': if (*{cursor}) h += (u8)*{cursor}++; break;")
            body.emit(f"default: h = h * 5 + (u8){cursor}[-1];")


def interpret_script(body: Body) -> None:
    script, at = body.temporary(SCRIPT.type, body.read(SCRIPT)), body.world.fresh("at")
    with body.block(f"for (int {at} = 1; {at} <= {script}[0]; {at}++)", trips=4):
        size = body.declare(SIZE, f"{script}[{at}]")
        body.absorb(f"h / (u32)({size} + 1)")
        body.statements(1)


def add_patterns(world: World) -> None:
    if world.chance(0.6):
        add_texts(world)
        world.statements.append(interpret_text)
        return
    for name in ("const int @script_a", "const int @script_b", "int @script_c"):
        sizes = [world.constant(SIZE) for _ in range(4)]
        world.variable(f"{name}[5]", f"{{{world.random.randint(0, 4)}, {', '.join(sizes)}}}")

    def edit(body: Body) -> None:
        body.emit(f"@script_c[1 + (h & 3)] = {body.value(SIZE)};")

    world.add_kind(SCRIPT, Values([f"(@script_{letter} + 0)" for letter in "abc"]))
    world.statements += [interpret_script, interpret_script, edit]
