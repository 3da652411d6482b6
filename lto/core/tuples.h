/* From the likely values of several slots to their likely combinations. Values with one origin,
 * such as a row of a table or a call to a constructor, stay together; only unrelated slots
 * multiply. */
#ifndef FUNCSPEC_CORE_TUPLES_H
#define FUNCSPEC_CORE_TUPLES_H

#include "lto/core/graph.h"

struct fs_hint {
  fs_id slot;

  double confidence; /* that the slot holds one of the values */
  fs_vec(struct fs_sighting { fs_id value, origin; }) values;
  fs_id object; /* the node that its cell is an offset from, if that is known; else FS_NONE */
};
typedef fs_vec(struct fs_hint) fs_hints; /* by rising slot */

struct fs_tuple {
  fs_binding binding;
  double likelihood;
};
typedef fs_vec(struct fs_tuple) fs_tuples;

/* Whether the values that one origin gives the two slots occur together. They do not if the slots
 * lie in different objects, since one constructor sets many objects. */
bool fs_are_related(const struct fs_hint *a, const struct fs_hint *b);
/* The likeliest first. */
fs_tuples fs_combine_hints(struct fs_arena *arena, fs_hints hints);
/* The likeliest combinations of tuples of unrelated slots. */
fs_tuples fs_multiply_tuples(struct fs_arena *arena, fs_tuples a, fs_tuples b);
/* Adds up equal tuples, and keeps the likeliest, in order. */
void fs_rank_tuples(fs_tuples *tuples);

#endif
