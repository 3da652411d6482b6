#include "lto/legal/legal.h"

#include "lto/bridge/edit.h"
#include "lto/core/tuning.h"

static bool holds_widest_vector(const struct fs_program *program, LLVMTypeRef type) {
  enum { AVX2_BYTES = 32 };
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind && fs_bytes_of(program, type) > AVX2_BYTES;
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
    if (holds_widest_vector(program, LLVMStructGetTypeAtIndex(type, i)))
      return true;
  return false;
}

/* LLVM inlines a function that is said to only read memory without copying its byval arguments. Yet
 * it says so of one whose tail call it has turned into a store to them. */
static bool may_write_own_copy(const struct fs_body *body) {
  for (fs_id id = 0; id < body->parameter_count; id++)
    if (fs_attribute(body->function, id + 1, "byval") &&
        !fs_attribute(body->function, id + 1, "readonly") &&
        !fs_attribute(body->function, id + 1, "readnone"))
      return true;
  return false;
}

bool fs_may_inline(const struct fs_body *clone, const struct fs_body *callee) {
  /* LLVM skips its own check of the target's features for an `alwaysinline` callee. */
  if (may_write_own_copy(callee) ||
      !fs_llvm_can_hold(clone->program->llvm, clone->function, callee->function))
    return false;
  /* Such a callee wipes its registers as it returns, which inlined code does not do. */
  if (fs_has(callee->function, "zero-call-used-regs") &&
      !fs_has(clone->function, "zero-call-used-regs"))
    return false;
  fs_each_node (node, callee)
    if (fs_looks_at_frame(node))
      return false;
  /* Inlining merges an attribute by which x86 passes a wide vector in one register or in two. */
  static const char width[] = "min-legal-vector-width";
  bool wide = holds_widest_vector(clone->program,
                                  LLVMGetReturnType(LLVMGlobalGetValueType(clone->function)));
  for (fs_id id = 0; id < clone->parameter_count; id++)
    wide |= holds_widest_vector(clone->program, LLVMTypeOf(clone->nodes[id].value));
  return !wide || fs_attribute(clone->function, FS_WHOLE, width) ==
                      fs_attribute(callee->function, FS_WHOLE, width);
}

bool fs_is_expected_to_inline(LLVMValueRef call, const struct fs_body *callee) {
  return callee->size_cost <= FS_INLINE_COST && fs_may_redirect(call, callee) &&
         !fs_has(callee->function, "noinline");
}
