#include "lto/shortcut/fast_path.h"

#include "lto/bridge/values.h"
#include "lto/heat/weights.h"

/* The functions that a shortcut may add a call of. */
static const struct import {
  const char *symbol, *type;
} imports[] = {{"strlen", "zp"}, {"memchr", "ppiz"}, {"memcpy", "pppz"}, {"memset", "ppiz"}, {0}};

static const struct import *import_named(const char *symbol) {
  const struct import *import = imports;
  while (import->symbol && strcmp(import->symbol, symbol) != 0)
    import++;
  return import;
}

bool fs_shortcuts_may_call(const char *symbol) {
  return import_named(symbol)->symbol;
}

struct fs_fast_path fs_path_before(LLVMValueRef call, const struct fs_shortcut *shortcut) {
  LLVMModuleRef module = LLVMGetGlobalParent(fs_function_of(call));
  LLVMContextRef context = LLVMGetModuleContext(module);
  return (struct fs_fast_path){
      shortcut,
      call,
      module,
      .byte = LLVMInt8TypeInContext(context),
      .word = LLVMIntPtrTypeInContext(context, LLVMGetModuleDataLayout(module)),
      .pointer = LLVMPointerTypeInContext(context, 0)};
}

LLVMTypeRef fs_spelled_type(const struct fs_fast_path *path, const char *spelling) {
  unsigned count = (unsigned)strcspn(spelling, ".");
  LLVMTypeRef types[count + 1], integer = LLVMInt32TypeInContext(LLVMGetTypeContext(path->byte));
  for (unsigned i = 0; i <= count; i++)
    types[i] = spelling[i] == 'i' ? integer : spelling[i] == 'z' ? path->word : path->pointer;
  return LLVMFunctionType(types[0], types + 1, count - 1, spelling[count] == '.');
}

LLVMBasicBlockRef fs_add_block(const struct fs_fast_path *path) {
  return LLVMInsertBasicBlockInContext(LLVMGetTypeContext(path->byte), path->slow, "");
}

void fs_require(const struct fs_fast_path *path, LLVMValueRef condition) {
  if (condition == LLVMConstAllOnes(LLVMTypeOf(condition)))
    return;
  LLVMBasicBlockRef holds = fs_add_block(path);
  fs_set_weights(LLVMBuildCondBr(path->builder, condition, holds, path->slow),
                 (uint64_t[]){1000, 1}, 2);
  LLVMPositionBuilderAtEnd(path->builder, holds);
}

void fs_require_order(const struct fs_fast_path *path, LLVMValueRef left, LLVMIntPredicate order,
                      LLVMValueRef right) {
  fs_require(path, LLVMBuildICmp(path->builder, order, left, right, ""));
}

LLVMValueRef fs_word(const struct fs_fast_path *path, int64_t number) {
  return LLVMConstInt(path->word, (uint64_t)number, true);
}

LLVMValueRef fs_advance(const struct fs_fast_path *path, LLVMValueRef pointer, LLVMValueRef bytes) {
  return LLVMBuildGEP2(path->builder, path->byte, pointer, &bytes, 1, "");
}

LLVMValueRef fs_bytes_between(const struct fs_fast_path *path, LLVMValueRef from, LLVMValueRef to) {
  LLVMValueRef start = LLVMBuildPtrToInt(path->builder, from, path->word, "");
  return LLVMBuildSub(path->builder, LLVMBuildPtrToInt(path->builder, to, path->word, ""), start,
                      "");
}

LLVMValueRef fs_load_byte(const struct fs_fast_path *path, LLVMValueRef pointer) {
  return LLVMBuildLoad2(path->builder, path->byte, pointer, "");
}

LLVMValueRef fs_least(const struct fs_fast_path *path, LLVMValueRef a, LLVMValueRef b) {
  return LLVMBuildSelect(path->builder, LLVMBuildICmp(path->builder, LLVMIntULT, a, b, ""), a, b,
                         "");
}

void fs_copy_bytes(const struct fs_fast_path *path, LLVMValueRef to, LLVMValueRef from,
                   LLVMValueRef count) {
  LLVMBuildMemCpy(path->builder, to, 1, from, 1, count);
}

LLVMValueRef fs_as_result(const struct fs_fast_path *path, LLVMValueRef number) {
  return LLVMBuildIntCast2(path->builder, number, LLVMTypeOf(path->call), false, "");
}

/* Whether the name is free, or only declared as what `is_kind` accepts. */
static bool is_left_to_library(LLVMModuleRef module, const char *name,
                               LLVMValueRef (*is_kind)(LLVMValueRef)) {
  LLVMValueRef global = fs_llvm_assembly_global(module, name, strlen(name));
  return !global || (is_kind(global) && LLVMIsDeclaration(global));
}

bool fs_has_library(const struct fs_fast_path *path) {
  for (const struct import *import = imports; import->symbol; import++)
    if (!is_left_to_library(path->module, import->symbol, LLVMIsAFunction))
      return false;
  return is_left_to_library(path->module, "_dl_find_object", LLVMIsAFunction) &&
         is_left_to_library(path->module, "stdout", LLVMIsAGlobalVariable) &&
         is_left_to_library(path->module, "__libc_single_threaded", LLVMIsAGlobalVariable);
}

LLVMValueRef fs_call_library(const struct fs_fast_path *path, const char *symbol,
                             LLVMValueRef *arguments) {
  LLVMTypeRef type = fs_spelled_type(path, import_named(symbol)->type);
  LLVMValueRef function = LLVMGetNamedFunction(path->module, symbol);
  if (!function) {
    function = LLVMAddFunction(path->module, symbol, type);
    fs_add_attribute(function, FS_WHOLE, "nounwind");
    fs_copy_attribute(function, fs_callee_of(path->call), "nonlazybind");
  }
  return LLVMBuildCall2(path->builder, type, function, arguments, LLVMCountParamTypes(type), "");
}

LLVMValueRef fs_declare_variable(const struct fs_fast_path *path, const char *symbol,
                                 LLVMTypeRef type) {
  LLVMValueRef variable = LLVMGetNamedGlobal(path->module, symbol);
  return variable ? variable : LLVMAddGlobal(path->module, type, symbol);
}
