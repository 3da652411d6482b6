/* Turns requests into candidates. It learns what a binding is worth by asking an estimator, so it
 * needs no IR. */
#ifndef FUNCSPEC_CORE_PROPOSE_H
#define FUNCSPEC_CORE_PROPOSE_H

#include "lto/core/graph.h"

struct fs_proposer {
  struct fs_graph *graph;
  /* Fills in the spec's bytes, cycles and sites, and returns the fuel that it used. */
  int64_t (*estimate)(void *context, struct fs_spec *spec);
  void *context;
  int64_t fuel;
  int64_t most_bytes; /* the callees of a larger region are not explored; 0 for no limit */
  bool everything;    /* propose whatever is legal, for stress */

  fs_ids chain;    /* the units of the requests being followed */
  double thinning; /* log2 of the factor by which the chain's recursive calls divide the heat */
  fs_ids explored; /* scratch */
  struct fs_map followed; /* request -> its candidate, or its unit's original */
};

/* Cycles saved per entry if the spec and everything below it were cloned. */
double fs_promise(struct fs_proposer *proposer, fs_id id);
/* `own` cycles, and what the spec's callees are already known to promise. */
double fs_promise_with_callees(const struct fs_graph *graph, const struct fs_spec *spec,
                               double own);
/* The spec with only those facts that each bring at least `share` of this spec's promise. */
fs_id fs_useful_part(struct fs_proposer *proposer, fs_id id, double share);
/* Whether a clone that the user asked for lies at or below this spec. */
bool fs_serves_always(const struct fs_graph *graph, fs_id spec);
/* Discards every estimate, after the graph has changed. It must come before any proposal. */
void fs_forget_estimates(struct fs_proposer *proposer);
void fs_propose(struct fs_proposer *proposer);
/* Follows the requests that a spec makes, which its trial may have changed. */
void fs_propose_below(struct fs_proposer *proposer, const struct fs_spec *spec);

#endif
