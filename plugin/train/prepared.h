/* Training in two sittings. Building takes long and minds no noise, while timing is short and needs
 * a quiet machine. So the candidates can wait in a directory, with all that was learnt of the tree.
 * It serves only the same tree and the same release. */
#ifndef FUNCSPEC_TRAIN_PREPARED_H
#define FUNCSPEC_TRAIN_PREPARED_H

#include "plugin/train/training.h"

/* Dies if the directory holds anything but earlier candidates. */
void fs_check_prepared_directory(const char *directory);
void fs_save_candidates(const struct fs_training *training, const char *directory);
/* In the place of fs_make_candidates. Their output is checked anew, as the workload may differ. */
void fs_load_candidates(struct fs_training *training, const char *directory);

#endif
