/* The price of a set of clones, worked out from the definitions with none of the plan's code: the
 * whole graph at once, and entries that flow down from the callers where the plan sums values up.
 */
#ifndef FUNCSPEC_TESTS_CORE_ORACLE_H
#define FUNCSPEC_TESTS_CORE_ORACLE_H

#include "lto/core/graph.h"

struct outcome {
  bool all_called; /* if not, the rest is not filled in */
  int64_t bytes, clones;
  double saved_cycles;
};
typedef fs_vec(struct outcome) outcomes;

struct outcome oracle_price(const struct fs_graph *graph, const bool *chosen);
fs_ids oracle_candidates(const struct fs_graph *graph);
/* Prices every subset of the candidates, and keeps those in which every clone is called. */
outcomes oracle_search(const struct fs_graph *graph);

#endif
