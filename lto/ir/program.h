/* The module as the engine holds it: an index of each function, beside the core's graph. Nothing
 * changes the program's own functions until the rewrite. */
#ifndef FUNCSPEC_IR_PROGRAM_H
#define FUNCSPEC_IR_PROGRAM_H

#include "lto/bridge/bridge.h"
#include "lto/core/graph.h"
#include "lto/core/tuning.h"
#include "lto/core/tuples.h"
#include "lto/core/value_sets.h"
#include "lto/funcspec.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef fs_vec(LLVMValueRef) fs_values;

/* A direct call, and everything that is known there. */
struct fs_call {
  LLVMValueRef instruction;
  fs_id request;
};
typedef fs_vec(struct fs_call) fs_calls;

/* Where a constant was written: an instruction or a global. */
struct fs_origin {
  LLVMValueRef place;
};

struct fs_program {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMTargetDataRef layout;
  const struct fs_host *host;
  const struct fs_options *options;
  struct fs_llvm *llvm;
  struct fs_arena arena;
  struct fs_graph graph;

  fs_vec(struct fs_body *) bodies;    /* by unit, in order of name */
  fs_vec(struct fs_region *) regions; /* the units after those */
  struct fs_map units;                /* function -> unit */
  fs_ids order;                       /* of the bodies, callers first */
  int64_t instructions, size_cost;
  double cycles, counted_cycles; /* of a run, roughly; and the part that a profile has measured */
  LLVMValueRef analysed[FS_MOST_ANALYSED]; /* the functions whose analyses are kept, latest first */
  unsigned tag_kind;                       /* of !tbaa */

  fs_values constants; /* by the id that a fact holds */
  struct fs_map constant_ids;
  struct fs_map results; /* request -> the constant that it returns, plus 1; or 0 */

  struct fs_observed *observed; /* what profiles say */
  struct fs_flow flow;
  fs_hints hints;         /* the value sets that have been read */
  struct fs_map hint_ids; /* set -> index */
  fs_values objects;      /* by the flow's id: the global, or null for stack and heap */
  fs_vec(struct fs_origin) origins;

  fs_vec(struct fs_clone *) clones;        /* every trial */
  struct fs_map clone_ids;                 /* spec -> index */
  struct fs_map imports;                   /* the declared functions that the program uses, to 0 */
  struct fs_table library;                 /* symbols that the program wants whatever the plan */
  struct fs_table new_library;             /* those that only clones want, by their bit in a spec */
  LLVMValueRef last_function, last_global; /* what follows them, trials have added */
};

#define fs_each_instruction(instruction, block)                                                    \
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); (instruction);                   \
       (instruction) = LLVMGetNextInstruction(instruction))
#define fs_each_block(block, function)                                                             \
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block);                        \
       (block) = LLVMGetNextBasicBlock(block))
#define fs_each_use(use, value)                                                                    \
  for (LLVMUseRef use = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))

/* program.c */
void fs_program_open(struct fs_program *program, LLVMModuleRef module, const struct fs_host *host);
void fs_program_close(struct fs_program *program);
struct fs_body *fs_body_of(const struct fs_program *program, LLVMValueRef function); /* or null */
struct fs_region *fs_region_of(const struct fs_program *program, fs_id unit);        /* or null */
/* The function that a unit is, or is part of. */
struct fs_body *fs_host_of(const struct fs_program *program, fs_id unit);
/* To be called before asking LLVM about a function: it lets go of the analyses of others. */
void fs_attend(const struct fs_body *body);
struct fs_outside fs_outside_of(const struct fs_program *program, LLVMValueRef function);
fs_id fs_constant_id(struct fs_program *program, LLVMValueRef constant);

const char *fs_name(LLVMValueRef value);
LLVMAttributeRef fs_attribute(LLVMValueRef function_or_call, unsigned index, const char *name);
bool fs_has(LLVMValueRef function_or_call, const char *attribute);
bool fs_is_local(LLVMValueRef global);
bool fs_is_pointer(LLVMValueRef value);
bool fs_is_scalar(LLVMTypeRef type); /* of a kind that a slot can have */
int64_t fs_bytes_of(const struct fs_program *program, LLVMTypeRef type);
/* Whether the callee's name, an intrinsic's overload included, starts with `prefix`. */
bool fs_calls_named(LLVMValueRef instruction, const char *prefix);

/* summary.c */
void fs_summarize(struct fs_program *program);

#endif
