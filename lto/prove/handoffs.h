/* A hand-off is a call to a run-time library that calls one of the program's functions back, with
 * some of the call's own arguments: an OpenMP region, a new thread, a sort. */
#ifndef FUNCSPEC_PROVE_HANDOFFS_H
#define FUNCSPEC_PROVE_HANDOFFS_H

#include "lto/ir/body.h"

enum fs_passing {
  FS_PASSES_ONE,    /* `argument` becomes `parameter` */
  FS_PASSES_REST,   /* and so do all that follow it */
  FS_PASSES_RESULT, /* the call's result does: it is a task, which the caller then fills in */
  FS_PASSES_OBJECT, /* `argument` points to a pointer to an object, whose virtual function runs */
};

struct fs_handoff {
  const char *symbol;
  enum fs_passing passing;
  unsigned callback; /* the argument that names it; for an object, its place in the virtual table */
  unsigned argument, parameter;
  bool repeats; /* it calls back many times */
  bool joins;   /* it only passes the arguments on, and returns after every callback has */
};

/* Null for any other instruction. */
const struct fs_handoff *fs_handoff_at(LLVMValueRef instruction);

/* Whether a callback's parameter points to memory that nothing writes while the callback runs.
 * That holds of a variable that a parallel region captures and only reads. */
bool fs_points_to_unchanging(const struct fs_body *callback, LLVMValueRef parameter);

#endif
