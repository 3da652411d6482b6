/* What a profile tells the engine: how often code ran, and with which values. */
#ifndef FUNCSPEC_PROFILE_USE_H
#define FUNCSPEC_PROFILE_USE_H

#include "lto/hints/hints.h"
#include "lto/ir/region.h"
#include "lto/profile/match.h"

/* ---- counts.c ----
 * How often things ran, by a profile, in place of what the engine would guess. clang's counts are
 * entry counts and branch weights in the bitcode, which LLVM's analyses read by themselves. Ours
 * come from profile-use and were taken on the very code at hand, so they come first. Either may be
 * wrong in any way: a profile steers the choice of clones, and proves nothing. */

/* All null without profile-use. */
struct fs_counts {
  struct fs_profile *profile;
  struct fs_matcher *matcher;
  const struct fs_match **matches; /* by body; null where it has no record */
};

/* Reads the file of profile-use, if there is one. False after an error. */
bool fs_counts_open(struct fs_counts *counts, struct fs_program *program);
void fs_counts_close(struct fs_counts *counts);
/* The file that an instrumented output counts in. It is absolute, so that runs in any directory add
 * to the same one. */
const char *fs_counts_path(struct fs_arena *arena, const struct fs_link *link);

/* Whether untrained= names the link's output. */
bool fs_is_untrained(const struct fs_link *link);

/* The steps of the above, for a split link, which reads the profile before it has a program. */
bool fs_uses_profile(const struct fs_link *link);
bool fs_read_link_profile(const struct fs_link *link, struct fs_profile *profile);

/* The body's record in our profile, or null. */
const struct fs_match *fs_match_of(const struct fs_counts *counts, const struct fs_body *body);

/* How often the function was entered, if that was measured. */
bool fs_counted_entries(const struct fs_counts *counts, const struct fs_body *body,
                        double *entries);
/* Returns whether the probabilities of the body's edges are measured ones, setting any that LLVM's
 * own analysis did not have. */
bool fs_counted_branches(const struct fs_counts *counts, const struct fs_body *body,
                         double *probabilities);
/* Makes the frequencies of the body's blocks exact, where our profile has them. */
void fs_counted_frequencies(const struct fs_counts *counts, const struct fs_body *body,
                            double *frequency);
/* How often a block ran by our profile, or -1. */
double fs_counted_visits(const struct fs_counts *counts, const struct fs_body *body, fs_id block);

/* ---- keys.c ----
 * Names for a body's slots that stay the same from link to link. A cell and the loads of it share
 * one. */

struct fs_slot_keys {
  const struct fs_body *body;
  uint64_t *of_nodes;
  struct fs_map first_loads; /* by address */
};
struct fs_slot_keys fs_slot_keys(const struct fs_body *body, struct fs_arena *arena);
uint64_t fs_slot_key(const struct fs_slot_keys *keys, fs_id slot);

/* ---- values.c ----
 * A reading is the values that one place saw in a few slots: a probe of ours, or the targets that
 * clang counted at an indirect call. A value that was steady in some reading counts as hinted, so
 * guards are placed for it as for any other. A guard's tuples then come from the readings that best
 * match its place and its slots. */

struct fs_observed {
  const struct fs_counts *counts;
  struct fs_readings *readings; /* by body */
  struct fs_map steady;         /* the value sets in which some constant was frequent */
};

/* Reads the values of the slots and cells that the program's bodies have now. */
struct fs_observed fs_observe_values(const struct fs_counts *counts, const struct fs_trace *trace,
                                     struct fs_program *program);
/* Notes what the calls know, once their heat is. */
void fs_observe_requests(struct fs_observed *observed, struct fs_program *program);
/* The constant that a slot nearly always held where the binding did too, or null. */
LLVMValueRef fs_usual_value(const struct fs_observed *observed, const struct fs_body *body,
                            fs_binding binding, fs_id slot);
/* The likely tuples of `slots`: measured where they can be, and otherwise as `guess` has them. */
typedef fs_tuples fs_guess(struct fs_hinter *hinter, const struct fs_region *region, fs_ids slots,
                           struct fs_arena *arena);
fs_tuples fs_observe_tuples(const struct fs_observed *observed, struct fs_hinter *hinter,
                            const struct fs_region *region, fs_ids slots, fs_guess *guess,
                            struct fs_arena *arena);

/* ---- trust.c ----
 * What a profile says of the next input. The recorded runs fixed the program's settings, which
 * will be the same, but also the sizes of their data, which will not. A guard that tests both would
 * fail on other input, and lose even the gain of the settings. So a measured tuple brings broader
 * ones with it, whose clones stand behind its own. */

/* Returns the broader tuples, and takes their shares from the tuples in `measured`. `written` are
 * the tuples of the constants that the program itself gives the same slots. */
fs_tuples fs_broader_tuples(const struct fs_program *program, fs_tuples measured, fs_tuples written,
                            struct fs_arena *arena);

/* ---- bypass.c ----
 * A callee that is inlined into a clone leaves its guards behind, and with them its own clones.
 * The selector does not always see that loss, and where it does it can only give up the caller's
 * clone. So such a callee is called, and not inlined. */

/* Whether, by a profile, a guard of the request's function saves more than the call costs, on
 * values that the request does not know. */
bool fs_needs_its_guards(const struct fs_graph *graph, const struct fs_spec *request);

#endif
