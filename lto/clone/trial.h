/* A trial makes a spec's clone for real: copied, specialized, optimized and compiled. The clone
 * waits in the module, uncalled, and the rewrite installs that same IR or deletes it. */
#ifndef FUNCSPEC_IR_TRIAL_H
#define FUNCSPEC_IR_TRIAL_H

#include "lto/prove/walk.h"

struct fs_clone {
  fs_id spec;
  LLVMValueRef function;
  fs_calls calls;
  fs_ids passed;        /* of a region: the host's nodes that are its arguments */
  unsigned *alignments; /* of its guard's loads, by fact */
  bool rechecks;        /* it tests loads of its own */
  bool tail_call;       /* it needs nothing in its host's frame */
};

/* Gives the spec its real bytes and calls, or a refusal. Returns the fuel that it used. */
int64_t fs_try(struct fs_program *program, struct fs_spec *spec);
struct fs_clone *fs_clone_of(const struct fs_program *program, fs_id spec);

/* outline.c: makes the clone's function from a region, and restates the seeds in its terms. */
void fs_outline_region(struct fs_clone *clone, const struct fs_region *region,
                       struct fs_seeds *seeds, struct fs_arena *arena);

/* measure.c. Each returns the fuel that it used. */
int64_t fs_measure_original(struct fs_body *body);
int64_t fs_measure_clone(struct fs_program *program, const struct fs_clone *clone);
/* Sets the specs' guard bytes, so that they add up to what all their guards add to the host. */
int64_t fs_measure_guards(struct fs_body *host, fs_ids specs);

#endif
