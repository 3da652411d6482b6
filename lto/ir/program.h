/* The module as the engine holds it: an index of each function, beside the core's graph. Nothing
 * changes the program's own functions until the rewrite. */
#ifndef FUNCSPEC_IR_PROGRAM_H
#define FUNCSPEC_IR_PROGRAM_H

#include "lto/core/graph.h"
#include "lto/funcspec.h"
#include "lto/ir/assembly.h"
#include "lto/ir/values.h"

struct fs_program {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMTargetDataRef layout;
  const struct fs_link *link;
  const struct fs_options *options;
  struct fs_llvm *llvm;
  struct fs_arena arena;
  struct fs_graph graph;

  fs_vec(struct fs_body *) bodies;    /* by unit, in order of name */
  fs_vec(struct fs_region *) regions; /* by unit, counting on from the last body */
  struct fs_map units;                /* function -> unit */
  int64_t instructions, size_cost;
  const struct fs_drift *drift; /* from its profile, or null: see profile/drift.c */
  unsigned tag_kind;            /* of !tbaa */

  /* What legal/ has found. The maps are sets. */
  struct fs_assembly assembly;
  struct fs_map unvouched;       /* functions that may do more than their attributes say */
  struct fs_map returning_twice; /* the types of setjmp-like functions whose address is taken */
  struct fs_map imported_types;  /* of the declared functions whose addresses are taken */
  struct fs_map kept, foldable;  /* globals: see legal/linker.c */
  struct fs_map only_named;      /* a cache: variable -> whether its address is never taken */
  bool abandons_frames; /* a call may end in longjmp or a thread's exit, and the program go on */

  const struct fs_fact_kind *const *kinds; /* by enum fs_kind */
  struct fs_table slot_pairs;
  fs_values constants; /* by the id that a fact holds */
  struct fs_map constant_ids;
};

void fs_program_open(struct fs_program *program, LLVMModuleRef module, const struct fs_link *link);
void fs_program_close(struct fs_program *program);
struct fs_body *fs_body_of(const struct fs_program *program, LLVMValueRef function); /* or null */
struct fs_region *fs_region_of(const struct fs_program *program, fs_id unit);        /* or null */
/* A unit's host: the function that it is, or that it is a region of. */
struct fs_body *fs_host_of(const struct fs_program *program, fs_id unit);
struct fs_outside fs_outside_of(const struct fs_program *program, LLVMValueRef global);
fs_id fs_constant_id(struct fs_program *program, LLVMValueRef constant);
/* The bytes that a store of the type writes, or 0 if that is not a fixed number. */
int64_t fs_bytes_of(const struct fs_program *program, LLVMTypeRef type);

#endif
