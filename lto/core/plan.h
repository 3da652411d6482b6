/* A plan is a set of chosen candidates, and this is the one place that prices it.
 *
 * Each request goes to the most specific chosen spec that can serve it. Bytes are summed over the
 * clones that calls then reach, less the originals that they no longer do, so a clone that is not
 * made costs nothing. Candidates fall into groups that cannot affect each other's price, which
 * keeps the cost of pricing a change apart from the size of the program. */
#ifndef FUNCSPEC_CORE_PLAN_H
#define FUNCSPEC_CORE_PLAN_H

#include "lto/core/graph.h"

struct fs_price {
  int64_t bytes;
  double saved_cycles;
  int64_t clones;
  int64_t always; /* the clones that the user asked for */
};

struct fs_group {
  fs_ids candidates;
  fs_ids entries;   /* requests made by originals that always stay */
  fs_ids requests;  /* requests made by any original */
  fs_ids removable; /* originals that some plan could remove */
  struct fs_price price;
  uint64_t fingerprint; /* a hash of the chosen specs, as last settled */
};

struct fs_plan {
  struct fs_graph *graph;
  struct fs_arena arena;
  fs_vec(struct fs_group) groups;
  struct fs_price price; /* of all groups, as last settled */
  int64_t work;          /* sites priced so far */

  fs_id *group_of;  /* by unit; FS_NONE for one that no plan affects */
  bool *removable;  /* by unit */
  uint32_t *copies; /* by unit: scratch */
  bool *chosen;     /* by spec, as are the rest */
  fs_ids *servers;  /* the candidates that could serve a request, most specific first */
  fs_id *fallbacks; /* the original that an unserved request keeps; FS_NONE if it always stays */
  uint32_t *seen;   /* the number of the last pricing that reached the spec */
  double *value;    /* saved cycles per entry, with those of its callees' clones */
  uint32_t pricing;
  fs_ids reached; /* the specs that the last pricing reached, callers first */
  fs_ids changed; /* scratch */

  /* A cached price. The search prices the same choices in one group again whenever it changes
   * another. */
  struct fs_memo {
    uint64_t fingerprint;
    struct fs_price price;
  } *memos;
  uint32_t memo_count;
};

/* Starts an empty plan over the candidates that have not been refused or left untried. */
void fs_plan_init(struct fs_plan *plan, struct fs_graph *graph);
void fs_plan_free(struct fs_plan *plan);

/* The spec that a request goes to. */
fs_id fs_target(const struct fs_plan *plan, fs_id request);
struct fs_group *fs_group_of(const struct fs_plan *plan, fs_id spec);

/* The price of a settled plan, if some specs of one group were set to `chosen`. */
struct fs_price fs_price_if(struct fs_plan *plan, fs_ids specs, bool chosen);
/* Drops the group's chosen specs that no call reaches, and records its price. */
void fs_settle(struct fs_plan *plan, struct fs_group *group);

/* What a settled plan makes and removes. */
struct fs_plan_effects {
  fs_ids clones; /* callers first, within a group */
  fs_ids removed;
  double *entries; /* by spec: how often a clone is entered in a run */
};
struct fs_plan_effects fs_plan_effects(struct fs_plan *plan);

#endif
