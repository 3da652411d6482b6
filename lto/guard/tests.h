/* What a guard can test, and what testing it costs. */
#ifndef FUNCSPEC_GUARD_TESTS_H
#define FUNCSPEC_GUARD_TESTS_H

#include "lto/cpu/survey.h"
#include "lto/hints/hints.h"
#include "lto/ir/region.h"

/* A region's start, as the kinds of fact see it. */
struct fs_offer {
  struct fs_hinter *hinter;
  struct fs_cpus *cpus; /* null while probes are placed */
  struct fs_region *region;
  const double *frequency; /* by block */
  struct fs_arena *arena;
  fs_ranking found;
};
/* Whether the node, which may be FS_NONE, has been computed by then. */
bool fs_is_at_hand(const struct fs_region *region, fs_id node);
/* `proved` is the slot's constant if that needs no test, and else null. */
void fs_offer(struct fs_offer *offer, fs_id slot, LLVMValueRef proved);
/* Fills in the region's `slots` and `proved`. */
void fs_find_slots(struct fs_offer offer);

/* The alignment at which the slot can be read once the `passed` facts are known, or 0. */
unsigned fs_read_alignment(const struct fs_region *region, fs_id slot, fs_binding passed);
/* The same for a binding's fact, once the facts before it have passed their tests. */
unsigned fs_test_alignment(const struct fs_region *region, fs_binding binding, uint32_t fact);
/* Whether the guard can load each cell without a fault, and trust each test that passes. */
enum fs_reason fs_judge_guard(const struct fs_region *region, fs_binding binding);
/* The share of the region's entries that a clone with this binding could serve. */
double fs_guard_hits(const struct fs_region *region, fs_binding binding);
/* Adds the guard's cycles and bytes to an estimate. */
void fs_charge_guard(const struct fs_region *region, struct fs_spec *spec);

#endif
