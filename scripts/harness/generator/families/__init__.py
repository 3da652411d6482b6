"""The families of features, and how a program draws some."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..world import World
from . import (
    addresses, assembly, branches, calls, counts, cxx, fortran, frames, invariants, libc, linkage,
    memory, nests, observers, reals, runtimes, secrets, shortcuts, strings, targets, turns,
    vectors,
)


@dataclass
class Family:
    add: Callable[[World], None]
    weight: float = 1
    needs: tuple[str, ...] = ()  # traits of the build


# A family that needs a rare trait has a large weight, to make use of the builds that have it.
FAMILIES = {
    "contexts": Family(memory.add_contexts, 5),
    "tables": Family(memory.add_tables, 1.5),
    "references": Family(memory.add_references, 1.5),
    "nullable": Family(memory.add_nullable),
    "storage": Family(memory.add_storage),
    "reals": Family(reals.add_reals),
    "contraction": Family(reals.add_contraction),
    "library-bits": Family(reals.add_library_calls, 15, ("stock-bits",)),
    "loop-bits": Family(reals.add_loop_results, 15, ("stock-bits",)),
    "copiers": Family(libc.add_copiers),
    "errno": Family(libc.add_errno),
    "wipes": Family(libc.add_wipes, 0.5),
    "vfork": Family(libc.add_vfork, 0.5),
    "restrict": Family(calls.add_restrict, 0.7),
    "unshared": Family(calls.add_unshared),
    "observers": Family(observers.add),
    "secrets": Family(secrets.add, 12, ("memcheck",)),
    "aggregates": Family(calls.add_aggregates, 0.7),
    "variadic": Family(calls.add_variadic, 0.3),
    "jumps": Family(calls.add_jumps, 0.7, ("c",)),
    "labels": Family(branches.add_labels, 0.5, ("c",)),
    "twin-calls": Family(branches.add_twin_calls, 0.7),
    "twins": Family(addresses.add_twins, 3, ("icf",)),
    "table-ends": Family(addresses.add_table_ends),
    "targets": Family(targets.add_callbacks, 1, ("x86_64",)),
    "target-clones": Family(targets.add_clones, 0.5, ("x86_64",)),
    "frames": Family(frames.add),
    "turns": Family(turns.add),
    "threads": Family(runtimes.add_threads),
    "qsort": Family(runtimes.add_qsort, 0.5),
    "openmp": Family(runtimes.add_openmp, 5, ("openmp",)),
    "strings": Family(strings.add_library),
    "patterns": Family(strings.add_patterns),
    "vectors": Family(vectors.add_arguments),
    "array-loops": Family(vectors.add_loops),
    "multiples": Family(counts.add_multiples),
    "in-place": Family(nests.add_in_place),
    "apart": Family(nests.add_apart),
    "appends": Family(nests.add_appends, 0.5),
    "divisors": Family(nests.add_divisors),
    "tiles": Family(nests.add_tiles, 0.7),
    "reloaded-divisors": Family(nests.add_reloaded_divisors, 0.7),
    "streams": Family(shortcuts.add_streams, 0.7),
    "formats": Family(shortcuts.add_formats, 0.5),
    "searches": Family(shortcuts.add_searches, 0.5),
    "ranges": Family(nests.add_ranges),
    "outcomes": Family(invariants.add_outcomes, 6, ("profile",)),
    "bounds": Family(invariants.add_bounds, 4, ("profile",)),
    "rare-calls": Family(invariants.add_rare_calls, 4, ("profile",)),
    "rare-paths": Family(invariants.add_rare_paths, 1.5),
    "callback-fields": Family(invariants.add_callback_fields, 4, ("profile",)),
    "record-tables": Family(invariants.add_record_tables),
    "attributes": Family(linkage.add_attributes),
    "weak": Family(linkage.add_weak, 0.5),
    "interposers": Family(linkage.add_interposers, 4, ("shared",)),
    "module-flags": Family(linkage.add_module_flags, 2, ("module-flags",)),
    "assembly": Family(assembly.add, 4, ("assembly", "x86_64")),
    "exceptions": Family(cxx.add_exceptions, 6, ("c++",)),
    "virtual": Family(cxx.add_virtual, 4, ("c++",)),
    "fortran": Family(fortran.add, 10, ("fortran",)),
}


def draw_families(world: World, names: Sequence[str]) -> list[str]:
    """A few of `names`, or of all. Few, so that each is used often and they meet in one loop."""
    usable = [name for name in names or FAMILIES if world.traits.issuperset(FAMILIES[name].needs)]
    weights = [FAMILIES[name].weight for name in usable]
    drawn = world.random.choices(usable, weights, k=world.random.choice([1, 2, 2, 3]))
    return list(dict.fromkeys(drawn))
