/* Turns a plain copy into a clone. Each step leaves a fresh walk of it in `copy.walk`. */
#ifndef FUNCSPEC_CLONE_SPECIALIZE_H
#define FUNCSPEC_CLONE_SPECIALIZE_H

#include "lto/facts/stages.h"
#include "lto/legal/legal.h"
#include "lto/propose/summarize.h"

struct fs_trial {
  struct fs_program *program;
  struct fs_analysis *analysis;
  struct fs_call_graph *call_graph;
  struct fs_copy copy;
  struct fs_seeds seeds; /* in the clone's terms */
};

/* Puts in the constants that follow from the seeds, and inlines the callees that they reach. */
void fs_specialize(struct fs_trial *trial);
/* Runs LLVM's optimizer on the clone. */
void fs_optimize_clone(struct fs_trial *trial);

#endif
