/* Turns instructions and initializers into the rules of the value-set analysis. Each node of each
 * body has a set, and one more after a function's parameters holds its result. */
#ifndef FUNCSPEC_HINTS_RULES_H
#define FUNCSPEC_HINTS_RULES_H

#include "lto/core/value_sets.h"
#include "lto/ir/body.h"

/* The program's value sets, solved. */
struct fs_trace {
  struct fs_sets sets;
  fs_id *first_sets; /* by unit: the set of its node 0 */
  fs_values objects; /* by the sets' id: the global, or null for stack and heap */
  fs_values origins; /* by the sets' id: the instruction or global where a constant was written */
  struct fs_map hidden; /* the sets that are computed from a volatile load in their own function */
  /* For a call to an ifunc, or a hand-off: its set -> the set of the functions that it leads to. */
  struct fs_map onward;
};

struct fs_trace fs_trace_values(struct fs_program *program);
void fs_trace_free(struct fs_trace *trace);

/* FS_NONE in a clone, which has no sets. */
static inline fs_id fs_set_of(const struct fs_trace *trace, const struct fs_body *body,
                              fs_id node) {
  return body->unit == FS_NONE ? FS_NONE : trace->first_sets[body->unit] + node;
}

#endif
