#include "lto/legal/legal.h"

#include "lto/bridge/values.h"

bool fs_looks_at_frame(const struct fs_node *node) {
  if (node->opcode != LLVMCall)
    return false;
  fs_each_word (intrinsic, "llvm.returnaddress", "llvm.addressofreturnaddress", "llvm.frameaddress",
                "llvm.sponentry", "llvm.stackaddress", "llvm.eh.dwarf.cfa", "llvm.eh.unwind.init",
                "llvm.eh.return", "llvm.read_register", "llvm.read_volatile_register",
                "llvm.write_register", "llvm.stackprotector", "llvm.hwasan")
    if (fs_calls_named(node->value, intrinsic))
      return true;
  return false;
}

bool fs_points_into_frame(const struct fs_node *node) {
  return node->opcode == LLVMAlloca || fs_looks_at_frame(node);
}

static bool is_tied_to_frame(const struct fs_region *region, const struct fs_node *node) {
  if (LLVMGetTypeKind(LLVMTypeOf(node->value)) == LLVMTokenTypeKind)
    return true;
  /* What is allocated must not outlive the clone, nor may the clone free its host's. */
  if (node->opcode == LLVMAlloca || fs_calls_named(node->value, "llvm.stacksave"))
    return !region->tail;
  if (fs_calls_named(node->value, "llvm.stackrestore")) {
    fs_id saved = node->operands[0];
    return saved == FS_NONE || !fs_in_region(region, saved) ||
           !fs_calls_named(region->body->nodes[saved].value, "llvm.stacksave");
  }
  /* Type numbers mean something only beside the landing pad that they are compared with. */
  if (fs_calls_named(node->value, "llvm.eh.typeid.for"))
    return !region->tail || region->after_unwind;
  if (node->opcode == LLVMResume)
    return region->after_unwind;
  return fs_looks_at_frame(node);
}

/* An exception that lands in a clone must be dealt with there. Its type has another number in the
 * host, and the code generator drops a `resume` that none of the host's own pads leads to. */
static bool leaves_while_unwinding(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  if (region->tail || !LLVMHasPersonalityFn(body->function))
    return false;
  fs_scratch(scratch);
  bool *reached = fs_new(&scratch, bool, body->block_count), leaves = false;
  fs_ids pending = {0};
  fs_each (block, region->blocks)
    if (fs_terminator(body, *block)->opcode == LLVMInvoke)
      fs_push(&scratch, pending,
              fs_block_of(body, LLVMGetUnwindDest(fs_terminator(body, *block)->value)));
  while (pending.count && !leaves) {
    fs_id block = fs_pop(pending);
    for (fs_id edge = body->blocks[block].first_edge;
         !reached[block] && edge < body->blocks[block].end_edge; edge++) {
      leaves |= fs_leaves_region(region, edge);
      fs_push(&scratch, pending, body->edges.at[edge].to);
    }
    reached[block] = true;
  }
  return leaves;
}

/* Whether the node is a call that can replace its function's frame, and may lead back to it. */
static bool is_onward_jump(const struct fs_body *body, fs_id id) {
  const struct fs_node *call = &body->nodes[id], *next = call + 1;
  if (call->opcode != LLVMCall || !fs_is_real_call(call) || !LLVMIsTailCall(call->value))
    return false;
  if (next->opcode == LLVMBr && !fs_is_choice(next))
    next =
        &body->nodes[body->blocks[body->edges.at[body->blocks[call->block].first_edge].to].first];
  while (next->opcode == LLVMPHI || fs_calls_named(next->value, "llvm.lifetime"))
    next++;
  const struct fs_body *callee = fs_body_of(body->program, LLVMGetCalledValue(call->value));
  return next->opcode == LLVMRet &&
         (callee ? fs_body_unit(callee)->cycle == fs_body_unit(body)->cycle
                 : call->operands[fs_callee_operand(call)] != FS_NONE);
}

bool fs_jumps_onward(const struct fs_region *region) {
  fs_each_in_region (id, region)
    if (is_onward_jump(region->body, id))
      return true;
  return false;
}

bool fs_takes_only_registers(const struct fs_program *program, LLVMValueRef function) {
  /* The fewest among the conventions of x86-64, AArch64 and RISC-V 64; and Arm's. */
  unsigned registers = LLVMPointerSize(program->layout) == 8 ? 6 : 4, words = 0, floats = 0;
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
    if (!fs_is_scalar(type))
      return false;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    ++*(kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ? &floats : &words);
  }
  return words <= registers && floats <= registers;
}

bool fs_indexes_global(LLVMValueRef pointer) {
  LLVMValueRef base = pointer;
  while (LLVMIsAGetElementPtrInst(base) || LLVMIsAAddrSpaceCastInst(base) ||
         fs_calls_named(base, "llvm.threadlocal.address"))
    base = LLVMGetOperand(base, 0);
  return base != pointer && LLVMIsAConstant(base);
}

static bool must_pass_global(const struct fs_region *region, fs_id id) {
  return id != FS_NONE && fs_indexes_global(region->body->nodes[id].value) &&
         !fs_contains(region->derived, id);
}

enum fs_reason fs_judge_region(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  if (leaves_while_unwinding(region) || (!region->tail && fs_jumps_onward(region)))
    return FS_REASON_FRAME;
  fs_each (id, region->derived)
    for (uint32_t i = 0; i < body->nodes[*id].operand_count; i++)
      if (must_pass_global(region, body->nodes[*id].operands[i]))
        return FS_REASON_FRAME;
  fs_each_in_region (id, region)
    if (is_tied_to_frame(region, &body->nodes[id]))
      return FS_REASON_FRAME;
  fs_each (block, region->blocks) {
    uint8_t opcode = fs_terminator(body, *block)->opcode;
    fs_each_edge (edge, &body->blocks[*block])
      if (opcode != LLVMBr && opcode != LLVMSwitch && fs_leaves_region(region, edge))
        return FS_REASON_FRAME;
  }
  fs_each (input, region->inputs) {
    const struct fs_node *node = &body->nodes[*input];
    if (!fs_llvm_is_fixed_size(LLVMTypeOf(node->value)) ||
        !fs_dominates(body, node->block, body->nodes[region->start].block))
      return FS_REASON_FRAME;
  }
  fs_each (output, region->outputs)
    if (!fs_llvm_is_fixed_size(LLVMTypeOf(body->nodes[*output].value)))
      return FS_REASON_FRAME;
  return FS_REASON_ALLOWED;
}

/* A stack slot or a token cannot be merged by a phi, so neither may be defined in both copies. */
bool fs_may_fork(const struct fs_node *node, bool after_load) {
  if (node->opcode == LLVMAlloca)
    return !node->block && !after_load;
  return LLVMGetTypeKind(LLVMTypeOf(node->value)) != LLVMTokenTypeKind;
}

static bool is_other_object(LLVMValueRef object, LLVMValueRef pointer) {
  return object != pointer && (LLVMIsAArgument(object) || LLVMIsAConstant(object) ||
                               LLVMIsALoadInst(object) || fs_llvm_is_identified_object(object));
}

bool fs_may_lead_to(LLVMValueRef value, LLVMValueRef object) {
  return !fs_holds_only_numbers(LLVMTypeOf(value)) &&
         !(fs_is_pointer(value) && fs_llvm_all_objects(value, is_other_object, object));
}

bool fs_is_sole_handle(const struct fs_body *body, fs_id id, fs_values others) {
  LLVMValueRef pointer = body->nodes[id].value;
  bool own_object = id < body->parameter_count
                        ? fs_attribute(body->function, id + 1, "noalias") != NULL
                        : body->nodes[id].opcode == LLVMAlloca;
  if (!own_object || fs_llvm_may_be_captured(pointer))
    return false;
  fs_each (other, others)
    if (*other != pointer && fs_may_lead_to(*other, pointer))
      return false;
  return true;
}
