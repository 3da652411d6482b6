#include "lto/shortcut/fast_path.h"

#include "lto/bridge/edit.h"

#include <llvm-c/DebugInfo.h>

static const char mark[] = "funcspec-shortcut";

/* A format is the last fixed argument. The functions that end in _chk are those of _FORTIFY_SOURCE.
 * __snprintf_chk is left out, as it has two limits. */
const struct fs_shortcut fs_shortcuts[] = {
    {"getc", "ip", &fs_get_byte, .stream = 1},
    {"fgetc", "ip", &fs_get_byte, .stream = 1},
    {"ungetc", "iip", &fs_unget_byte, .stream = 2},
    {"fread", "zpzzp", &fs_get_items, .stream = 4},
    {"fgets", "ppip", &fs_get_line, .stream = 3},
    {"feof", "ip", &fs_test_end, .stream = 1},
    {"ferror", "ip", &fs_test_error, .stream = 1},
    {"putc", "iip", &fs_put_byte, .stream = 2},
    {"fputc", "iip", &fs_put_byte, .stream = 2},
    {"putchar", "ii", .usual = &fs_put_byte},
    {"fwrite", "zpzzp", &fs_put_items, .stream = 4},
    {"fputs", "ipp", &fs_put_string, .stream = 2},
    {"puts", "ip", .usual = &fs_put_string},
    {"printf", "ip.", .usual = &fs_print_to_stream},
    {"__printf_chk", "iip.", .usual = &fs_print_to_stream},
    {"fprintf", "ipp.", &fs_print_to_stream, .stream = 1},
    {"__fprintf_chk", "ipip.", &fs_print_to_stream, .stream = 1},
    {"sprintf", "ipp.", .usual = &fs_print_to_string},
    {"__sprintf_chk", "ipizp.", &fs_print_to_string, .limit = 3},
    {"snprintf", "ipzp.", &fs_print_to_string, .limit = 2},
    {"strcmp", "ipp", .usual = &fs_compare_strings},
    {"strncmp", "ippz", &fs_compare_strings, .limit = 3},
    {"strcasecmp", "ipp", .usual = &fs_compare_caseless},
    {"strncasecmp", "ippz", &fs_compare_caseless, .limit = 3},
    {"__ctype_b_loc", "p", .usual = &fs_find_ctype_table},
    {"__ctype_tolower_loc", "p", .usual = &fs_find_ctype_table},
    {"__ctype_toupper_loc", "p", .usual = &fs_find_ctype_table},
    {0},
};

const struct fs_shortcut *fs_shortcut_at(LLVMValueRef instruction) {
  LLVMValueRef callee = LLVMIsAFunction(fs_callee_of(instruction));
  if (!callee || !LLVMIsDeclaration(callee) || LLVMGetIntrinsicID(callee) ||
      (LLVMIsACallInst(instruction) &&
       LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail))
    return NULL;
  const struct fs_shortcut *shortcut = fs_shortcuts;
  while (shortcut->symbol && strcmp(shortcut->symbol, fs_name(callee)) != 0)
    shortcut++;
  if (!shortcut->symbol)
    return NULL;
  struct fs_fast_path path = fs_path_before(instruction, shortcut);
  return LLVMGetCalledFunctionType(instruction) == fs_spelled_type(&path, shortcut->type) &&
                 fs_has_library(&path) && (!shortcut->usual->fits || shortcut->usual->fits(&path))
             ? shortcut
             : NULL;
}

static bool is_marked(LLVMValueRef instruction) {
  return fs_callee_of(instruction) &&
         LLVMGetCallSiteStringAttribute(instruction, FS_WHOLE, mark, sizeof mark - 1);
}

bool fs_has_marks(LLVMValueRef function) {
  fs_each_in_function (instruction, function)
    if (is_marked(instruction))
      return true;
  return false;
}

void fs_mark_call(LLVMValueRef call, bool marked) {
  (marked ? fs_add_attribute : fs_drop_attribute)(call, FS_WHOLE, mark);
}

/* Returns the block where the two ways meet. */
static LLVMBasicBlockRef split_after(const struct fs_fast_path *path) {
  if (LLVMIsAInvokeInst(path->call)) {
    LLVMBasicBlockRef rest = fs_llvm_split_edge((struct fs_llvm_exit){path->call, 0});
    LLVMMoveBasicBlockAfter(rest, path->slow);
    return rest;
  }
  LLVMBasicBlockRef rest = fs_llvm_split_block(LLVMGetNextInstruction(path->call));
  LLVMPositionBuilderAtEnd(path->builder, path->slow);
  LLVMBuildBr(path->builder, rest);
  return rest;
}

static void build(LLVMValueRef call, const struct fs_shortcut *shortcut) {
  struct fs_fast_path path = fs_path_before(call, shortcut);
  fs_builder(builder, LLVMGetModuleContext(path.module));
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
  LLVMBasicBlockRef before = LLVMGetInstructionParent(call);
  path.builder = builder;
  path.slow = fs_llvm_split_block(call);
  LLVMBasicBlockRef rest = split_after(&path);
  LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, LLVMGetFirstInstruction(rest));
  LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
  LLVMReplaceAllUsesWith(call, result);

  LLVMPositionBuilderAtEnd(builder, before);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
  fs_require_open_gate(&path);
  LLVMValueRef results[] = {shortcut->usual->build(&path), call};
  LLVMBasicBlockRef ways[] = {LLVMGetInstructionParent(LLVMBuildBr(builder, rest)), path.slow};
  LLVMAddIncoming(result, results, ways, 2);
}

void fs_build_shortcuts(LLVMValueRef function) {
  fs_scratch(scratch);
  fs_values calls = {0};
  fs_each_in_function (instruction, function)
    if (is_marked(instruction))
      fs_push(&scratch, calls, instruction);
  fs_each (call, calls) {
    fs_mark_call(*call, false);
    /* In a clone, the optimizer may have made it a call of another kind. */
    const struct fs_shortcut *shortcut = fs_shortcut_at(*call);
    if (shortcut)
      build(*call, shortcut);
  }
}
