#include "lto/split/deal.h"

#include "lto/bridge/analysis.h"
#include "lto/ir/values.h"
#include "lto/split/portable.h"
#include "lto/split/tuning.h"

#include <llvm-c/Comdat.h>

static bool is_movable(const struct fs_assembly *assembly, LLVMValueRef function) {
  const char *section = LLVMGetSection(function);
  if (LLVMIsDeclaration(function) || LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage ||
      LLVMGetComdat(function) || (section && *section))
    return false;
  fs_each_block (block, function)
    if (fs_llvm_is_address_taken(block))
      return false;
  fs_each_use (use, function)
    if (LLVMIsAGlobalAlias(LLVMGetUser(use)) || LLVMIsAGlobalIFunc(LLVMGetUser(use)))
      return false;
  return !fs_assembly_names(assembly, function) && !fs_is_tied_by_assembly(assembly, function);
}

static bool is_named_beyond(LLVMValueRef constant, LLVMValueRef function) {
  fs_each_use (use, constant) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAInstruction(user) ? fs_function_of(user) != function
                                 : !LLVMIsAGlobalValue(user) && is_named_beyond(user, function))
      return true;
  }
  return false;
}

/* LLVM cannot copy a module in which one function names a label of another. */
static bool shares_label(LLVMValueRef function) {
  fs_each_block (block, function)
    if (fs_llvm_is_address_taken(block) &&
        is_named_beyond(LLVMBlockAddress(function, block), function))
      return true;
  return false;
}

struct fs_deal fs_deal_functions(struct fs_arena *arena, LLVMModuleRef module) {
  struct fs_assembly assembly = fs_scan_assembly(arena, module);
  fs_ids sizes = {0}; /* 0 for a function that stays */
  uint64_t total = 0, dealt = 0;
  bool whole = fs_binds_helper(&assembly);
  fs_each_function (at, module) {
    uint32_t size = 0;
    fs_each_in_function (instruction, at)
      size++;
    bool movable = is_movable(&assembly, at);
    fs_push(arena, sizes, movable ? size : 0);
    whole |= shares_label(at);
    total += size;
    dealt += movable ? 0 : size;
  }
  uint64_t worth = whole ? 1 : total / FS_PARTITION_INSTRUCTIONS;
  struct fs_deal deal = {(unsigned)fs_min(fs_max(worth, 1), FS_MOST_PARTITIONS),
                         fs_new(arena, unsigned, sizes.count), assembly.import_versions};
  for (fs_id id = 0; id < sizes.count; dealt += sizes.at[id++])
    if (sizes.at[id])
      deal.homes[id] = (unsigned)(dealt * deal.count / fs_max(total, 1));
  return deal;
}
