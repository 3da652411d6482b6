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


KINDS: list[Callable[[int], Output]] = [
    markdown, grammar, pgm, gif, wav, sudoku, cnf, genome, proteins, points, antenna,
]

if __name__ == "__main__":
    kind, size, seed = sys.argv[1:]
    random.seed(int(seed))
    for piece in {write.__name__: write for write in KINDS}[kind](int(size)):
        sys.stdout.buffer.write(piece.encode() if isinstance(piece, str) else piece)
