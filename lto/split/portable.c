#include "lto/split/portable.h"

#include "lto/bridge/values.h"
#include "lto/ir/values.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static uint64_t hash_text(uint64_t seed, const char *text) {
  return fs_hash(seed, text, strlen(text));
}

/* Whether a module flag leaves code alone. One listed with a value does so only at that value,
 * which is what a module without the flag assumes. */
static bool is_harmless(const char *flag) {
  static const char *const harmless[] = {"CG Profile",
                                         "Debug Info Version",
                                         "Dwarf Version",
                                         "EnableSplitLTOUnit",
                                         "PIC Level",
                                         "PIE Level",
                                         "ProfileSummary",
                                         "ThinLTO",
                                         "UnifiedLTO",
                                         "Virtual Function Elim",
                                         "debug-info-assignment-tracking",
                                         "frame-pointer",
                                         "uwtable",
                                         "wchar_size=4"};
  for (size_t i = 0; i < COUNT(harmless); i++) {
    size_t length = strlen(harmless[i]);
    if (!strncmp(flag, harmless[i], length) && (!flag[length] || flag[length] == '='))
      return true;
  }
  return false;
}

/* A flag's value as text. It is empty for a list, which a merge would join. */
static const char *text_of(struct fs_arena *arena, LLVMValueRef metadata) {
  unsigned length;
  const char *string = LLVMGetMDString(metadata, &length);
  if (string)
    return fs_format(arena, "%.*s", (int)length, string);
  return LLVMIsAValueAsMetadata(metadata) && LLVMIsAConstantInt(LLVMGetOperand(metadata, 0))
             ? fs_format(arena, "%llu", LLVMConstIntGetZExtValue(LLVMGetOperand(metadata, 0)))
             : "";
}

uint64_t fs_hash_module_flags(LLVMModuleRef module) {
  const char *triple = LLVMGetTarget(module);
  uint64_t hash = hash_text(fs_hash(0, triple, strcspn(triple, "-")), LLVMGetDataLayoutStr(module));
  fs_scratch(scratch);
  size_t count, length;
  LLVMModuleFlagEntry *flags = LLVMCopyModuleFlagsMetadata(module, &count);
  for (unsigned i = 0; i < count; i++) {
    const char *key = LLVMModuleFlagEntriesGetKey(flags, i, &length);
    LLVMValueRef value = LLVMMetadataAsValue(LLVMGetModuleContext(module),
                                             LLVMModuleFlagEntriesGetMetadata(flags, i));
    const char *flag = fs_format(&scratch, "%.*s=%s", (int)length, key, text_of(&scratch, value));
    hash += is_harmless(flag) ? 0 : hash_text(0, flag);
  }
  LLVMDisposeModuleFlagsMetadata(flags);
  return hash;
}

/* The local names that the assembly mentions count too. Code that moves in may bring a global of
 * the same name, and LLVM would then rename the local one but not the assembly's use of it. */
uint32_t fs_hash_module_settings(const struct fs_assembly *assembly) {
  uint64_t hash = hash_text(fs_hash_module_flags(assembly->module), assembly->import_versions);
  for (fs_id id = 0; id < assembly->words.keys.count; id++) {
    struct fs_key word = assembly->words.keys.at[id];
    LLVMValueRef global = fs_llvm_assembly_global(assembly->module, word.data, word.bytes);
    if (fs_assembly_binds_word(assembly, id) || (global && fs_is_local(global)))
      hash += fs_hash(0, word.data, word.bytes);
  }
  if (fs_binds_helper(assembly) || assembly->includes_file) {
    size_t length;
    const char *text = LLVMGetModuleInlineAsm(assembly->module, &length);
    hash = fs_hash(hash, text, length);
  }
  return (uint32_t)hash;
}

bool fs_binds_helper(const struct fs_assembly *assembly) {
  static const char *const prefixes[] = {"mem", "bcmp", "__", "_Unwind_"};
  for (fs_id id = 0; id < assembly->words.keys.count; id++) {
    struct fs_key word = assembly->words.keys.at[id];
    for (size_t i = 0; fs_assembly_binds_word(assembly, id) && i < COUNT(prefixes); i++)
      if (word.bytes >= strlen(prefixes[i]) && !memcmp(word.data, prefixes[i], strlen(prefixes[i])))
        return true;
  }
  return false;
}

static bool has_tied_operand(const struct fs_assembly *assembly, LLVMValueRef user) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    LLVMValueRef operand = LLVMGetOperand(user, (unsigned)i);
    if (LLVMIsAInlineAsm(operand) ? !fs_may_move_assembly(assembly, operand)
        : LLVMIsAGlobalValue(operand)
            ? fs_assembly_binds(assembly, fs_assembly_name(operand))
            : LLVMIsAConstant(operand) && has_tied_operand(assembly, operand))
      return true;
  }
  return false;
}

bool fs_is_tied_by_assembly(const struct fs_assembly *assembly, LLVMValueRef global) {
  if (!assembly->words.keys.count)
    return false;
  if (fs_assembly_binds(assembly, fs_assembly_name(global)) || has_tied_operand(assembly, global))
    return true;
  if (LLVMIsAFunction(global))
    fs_each_in_function (instruction, global)
      if (has_tied_operand(assembly, instruction))
        return true;
  return false;
}
