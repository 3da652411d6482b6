"""Writes an input for one of the applications to standard output: inputs.py KIND SIZE SEED."""

import math
import random
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Output = Iterator[str | bytes]


def below(limit: int) -> int:
    """Of Python's random functions, only random() promises the same values in every version."""
    return int(random.random() * limit)


def pick(items: Sequence[Item]) -> Item:
    return items[below(len(items))]


def shuffled(count: int) -> list[int]:
    return sorted(range(count), key=lambda _: random.random())


def markdown(sections: int) -> Output:
    words = ["".join(pick("eeettaaooinshrdlcumw") for _ in range(2 + below(8))) for _ in range(900)]
    styles = ["{}"] * 30 + ["*{}*", "**{}**", "`{}`", "[{}](page.html)", "{} &amp;", '"{}",', "{}."]

    def line(length: int) -> str:
        return " ".join(pick(styles).format(pick(words)) for _ in range(length)) + "\n"

    for _ in range(sections):
        yield "#" * (1 + below(3)) + " " + line(4) + "\n"
        for _ in range(4):
            prefix = pick(["", "", "", "- ", "1. ", "> ", "    "])
            yield "".join(prefix + line(11) for _ in range(2 + below(5))) + "\n"


def grammar(statements: int) -> Output:
    """Kinds of statement over expressions of many precedence levels, for yacc."""
    levels = 24
    yield "%token NAME " + " ".join(f"KEY{i}" for i in range(statements)) + "\n"
    yield "%token " + " ".join(f"OP{i}" for i in range(levels)) + "\n%%\n"
    yield "block : | block statement ;\n"
    parts = ["NAME", "'(' e0 ')'", "'{' block '}'", "'[' list ']'", "'=' e0 ':'"]
    for i in range(statements):
        body = " ".join(pick(parts) for _ in range(2 + below(4)))
        yield f"statement : KEY{i} {body} ';' {{ $$ = node({i}, $2); }} ;\n"
    yield "list : e0 | list ',' e0 ;\n"
    for i in range(levels):
        yield f"e{i} : e{i + 1} | e{i} OP{i} e{i + 1} {{ $$ = pair($1, $3); }} ;\n"
    yield f"e{levels} : NAME | '(' e0 ')' | NAME '(' list ')' ;\n"


def picture(side: int) -> bytes:
    """Grey waves with a little noise, a byte for each pixel."""
    a, b, c = (0.05 + random.random() / 20 for _ in range(3))
    return bytes(
        int(120 + 60 * math.sin(a * x + 3 * math.sin(b * y)) + 50 * math.sin(c * y + x * y / 4e4))
        + below(8)
        for y in range(side)
        for x in range(side)
    )


def pgm(side: int) -> Output:
    yield f"P5\n{side} {side}\n255\n"
    yield picture(side)


def gif(side: int) -> Output:
    """Four frames of 128 colours. Frequent clear codes keep every LZW code one byte long."""
    clear, end, run = b"\x80", b"\x81", 120
    yield b"GIF89a" + struct.pack("<HHBBB", side, side, 0xF6, 0, 0)
    yield bytes(value for i in range(128) for value in (2 * i, 255 - i, 7 * i % 256))
    for _ in range(4):
        yield b"," + struct.pack("<HHHHBB", 0, 0, side, side, 0, 7)
        pixels = bytes(grey // 2 for grey in picture(side))
        for start in range(0, len(pixels), run):
            codes = clear + pixels[start:start + run]
            yield bytes([len(codes)]) + codes
        yield b"\x01" + end + b"\x00"
    yield b";"


def wav(seconds: int) -> Output:
    """Stereo chords with noise, as on a CD."""
    rate, size = 44100, seconds * 44100 * 4
    yield struct.pack("<4sI8sIHH", b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 2)
    yield struct.pack("<IIHH4sI", rate, rate * 4, 4, 16, b"data", size)
    for _ in range(seconds * 4):
        low, high = 0.02 + random.random() / 20, 0.1 + random.random() / 3
        for i in range(rate // 4):
            tone = (9000 * math.sin(low * i) + 4000 * math.sin(high * i)) * (1 - i / rate * 3)
            yield struct.pack("<hh", int(tone) + below(200), int(tone * 0.7) + below(200))


def sudoku(puzzles: int) -> Output:
    for _ in range(puzzles):
        digits = shuffled(9)
        rows, columns = ([3 * b + i for b in shuffled(3) for i in shuffled(3)] for _ in range(2))
        cells = (digits[(3 * r + r // 3 + c) % 9] + 1 for r in rows for c in columns)
        yield "".join(str(cell) if below(81) < 27 else "." for cell in cells) + "\n"


def cnf(variables: int) -> Output:
    """Random 3-SAT, a little past the ratio at which it is hardest."""
    clauses = variables * 44 // 10
    yield f"p cnf {variables} {clauses}\n"
    for _ in range(clauses):
        yield " ".join(str(pick([-1, 1]) * (1 + below(variables))) for _ in range(3)) + " 0\n"


def genome(genes: int) -> Output:
    """Open reading frames with biased codons, between stretches of noise."""
    codons = [pick("ACGG") + pick("ACGT") + pick("ACCGGT") for _ in range(100)]
    yield ">genome\n"
    for _ in range(genes):
        bases = "".join(pick("ACGT") for _ in range(30 + below(200))) + "AGGAGGTATACATATG"
        bases += "".join(pick(codons) for _ in range(80 + below(400))) + "TAA"
        yield "".join(bases[start:start + 70] + "\n" for start in range(0, len(bases), 70))


def proteins(count: int) -> Output:
    """Descendants of one sequence, by substitution, deletion and insertion."""
    acids = "ACDEFGHIKLMNPQRSTVWY"
    ancestor = [pick(acids) for _ in range(220)]
    for number in range(count):
        residues = (pick([a] * 14 + [pick(acids)] * 5 + ["", a + pick(acids)]) for a in ancestor)
        yield f">protein{number}\n{''.join(residues)}\n"


def points(count: int) -> Output:
    for _ in range(count):
        yield " ".join(f"{random.random():.8f}" for _ in range(3)) + "\n"


def antenna(elements: int) -> Output:
    """A NEC deck: a Yagi antenna, and its radiation pattern at three frequencies."""
    yield "CM Yagi\nCE\n"
    for i in range(elements):
        x, half = 0.2 * i, 0.25 - 0.004 * i - random.random() / 200
        yield f"GW {i + 1} 21 {x:.3f} {-half:.4f} 0 {x:.3f} {half:.4f} 0 0.002\n"
    yield "GE 0\nEX 0 2 11 0 1 0\nFR 0 3 0 0 290 5\nRP 0 19 37 1000 0 0 10 10\nEN\n"


def fits(side: int, bits: int, code: str, pixel: Callable[[], float]) -> Output:
    """A square FITS image, whose rows are drawn from a stock of fifty."""
    block = 2880
    cards = {"SIMPLE": "T", "BITPIX": bits, "NAXIS": 2, "NAXIS1": side, "NAXIS2": side}
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items())
    yield (header + "END").ljust(block)
    rows = [struct.pack(f">{side}{code}", *(pixel() for _ in range(side))) for _ in range(50)]
    yield from (pick(rows) for _ in range(side))
    yield bytes(-side * len(rows[0]) % block)


def weights(side: int) -> Output:
    """A detector's flat field, with a few dead and hot pixels."""
    return fits(side, -32, "f", lambda: 0.9 + random.random() / 5 if below(200) else pick([0, 2]))


def flags(side: int) -> Output:
    return fits(side, 16, "h", lambda: 0 if below(100) else 1 << below(4))


def formulas(count: int) -> Output:
    """A Mathomatic script that solves, differentiates and simplifies."""

    def term() -> str:
        return f"({1 + below(9)}*{pick('abc')} {pick('+-')} {pick('abc123')})"

    for _ in range(count):
        yield f"clear all\ny = ({term()}*x + {term()})/(x + {term()}) + {term()}^2/{term()}\n"
        yield pick(["solve x", "derivative x", "unfactor"]) + "\nsimplify\n"


def graph(vertices: int) -> Output:
    """In DIMACS form, with each edge present by the toss of a coin."""
    edges = [(a, b) for a in range(1, vertices + 1) for b in range(1, a) if below(2)]
    yield f"p edge {vertices} {len(edges)}\n"
    yield from (f"e {a} {b}\n" for a, b in edges)


def examples(count: int) -> Output:
    """Sparse examples in SVMlight form, of two classes that a plane nearly separates."""
    plane = [random.random() - 0.5 for _ in range(1000)]
    for _ in range(count):
        features = {i: random.random() for i in sorted({below(len(plane)) for _ in range(40)})}
        side = sum(plane[i] * value for i, value in features.items()) + random.random() - 0.5
        pairs = " ".join(f"{i + 1}:{value:.3f}" for i, value in features.items())
        yield f"{1 if side > 0 else -1} {pairs}\n"


def z80(routines: int) -> Output:
    """Assembly for a ROM with banks, each of which fits the address space."""
    forms = ["ld {r},{n}", "ld a,{r}", "ld {r},(ix+{n})", "ld hl,{label}+{n}", "add a,{r}",
             "inc {r}", "cp {n} ; compare", "push bc", "pop de", "bit 3,{r}", "jp nz,{label}",
             "call {label}"]
    for number in range(routines):
        if number % 400 == 0:
            yield "\torg 0x8000\n"
        yield f"routine{number}:\n"
        for _ in range(10 + below(20)):
            label = f"routine{below(routines)}"
            yield "\t" + pick(forms).format(r=pick("bcdehl"), n=below(100), label=label) + "\n"
        yield "\tret\n"


def tunes(count: int) -> Output:
    """Reels in ABC notation, with repeats and guitar chords."""

    def bar() -> str:
        beats = (pick(["{}{}"] * 4 + ["{}2", "{}>{}", "(3{}{}{}", "[{}{}]2"]) for _ in range(4))
        notes = " ".join(beat.format(*(pick("DEFGABcdefg") for _ in range(3))) for beat in beats)
        return f'"{pick(["G", "C", "D7", "Em", "Am"])}"{notes}'

    for number in range(1, count + 1):
        yield f"X:{number}\nT:Reel {number}\nM:4/4\nL:1/8\nK:{pick('GDC')}\n"
        yield from (f"|:{'|'.join(bar() for _ in range(8))}:|\n" for _ in range(16))
        yield "\n"


def japanese(lines: int) -> Output:
    """Kana, kanji and a little ASCII, in Shift JIS."""
    kana = [bytes([0x82, 0x9F + i]) for i in range(83)]
    kanji = [bytes([0x89 + below(15), 0x80 + below(120)]) for _ in range(40)]
    words = [b"".join(pick(kana + kanji) for _ in range(2 + below(5))) for _ in range(2000)]
    words += [f" {below(3000)} ".encode() for _ in range(200)]
    for _ in range(lines):
        yield b"".join(pick(words) for _ in range(9)) + b"\x81\x42\n"


def arcs(count: int) -> Output:
    """An uncompressed Arc/Info export (E00) of winding lines."""
    yield "EXP  0 /MAPS/ROADS.E00\nARC  2\n"
    for number in range(1, count + 1):
        x, y, rows = 3e5 + below(90000), 4e6 + below(90000), 1 + below(12)
        yield "".join(f"{n:10}" for n in (number, number, number, number + 1, 0, 0, 2 * rows))
        for point in range(2 * rows):
            x, y = x + random.random() * 40, y + random.random() * 40 - 20
            yield ("" if point % 2 else "\n") + f"{x:14.7E}{y:14.7E}"
        yield "\n"
    yield "".join(f"{n:10}" for n in (-1, 0, 0, 0, 0, 0, 0)) + "\nEOS\n"


def rtf(paragraphs: int) -> Output:
    words = ["".join(pick("eeettaaooinshrdlcumw") for _ in range(2 + below(8))) for _ in range(900)]
    styles = ["%s"] * 25 + [r"{\b %s}", r"{\i %s}", r"{\f1\fs20 %s}", r"%s\'e9", "%s,", "%s."]
    yield r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\froman Times;}{\f1\fmodern Courier;}}"
    for _ in range(paragraphs):
        text = " ".join(pick(styles) % pick(words) for _ in range(20 + below(80)))
        yield "\n{\\pard" + pick([r"\ql ", r"\qj ", r"\qc "]) + text + r"\par}"
    yield "}\n"


def ledger(sales: int) -> Output:
    yield "create table client(id integer primary key, name text, region int);\n"
    yield "create table sale(client int, day int, amount real, note text);\nbegin;\n"
    for client in range(sales // 10):
        yield f"insert into client values({client}, 'c{below(10**6):x}', {below(40)});\n"
    for _ in range(sales):
        yield (f"insert into sale values({below(sales // 10)}, {below(365)}, "
               f"{below(10**5) / 100}, 'n{below(10**8):x}');\n")
    yield "commit;\ncreate index by_client on sale(client, day);\n"
    for _ in range(4):
        yield (f"select region, count(*), sum(amount) from sale join client on id = client "
               f"where day > {below(200)} group by region;\n"
               f"select note from sale where note like '%{below(256):x}%' order by 1 limit 9;\n"
               f"update sale set amount = amount + 1 where day % 7 = {below(7)};\n"
               f"delete from sale where client % 50 = {below(50)};\n")


KINDS: list[Callable[[int], Output]] = [
    markdown, grammar, pgm, gif, wav, sudoku, cnf, genome, proteins, points, antenna,
    weights, flags, formulas, graph, examples, z80, tunes, japanese, arcs, rtf, ledger,
]

if __name__ == "__main__":
    kind, size, seed = sys.argv[1:]
    random.seed(int(seed))
    for piece in {write.__name__: write for write in KINDS}[kind](int(size)):
        sys.stdout.buffer.write(piece.encode() if isinstance(piece, str) else piece)
