#include "lto/propose/savings.h"

#include "lto/core/tuning.h"
#include "lto/legal/legal.h"
#include "lto/prove/walk.h"

/* The operand's magnitude, if the walk made it a known integer; else 0. */
static uint64_t bound_number(const struct fs_walk *walk, const struct fs_node *node,
                             uint32_t index) {
  LLVMValueRef constant = fs_is_bound(walk, node, index) ? fs_operand(walk, node, index) : NULL;
  return constant && LLVMIsAConstantInt(constant) && fs_is_scalar(LLVMTypeOf(constant))
             ? LLVMConstIntGetZExtValue(constant)
             : 0;
}

static bool is_power_of_two(uint64_t number) {
  return number && !(number & (number - 1));
}

const struct fs_body *fs_inlined_by(const struct fs_walk *walk, const struct fs_node *call) {
  const struct fs_program *program = walk->body->program;
  if (!fs_is_call(call) || !fs_is_bound(walk, call, fs_callee_operand(call)))
    return NULL;
  const struct fs_body *callee =
      fs_entered(program, call->value, fs_operand(walk, call, fs_callee_operand(call)));
  return callee && fs_is_expected_to_inline(call->value, callee) ? callee : NULL;
}

static double saving_of_call(const struct fs_walk *walk, const struct fs_node *call) {
  if (fs_string_call(walk, call).use)
    return FS_STRING_CALL_CYCLES;
  if (fs_calls_named(call->value, "llvm.powi.") && fs_is_bound(walk, call, 1))
    return FS_POWER_CALL_CYCLES;
  fs_id length = fs_length_operand(call);
  if (length != FS_NONE && fs_is_bound(walk, call, length))
    return bound_number(walk, call, length) <= FS_SHORT_COPY_BYTES ? FS_COPY_CALL_CYCLES : 0;
  if (!fs_is_bound(walk, call, fs_callee_operand(call)))
    return 0;
  return FS_INDIRECT_CYCLES + (fs_inlined_by(walk, call) ? FS_CALL_CYCLES : 0);
}

/* Whether the walk fixes a vector's lane or shift, which else takes memory or lane-by-lane code. */
static bool steers_lanes(const struct fs_walk *walk, const struct fs_node *node) {
  if (node->opcode == LLVMExtractElement || node->opcode == LLVMInsertElement)
    return fs_is_bound(walk, node, node->operand_count - 1);
  return (node->opcode == LLVMShl || node->opcode == LLVMLShr || node->opcode == LLVMAShr) &&
         fs_is_bound(walk, node, 1) && fs_is_vector_of_numbers(LLVMTypeOf(node->value));
}

double fs_saving_of(const struct fs_walk *walk, const struct fs_node *node, double cycles) {
  if (steers_lanes(walk, node))
    return fs_max(cycles - FS_CYCLES_PER_COST, 0);
  if (fs_is_division(node) && fs_is_bound(walk, node, 1))
    return cycles - (is_power_of_two(bound_number(walk, node, 1)) ? FS_CYCLES_PER_COST
                                                                  : FS_MAGIC_DIVIDE_CYCLES);
  if (node->opcode == LLVMMul && (is_power_of_two(bound_number(walk, node, 0)) ||
                                  is_power_of_two(bound_number(walk, node, 1))))
    return cycles - FS_CYCLES_PER_COST;
  return fs_is_call(node) ? saving_of_call(walk, node) : 0;
}

bool fs_folds_away(const struct fs_walk *walk, fs_id id) {
  const struct fs_node *node = &walk->body->nodes[id];
  if (fs_is_choice(node))
    return fs_is_bound(walk, node, 0);
  if (walk->values[id])
    return !node->writes;
  return node->pure && fs_fold(walk, node);
}
