/* Small questions about LLVM values, and small edits, which need no index of the program. */
#ifndef FUNCSPEC_IR_VALUES_H
#define FUNCSPEC_IR_VALUES_H

#include "lto/bridge/analysis.h"
#include "lto/core/base.h"

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <string.h>

typedef fs_vec(LLVMValueRef) fs_values;

/* Marks an exported function that this file's own calls always reach; see legal/exports.c. */
#define FS_BOUND_WITHIN "funcspec-bound-within"

/* LLVM's own specializer names its copy of a function with this, and a number. */
#define FS_LLVM_COPY_INFIX ".specialized."

#define fs_each_instruction(instruction, block)                                                    \
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); (instruction);                   \
       (instruction) = LLVMGetNextInstruction(instruction))
#define fs_each_block(block, function)                                                             \
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block);                        \
       (block) = LLVMGetNextBasicBlock(block))
#define fs_each_in_function(instruction, function)                                                 \
  fs_each_block (block_, function)                                                                 \
    fs_each_instruction (instruction, block_)
#define fs_each_function(function, module)                                                         \
  for (LLVMValueRef function = LLVMGetFirstFunction(module); (function);                           \
       (function) = LLVMGetNextFunction(function))
#define fs_each_use(use, value)                                                                    \
  for (LLVMUseRef use = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))

/* Visits each of the strings that follow. */
#define fs_each_word(word, ...)                                                                    \
  for (const char *const *words_ = (const char *const[]){__VA_ARGS__, NULL}, *(word);              \
       ((word) = *words_); words_++)

static inline bool fs_starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

const char *fs_name(LLVMValueRef value);
LLVMValueRef fs_function_of(LLVMValueRef instruction);
/* What a call or an invoke calls; null for any other value. */
LLVMValueRef fs_callee_of(LLVMValueRef value);
/* The inline assembly that an instruction runs, or null. */
LLVMValueRef fs_assembly_of(LLVMValueRef instruction);
/* The pointer of a load or a store; null for any other value. */
LLVMValueRef fs_accessed_pointer(LLVMValueRef value);
LLVMTypeRef fs_accessed_type(LLVMValueRef load_or_store);
bool fs_has_weights(LLVMValueRef branch);
unsigned fs_metadata_kind(LLVMValueRef value, const char *name); /* in the value's context */

bool fs_has_fast_math(LLVMValueRef instruction);

bool fs_is_local(LLVMValueRef global);
bool fs_is_defined_here(LLVMValueRef global); /* the module will emit it */
bool fs_is_exact(LLVMValueRef function);      /* this body is the one that runs */
/* Whether the program has a body for it, and yet another may run. */
bool fs_may_be_replaced(LLVMValueRef function);
bool fs_is_callee_use(LLVMUseRef use);               /* it is what a call calls */
bool fs_is_address_taken(LLVMValueRef function);     /* by anything but a call to it */
bool fs_is_only_tested_for_zero(LLVMValueRef value); /* or for null */
bool fs_is_pointer(LLVMValueRef value);
bool fs_is_scalar(LLVMTypeRef type);             /* of a kind that a guard can test */
bool fs_is_vector_of_numbers(LLVMTypeRef type);  /* with a fixed number of lanes */
LLVMTypeKind fs_kind_of_lanes(LLVMTypeRef type); /* of a vector's elements, or else of the type */
bool fs_holds_floats(LLVMTypeRef type);          /* a float, or a vector of them */
bool fs_holds_only_numbers(LLVMTypeRef type);    /* an integer, a float, or a vector of either */
/* Whether the callee's name, an intrinsic's overload included, starts with `prefix`. */
bool fs_calls_named(LLVMValueRef instruction, const char *prefix);

/* Type-based alias tags, and how far each can be trusted. Clang's say what type an access has,
 * which is true anywhere. Flang's say that the arguments of one call do not overlap, which is
 * untrue of two calls: once a procedure has been inlined twice, its tags contradict each other. */

/* The tag, if it means the same in every function; else null. */
LLVMValueRef fs_portable_tag(LLVMValueRef tag);
/* The tag, if it holds throughout one call of the function or of a clone of it; else null. */
LLVMValueRef fs_tag_within(LLVMValueRef function, LLVMValueRef tag);

/* ---- attributes.c ----
 * An owner is a function or a call. A call has its callee's attributes too. */

/* The index of the attributes of an owner as a whole. Those of its parameters count from 1. */
#define FS_WHOLE ((unsigned)LLVMAttributeFunctionIndex)

typedef fs_vec(struct fs_placed_attribute {
  unsigned index;
  LLVMAttributeRef attribute;
}) fs_attributes;

LLVMAttributeRef fs_attribute(LLVMValueRef owner, unsigned index, const char *name); /* or null */
fs_attributes fs_attributes_of(LLVMValueRef owner, struct fs_arena *arena); /* only its own */
bool fs_has(LLVMValueRef owner, const char *name);
bool fs_has_one_of(LLVMValueRef owner, const char *const *names); /* up to a null */
#define fs_has_any(owner, ...) fs_has_one_of(owner, (const char *const[]){__VA_ARGS__, NULL})
const char *fs_setting_of(LLVMValueRef function, const char *name);          /* its value, or "" */
void fs_add_attribute(LLVMValueRef owner, unsigned index, const char *name); /* with no value */
void fs_copy_attribute(LLVMValueRef function, LLVMValueRef model, const char *name);
void fs_drop_attribute(LLVMValueRef owner, unsigned index, const char *name);
void fs_filter_attributes(LLVMValueRef function, bool (*keeps)(struct fs_placed_attribute));
/* A sanitizer has instrumented it. Its library calls are checked in the sanitizer's run-time, and
 * any code that replaced one now would go unchecked. */
bool fs_is_sanitized(LLVMValueRef function);

/* Keeps a choice between two vectors from becoming a branch, as its condition may be a secret. */
void fs_spread_conditions(LLVMValueRef function);
/* Opens the bridge with the engine's policy, which is in passes.c. */
struct fs_llvm *fs_open_llvm(LLVMModuleRef module, LLVMTargetMachineRef machine,
                             unsigned most_analysed);

/* ---- build.c ---- */

/* Declares a builder that is disposed of when its scope ends. */
#define fs_builder(name, context)                                                                  \
  __attribute__((cleanup(fs_dispose_builder))) LLVMBuilderRef name =                               \
      LLVMCreateBuilderInContext(context)
void fs_dispose_builder(LLVMBuilderRef *builder);
/* Declares an intrinsic in the builder's module. The types count only if it is overloaded. */
LLVMValueRef fs_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *types,
                          size_t count);
LLVMValueRef fs_build_call(LLVMBuilderRef builder, LLVMValueRef callee, LLVMValueRef *arguments);
LLVMValueRef fs_add_constant(LLVMModuleRef module, const char *name, LLVMValueRef contents);
void fs_replace(LLVMValueRef instruction, LLVMValueRef value); /* and erases the instruction */
/* A module from the text of a small run-time, with the target and the hardening of a function. */
LLVMModuleRef fs_parse_runtime(const char *text, LLVMValueRef model);

/* ---- floats.c ----
 * Which operations on floats have one right result. For the others, LLVM may give other bits than
 * the machine does once it knows an operand: it folds sin by the compiler's own library, turns pow
 * into a product, rounds a * b + c once, and has fmax return either of two zeros. */

/* Whether a function or an intrinsic computes on floats, and is not known to have one result. */
bool fs_is_inexact(LLVMValueRef function);
/* Whether it is a call of such a function, and has no fast-math flag that accepts other bits. */
bool fs_is_inexact_call(LLVMValueRef instruction);
/* Whether it is a call of fmin or fmax, in any of their forms. */
bool fs_may_give_either_zero(LLVMValueRef instruction);
/* Whether it is arithmetic on floats that no fast-math flag lets LLVM reorder. */
bool fs_is_ordered_arithmetic(LLVMValueRef instruction);
/* Whether the instruction has this fast-math flag. */
bool fs_allows(LLVMValueRef instruction, LLVMFastMathFlags flag);

#endif
