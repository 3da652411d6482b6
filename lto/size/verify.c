#include "lto/size/verify.h"

#include "lto/bridge/assembler.h"
#include "lto/bridge/object_code.h"
#include "lto/bridge/trial/compile.h"
#include "lto/bridge/values.h"
#include "lto/core/base.h"
#include "lto/cpu/defer.h"

#include <llvm-c/Core.h>
#include <string.h>

/* The usual entry of x86, AArch64 and RISC-V. Some linkers add to it for branch protection. */
enum { PLT_ENTRY_BYTES = 16 };

struct layout {
  int64_t end;
  LLVMModuleRef module;
  struct fs_arena arena;
  struct fs_table plt;
};

static void place_section(void *context, uint64_t bytes, uint64_t alignment) {
  struct layout *layout = context;
  if (bytes)
    layout->end =
        (int64_t)(((uint64_t)layout->end + alignment - 1) / alignment * alignment + bytes);
}

/* A symbol that the IR lacks is a helper that the code generator calls. */
static bool needs_plt_entry(LLVMValueRef global) {
  return !global || LLVMIsAGlobalIFunc(global) || !fs_llvm_is_final(global);
}

static void note_call(void *context, const char *symbol, size_t length) {
  struct layout *layout = context;
  if (needs_plt_entry(fs_llvm_assembly_global(layout->module, symbol, length)))
    fs_intern(&layout->arena, &layout->plt, symbol, length);
}

int64_t fs_emitted_bytes(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  struct layout layout = {.module = module};
  bool bare_metal = strstr(LLVMGetTarget(module), "-none-");
  bool compiled = fs_llvm_read_compiled(
      module, machine, fs_finish,
      (struct fs_code_reader){&layout, place_section, bare_metal ? NULL : note_call});
  int64_t bytes = layout.end + (int64_t)layout.plt.keys.count * PLT_ENTRY_BYTES;
  fs_arena_free(&layout.arena);
  return compiled ? bytes : -1;
}
