/* Guards: where one may stand, the region that it hands over, and what it tests. */
#ifndef FUNCSPEC_GUARD_GUARD_H
#define FUNCSPEC_GUARD_GUARD_H

#include "lto/cpu/cpu.h"

/* ---- positions.c ----
 * Where a guard can stand: at a function's entry, where a hinted value first is at hand, or before
 * a loop nest. */

struct fs_position {
  fs_id start;
  fs_ids loops;
  double frequency; /* of the hottest block that it is there for */
};
typedef fs_vec(struct fs_position) fs_positions;

/* The hottest positions, each before those that it leads to. `frequency` is by block. */
fs_positions fs_find_positions(const struct fs_hinter *hinter, const struct fs_body *body,
                               const double *frequency, uint32_t most, struct fs_arena *arena);

/* ---- shape.c ----
 * The shape of a region: its blocks, and the values that cross its border. */

/* Shapes the region that starts at a node and takes in the given loops, or all that it dominates if
 * there are none. Returns null if no clone could stand for it. */
struct fs_region *fs_shape_region(struct fs_body *body, fs_id start, fs_ids loops,
                                  struct fs_arena *arena);

/* ---- tests.c ----
 * What a guard can test, and what testing it costs. */

/* A region's start, as the kinds of fact see it. */
struct fs_offer {
  struct fs_hinter *hinter;
  struct fs_cpus *cpus; /* null while probes are placed */
  struct fs_region *region;
  const double *frequency; /* by block */
  struct fs_arena *arena;
  fs_ranking found;
};
/* Whether the node, which may be FS_NONE, has been computed by the region's start. */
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
/* Whether a profile shows that the clone runs so briefly that it should be inlined. The answer must
 * not change with trials, since the bytes of a guard depend on it. */
bool fs_is_short(const struct fs_program *program, const struct fs_spec *spec);
/* What a guard is expected to add to its host. */
int64_t fs_guard_bytes(const struct fs_region *region, fs_binding binding);
/* Takes the guard's cycles from the spec's saving. */
void fs_charge_guard(const struct fs_region *region, struct fs_spec *spec);

/* ---- shadow.c ----
 * Which entries a guard will not see: those whose values the branches above it turn away, and
 * those that a clone of the code around it takes. Counting them would buy clones that never run. */

/* Whether the branches above the region are likely to let the binding's values by. */
bool fs_may_arrive(const struct fs_region *region, fs_binding binding);
/* The slot's likely value in a walk of the binding, or null: a reload that is not proved to give
 * the same value most likely does. */
LLVMValueRef fs_expected_in(const struct fs_walk *walk, fs_binding binding, fs_id slot);
/* Adds the guards' requests that a clone of the walked code, which has no guard, would pre-empt. */
void fs_displace_guards(const struct fs_walk *walk, fs_binding binding, fs_sites *displaced);

/* ---- probes.c ----
 * What profile-generate records. A probe stands wherever a guard could, were every wanted value
 * constant, and samples that guard's slots together. It names its own place and columns, so the
 * link that reads it is free to put its guards elsewhere. */

/* Makes a summarized program write a profile, with values from the units that are `probed`. Its
 * bodies are stale afterwards. False after an error. */
bool fs_add_probes(const struct fs_heat *heat, struct fs_program *program, const bool *probed);

#endif
