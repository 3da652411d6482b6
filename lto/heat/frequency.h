/* How often each block of a walk runs. Loops whose trip count the walk reveals use it; the rest
 * are guessed. LLVM's analyses are dear, so only functions that bear on a candidate get them. */
#ifndef FUNCSPEC_HEAT_FREQUENCY_H
#define FUNCSPEC_HEAT_FREQUENCY_H

#include "lto/heat/branches.h"
#include "lto/heat/nests.h"
#include "lto/hints/hints.h"
#include "lto/profile/use.h"

/* What a body's block frequencies are computed from. None of it depends on a binding. */
struct fs_body_heat {
  double entries;    /* per run, roughly: from the callers that were weighed before it */
  double *frequency; /* by block, with nothing assumed; null if no candidate needs it */
  float *cycles;     /* by block, per entry */

  /* These are null until some walk of the body is weighed. */
  uint16_t *speed_costs;       /* by node */
  double *probabilities;       /* by edge */
  struct fs_llvm_trips *trips; /* by loop header, with nothing assumed */
  struct fs_loop_heat {
    bool holds_work;       /* it has a loop or a call in it */
    uint64_t likely_trips; /* going by the hints; 0 if they do not say */
    double guessed_trips;
    double turns; /* iterations in a whole run, were every branch towards it taken */
  } *loops;       /* by loop header */
  bool plain;     /* the weights are for comparing two versions; see plain.h */
  bool profiled;  /* the probabilities were measured */
};

struct fs_heat {
  struct fs_hinter *hinter;
  const struct fs_counts *counts;
  const struct fs_habits *habits; /* by unit */
  struct fs_body_heat *bodies;    /* by unit */
};

struct fs_weights {
  double *frequency; /* by block, per entry of the walk */
  struct fs_loop_counts counts;
  const struct fs_body_heat *body;
};

const struct fs_body_heat *fs_heat_of(const struct fs_heat *heat, const struct fs_body *body);
struct fs_weights fs_weigh(const struct fs_heat *heat, const struct fs_walk *walk);
/* As fs_weigh, but with probabilities and trip counts that the caller supplies. */
struct fs_weights fs_weigh_by(const struct fs_body_heat *heat, const struct fs_walk *walk);
/* A cheap fs_weigh, with no binding and no LLVM analysis, for a body that no candidate needs. */
struct fs_weights fs_weigh_roughly(const struct fs_heat *heat, const struct fs_body *body,
                                   struct fs_arena *arena);

#endif
