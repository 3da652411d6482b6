#include "lto/edit/emit_checks.h"

#include "lto/bridge/edit.h"
#include "lto/core/tuning.h"
#include "lto/guard/late_checks.h"

static unsigned mark_kind(const struct fs_program *program) {
  static const char name[] = "funcspec.late_check";
  return LLVMGetMDKindIDInContext(program->context, name, sizeof name - 1);
}

/* A load's constant, or a call's targets. */
static LLVMValueRef mark_for(const struct fs_hinter *hinter, const struct fs_walk *walk, fs_id id) {
  struct fs_targets targets = fs_few_small_targets(hinter, walk->body, id);
  LLVMValueRef constants[FS_MOST_PROMOTED_TARGETS] = {walk->values[id]};
  for (uint32_t i = 0; i < targets.count; i++)
    constants[i] = targets.at[i]->function;
  return constants[0] ? LLVMMDNodeInContext(walk->body->program->context, constants,
                                            fs_max(targets.count, 1))
                      : NULL;
}

void fs_mark_late_checks(const struct fs_hinter *hinter, const struct fs_walk *walk, bool marked) {
  for (fs_id id = 0; id < walk->body->node_count; id++)
    if (fs_is_checked_late(walk, id))
      LLVMSetMetadata(walk->body->nodes[id].value, mark_kind(walk->body->program),
                      marked ? mark_for(hinter, walk, id) : NULL);
}

static LLVMValueRef test_targets(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef targets) {
  LLVMValueRef any = NULL;
  LLVMPositionBuilderBefore(builder, call);
  for (unsigned i = 0; i < LLVMGetMDNodeNumOperands(targets); i++) {
    LLVMValueRef same =
        LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetCalledValue(call), LLVMGetOperand(targets, i), "");
    any = any ? LLVMBuildOr(builder, any, same, "") : same;
  }
  return any;
}

/* Its callee is known by now to be one of the targets. */
static void promote(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef targets) {
  for (unsigned i = LLVMGetMDNodeNumOperands(targets); i-- > 0;) {
    LLVMValueRef direct = i ? fs_llvm_version_call(call, LLVMGetOperand(targets, i)) : call;
    LLVMPositionBuilderBefore(builder, direct);
    LLVMSetOperand(direct, (unsigned)LLVMGetNumOperands(direct) - 1,
                   LLVMBuildFreeze(builder, LLVMGetOperand(targets, i), ""));
  }
}

bool fs_insert_late_checks(const struct fs_program *program, LLVMValueRef clone,
                           struct fs_arena *arena) {
  fs_values values = {0}, constants = {0}, calls = {0}, targets = {0};
  unsigned kind = mark_kind(program);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(program->context);
  fs_llvm_drop_unreachable(clone);
  fs_each_block (block, clone)
    fs_each_instruction (instruction, block) {
      LLVMValueRef mark = LLVMGetMetadata(instruction, kind);
      if (!mark)
        continue;
      LLVMSetMetadata(instruction, kind, NULL);
      bool load = LLVMIsALoadInst(instruction);
      fs_push(arena, values, load ? instruction : test_targets(builder, instruction, mark));
      fs_push(arena, constants,
              load ? LLVMGetOperand(mark, 0)
                   : LLVMConstAllOnes(LLVMInt1TypeInContext(program->context)));
      if (!load) {
        fs_push(arena, calls, instruction);
        fs_push(arena, targets, mark);
      }
    }
  if (values.count)
    fs_llvm_fork(values.at, constants.at, values.count);
  for (uint32_t i = 0; i < calls.count; i++)
    promote(builder, calls.at[i], targets.at[i]);
  LLVMDisposeBuilder(builder);
  return values.count;
}
