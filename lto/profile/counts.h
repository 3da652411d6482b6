/* What a profile has measured, in place of what the engine would guess. The profile is ours, from
 * profile-use, or the one that clang's -fprofile-use left in the bitcode. Either may be wrong in
 * any way: it steers the choice of clones, and proves nothing. */
#ifndef FUNCSPEC_IR_OBSERVED_H
#define FUNCSPEC_IR_OBSERVED_H

#include "lto/core/tuples.h"
#include "lto/ir/region.h"

/* ---- observed.c: counts ---- */

struct fs_observed {
  struct fs_profile *profile; /* ours, or null */
  struct fs_matcher *matcher;
  const struct fs_match **matches; /* by body; null where it has no record */
  struct fs_readings *readings;    /* by body; null until fs_observe_values */
  struct fs_map steady;            /* the value sets in which some constant was frequent */
};

/* Reads the file of profile-use, if there is one. False after an error. */
bool fs_observe_begin(struct fs_program *program);
void fs_observe_end(struct fs_program *program);

/* How often the function was entered, if that was measured. */
bool fs_observe_entries(const struct fs_body *body, double *entries);
/* Returns whether the probabilities of the body's edges are measured ones, setting any that LLVM's
 * own analysis did not have. */
bool fs_observe_branches(struct fs_body *body);
/* Makes the body's frequencies exact, where our profile has them. */
void fs_observe_frequencies(struct fs_body *body);
/* How often a block ran by our profile, or -1. */
double fs_observed_visits(const struct fs_body *body, fs_id block);

/* ---- readings.c: values ---- */

/* Whether a probe could find a constant in the value set or, once they have been read, did. */
bool fs_is_observed(const struct fs_program *program, fs_id set);
/* Reads the values, once the demand is known. If it returns true it has cleared the demand, which
 * must be found again for the values that proved steady. */
bool fs_observe_values(struct fs_program *program);
/* Notes what the calls know, once their heat is. */
void fs_observe_requests(struct fs_program *program);
/* The likely tuples of `slots`: measured where they can be, and otherwise as `guess` has them. */
typedef fs_tuples fs_guess(const struct fs_region *region, fs_ids slots, struct fs_arena *arena);
fs_tuples fs_observe_tuples(const struct fs_region *region, fs_ids slots, fs_guess *guess,
                            struct fs_arena *arena);

/* ---- probes.c: profile-generate ---- */

/* Names for a body's slots that outlive a relink. A cell and the loads of it share one. */
struct fs_slot_keys {
  const struct fs_body *body;
  uint64_t *of_nodes;
  struct fs_map first_loads; /* by address */
};
struct fs_slot_keys fs_slot_keys(const struct fs_body *body, struct fs_arena *arena);
uint64_t fs_slot_key(const struct fs_slot_keys *keys, fs_id slot);

/* Makes a summarized program write a profile. Its bodies are stale afterwards. False after an
 * error. */
bool fs_add_probes(struct fs_program *program);

#endif
