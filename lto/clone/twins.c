#include "lto/clone/twins.h"

#include "lto/prove/walk.h"

#include <string.h>

static unsigned apart_kind(void) {
  return LLVMGetEnumAttributeKindForName("nomerge", strlen("nomerge"));
}

static void keep_apart(const struct fs_program *program, LLVMValueRef call) {
  LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                           LLVMCreateEnumAttribute(program->context, apart_kind(), 0));
}

void fs_keep_calls_apart(const struct fs_program *program, fs_calls calls) {
  struct fs_arena scratch = {0};
  struct fs_map latest = {0}, varied = {0}; /* by callee */
  fs_each (call, calls) {
    fs_id unit = fs_spec(&program->graph, call->request)->unit, earlier = fs_map_get(&latest, unit);
    if (earlier != FS_NONE && earlier != call->request)
      fs_map_put(&scratch, &varied, unit, 0);
    fs_map_put(&scratch, &latest, unit, call->request);
  }
  fs_each (call, calls)
    if (fs_map_get(&varied, fs_spec(&program->graph, call->request)->unit) != FS_NONE)
      keep_apart(program, call->instruction);
  fs_arena_free(&scratch);
}

/* The block that follows, or the function for all blocks that leave it. */
static uintptr_t sequel_of(LLVMBasicBlockRef block) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
  return LLVMGetNumSuccessors(end) ? (uintptr_t)LLVMGetSuccessor(end, 0)
                                   : (uintptr_t)LLVMGetBasicBlockParent(block);
}

fs_ids fs_parted_callers(struct fs_arena *arena, const struct fs_program *program,
                         const struct fs_spec *spec) {
  fs_ids callers = {0};
  if (fs_region_of(program, spec->unit))
    return callers;
  /* By sequel, a block with a call that the clone could take; and one with a call that it cannot.
   */
  struct fs_map taken = {0}, left = {0}, listed = {0};
  LLVMValueRef original = program->bodies.at[spec->unit]->function;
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
    if (twin != FS_NONE && twin != block && fs_map_get(&listed, caller->unit) == FS_NONE) {
      fs_map_put(arena, &listed, caller->unit, 0);
      fs_push(arena, callers, caller->unit);
    }
    fs_map_put(arena, takes ? &taken : &left, sequel, block);
  }
  return callers;
}

struct fs_sizing fs_begin_sizing_apart(const struct fs_body *caller, LLVMValueRef callee) {
  struct fs_arena scratch = {0};
  fs_vec(LLVMValueRef) calls = {0};
  for (fs_id id = caller->parameter_count; id < caller->node_count; id++) {
    LLVMValueRef call = caller->nodes[id].value;
    if (fs_is_call(&caller->nodes[id]) && LLVMGetCalledValue(call) == callee &&
        !LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, apart_kind())) {
      fs_push(&scratch, calls, call);
      keep_apart(caller->program, call);
    }
  }
  struct fs_sizing sizing = fs_begin_parted_sizing(caller->program, caller->function);
  fs_each (call, calls)
    LLVMRemoveCallSiteEnumAttribute(*call, LLVMAttributeFunctionIndex, apart_kind());
  fs_arena_free(&scratch);
  return sizing;
}
