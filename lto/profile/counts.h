/* How often things ran, by a profile, in place of what the engine would guess. clang's counts are
 * entry counts and branch weights in the bitcode, which LLVM's analyses read by themselves. Ours
 * come from profile-use and were taken on the very code at hand, so they come first. Either may be
 * wrong in any way: a profile steers the choice of clones, and proves nothing. */
#ifndef FUNCSPEC_PROFILE_COUNTS_H
#define FUNCSPEC_PROFILE_COUNTS_H

#include "lto/ir/body.h"
#include "lto/profile/match.h"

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

#endif
