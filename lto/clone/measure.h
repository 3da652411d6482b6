/* Gives specs their real bytes: those of clones, of the guards that call them, and of the originals
 * that they replace. What does not compile is refused. fs_measure_original, fs_measure_clone and
 * fs_measure_guards return the fuel that they spent on originals and hosts. */
#ifndef FUNCSPEC_CLONE_MEASURE_H
#define FUNCSPEC_CLONE_MEASURE_H

#include "lto/clone/clone.h"

void fs_set_original_size(struct fs_trials *trials, const struct fs_body *body,
                          struct fs_code_size size);
int64_t fs_measure_original(struct fs_trials *trials, const struct fs_body *body);
int64_t fs_measure_clone(struct fs_trials *trials, struct fs_spec *spec);
/* Sets the specs' guard bytes, so that they add up to what all their guards add to the host. */
int64_t fs_measure_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs);
int64_t fs_fuel_to_compile(const struct fs_body *body);

struct fs_growth {
  bool compiled;
  int64_t bytes;       /* the most that it adds to the original */
  int64_t frame_bytes; /* of its whole stack frame */
  fs_machine_code code;
};
/* Compiles a function as it now stands, with guards for the specs. Its original must have been
 * measured. */
struct fs_growth fs_measure_growth(struct fs_trials *trials, const struct fs_body *host,
                                   fs_ids specs);

#endif
