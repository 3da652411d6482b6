/* What a build's workload prints and writes, which must be what the plain build's does. */
#ifndef FUNCSPEC_TRAIN_OUTPUTS_H
#define FUNCSPEC_TRAIN_OUTPUTS_H

#include "plugin/measure/meter.h"

struct fs_outputs {
  const struct fs_workload *workload;
  struct fs_strings compared; /* files, with `-` for standard output */
  uint64_t *digests;          /* by command, then by file; null until they are recorded */
};

/* Runs the workload on the plain build. Dies if that fails, or differs from one run to the next. */
void fs_record_outputs(struct fs_outputs *outputs);
/* Runs it on another build. Returns how that went wrong, or null. */
const char *fs_check_outputs(const struct fs_outputs *outputs);

#endif
