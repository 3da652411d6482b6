/* What is certain of memory: who writes it, and where it can be read. */
#ifndef FUNCSPEC_PROVE_MEMORY_H
#define FUNCSPEC_PROVE_MEMORY_H

#include "lto/ir/body.h"

/* ---- effects.c ----
 * Which instructions leave a cell alone. Hints play no part here: a wrong answer would be a
 * miscompilation. */

/* Visits the cells of a set that has a bit for each. The set is read once. */
#define fs_each_cell(cell, set)                                                                    \
  for (uint64_t rest_ = (set), cell; rest_ && ((cell) = (uint64_t)__builtin_ctzll(rest_), true);   \
       rest_ &= rest_ - 1)

/* Those of `cells` that the node may write. `callee` is the target of a call, if it is known. */
uint64_t fs_kills(struct fs_body *body, fs_id id, LLVMValueRef callee, uint64_t cells);
/* Whether the node may write this cell, which need not be one that the body follows. */
bool fs_may_write(const struct fs_body *body, fs_id id, const struct fs_cell *cell);

/* ---- safe_load.c ----
 * Where a guard may load a cell: only where the program itself has just read or written those
 * bytes, or surely will. */

/* The alignment at which a cell can be loaded just before `start`, or 0 if that could fault. The
 * binding's values are taken as tested already; with no binding, each call is assumed harmless
 * whose target a binding could give. */
unsigned fs_safe_alignment(const struct fs_body *body, fs_id start, const struct fs_cell *cell,
                           const fs_binding *binding);

/* Whether the function is sure to return, and to write nothing. */
bool fs_is_harmless(const struct fs_program *program, LLVMValueRef function);

/* ---- handoffs.c ----
 * What is certain of a function that a run-time library calls back; see ir/library.h. */

/* Whether a callback's parameter points to memory that nothing writes while the callback runs.
 * That holds of a variable that a parallel region captures and only reads. */
bool fs_points_to_unchanging(const struct fs_body *callback, LLVMValueRef parameter);

#endif
