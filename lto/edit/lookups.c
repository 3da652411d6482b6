#include "lto/edit/edit.h"

#include "lto/bridge/edit.h"

#include <limits.h>

/* Builds a test of whether a byte is in the string. */
static LLVMValueRef is_member(const struct fs_program *program, LLVMBuilderRef builder,
                              struct fs_string_call string, LLVMValueRef byte) {
  char members[UCHAR_MAX + 1] = {0};
  for (size_t i = 0; i < string.length; i++)
    members[(unsigned char)string.bytes[i]] = 1;
  LLVMValueRef rows = LLVMConstStringInContext2(program->context, members, sizeof members, true);
  LLVMValueRef table = fs_add_constant(program->module, "funcspec.members", rows);
  LLVMSetUnnamedAddress(table, LLVMGlobalUnnamedAddr);
  LLVMTypeRef word = LLVMIntPtrTypeInContext(program->context, program->layout);
  LLVMValueRef index = LLVMBuildZExt(builder, byte, word, "");
  LLVMValueRef row = LLVMBuildInBoundsGEP2(builder, LLVMTypeOf(byte), table, &index, 1, "");
  return LLVMBuildIsNotNull(builder, LLVMBuildLoad2(builder, LLVMTypeOf(byte), row, ""), "");
}

/* The result is only compared with null, so any other pointer will do for a match. */
static LLVMValueRef search(const struct fs_program *program, LLVMBuilderRef builder,
                           LLVMValueRef call, struct fs_string_call string) {
  LLVMTypeRef byte_type = LLVMInt8TypeInContext(program->context);
  LLVMValueRef byte = LLVMBuildTrunc(builder, LLVMGetOperand(call, 1), byte_type, "");
  return LLVMBuildIntToPtr(builder, is_member(program, builder, string, byte), LLVMTypeOf(call),
                           "");
}

/* The terminator is no member, so the loop reads no further than the call would. */
static LLVMValueRef span(const struct fs_program *program, LLVMBuilderRef builder,
                         LLVMValueRef call, struct fs_string_call string) {
  LLVMTypeRef byte_type = LLVMInt8TypeInContext(program->context), size_type = LLVMTypeOf(call);
  LLVMBasicBlockRef before = LLVMGetInstructionParent(call), after = fs_llvm_split_block(call),
                    loop = LLVMInsertBasicBlockInContext(program->context, after, "");
  LLVMPositionBuilderAtEnd(builder, before);
  LLVMBuildBr(builder, loop);
  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef length = LLVMBuildPhi(builder, size_type, "");
  LLVMValueRef at =
      LLVMBuildInBoundsGEP2(builder, byte_type, LLVMGetOperand(call, 0), &length, 1, "");
  LLVMValueRef byte = LLVMBuildLoad2(builder, byte_type, at, "");
  LLVMValueRef lengths[] = {LLVMConstNull(size_type),
                            LLVMBuildAdd(builder, length, LLVMConstInt(size_type, 1, false), "")};
  LLVMAddIncoming(length, lengths, (LLVMBasicBlockRef[]){before, loop}, 2);
  LLVMBuildCondBr(builder, is_member(program, builder, string, byte), loop, after);
  return length;
}

static void apply(struct fs_program *program, LLVMValueRef call, struct fs_string_call string,
                  LLVMValueRef constant) {
  /* LLVM does the rest, and turns the search of a very short set into comparisons. */
  enum { MOST_COMPARED_BYTES = 3 };
  LLVMSetOperand(call, string.operand, constant);
  bool searches = string.use == FS_STRING_SEARCHED && string.length > MOST_COMPARED_BYTES;
  if (!searches && string.use != FS_STRING_SPANNED)
    return;
  fs_builder(builder, program->context);
  LLVMPositionBuilderBefore(builder, call);
  fs_replace(call, (searches ? search : span)(program, builder, call, string));
}

fs_lookups fs_find_lookups(const struct fs_walk *walk) {
  fs_lookups lookups = {0};
  for (fs_id id = 0; id < walk->body->node_count; id++) {
    const struct fs_node *node = &walk->body->nodes[id];
    struct fs_string_call string = fs_string_call(walk, node);
    if (string.use && walk->live_blocks[node->block])
      fs_push(walk->arena, lookups, {node->value, fs_operand(walk, node, string.operand), string});
  }
  return lookups;
}

void fs_apply_lookups(struct fs_program *program, fs_lookups lookups) {
  fs_each (lookup, lookups)
    apply(program, lookup->call, lookup->string, lookup->constant);
}
