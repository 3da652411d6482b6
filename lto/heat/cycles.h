/* The time that code takes: the target's cost of each instruction, mended where targets price
 * latency poorly, times how often it runs. */
#ifndef FUNCSPEC_HEAT_CYCLES_H
#define FUNCSPEC_HEAT_CYCLES_H

#include "lto/heat/frequency.h"

/* The cycles of one execution of a node. A call counts without its callee. */
double fs_node_cycles(const struct fs_body_heat *heat, const struct fs_body *body, fs_id id);
/* The cycles of one execution of a block, from its node `first` on. */
double fs_cycles_from(const struct fs_body_heat *heat, const struct fs_body *body, fs_id first);

#endif
