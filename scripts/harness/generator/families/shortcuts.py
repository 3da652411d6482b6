"""Loops of C library calls that have a shortcut. Each meets its usual case, and often misses it."""

from ..world import World
from .nests import add_rounds

WORDS = '"", "a", "A", "ab", "Ab", "b", "apple", "APPLY", "[", "{", "\\351t\\351", "\\311", "a\\nb"'
NUMBERS = "0, 1, -1, 9, 10, -10, 15, 16, 99999, -2147483647 - 1, 2147483647, -9223372036854775807"
WRITES = [
    "putc(from[i] - 300, file)", "fputc(from[i] % 16, file)", "fputs(word, file) >= 0",
    "fwrite(from + i, 2, from[i] % 5, file)", "fwrite(from + i, from[i] % 3, 3, file)",
    "fwrite(from + i, 1, 2, file)",
]
READS = [
    "getc(file)", "fgetc(file)", "fread(line, 3, 1, file) ? line[2] : EOF",
    "fread(line, h % 3, h % 7, file) + line[0] % 2", "!!ferror(file)",
    "fgets(line, 2 + h % 30, file) ? line[0] + (int)strlen(line) : EOF",
    "fgets(line, sizeof line, file) ? line[0] + (int)strlen(line) : EOF",
]


def declare_values(world: World, name: str) -> str:
    """Returns declarations for a loop over `from`: of a word, and of a number."""
    world.includes |= {"stdio.h", "string.h"}
    world.declare(f"static const char *const @{name}_words[] = {{{WORDS}}};")
    world.declare(f"static const long long @{name}_numbers[] = {{{NUMBERS} - 1}};")
    return (f"const char *word = @{name}_words[from[i] % 13];\n"
            f"    long long number = i % 2 ? @{name}_numbers[from[i] % 12] : from[i] - 30000;\n"
            "    (void)word, (void)number;")


def draw_format(world: World) -> str:
    """A format with its arguments. Some conversions have no shortcut."""
    choice = world.random.choice
    text, arguments = "", []
    for _ in range(world.random.randrange(1, 5)):
        text += choice(["", "", " ", "x=", "%%", "\\n", "%%d", "some longer text, "])
        width = choice(["", "", "1", "3", "12", "22"])
        kind, argument = choice([
            ("s", "word"), ("c", "from[i] % 90 + 289"), ("d", "(int)number"), ("i", "(int)number"),
            ("u", "(u32)number"), ("x", "(u32)number"), ("X", "(u32)number"),
            ("ld", "(long)number"), ("lld", "number"), ("zu", "(size_t)number"),
            ("lx", "(unsigned long)number"), ("hd", "(int)number"), (".2s", "word"),
        ])
        flag = choice(["", "", "-"] + ["0", "0", "-0"] * (kind[-1] not in "sc"))
        text += f"%{flag}{width * (kind != 'c' or world.chance(0.2))}{kind}"
        arguments.append(argument)
    return ", ".join([f'"{text}{choice(["", "%%", "."])}"', *arguments])


def add_streams(world: World) -> None:
    """Bytes go out to a stream and come back. Its buffer, if it has one, often runs out."""
    choice, name = world.random.choice, world.fresh("relay")
    values = declare_values(world, name)
    writes = [choice([*WRITES, f"fprintf(file, {draw_format(world)})"]) for _ in range(2)]
    after_write = choice(["", "if (i % 17 == 0) fflush(file);", "h += ftell(file);"])
    after_read = choice([
        "", "h += ftell(file);", "if (c == 7) break;",
        "if ((c = getc(file)) != EOF) h += ungetc(c + (c % 5 == 0), file), h += getc(file);",
    ])
    world.define(f"u32 @{name}(FILE *file, const u16 *from, int n)", f"""\
  u32 h = 1;
  char line[48] = {{0}};
  for (int i = 0; i < n; i++) {{
    {values}
    h = h * 3 + ({writes[0]});
    h = h * 3 + ({writes[1]});
    {after_write}
  }}
  rewind(file);
  for (int i = 0; i < 9 * n && !feof(file); i++) {{
    int c = {choice(READS)};
    h = h * 5 + c;
    {after_read}
  }}
  return h + !feof(file);""", noinline=1)
    mode = choice(["_IOFBF", "_IOFBF", "_IOFBF", "_IOLBF", "_IONBF"])
    add_rounds(world, name, "u16", [
        "char buffer[160] = {0}, contents[16384] = {0};",
        'FILE *file = fmemopen(contents, sizeof contents, "w+");',
        f"setvbuf(file, buffer, {mode}, 128 + r % 32);",
        f"h += @{name}(file, pool + r % 99, (r >> 7) % 40);",
        "fclose(file);",
        "for (int i = 0; i < 600; i++) h = h * 3 + contents[i];",
    ], steps=5000)


def add_formats(world: World) -> None:
    """The whole array is summed, so a store past the text shows."""
    name = world.fresh("spell")
    values = declare_values(world, name)
    call = world.random.choice(["sprintf(text", "snprintf(text, sizeof text",
                                "snprintf(text, from[i] % 24"])
    world.define(f"u32 @{name}(const u16 *from, int n)", f"""\
  u32 h = 1;
  char text[200] = {{0}};
  for (int i = 0; i < n; i++) {{
    {values}
    h = h * 3 + {call}, {draw_format(world)});
    for (size_t at = 0; at < sizeof text; at++) h = h * 5 + text[at];
  }}
  return h;""", noinline=1)
    add_rounds(world, name, "u16", [f"h += @{name}(pool + r % 99, (r >> 7) % 30);"], steps=5000)


def add_searches(world: World) -> None:
    """Only the sign of a comparison counts. A limit of 0 goes with the end of an array."""
    name = world.fresh("search")
    values = declare_values(world, name)
    world.includes |= {"ctype.h", "strings.h"}
    call = world.random.choice([
        "strcmp(word, key)", "strcasecmp(word, key)", "strncasecmp(word, key, limit)",
        "strncmp(word, key, 3)", "strncmp(limit ? word : word + strlen(word) + 1, key, limit)",
    ])
    use = world.random.choice(["!order", "(order > 0) - (order < 0)"])
    world.define(f"u32 @{name}(const u16 *from, int n, const char *key)", f"""\
  u32 h = 1;
  for (int i = 0; i < n; i++) {{
    {values}
    size_t limit = i % 4;
    int order = {call};
    h = h * 3 + ({use}) + limit;
    if (i % 3 == 0) h += !isalpha((u8)*word) + toupper((u8)*key) + tolower(from[i] % 256);
  }}
  return h;""", noinline=1)
    add_rounds(world, name, "u16",
               [f"h += @{name}(pool + r % 99, (r >> 7) % 200, @{name}_words[r % 13]);"], steps=2000)
