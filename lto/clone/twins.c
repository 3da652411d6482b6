#include "lto/clone/twins.h"

#include "lto/core/tuning.h"
#include "lto/prove/walk.h"

#include <string.h>

void fs_keep_calls_apart(const struct fs_program *program, fs_calls calls) {
  struct fs_arena scratch = {0};
  struct fs_map latest = {0}, varied = {0}; /* by callee */
  fs_each (call, calls) {
    fs_id unit = fs_spec(&program->graph, call->request)->unit, earlier = fs_map_get(&latest, unit);
    if (earlier != FS_NONE && earlier != call->request)
      fs_map_put(&scratch, &varied, unit, 0);
    fs_map_put(&scratch, &latest, unit, call->request);
  }
  LLVMAttributeRef apart = LLVMCreateEnumAttribute(
      program->context, LLVMGetEnumAttributeKindForName("nomerge", strlen("nomerge")), 0);
  fs_each (call, calls)
    if (fs_map_get(&varied, fs_spec(&program->graph, call->request)->unit) != FS_NONE)
      LLVMAddCallSiteAttribute(call->instruction, LLVMAttributeFunctionIndex, apart);
  fs_arena_free(&scratch);
}

/* The block that follows, or the function for all blocks that leave it. */
static uintptr_t sequel_of(LLVMBasicBlockRef block) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
  return LLVMGetNumSuccessors(end) ? (uintptr_t)LLVMGetSuccessor(end, 0)
                                   : (uintptr_t)LLVMGetBasicBlockParent(block);
}

int64_t fs_parting_bytes(const struct fs_program *program, const struct fs_spec *spec) {
  if (fs_region_of(program, spec->unit))
    return 0;
  /* By sequel, a block with a call that the clone could take; and one with a call that it cannot.
   */
  struct fs_map taken = {0}, left = {0}, parted = {0};
  struct fs_arena scratch = {0};
  LLVMValueRef original = program->bodies.at[spec->unit]->function;
  int64_t bytes = 0;
  fs_each_use (use, original) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    const struct fs_body *caller = call ? fs_body_of(program, fs_function_of(call)) : NULL;
    fs_id node =
        caller && LLVMGetCalledValue(call) == original ? fs_node_of(caller, call) : FS_NONE;
    if (node == FS_NONE)
      continue;
    fs_id request = fs_direct_request(caller, caller->generic, node),
          block = caller->nodes[node].block;
    bool takes = fs_satisfies(fs_spec(&program->graph, request)->binding, spec->binding);
    uintptr_t sequel = sequel_of(LLVMGetInstructionParent(call));
    fs_id twin = fs_map_get(takes ? &left : &taken, sequel);
    if (twin != FS_NONE && twin != block && fs_map_get(&parted, sequel) == FS_NONE) {
      fs_map_put(&scratch, &parted, sequel, 0);
      bytes += FS_PARTED_CALL_BYTES;
    }
    fs_map_put(&scratch, takes ? &taken : &left, sequel, block);
  }
  fs_arena_free(&scratch);
  return bytes;
}
