/* Constant folding, address arithmetic and alias analysis. */
#ifndef FUNCSPEC_BRIDGE_VALUES_H
#define FUNCSPEC_BRIDGE_VALUES_H

#include "lto/bridge/analysis.h"

#include <stdbool.h>
#include <stddef.h>

LLVM_C_EXTERN_C_BEGIN

/* The instruction's value with these constants for all of its operands, or null. */
LLVMValueRef fs_llvm_fold(struct fs_llvm *llvm, LLVMValueRef instruction, LLVMValueRef *operands);
/* As fs_llvm_fold, but unknown operands are null. Gives a constant, an existing value, or null. */
LLVMValueRef fs_llvm_simplify(struct fs_llvm *llvm, LLVMValueRef instruction,
                              LLVMValueRef *operands);
/* What a load at an offset from a constant address always gives, or null. */
LLVMValueRef fs_llvm_load(struct fs_llvm *llvm, LLVMValueRef address, int64_t offset,
                          LLVMTypeRef type);
/* What a load at an offset into the constant's own bytes gives, or null. */
LLVMValueRef fs_llvm_extract(struct fs_llvm *llvm, LLVMValueRef constant, int64_t offset,
                             LLVMTypeRef type);

/* The constant string at an address, up to its terminator; or null. */
const char *fs_llvm_string(LLVMValueRef pointer, size_t *length);

/* Whether the callee has a library function's name, but LLVM does not treat this call as one. */
bool fs_llvm_disowns_call(struct fs_llvm *llvm, LLVMValueRef call);
bool fs_llvm_is_not_null(struct fs_llvm *llvm, LLVMValueRef pointer);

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
  int64_t within_bytes; /* the place lies within this many bytes from the base; 0 for anywhere */
  LLVMValueRef tag;     /* type-based alias tag, or null */
};
bool fs_llvm_may_write(struct fs_llvm *llvm, LLVMValueRef instruction, struct fs_llvm_place place);
bool fs_llvm_may_alias(struct fs_llvm *llvm, LLVMValueRef function, struct fs_llvm_place a,
                       struct fs_llvm_place b);
bool fs_llvm_tags_may_alias(struct fs_llvm *llvm, LLVMValueRef function, LLVMValueRef a,
                            LLVMValueRef b);
const char *fs_llvm_tag_root(LLVMValueRef tag); /* the name at the root of its type tree */
bool fs_llvm_tag_is_field(LLVMValueRef tag);

enum {
  FS_LLVM_WRITES_ARGUMENTS = 1,
  FS_LLVM_WRITES_ERRNO = 2,
  FS_LLVM_WRITES_OTHER = 4,
  FS_LLVM_WRITES_INACCESSIBLE = 8, /* the state of a library or a device */
};
/* What a function's or call's attributes let it write. */
unsigned fs_llvm_writes(LLVMValueRef function_or_call);
bool fs_llvm_writes_argument(LLVMValueRef call, unsigned index);
bool fs_llvm_may_keep_argument(LLVMValueRef call, unsigned index);
bool fs_llvm_only_reads(LLVMValueRef function_or_call);
bool fs_llvm_writes_memory(LLVMValueRef instruction);
bool fs_llvm_is_atomic(LLVMValueRef instruction);
bool fs_llvm_has_poison_flags(LLVMValueRef instruction); /* such as `samesign` or `nnan` */
bool fs_llvm_goes_on(LLVMValueRef instruction);          /* it always reaches the next one */

struct fs_llvm_extent {
  uint64_t bytes;
  unsigned alignment;
};
/* What can be read from a pointer at the place where it is defined. */
struct fs_llvm_extent fs_llvm_readable(struct fs_llvm *llvm, LLVMValueRef pointer);
bool fs_llvm_may_be_captured(LLVMValueRef pointer);
/* Whether it is the start of an object that no other such pointer can name. */
bool fs_llvm_is_identified_object(LLVMValueRef pointer);
/* Whether a test holds for every value that the pointer may be derived from, through any phi. */
bool fs_llvm_all_objects(LLVMValueRef pointer,
                         bool (*holds)(LLVMValueRef object, LLVMValueRef context),
                         LLVMValueRef context);

bool fs_llvm_is_final(LLVMValueRef global);        /* no other file can define it at run time */
bool fs_llvm_is_interposable(LLVMValueRef global); /* its linkage lets other code replace it */

/* ---- assembler.cpp ----
 * A module's symbols as LLVM's assembler sees them. */

struct fs_llvm_assembled {
  const char *name;
  size_t length;
  bool defined, global, weak, versioned;
};

/* Assembles what the module has at file scope, and reports each symbol at least once. */
void fs_llvm_assemble(LLVMModuleRef module, void (*found)(void *context, struct fs_llvm_assembled),
                      void *context);

/* The global that assembly means by a name, or null. */
LLVMValueRef fs_llvm_assembly_global(LLVMModuleRef module, const char *name, size_t length);

LLVM_C_EXTERN_C_END

#endif
