/* The ways of building that `funcspec train` tries, and the making of each: its profiles, its
 * build and the check of its output. */
#ifndef FUNCSPEC_TRAIN_CANDIDATES_H
#define FUNCSPEC_TRAIN_CANDIDATES_H

#include "plugin/train/training.h"

/* Both need the experiment to be open. The first leaves the files of `off` in place. */
void fs_make_candidates(struct fs_training *training);
/* Makes only the one that `directory` holds, with new profiles. Dies if that fails. */
void fs_refresh_candidate(struct fs_training *training, const char *directory);

/* Makes one that has these option lines after those of an earlier one, as EARLIER/SUFFIX. */
struct fs_candidate *fs_make_relative(struct fs_training *training,
                                      const struct fs_candidate *earlier, const char *suffix,
                                      const char *lines);

/* Enters one that is already made; `built` is as for fs_enter_variant. */
void fs_enter_candidate(struct fs_training *training, struct fs_candidate candidate,
                        struct fs_variant variant, bool built);

#endif
