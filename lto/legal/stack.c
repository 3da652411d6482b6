#include "lto/legal/legal.h"

#include "lto/bridge/values.h"

#include <stdlib.h>
#include <string.h>

/* These are part of the promise in docs/safety.md, and so are not in tuning.h. */
enum { RECURSION_SLACK_BYTES = 64, PAGE_BYTES = 4096, GROWTH_SHARE = 8, STACK_ALIGNMENT = 16 };

static fs_id node_of_type(struct fs_call_graph *graph, struct fs_arena *arena, LLVMTypeRef type) {
  if (!fs_map_has(&graph->types, (uintptr_t)type)) {
    fs_map_put(arena, &graph->types, (uintptr_t)type, graph->callees.count);
    fs_push(arena, graph->callees, {0});
  }
  return fs_map_get(&graph->types, (uintptr_t)type);
}

/* LLVM gives `nofree` to the library functions that it knows, unless they run the program's code.
 */
static bool may_call_back(LLVMValueRef callee) {
  return LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee) && !fs_has(callee, "nofree") &&
         !fs_has(callee, "nocallback") && (fs_llvm_writes(callee) & FS_LLVM_WRITES_OTHER);
}

static fs_id outside(struct fs_call_graph *graph, struct fs_program *program) {
  return node_of_type(graph, &program->arena, LLVMVoidTypeInContext(program->context));
}

static fs_ids callees_of(struct fs_call_graph *graph, struct fs_program *program,
                         LLVMValueRef function, struct fs_arena *arena) {
  fs_ids callees = {0};
  fs_each_in_function (call, function) {
    LLVMValueRef callee = fs_callee_of(call);
    if (!callee)
      continue;
    if (LLVMIsAGlobalAlias(callee))
      callee = LLVMAliasGetAliasee(callee);
    if (!LLVMIsAFunction(callee) && !LLVMIsAInlineAsm(callee))
      fs_push(arena, callees,
              node_of_type(graph, &program->arena, LLVMGetCalledFunctionType(call)));
    if (LLVMIsAFunction(callee) && may_call_back(callee))
      fs_push(arena, callees, outside(graph, program));
    for (unsigned i = 0; i <= LLVMGetNumArgOperands(call); i++) {
      const struct fs_body *named = fs_body_of(program, i ? LLVMGetOperand(call, i - 1) : callee);
      if (named)
        fs_push(arena, callees, named->unit);
    }
  }
  return callees;
}

static void build(struct fs_call_graph *graph, struct fs_program *program) {
  struct fs_arena *arena = &program->arena;
  fs_each (body, program->bodies)
    fs_push(arena, graph->callees, {0});
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    fs_ids callees = callees_of(graph, program, body->function, arena);
    graph->callees.at[body->unit] = callees;
    if (!fs_is_address_taken(body->function) && fs_is_local(body->function))
      continue;
    fs_id type = node_of_type(graph, arena, LLVMGlobalGetValueType(body->function));
    fs_push(arena, graph->callees.at[type], body->unit);
    fs_id unseen = outside(graph, program);
    if (strcmp(fs_name(body->function), "main") != 0)
      fs_push(arena, graph->callees.at[unseen], body->unit);
  }
}

/* Whether `code`, which is `host` or a clone of it, may lead to another call of `host`. */
static bool may_recur(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef code) {
  if (fs_has(host->function, "norecurse"))
    return false;
  if (!graph)
    return true;
  if (!graph->callees.count)
    build(graph, host->program);
  fs_scratch(scratch);
  fs_ids pending = callees_of(graph, host->program, code, &scratch);
  bool *reached = fs_new(&scratch, bool, graph->callees.count);
  while (pending.count && !reached[host->unit]) {
    fs_id node = fs_pop(pending);
    for (uint32_t i = 0; !reached[node] && i < graph->callees.at[node].count; i++)
      fs_push(&scratch, pending, graph->callees.at[node].at[i]);
    reached[node] = true;
  }
  return reached[host->unit];
}

bool fs_fits_stack(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef code,
                   int64_t before_bytes, int64_t after_bytes) {
  int64_t growth = after_bytes - before_bytes;
  return growth <= fs_max(PAGE_BYTES, before_bytes / GROWTH_SHARE) &&
         (growth <= before_bytes / 2 + RECURSION_SLACK_BYTES || !may_recur(graph, host, code));
}

/* An array of unknown length counts as a page. So does a slot that has the frame realigned, since
 * such a frame makes no tail call. */
static int64_t slot_bytes(const struct fs_body *body) {
  int64_t bytes = 0;
  fs_each_node (node, body) {
    if (node->opcode != LLVMAlloca)
      continue;
    LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(node->value, 0));
    if (!count || LLVMConstIntGetZExtValue(count) > PAGE_BYTES ||
        LLVMGetAlignment(node->value) > STACK_ALIGNMENT)
      bytes += PAGE_BYTES;
    else
      bytes += LLVMConstIntGetSExtValue(count) *
               fs_bytes_of(body->program, LLVMGetAllocatedType(node->value));
  }
  return bytes;
}

bool fs_has_stack_for(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef clone,
                      const struct fs_body *callee) {
  return fs_fits_stack(graph, host, clone, 0, slot_bytes(callee));
}

bool fs_draws_frame_warning(LLVMValueRef function, int64_t frame_bytes) {
  const char *most = fs_setting_of(function, "warn-stack-size");
  return *most && frame_bytes > strtoll(most, NULL, 10);
}
