#include "lto/clone/specialize.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/trial/compile.h"
#include "lto/bridge/values.h"
#include "lto/bridge/vectors.h"
#include "lto/core/tuning.h"
#include "lto/edit/edit.h"
#include "lto/heat/weights.h"
#include "lto/hints/demand.h"
#include "lto/legal/legal.h"
#include "lto/profile/use.h"

/* Once a pointer is replaced by its constant, the seeds about its memory take that as base. */
static void rebase_seeds(struct fs_trial *trial) {
  struct fs_seeds *seeds = &trial->seeds;
  for (uint32_t i = 0; i < seeds->list.count; i++) {
    struct fs_seed seed = seeds->list.at[i];
    LLVMValueRef pointer = LLVMIsAConstant(seed.base);
    fs_each (other, seeds->list)
      if (!other->in_memory && other->base == seed.base && !seeds->tested_address)
        pointer = other->constant;
    if (!seed.in_memory || !pointer)
      continue;
    struct fs_llvm_address address = fs_llvm_address(trial->program->llvm, pointer);
    seeds->list.at[i].base = address.base;
    seeds->list.at[i].offset += address.offset;
  }
}

static const struct fs_walk *walk_clone(struct fs_trial *trial) {
  fs_llvm_drop_unreachable(trial->copy.function);
  fs_llvm_forget(trial->program->llvm, trial->copy.function);
  struct fs_body *body = fs_index(trial->program, trial->copy.arena, trial->copy.function);
  fs_distrust_calls(body);
  fs_find_demand(&trial->analysis->hinter, body);
  return trial->copy.walk = fs_walk(body, NULL, trial->seeds, trial->copy.arena);
}

/* Whether to try inlining a call. LLVM's inliner saw it, but without the binding's constants. */
static bool may_inline_now(const struct fs_trial *trial, const struct fs_walk *walk, fs_id id) {
  const struct fs_node *call = &walk->body->nodes[id];
  const struct fs_graph *graph = &trial->program->graph;
  if (walk->requests[id] == FS_NONE)
    return false;
  const struct fs_spec *request = fs_spec(graph, walk->requests[id]);
  const struct fs_body *callee = trial->program->bodies.at[request->unit];
  bool told = false;
  for (uint32_t i = 0; i < call->operand_count; i++)
    told |= fs_is_bound(walk, call, i);
  fs_each (fact, request->binding)
    told |= fs_slot_cell(callee, fact->slot) != NULL;
  return told && callee->size_cost <= FS_MOST_INLINE_COST &&
         !fs_unit_of(graph, trial->copy.spec->id)->shrink_only &&
         !fs_needs_its_guards(graph, request) &&
         fs_entered(trial->program, call->value, callee->function) &&
         fs_may_redirect(call->value, callee) && fs_may_inline(walk->body, callee) &&
         fs_body_unit(callee)->cycle != fs_unit_of(graph, trial->copy.spec->id)->cycle &&
         fs_has_stack_for(trial->call_graph, fs_host_of(trial->program, trial->copy.spec->unit),
                          trial->copy.function, callee);
}

/* Vets the metadata and pins the floats: of the original's code, and again after each inlining. */
static void make_safe(const struct fs_trial *trial) {
  fs_vet_metadata(trial->program, trial->copy.function);
  fs_pin_floats(trial->program, trial->copy.function);
}

/* Puts the walk's constants into the clone. Returns whether another walk could find more. */
static bool specialize_once(struct fs_trial *trial, bool may_inline) {
  make_safe(trial);
  const struct fs_walk *walk = walk_clone(trial);
  const struct fs_body *body = walk->body;
  fs_values calls = {0};
  const struct fs_unrolling *unrolling = fs_foresee_unrolling(&trial->analysis->heat, walk);
  fs_release_loops(body, unrolling);
  for (fs_id id = 0; may_inline && id < body->node_count; id++)
    if (may_inline_now(trial, walk, id))
      fs_push(trial->copy.arena, calls, body->nodes[id].value);
  fs_lookups lookups = fs_find_lookups(walk);
  bool changed = false;
  for (fs_id id = 0; id < body->node_count; id++) {
    LLVMValueRef value = body->nodes[id].value;
    if (!fs_may_substitute(walk, walk->values[id]))
      continue;
    changed |= LLVMGetFirstUse(value) && LLVMIsAGlobalVariable(fs_llvm_object(walk->values[id]));
    LLVMReplaceAllUsesWith(value, walk->values[id]);
  }
  rebase_seeds(trial);
  fs_apply_lookups(trial->program, lookups);
  fs_drop_signs(trial->program, body->function);
  fs_each (call, calls) {
    fs_llvm_forget(trial->program->llvm, body->function);
    const struct fs_body *callee = fs_body_of(trial->program, LLVMGetCalledValue(*call));
    fs_lent_weights lent = callee
                               ? fs_lend_weights(&trial->analysis->heat, callee, trial->copy.arena)
                               : (fs_lent_weights){0};
    changed |=
        fs_llvm_inline(trial->program->llvm, *call, callee && !fs_has_inexact_intrinsic(callee));
    fs_take_back_weights(lent);
  }
  return may_inline && (fs_peel_patterns(body, unrolling) || changed);
}

void fs_specialize(struct fs_trial *trial) {
  const struct fs_spec *spec = trial->copy.spec;
  /* Deferred loops are vectorized first. Unrolled first, a short loop of known length would lose
   * the overlap test that lets it be packed. */
  if (!fs_region_of(trial->program, spec->unit) && !fs_binds_kind(spec->binding, FS_CPU) &&
      fs_llvm_is_deferred(trial->copy.function)) {
    make_safe(trial);
    fs_llvm_finish(trial->program->llvm, trial->copy.function);
  }
  for (int round = 0; specialize_once(trial, round < FS_MOST_INLINE_ROUNDS);)
    round++;
  fs_vet_restrict(trial->program, trial->copy.function);
  fs_separate_variables(trial->program, trial->copy.function);
  walk_clone(trial);
}

static void vet_stand_in(void *program, LLVMValueRef stand_in, LLVMValueRef real) {
  fs_vet_stand_in(program, stand_in, real);
  fs_hide_if_inexact(stand_in);
}

void fs_optimize_clone(struct fs_trial *trial) {
  fs_llvm_reroll(trial->program->llvm, trial->copy.function);
  fs_llvm_optimize(trial->program->llvm, trial->copy.function, vet_stand_in, trial->program);
  fs_keep_library_zeros(trial->copy.function);
  fs_keep_selects(trial->program, trial->copy.function);
  walk_clone(trial);
}
