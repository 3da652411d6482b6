/* What a guard can test, and what testing it costs. */
#ifndef FUNCSPEC_GUARD_TESTS_H
#define FUNCSPEC_GUARD_TESTS_H

#include "lto/hints/hints.h"
#include "lto/ir/region.h"

/* Fills in the region's `slots` and `proved`. */
void fs_find_slots(const struct fs_hinter *hinter, struct fs_region *region,
                   struct fs_arena *arena);
/* The alignment at which a guard can load a fact's cell, once the facts before it have passed their
 * tests: 0 if that could fault, and 1 if it needs no load. */
unsigned fs_test_alignment(const struct fs_region *region, fs_binding binding, uint32_t fact);
/* Whether the guard can load each cell without a fault, and trust each test that passes. */
enum fs_reason fs_judge_guard(const struct fs_region *region, fs_binding binding);
/* The share of the region's entries that a clone with this binding could serve. */
double fs_guard_hits(const struct fs_region *region, fs_binding binding);
/* Adds the guard's cycles and bytes to an estimate. */
void fs_charge_guard(const struct fs_region *region, struct fs_spec *spec);

#endif
