/* The end of a training: what is said, the last build, and the directory. */
#ifndef FUNCSPEC_TRAIN_RESULT_H
#define FUNCSPEC_TRAIN_RESULT_H

#include "plugin/train/training.h"

/* Measures the candidates, and keeps the best in the tree and in `directory`. */
void fs_keep_best(struct fs_training *training, const char *directory);
/* Keeps the only one. */
void fs_keep_refreshed(struct fs_training *training, const char *directory);

/* Says on standard error what the builds have cost. */
void fs_print_cost(const struct fs_tree *tree);

#endif
