/* Gives specs their real bytes: those of clones, of the guards that call them, and of the originals
 * that they replace. Each function returns the fuel that it used. */
#ifndef FUNCSPEC_CLONE_MEASURE_H
#define FUNCSPEC_CLONE_MEASURE_H

#include "lto/clone/clone.h"

/* These let other threads begin on what is to be measured soon, and use its fuel in advance. The
 * guards must be those that the host is next measured with. */
int64_t fs_begin_original(struct fs_trials *trials, const struct fs_body *body);
int64_t fs_begin_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs);

int64_t fs_measure_original(struct fs_trials *trials, const struct fs_body *body);
int64_t fs_measure_clone(struct fs_trials *trials, struct fs_clone *clone);
/* Sets the specs' guard bytes, so that they add up to what all their guards add to the host. */
int64_t fs_measure_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs);
/* Charges a spec for something that all the clones which name it pay for once. */
void fs_charge_shared(struct fs_trials *trials, struct fs_spec *spec, const char *name,
                      int64_t bytes);

#endif
