/* What the engine needs of LLVM and llvm-c lacks. The bridge answers questions and carries out
 * orders: it holds no policy and no threshold. */
#ifndef FUNCSPEC_BRIDGE_H
#define FUNCSPEC_BRIDGE_H

#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- analysis.cpp: control flow and costs ---- */

struct fs_llvm;
struct fs_llvm *fs_llvm_open(LLVMModuleRef module, LLVMTargetMachineRef machine);
void fs_llvm_close(struct fs_llvm *llvm);
/* Drops what is cached about a function, before it changes or goes. */
void fs_llvm_forget(struct fs_llvm *llvm, LLVMValueRef function);

struct fs_llvm_block {
  LLVMBasicBlockRef block, dominator;
  LLVMBasicBlockRef loop, outer_loop; /* the headers of its two innermost loops, or null */
};
/* Lists the reachable blocks in reverse post-order, and returns how many there are. */
uint32_t fs_llvm_blocks(LLVMValueRef function, struct fs_llvm_block *blocks);
double fs_llvm_probability(struct fs_llvm *llvm, LLVMBasicBlockRef from, unsigned successor);
bool fs_llvm_is_address_taken(LLVMBasicBlockRef block);
/* Where a branch or a switch goes when its condition is the constant. */
LLVMBasicBlockRef fs_llvm_successor_for(LLVMValueRef terminator, LLVMValueRef constant);
bool fs_llvm_entry_count(LLVMValueRef function, double *count);

struct fs_llvm_trips {
  bool counted;         /* some expression bounds the iterations */
  uint64_t known, most; /* its value, and its limit on any input; 0 if unknown */
};
/* `constant_of`, which may be null, gives the constant that a value is assumed to be, or null. */
struct fs_llvm_trips fs_llvm_trips(struct fs_llvm *llvm, LLVMBasicBlockRef header,
                                   LLVMValueRef (*constant_of)(const void *, LLVMValueRef),
                                   const void *context);

/* In the target's units, where a simple instruction is 1. */
unsigned fs_llvm_size_cost(struct fs_llvm *llvm, LLVMValueRef instruction);
unsigned fs_llvm_speed_cost(struct fs_llvm *llvm, LLVMValueRef instruction);

/* ---- values.cpp: constants, addresses and memory ---- */

/* The instruction's value given `operands`, null where unknown: a constant, an existing value that
 * it equals, or null. */
LLVMValueRef fs_llvm_fold(struct fs_llvm *llvm, LLVMValueRef instruction, LLVMValueRef *operands);
/* What a load at an offset from a constant address always gives, or null. */
LLVMValueRef fs_llvm_load(struct fs_llvm *llvm, LLVMValueRef address, int64_t offset,
                          LLVMTypeRef type);
/* The same from the bytes of a constant. */
LLVMValueRef fs_llvm_extract(struct fs_llvm *llvm, LLVMValueRef constant, int64_t offset,
                             LLVMTypeRef type);

/* The value in one lane of a vector, if the IR shows it; else null. */
LLVMValueRef fs_llvm_lane(LLVMValueRef vector, unsigned lane);
bool fs_llvm_is_fixed_size(LLVMTypeRef type);

struct fs_llvm_address {
  LLVMValueRef base;
  int64_t offset;
  bool in_bounds; /* it lies in the same object as the base */
};
struct fs_llvm_address fs_llvm_address(struct fs_llvm *llvm, LLVMValueRef pointer);
/* The value that a pointer is derived from, through any indexing. */
LLVMValueRef fs_llvm_object(LLVMValueRef pointer);

struct fs_llvm_element {
  int64_t offset;     /* with every variable index at 0 */
  int64_t stride;     /* of the first variable index, or 0 */
  LLVMValueRef index; /* that index, if it is the only one */
  uint32_t rows;      /* its bound, or 0 */
};
struct fs_llvm_element fs_llvm_element(struct fs_llvm *llvm, LLVMValueRef gep);

struct fs_llvm_place {
  LLVMValueRef base;
  int64_t reach;    /* nothing before the base or this far past it is meant; 0 for anywhere */
  LLVMValueRef tag; /* type-based alias tag, or null */
};
bool fs_llvm_may_write(struct fs_llvm *llvm, LLVMValueRef instruction, struct fs_llvm_place place);
bool fs_llvm_may_alias(struct fs_llvm *llvm, LLVMValueRef function, struct fs_llvm_place a,
                       struct fs_llvm_place b);
bool fs_llvm_tags_may_alias(struct fs_llvm *llvm, LLVMValueRef function, LLVMValueRef a,
                            LLVMValueRef b);
/* The name at the root of a tag's type tree, not terminated. */
const char *fs_llvm_tag_root(LLVMValueRef tag, size_t *length);
bool fs_llvm_tag_is_field(LLVMValueRef tag);

enum { FS_LLVM_WRITES_ARGUMENTS = 1, FS_LLVM_WRITES_ERRNO = 2, FS_LLVM_WRITES_OTHER = 4 };
/* What a function's or call's attributes let it write, of the memory that the program can see. */
unsigned fs_llvm_writes(LLVMValueRef function_or_call);
bool fs_llvm_writes_argument(LLVMValueRef call, unsigned index);
bool fs_llvm_only_reads(LLVMValueRef function);
bool fs_llvm_writes_memory(LLVMValueRef instruction);
bool fs_llvm_may_free(LLVMValueRef instruction);
bool fs_llvm_goes_on(LLVMValueRef instruction); /* it always reaches the next one */
bool fs_llvm_is_speculatable(LLVMValueRef instruction);
/* The alignment of `base`, if `bytes` from it can be read anywhere in its function; else 0. */
unsigned fs_llvm_readable(struct fs_llvm *llvm, LLVMValueRef base, int64_t bytes);
/* Whether all access to the object behind `pointer` goes through it, given the `others` at hand. */
bool fs_llvm_is_sole_handle(LLVMValueRef pointer, LLVMValueRef *others, unsigned count);
bool fs_llvm_is_final(LLVMValueRef global);   /* no other file can define it at run time */
bool fs_llvm_is_exact(LLVMValueRef function); /* this body is the one that runs */

/* ---- clone.cpp: copying functions ---- */

/* A local copy in the same module, with a debug subprogram of its own. */
LLVMValueRef fs_llvm_clone(LLVMValueRef function);

/* A given constant arrives through a `freeze`, so that its uses can be told from literals. */
struct fs_llvm_input {
  LLVMValueRef value;
  enum { FS_LLVM_PASS, FS_LLVM_REDO, FS_LLVM_GIVEN } how;
  LLVMValueRef inner; /* its stand-in: the constant for FS_LLVM_GIVEN, else filled in */
};
struct fs_llvm_exit {
  LLVMValueRef terminator;
  unsigned successor;
};
struct fs_llvm_region {
  LLVMValueRef start;
  struct fs_llvm_input *inputs; /* operands before their users */
  struct fs_llvm_exit *exits;
  LLVMValueRef *outputs;
  unsigned input_count, exit_count, output_count;
  double entries; /* per entry of its function */
};
/* Copies what `start` reaches, short of the exits, to a function of the passed inputs. It returns
 * the exit's number and the outputs or, if there is no exit, what the original returns. */
LLVMValueRef fs_llvm_outline(struct fs_llvm_region region);

/* A copy that shares the original's metadata, fit only to be edited, measured and deleted. Each
 * of `values`, its arguments or instructions, is replaced by its counterpart. */
LLVMValueRef fs_llvm_draft(LLVMValueRef function, LLVMValueRef *values, size_t count);

/* Moves the body and its debug information to a new local function, whose name has the suffix. */
LLVMValueRef fs_llvm_move_body(LLVMValueRef function, const char *suffix);

/* ---- edit.cpp: editing a function in place ---- */

/* Gives a call its callee's convention, and the attributes of its result and parameters. */
void fs_llvm_agree_with_callee(LLVMValueRef call);

/* Returns the new block, which starts at `instruction`. The old one is left with no terminator. */
LLVMBasicBlockRef fs_llvm_split_block(LLVMValueRef instruction);
LLVMBasicBlockRef fs_llvm_split_edge(struct fs_llvm_exit edge);
/* Gives each use of `value` whichever of it and `others` was computed last. */
void fs_llvm_merge(LLVMValueRef value, LLVMValueRef *others, unsigned count);
/* Tests each of some values of a function where it is defined. What follows uses its constant, and
 * a value that differs goes on in a cold copy of all that follows. */
void fs_llvm_fork(LLVMValueRef *values, LLVMValueRef *constants, unsigned count);
/* Returns a copy of an indirect call, which runs in its place when the callee is `target`. */
LLVMValueRef fs_llvm_version_call(LLVMValueRef call, LLVMValueRef target);
void fs_llvm_drop_lifetime(LLVMValueRef alloca);
void fs_llvm_drop_unreachable(LLVMValueRef function);
bool fs_llvm_is_unused(LLVMValueRef global); /* by anything but dead constants */
void fs_llvm_drop_body(LLVMValueRef function);
/* Inlines the call if LLVM's inliner would at -O3. */
bool fs_llvm_inline(struct fs_llvm *llvm, LLVMValueRef call);
bool fs_llvm_loop_has(LLVMValueRef latch_branch, const char *property);
void fs_llvm_loop_add(LLVMValueRef latch_branch, const char *property);
void fs_llvm_loop_drop(LLVMValueRef latch_branch, const char *property);

/* ---- compile.cpp: optimizing and measuring alone ---- */

/* Runs LLVM's -O3 function and loop passes on it, and on nothing else. */
void fs_llvm_optimize(struct fs_llvm *llvm, LLVMValueRef function);
struct fs_llvm_size {
  int64_t bytes;       /* alignment included; -1 if it does not compile */
  int64_t least_bytes; /* if the rest of the program and the linker shorten all that they can */
};
/* A function's machine code. `needs` hears of each symbol that it wants from a library. */
struct fs_llvm_size fs_llvm_measure(struct fs_llvm *llvm, LLVMValueRef function,
                                    void (*needs)(void *context, const char *symbol),
                                    void *context);
int64_t fs_llvm_measure_module(struct fs_llvm *llvm);
bool fs_llvm_is_hosted(struct fs_llvm *llvm); /* the target has an operating system */

/* ---- describe.cpp: source names and remarks ---- */

/* A variable, a field or an element, as the debug information has it. */
struct fs_llvm_named {
  LLVMMetadataRef type; /* null if there is no such thing */
  const char *name;     /* not terminated; empty for an element or a base class */
  size_t length;
  int64_t index;  /* of an element; else -1 */
  int64_t offset; /* what is left of the offset that was asked for */
  bool in_memory; /* the value is the variable's address */
};
/* The variable behind an argument, an instruction or a global. */
struct fs_llvm_named fs_llvm_variable(LLVMValueRef value);
/* The object that lies `offset` bytes past where a pointer or a reference leads. */
struct fs_llvm_named fs_llvm_pointee(LLVMMetadataRef pointer_type, int64_t offset);
/* The one field or element that holds the byte at `offset`. */
struct fs_llvm_named fs_llvm_part(LLVMMetadataRef type, int64_t offset);
void fs_llvm_remark(LLVMValueRef function, LLVMValueRef instruction, bool passed, const char *name,
                    const char *text);
bool fs_llvm_wants_remarks(LLVMModuleRef module);
/* These return a message to free with LLVMDisposeMessage. */
char *fs_llvm_demangle(const char *symbol);
char *fs_llvm_valid_utf8(const char *text);

#ifdef __cplusplus
}
#endif
#endif
