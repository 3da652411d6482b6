"""Checks the wrappers' rules against the options that GCC lists and those that clang ignores.
usage: check_classes.py CLASS_FLAGS CLANG FLANG MORE_FLAGS"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TOPICS = ["common", "optimizers", "target", "params", "warnings", "undocumented", "joined",
          "separate", "c", "c++", "fortran"]


def output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True).stdout


def example(option: str) -> str:
    """Fills in an option's value: the first that is listed, or else 1."""
    option = re.sub(r"\[=.*|(?<=[a-z])\[-.*", "", option)
    option = re.sub(r"[<\[]([\w+-]+)\|[^\]>]*[\]>]", r"\1", option)
    option = re.sub(r"[<\[].*", "1", option)
    return option + "1" if option.endswith(("=", "-")) else option


def opposite(flag: str) -> str:
    return flag[:2] + (flag[5:] if flag[2:5] == "no-" else "no-" + flag[2:])


def gcc_flags(more: Path) -> list[str]:
    helps = "".join(output(driver, f"--help={topic}")
                    for driver in ("gcc", "gfortran") for topic in TOPICS)
    options = re.findall(r"^  (-\S+)", helps, re.MULTILINE)
    assert len(set(options)) > 1500, "GCC's help was not understood"
    flags = {example(it) for it in options + re.sub("#.*", "", more.read_text()).split()}
    flags.discard("-gno-1")  # the help's entry for the prefix itself
    negations = {opposite(it) for it in flags if re.fullmatch(r"-[fm][^=]+", it)}
    return sorted(flags | negations)


def plan(compiler: str, *flags: str) -> str:
    """What the compiler's driver says that it would run."""
    language = ["f95"] if "flang" in Path(compiler).name else ["c++", "-ferror-limit=0"]
    return output(compiler, "-###", "-c", "-x", *language, "/dev/null", *flags)


def complaints(compiler: str, flags: list[str], kind: str) -> set[str]:
    """The flags that the driver names in messages of this kind."""
    return set(re.findall(rf"{kind}[^'\n]*'(-[^']*)'", plan(compiler, *flags)))


def own_flags(clang: str) -> set[str]:
    return {line.split("\t")[0] for line in output(clang, "--autocomplete=-").splitlines()}


def ignored_by_clang(clang: str, flags: list[str]) -> set[str]:
    """clang offers to complete the flags that it acts on, but for some aliases. Those show by
    making another plan than their opposites do."""
    real = own_flags(clang)
    others = [it for it in flags if not {it, re.sub("(?<==).*|1$", "", it)} & real]
    return {it for it in others if plan(clang, it) == plan(clang, opposite(it))}


def classes(class_flags: str, name: str, flags: list[str]) -> list[list[str]]:
    rows = [line.split(" ", 2) for line in output(class_flags, name, *flags).splitlines()]
    assert len(rows) == len(flags)
    return rows


def faults(class_flags: str, name: str, compiler: str, flags: list[str]) -> Iterator[str]:
    rows = classes(class_flags, name, flags)
    yield from (f"{flag} has no rule" for action, flag, _ in rows if action == "unclassed")

    kept = [flag for action, flag, _ in rows if action == "keep" and re.match("-[fm]", flag)]
    rejected = complaints(compiler, kept, "error: (?:unknown|unsupported)")
    taken = [it for it in kept if it not in rejected]
    assert len(taken) > 50
    ignored = complaints(compiler, taken, "warning: optimization flag")
    if name == "clang":
        ignored |= ignored_by_clang(compiler, taken)
    yield from (f"{it} is kept, and {name} ignores it" for it in sorted(ignored))

    words = [example(word) for action, _, text in rows if action == "replace"
             for word in text.split()]
    for word in sorted(complaints(compiler, words, "error: unknown")):
        yield f"{name} does not have the replacement {word}"


def dropped_from_clang(class_flags: str, clang: str, flags: list[str]) -> Iterator[str]:
    """No pattern may swallow a flag that only clang has."""
    names = {it.split("=")[0] for flag in flags for it in (flag, opposite(flag))}
    own = [it for it in own_flags(clang) if it.split("=")[0] not in names
           and re.fullmatch("-.*[^-]", it)]
    for action, flag, _ in classes(class_flags, "clang", sorted(own)):
        if action == "drop":
            yield f"clang's own {flag} is dropped"


def main(class_flags: str, clang: str, flang: str, more: str) -> None:
    flags = gcc_flags(Path(more))
    found = [f"{name}: {fault}" for name, compiler in (("clang", clang), ("flang", flang))
             for fault in faults(class_flags, name, compiler, flags)]
    found += dropped_from_clang(class_flags, clang, flags)
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
