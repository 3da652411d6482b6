#include "lto/facts/late_check.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/core/tuples.h"
#include "lto/facts/kinds.h"
#include "lto/facts/stages.h"
#include "lto/guard/guard.h"
#include "lto/hints/secrets.h"
#include "lto/ir/describe.h"
#include "lto/ir/region.h"
#include "lto/ir/slots.h"
#include "lto/legal/legal.h"
#include "lto/profile/use.h"

static bool is_worth_checking(const struct fs_hinter *hinter, const struct fs_body *body,
                              fs_id id) {
  const struct fs_node *load = &body->nodes[id];
  return load->opcode == LLVMLoad && load->want == FS_STRONG && fs_is_plain_access(load) &&
         fs_is_scalar(LLVMTypeOf(load->value)) && fs_node_has_hint(hinter, body, id) &&
         fs_is_public(hinter, body, id);
}

static bool may_check_for(const struct fs_program *program, LLVMValueRef constant) {
  return constant && !LLVMIsAConstantFP(constant) && !fs_is_ambiguous_address(program, constant) &&
         fs_may_test_for(program, constant);
}

/* The one value of a hint, or of those of its values that were set with `anchor`'s; or null. */
static LLVMValueRef sole_value(const struct fs_program *program, struct fs_hint hint,
                               const struct fs_hint *anchor, fs_id anchored) {
  fs_id sole = FS_NONE;
  fs_each (seen, hint.values) {
    bool counts = !anchor;
    if (anchor)
      fs_each (other, anchor->values)
        counts |=
            other->value == anchored && other->origin == seen->origin && seen->origin != FS_NONE;
    if (counts && sole != FS_NONE && seen->value != sole)
      return NULL;
    sole = counts ? seen->value : sole;
  }
  return sole != FS_NONE && hint.confidence == 1 ? program->constants.at[sole] : NULL;
}

/* A hint of only zero is not trusted: it is more often a variable's first value, and the value sets
 * have missed its later ones. */
static LLVMValueRef only_hint(struct fs_hinter *hinter, struct fs_body *body, fs_id id) {
  LLVMValueRef constant = sole_value(body->program, fs_hint_for(hinter, body, id), NULL, FS_NONE);
  return may_check_for(body->program, constant) && !LLVMIsNull(constant) ? constant : NULL;
}

/* What was set together with a value of the binding. */
static LLVMValueRef companion(struct fs_hinter *hinter, struct fs_body *body, fs_binding binding,
                              fs_id id) {
  struct fs_hint hint = fs_hint_for(hinter, body, id);
  fs_each (fact, binding) {
    struct fs_hint anchor = fs_hint_for(hinter, body, fact->slot);
    LLVMValueRef constant = fs_are_related(&anchor, &hint)
                                ? sole_value(body->program, hint, &anchor, fact->value)
                                : NULL;
    if (constant)
      return constant;
  }
  return NULL;
}

struct fs_targets fs_few_small_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                       fs_id id) {
  const struct fs_node *call = &body->nodes[id];
  struct fs_targets targets;
  targets.count = 0;
  if (!fs_is_call(call) || call->operands[fs_callee_operand(call)] == FS_NONE ||
      fs_is_hidden(hinter, fs_set_of(hinter->trace, body, call->operands[fs_callee_operand(call)])))
    return targets;
  targets = fs_likely_targets(hinter, body, id);
  bool all_inline = targets.count <= FS_MOST_PROMOTED_TARGETS;
  for (uint32_t i = 0; i < targets.count; i++)
    all_inline &= fs_is_expected_to_inline(call->value, targets.at[i]) &&
                  fs_may_test_for(body->program, targets.at[i]->function);
  targets.count = all_inline ? targets.count : 0;
  return targets;
}

/* The constant that would name the node as a late slot, or null if it could not be one. */
static LLVMValueRef late_constant(const struct fs_offer *offer, fs_id id) {
  struct fs_hinter *hinter = offer->hinter;
  struct fs_body *body = offer->region->body;
  const struct fs_node *node = &body->nodes[id];
  if (fs_is_call(node)) {
    struct fs_targets targets = fs_few_small_targets(hinter, body, id);
    return targets.count ? targets.at[0]->function : NULL;
  }
  bool tested =
      node->cell &&
      fs_is_at_hand(offer->region, fs_slot_node(body, fs_cell_slot(node->cell - 1U, false))) &&
      fs_read_alignment(offer->region, fs_cell_slot(node->cell - 1U, false), (fs_binding){0});
  return !tested && !body->generic->values[id] && is_worth_checking(hinter, body, id)
             ? only_hint(hinter, body, id)
             : NULL;
}

static void offer(struct fs_offer *offer) {
  const struct fs_region *region = offer->region;
  struct fs_body *body = region->body;
  fs_id hottest = FS_NONE;
  if (region->size_cost > FS_MOST_LATE_CHECK_COST)
    return;
  fs_each (block, region->blocks)
    for (fs_id id = fs_region_first(region, *block); id < body->blocks[*block].end; id++)
      if ((hottest == FS_NONE ||
           offer->frequency[*block] > offer->frequency[body->nodes[hottest].block]) &&
          late_constant(offer, id))
        hottest = id;
  if (hottest != FS_NONE)
    fs_offer(offer, fs_slot_id(body->program, (struct fs_slot){FS_LATE_CHECK, hottest, FS_NONE}),
             late_constant(offer, hottest));
}

/* Whether the clone checks loads for their hinted values. A clone of a whole function does if one
 * of the guards that it replaces would.  */
static bool trusts_hints(const struct fs_walk *walk, fs_binding binding) {
  if (walk->region)
    return fs_binds_kind(binding, FS_LATE_CHECK);
  fs_each (region, walk->body->regions)
    if ((*region)->checks_late)
      return true;
  return false;
}

static fs_id address_id(const struct fs_walk *walk, struct fs_table *addresses,
                        LLVMValueRef pointer) {
  struct fs_llvm_address address = fs_llvm_address(walk->body->program->llvm, pointer);
  int64_t key[] = {(int64_t)(uintptr_t)address.base, address.offset};
  return fs_intern(walk->arena, addresses, key, sizeof key);
}

/* Drops the loads from an address that the walked code also stores to: a check would soon fail. */
static void drop_assigned(const struct fs_walk *walk, fs_ids *loads) {
  const struct fs_body *body = walk->body;
  struct fs_table addresses = {0};
  fs_each_live (id, walk)
    if (body->nodes[id].opcode == LLVMStore)
      address_id(walk, &addresses, LLVMGetOperand(body->nodes[id].value, 1));
  uint32_t assigned = addresses.keys.count, kept = 0;
  fs_each (load, *loads)
    if (address_id(walk, &addresses, LLVMGetOperand(body->nodes[*load].value, 0)) >= assigned)
      loads->at[kept++] = *load;
  loads->count = kept;
}

/* Whether the load's loop makes an indirect call that the clone will know the target of. No guard
 * can test the fields that such a loop reads after the call, which might have mapped them. */
static bool is_beside_callback(const struct fs_hinter *hinter, const struct fs_walk *walk,
                               bool trusting, fs_id load) {
  const struct fs_body *body = walk->body;
  fs_id header = body->blocks[body->nodes[load].block].loop;
  if (header == FS_NONE)
    return false;
  for (fs_id id = body->blocks[header].first, end = body->blocks[fs_loop_end(body, header) - 1].end;
       id < end; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (fs_is_real_call(node) && node->operands[fs_callee_operand(node)] != FS_NONE &&
        (fs_operand(walk, node, fs_callee_operand(node)) ||
         (trusting && fs_few_small_targets(hinter, body, id).count)))
      return true;
  }
  return false;
}

static LLVMValueRef expected_value(struct fs_hinter *hinter, const struct fs_walk *walk,
                                   fs_binding binding, bool trusting, fs_id id) {
  LLVMValueRef expected = fs_expected_in(walk, binding, id);
  if (!expected && trusting)
    expected = only_hint(hinter, walk->body, id);
  if (!expected)
    expected = companion(hinter, walk->body, binding, id);
  if (!expected && hinter->observed && is_beside_callback(hinter, walk, trusting, id))
    expected = fs_usual_value(hinter->observed, walk->body, binding, id);
  return may_check_for(walk->body->program, expected) ? expected : NULL;
}

/* By node; null if there are none. */
static LLVMValueRef *find_expected_loads(struct fs_hinter *hinter, const struct fs_walk *walk,
                                         fs_binding binding, bool trusting) {
  const struct fs_body *body = walk->body;
  fs_ids loads = {0};
  fs_each (block, walk->blocks)
    fs_each_walked (id, walk, *block) {
      if (walk->live_blocks[*block] && !walk->values[id] && is_worth_checking(hinter, body, id) &&
          expected_value(hinter, walk, binding, trusting, id))
        fs_push(walk->arena, loads, id);
    }
  if (loads.count)
    drop_assigned(walk, &loads);
  LLVMValueRef *expected_loads =
      loads.count ? fs_new(walk->arena, LLVMValueRef, body->node_count) : NULL;
  fs_each (load, loads)
    expected_loads[*load] = expected_value(hinter, walk, binding, trusting, *load);
  return expected_loads;
}

static bool may_fork(const struct fs_walk *walk) {
  const struct fs_body *body = walk->body;
  bool after_load = false;
  if ((walk->region ? walk->region->size_cost : body->size_cost) > FS_MOST_LATE_CHECK_COST ||
      fs_body_unit(body)->shrink_only)
    return false;
  fs_each (block, walk->blocks)
    fs_each_walked (id, walk, *block) {
      if (!fs_may_fork(&body->nodes[id], after_load))
        return false;
      after_load |= body->nodes[id].opcode == LLVMLoad || fs_is_real_call(&body->nodes[id]);
    }
  return true;
}

static void mark_open_calls(const struct fs_hinter *hinter, struct fs_walk *walk) {
  const struct fs_body *body = walk->body;
  fs_each_live (id, walk) {
    const struct fs_node *node = &body->nodes[id];
    if (!fs_is_call(node) || fs_operand(walk, node, fs_callee_operand(node)) ||
        !fs_few_small_targets(hinter, body, id).count)
      continue;
    if (!walk->checked_late)
      walk->checked_late = fs_new(walk->arena, bool, body->node_count);
    walk->checked_late[id] = true;
  }
}

struct fs_walk *fs_walk_with_late_checks(struct fs_hinter *hinter, struct fs_program *program,
                                         const struct fs_spec *spec, struct fs_arena *arena) {
  struct fs_seeds seeds = fs_seeds_of(program, arena, spec);
  struct fs_walk *walk =
      fs_walk(fs_host_of(program, spec->unit), fs_region_of(program, spec->unit), seeds, arena);
  if (!may_fork(walk))
    return walk;
  bool trusting = trusts_hints(walk, spec->binding);
  seeds.expected_loads = find_expected_loads(hinter, walk, spec->binding, trusting);
  if (seeds.expected_loads) {
    int64_t steps = walk->steps;
    walk = fs_walk(walk->body, walk->region, seeds, arena);
    walk->steps += steps;
  }
  if (trusting)
    mark_open_calls(hinter, walk);
  return walk;
}

static LLVMValueRef test_targets(LLVMBuilderRef builder, LLVMValueRef call,
                                 struct fs_targets targets) {
  LLVMValueRef any = NULL;
  LLVMPositionBuilderBefore(builder, call);
  for (unsigned i = 0; i < targets.count; i++) {
    LLVMValueRef same =
        LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetCalledValue(call), targets.at[i]->function, "");
    any = any ? LLVMBuildOr(builder, any, same, "") : same;
  }
  return any;
}

/* Its callee is known by now to be one of the targets. */
static void promote(LLVMBuilderRef builder, LLVMValueRef call, struct fs_targets targets) {
  for (unsigned i = targets.count; i-- > 0;) {
    LLVMValueRef direct = i ? fs_llvm_version_call(call, targets.at[i]->function) : call;
    LLVMPositionBuilderBefore(builder, direct);
    LLVMSetOperand(direct, (unsigned)LLVMGetNumOperands(direct) - 1,
                   LLVMBuildFreeze(builder, targets.at[i]->function, ""));
  }
}

static void apply(struct fs_copy *copy) {
  const struct fs_walk *walk = copy->walk;
  LLVMContextRef context = walk->body->program->context;
  fs_builder(builder, context);
  fs_values values = {0}, constants = {0};
  fs_ids calls = {0};
  for (fs_id id = 0; id < walk->body->node_count; id++) {
    if (!fs_is_checked_late(walk, id) || !copy->values[id])
      continue;
    struct fs_targets targets = fs_few_small_targets(copy->hinter, walk->body, id);
    if (!targets.count && !walk->values[id])
      continue;
    fs_push(copy->arena, values,
            targets.count ? test_targets(builder, copy->values[id], targets) : copy->values[id]);
    fs_push(copy->arena, constants,
            targets.count ? LLVMConstAllOnes(LLVMInt1TypeInContext(context)) : walk->values[id]);
    if (targets.count)
      fs_push(copy->arena, calls, id);
  }
  if (values.count)
    fs_llvm_fork(values.at, constants.at, values.count);
  fs_each (call, calls)
    promote(builder, copy->values[*call], fs_few_small_targets(copy->hinter, walk->body, *call));
}

const struct fs_fact_kind fs_late_check_kind = {
    .offer = offer, .apply = {apply}, .describe = fs_describe_node};
