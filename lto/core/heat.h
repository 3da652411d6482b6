/* Heat: how often each unit is entered in a run. It flows from the entry points down the call
 * graph, one strongly connected component at a time. */
#ifndef FUNCSPEC_CORE_HEAT_H
#define FUNCSPEC_CORE_HEAT_H

#include "lto/core/graph.h"

/* Numbers the call graph's cycles, and returns the units, callers first. */
fs_ids fs_order_units(struct fs_graph *graph);
void fs_spread_heat(struct fs_graph *graph);
/* Adds a guard's sites to its host, once heat is known. */
void fs_add_guard(struct fs_graph *graph, fs_id host, fs_sites tuples);

#endif
