/* What profile-generate records. A probe stands wherever a guard could, were every wanted value
 * constant, and samples that guard's slots together. It names its own place and columns, so the
 * link that reads it is free to put its guards elsewhere. */
#ifndef FUNCSPEC_GUARD_PROBES_H
#define FUNCSPEC_GUARD_PROBES_H

#include "lto/heat/frequency.h"

/* Makes a summarized program write a profile. Its bodies are stale afterwards. False after an
 * error. */
bool fs_add_probes(const struct fs_heat *heat, struct fs_program *program);

#endif
