"""How one batch of generated programs is compiled and linked, drawn from a seed."""

import platform
import random
from dataclasses import dataclass, field

LINKERS = ["gold", "bfd", "lld", "mold"]
# The share of batches that have each trait.
TRAITS = {
    "c++": 0.15, "fortran": 0.12, "openmp": 0.1, "assembly": 0.3, "icf": 0.25, "shared": 0.25,
    "semantic-interposition": 0.1, "thin": 0.35, "split": 0.2, "jobs": 0.2, "verify": 0.1,
    "wrappers": 0.5, "profile": 0.25, "emulated": 0.2, "module-flags": 0.05, "budget": 0.3,
    "memcheck": 0.12,
}
# Of batches whose reference is a stock build, since their results depend on the optimizer.
STOCK_BITS_SHARE = 0.1
# Of batches whose random plan has training's switches, half of them off.
SWITCHES_SHARE = 0.2
MATH_FLAGS = ["-fno-math-errno", "-fopenmp-simd"]
IMPLIED = {"semantic-interposition": "shared", "split": "thin", "module-flags": "thin"}
# These decide what the plugin is handed: rolled or vectorized loops, debug records, summaries.
LEVELS = ["-O1", "-O2", "-O2", "-O2", "-O3", "-O3", "-Os"]
RARE_FLAGS = ["-g", "-fstack-protector-strong", "-fno-plt", "-fno-strict-aliasing", "-fexceptions"]
# These change the padding, the PLT or the thunks that a clone brings with it.
LAYOUT_FLAGS = ["-falign-functions=64", "-falign-loops=32"]
X86_LAYOUT_FLAGS = ["-fcf-protection", "-mretpoline", "-mbranches-within-32B-boundaries"]
BUDGETS = [0, 150, 600, 2048, 6000]
BINDINGS: list[list[str]] = [
    [], [], ["-Wl,-Bsymbolic"], ["-Wl,-Bsymbolic-functions"],
    ["-Wl,--version-script=exports.map"], ["-Wl,--dynamic-list=dynamic.list"],
]
# From one with nothing beyond the baseline, to the newest that the emulator has.
EMULATED_CPUS = {"x86_64": ["qemu64", "Nehalem", "max"], "aarch64": ["cortex-a53", "max"]}
CPU_LISTS = {
    "x86_64": ["auto", "auto", "v2", "v2+v3", "v3+v4"], "aarch64": ["dotprod", "i8mm+sve2"],
}
SCRIPTS = {
    "exports.map": "{ global: run_programs; *_kernel*; *_replaced*; local: *; };\n",
    "dynamic.list": "{ *_kernel*; };\n",
}


@dataclass
class Recipe:
    traits: frozenset[str]
    linker: str
    # For every build, since they can change what the program means.
    compile_flags: list[str] = field(default_factory=list)
    library_flags: list[str] = field(default_factory=list)
    # For the optimized builds alone.
    level: str = "-O2"
    lto_flags: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    emulators: list[str] = field(default_factory=list)  # to run under, as well as natively
    budget_bytes: int | None = None  # for one more link, whose growth is measured

    def __str__(self) -> str:
        named = self.traits & {*TRAITS, "stock-bits", "switches"}
        words = [*sorted(named), self.linker, self.level]
        return " ".join(words + self.library_flags)


def draw_recipe(seed: int, wanted: set[str]) -> Recipe:
    """`wanted` names traits that it must have, and the linkers that it may use."""
    rng = random.Random(f"recipe {seed}")
    traits = {name for name, share in TRAITS.items() if rng.random() < share or name in wanted}
    traits |= {IMPLIED[name] for name in traits & IMPLIED.keys()}
    linker = rng.choice([name for name in LINKERS if name in wanted] or LINKERS)
    if "stock-bits" in wanted or random.Random(f"bits {seed}").random() < STOCK_BITS_SHARE:
        # Merged ThinLTO input is inlined, and so folded, in another way than stock's.
        traits = traits - {"thin", "split", "module-flags"} | {"stock-bits"}
    if "switches" in wanted or random.Random(f"switches {seed}").random() < SWITCHES_SHARE:
        traits.add("switches")
    if "c" in wanted:
        traits.discard("c++")
    if linker == "bfd":  # which folds no identical code
        traits.discard("icf")
    # The budget does not cover what the linker folds or collects afterwards.
    if "icf" in traits:
        traits.discard("icf" if "budget" in wanted else "budget")
    language = "c++" if "c++" in traits else "c"
    recipe = Recipe(frozenset({*traits, language, linker, platform.machine()}), linker)
    # No loop is deferred at the other levels.
    recipe.level = rng.choice(["-O2", "-O3"] if "emulated" in wanted else LEVELS)
    recipe.lto_flags = ["-flto=thin" if "thin" in traits else "-flto"]
    recipe.lto_flags += [flag for flag in RARE_FLAGS if rng.random() < 0.15]

    if "openmp" in traits:
        recipe.compile_flags.append("-fopenmp")
    if "semantic-interposition" in traits:
        recipe.compile_flags.append("-fsemantic-interposition")
    if "shared" in traits:
        recipe.compile_flags.append("-fPIC")
        recipe.library_flags = ["-shared", *rng.choice(BINDINGS)]
    elif rng.random() < 0.2:
        recipe.lto_flags.append("-fno-pic")
        recipe.link_flags.append("-no-pie")
    if linker == "mold":  # or the time of the link is not counted
        recipe.link_flags.append("-Wl,--no-fork")
    if "icf" in traits:
        recipe.link_flags += ["-ffunction-sections", "-Wl,--icf=all"]
    if "budget" in traits:
        recipe.budget_bytes = rng.choice(BUDGETS)
        layouts = LAYOUT_FLAGS + X86_LAYOUT_FLAGS * (platform.machine() == "x86_64")
        chosen = [flag for flag in layouts if rng.random() < 0.2]
        if "stock-bits" in traits:  # with retpolines, LLVM itself may get a label's address wrong
            chosen = [flag for flag in chosen if flag != "-mretpoline"]
        recipe.lto_flags += chosen
        recipe.link_flags += chosen
    elif rng.random() < 0.25:
        recipe.link_flags.append("-Wl,--gc-sections")

    if "thin" in traits:
        recipe.options.append("thin=split" if "split" in traits else "thin=merge")
        recipe.options += ["slice=3000"] * ("split" in traits and rng.random() < 0.3)
    elif "stock-bits" in traits:
        recipe.compile_flags += [flag for flag in MATH_FLAGS if rng.random() < 0.6]
        # libmvec picks its code by the CPU, so an emulated one would give other bits.
        if platform.machine() == "x86_64" and "emulated" not in traits and rng.random() < 0.3:
            recipe.lto_flags.append("-fveclib=libmvec")
    elif "fortran" not in traits and rng.random() < 0.1:
        recipe.lto_flags.append("-funified-lto")
    recipe.options += ["jobs=2"] * ("jobs" in traits)
    recipe.options += ["verify"] * ("verify" in traits)
    if "emulated" in traits:
        cpus = EMULATED_CPUS.get(platform.machine(), [])
        recipe.emulators = [f"qemu-{platform.machine()} -cpu {cpu}" for cpu in cpus]
        recipe.options.append("cpus=" + rng.choice(CPU_LISTS.get(platform.machine(), ["auto"])))
    if "memcheck" in traits:
        recipe.lto_flags += ["-gdwarf-4"] * ("-g" in recipe.lto_flags)  # valgrind reads no newer
        recipe.emulators.append("valgrind -q --error-limit=no")
    return recipe
