/* The thread has asked before where its table of character classes or cases is. glibc's isalpha,
 * tolower and their kin are macros that ask the library again on every use.
 *
 * It is sound because the answer is the address of a thread-local pointer, and never changes:
 * glibc declares these functions `const`. The program still loads that pointer, so it sees a change
 * of locale. The answer is kept in a thread-local variable, which only an executable can reach
 * with no call. */
#include "lto/shortcut/fast_path.h"

#include "lto/shortcut/tuning.h"

static LLVMValueRef cache_of(const struct fs_fast_path *path) {
  fs_scratch(scratch);
  const char *name = fs_format(&scratch, "funcspec.last.%s", path->shortcut->symbol);
  LLVMValueRef cache = LLVMGetNamedGlobal(path->module, name);
  if (!cache) {
    cache = LLVMAddGlobal(path->module, path->pointer, name);
    LLVMSetInitializer(cache, LLVMConstNull(path->pointer));
    LLVMSetLinkage(cache, LLVMInternalLinkage);
    LLVMSetThreadLocalMode(cache, LLVMLocalExecTLSModel);
  }
  LLVMTypeRef type = path->pointer;
  return fs_build_call(path->builder,
                       fs_intrinsic(path->builder, "llvm.threadlocal.address", &type, 1), &cache);
}

static bool cannot_throw(const struct fs_fast_path *path) {
  return LLVMIsACallInst(path->call);
}

static LLVMValueRef recall(const struct fs_fast_path *path) {
  LLVMValueRef known = LLVMBuildLoad2(path->builder, path->pointer, cache_of(path), "");
  fs_require(path, LLVMBuildIsNotNull(path->builder, known, ""));
  LLVMBasicBlockRef fast = LLVMGetInsertBlock(path->builder);
  LLVMPositionBuilderBefore(path->builder, LLVMGetBasicBlockTerminator(path->slow));
  LLVMBuildStore(path->builder, path->call, cache_of(path));
  LLVMPositionBuilderAtEnd(path->builder, fast);
  return known;
}

const struct fs_usual_case fs_find_ctype_table = {
    "the table", "found before", FS_ANY_LIBRARY, FS_LEAF_CALL_CYCLES, recall, .fits = cannot_throw};
