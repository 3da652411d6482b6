/* Fills the graph from the module: each function's calls with what is known at them, who must
 * stay, and how hot each is. */
#ifndef FUNCSPEC_PROPOSE_SUMMARIZE_H
#define FUNCSPEC_PROPOSE_SUMMARIZE_H

#include "lto/cpu/cpu.h"
#include "lto/heat/frequency.h"
#include "lto/profile/use.h"

/* What the stages that propose and make clones know of the program, besides its graph. */
struct fs_analysis {
  struct fs_program *program;
  struct fs_trace trace;
  struct fs_hinter hinter;
  struct fs_observed observed;
  struct fs_heat heat;
  struct fs_cpus *cpus;
  fs_ids order;                  /* of the bodies, callers first */
  double cycles, counted_cycles; /* of a run, roughly; and the part that a profile has measured */
};

/* The analysis lives in the program's arena, and must be freed before it. */
struct fs_analysis *fs_summarize(struct fs_program *program, const struct fs_counts *counts);
void fs_analysis_free(struct fs_analysis *analysis);
/* The cycles of a run that are spent in the block. */
double fs_block_cycles(const struct fs_analysis *analysis, const struct fs_body *body, fs_id block);

/* A body's block frequencies, per entry; null if no candidate needs them. */
static inline const double *fs_frequency_of(const struct fs_analysis *analysis,
                                            const struct fs_body *body) {
  return analysis->heat.bodies[body->unit].frequency;
}

#endif
