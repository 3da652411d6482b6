/* The second stage of a training, once a way of building has won: its clones are measured, and it
 * is linked again with their gains. */
#ifndef FUNCSPEC_TRAIN_REFINE_H
#define FUNCSPEC_TRAIN_REFINE_H

#include "plugin/train/training.h"

/* Returns the candidate to keep, and prints the evidence to `out`. If the gains give a new build,
 * the comparison is begun anew, between that one, the `winner` and the builds without clones. */
struct fs_candidate *fs_refine(struct fs_training *training, struct fs_candidate *winner,
                               FILE *out);

#endif
