/* What an estimate and a trial hand to the kinds of fact that a spec binds. */
#ifndef FUNCSPEC_FACTS_STAGES_H
#define FUNCSPEC_FACTS_STAGES_H

#include "lto/cpu/cpu.h"
#include "lto/heat/frequency.h"
#include "lto/prove/walk.h"

struct fs_pricing {
  struct fs_spec *spec; /* a kind adds to its cycles and bytes, or refuses it */
  const struct fs_walk *walk;
  struct fs_weights weights;
  struct fs_cpus *cpus;
};

/* A clone that is being made. */
struct fs_copy {
  struct fs_spec *spec; /* a kind may refuse it */
  LLVMValueRef function;
  struct fs_hinter *hinter;
  struct fs_cpus *cpus;
  struct fs_arena *arena;
  /* At FS_COPIED, the spec's walk of the host. After that, the latest walk of the clone. */
  const struct fs_walk *walk;
  /* At FS_COPIED, by node of the host: its value in the clone, or null. */
  LLVMValueRef *values;
};

#endif
