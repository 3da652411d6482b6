/* Which clones did not earn their bytes on the workload. */
#ifndef FUNCSPEC_TRAIN_PRUNE_H
#define FUNCSPEC_TRAIN_PRUNE_H

#include "plugin/support/support.h"

#include <jansson.h>

/* `reports` maps links to reports that have their counts. A clone earns its place by saving
 * its report's least cycles for each byte in some link, or by serving one that does. Returns the
 * symbols of the rest. */
struct fs_strings fs_idle_clones(json_t *reports);

#endif
