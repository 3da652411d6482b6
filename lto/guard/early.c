#include "lto/guard/early.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/guard/guard.h"
#include "lto/legal/legal.h"
#include "lto/prove/memory.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* How one node is computed early. */
struct fs_early_step {
  bool possible; /* it rests on no phi */
  bool first;    /* it gives the value that the node has when the region first computes it */

  /* Of a phi, which only a load's conditions may use: its value on entry to its loop. */
  fs_id entry;
  LLVMValueRef entry_constant;

  /* Of a load. */
  struct fs_cell cell;
  fs_id base;
  unsigned alignment;
  fs_vec(struct condition {
    fs_id node;
    bool outcome;
  }) conditions;         /* the last is tested first */
  bool other_way;        /* the region may also come to it where one of those is false */
  bool follows_callback; /* it is safe only if the region's callback is harmless */
};

static const struct fs_early_step *plan(struct fs_region *region, fs_id id, int depth);

static const struct fs_early_step *step_of(const struct fs_region *region, fs_id id) {
  return region->early_steps.at[fs_map_get(&region->early_ids, id)];
}

/* The code that runs between the region's start and a load. */
struct route {
  struct fs_region *region;
  struct fs_early_step *load;
  struct fs_arena arena;
  int steps;
};

/* Whether each node reaches the next, and none can map memory or wait for another thread. */
static bool passes(struct route *route, fs_id first, fs_id end) {
  const struct fs_body *body = route->region->body;
  for (fs_id id = first; id < end; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (fs_is_planned_callback(route->region, id)) {
      route->load->follows_callback = true;
      continue;
    }
    if (--route->steps < 0 || !fs_llvm_goes_on(node->value) || fs_llvm_is_atomic(node->value) ||
        (fs_is_real_call(node) && fs_is_unvouched(body->program, node->value)) ||
        (node->writes && !fs_is_plain_access(node) && !LLVMIsAIntrinsicInst(node->value)))
      return false;
    route->load->first &= !fs_may_write(body, id, &route->load->cell);
  }
  return true;
}

static bool must_end(const struct fs_body *body, const struct fs_edge *back_edge) {
  return fs_dominates(body, back_edge->to, back_edge->from) &&
         (fs_has(body->function, "mustprogress") ||
          fs_llvm_loop_has(fs_terminator(body, back_edge->from)->value, "llvm.loop.mustprogress"));
}

/* Whether every path that takes the edge comes to `goal`, which the edge's source dominates. */
static bool leads_to(struct route *route, fs_id edge, fs_id goal) {
  const struct fs_body *body = route->region->body;
  fs_id origin = body->edges.at[edge].from;
  fs_ids pending = {0};
  struct fs_map seen = {0};
  fs_push(&route->arena, pending, edge);
  while (pending.count) {
    edge = fs_pop(pending);
    const struct fs_edge *taken = &body->edges.at[edge];
    const struct fs_block *block = &body->blocks[taken->to];
    if (taken->to == goal)
      continue;
    if (fs_leaves_region(route->region, edge) || fs_dominates(body, taken->to, origin) ||
        (taken->to <= taken->from && !must_end(body, taken)))
      return false;
    if (!fs_set_add(&route->arena, &seen, taken->to))
      continue;
    if (!block->successors.count || !passes(route, block->first, block->end))
      return false;
    fs_each_edge (next, block)
      fs_push(&route->arena, pending, next);
  }
  return true;
}

static bool is_only_way(const struct fs_body *body, fs_id edge, fs_id block) {
  fs_id next = body->edges.at[edge].to;
  fs_each (other, body->blocks[next].incoming)
    if (*other != edge && !fs_dominates(body, next, body->edges.at[*other].from))
      return false;
  return fs_dominates(body, next, block);
}

/* Whether a block's dominator leads to it: always, or on a condition that the load now records. */
static bool follows_dominator(struct route *route, fs_id block, int depth) {
  const struct fs_body *body = route->region->body;
  const struct fs_block *above = &body->blocks[body->blocks[block].dominator];
  const struct fs_node *branch = &body->nodes[above->end - 1];
  uint32_t leading = 0, last = 0;
  for (uint32_t i = 0; i < above->successors.count; i++) {
    bool first = route->load->first;
    if (leads_to(route, above->successors.at[i], block))
      leading++, last = i;
    else
      route->load->first = first;
  }
  if (leading == above->successors.count)
    return true;
  if (!leading || branch->opcode != LLVMBr || branch->operands[0] == FS_NONE ||
      !plan(route->region, branch->operands[0], depth + 1)->first)
    return false;
  fs_push(body->arena, route->load->conditions, {branch->operands[0], last == 0});
  route->load->other_way |= !is_only_way(body, above->successors.at[last], block);
  return true;
}

static bool is_sure_to_run(struct route *route, fs_id load, int depth) {
  const struct fs_region *region = route->region;
  const struct fs_body *body = region->body;
  for (fs_id block = body->nodes[load].block, end = load;;) {
    if (!passes(route, fs_region_first(region, block), end))
      return false;
    if (block == region->blocks.at[0])
      return true;
    if (!region->covers[body->blocks[block].dominator] || !follows_dominator(route, block, depth))
      return false;
    block = body->blocks[block].dominator;
    end = body->blocks[block].end;
  }
}

static bool is_written(const struct fs_region *region, const struct fs_cell *cell, fs_id except) {
  fs_each_in_region (id, region)
    if (id != except && fs_may_write(region->body, id, cell))
      return true;
  return false;
}

static void plan_load(struct fs_region *region, fs_id id, struct fs_early_step *step, int depth) {
  const struct fs_body *body = region->body;
  const struct fs_node *load = &body->nodes[id];
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, LLVMGetOperand(load->value, 0));
  step->cell = (struct fs_cell){address.base, address.offset, LLVMTypeOf(load->value),
                                .tag = fs_tag_of(body, load)};
  step->base = fs_node_of(body, address.base);
  const struct fs_early_step *base = plan(region, step->base, depth + 1);
  if (!fs_is_plain_access(load) || !fs_is_scalar(step->cell.type) ||
      LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(load->value, 0))) || !base->possible ||
      !base->first)
    return;
  struct route route = {region, step, .steps = FS_MOST_SCANNED};
  step->first = true;
  bool sure = is_sure_to_run(&route, id, depth);
  fs_arena_free(&route.arena);
  step->alignment = fs_is_at_hand(region, step->base)
                        ? fs_safe_alignment(body, region->start, &step->cell, &(fs_binding){0})
                        : 0;
  if (step->alignment)
    step->conditions.count = 0;
  else if (sure)
    step->alignment = LLVMGetAlignment(load->value);
  step->possible = step->alignment;
  step->first = step->possible && (sure ? step->first : !is_written(region, &step->cell, FS_NONE));
}

static void plan_phi(struct fs_region *region, const struct fs_node *phi,
                     struct fs_early_step *step, int depth) {
  const struct fs_body *body = region->body;
  uint32_t entries = 0;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    fs_id edge = fs_phi_edge(phi, i);
    if (edge != FS_NONE && fs_dominates(body, phi->block, body->edges.at[edge].from))
      continue;
    entries++;
    step->entry = phi->operands[i];
    step->entry_constant = LLVMIsAConstant(LLVMGetOperand(phi->value, i));
  }
  step->first = entries == 1 && (step->entry != FS_NONE || step->entry_constant) &&
                plan(region, step->entry, depth + 1)->first;
}

static bool may_trap(const struct fs_node *node) {
  LLVMValueRef divisor = fs_is_division(node) ? LLVMGetOperand(node->value, 1) : NULL;
  return divisor && !(LLVMIsAConstantInt(divisor) && fs_is_scalar(LLVMTypeOf(divisor)) &&
                      LLVMConstIntGetSExtValue(divisor) > 0);
}

static const struct fs_early_step *plan(struct fs_region *region, fs_id id, int depth) {
  static const struct fs_early_step at_hand = {.possible = true, .first = true}, impossible = {0};
  const struct fs_body *body = region->body;
  if (fs_is_at_hand(region, id)) {
    if (id != FS_NONE && !fs_contains(region->tested, id))
      fs_push(body->arena, region->tested, id);
    return &at_hand;
  }
  if (fs_map_has(&region->early_ids, id))
    return step_of(region, id);
  if (depth > 2 * FS_MOST_EXPRESSION_DEPTH || !fs_in_region(region, id))
    return &impossible;
  struct fs_early_step *step = fs_new(body->arena, struct fs_early_step, 1);
  fs_map_put(body->arena, &region->early_ids, id, region->early_steps.count);
  fs_push(body->arena, region->early_steps, step);
  const struct fs_node *node = &body->nodes[id];
  if (node->opcode == LLVMLoad)
    plan_load(region, id, step, depth);
  else if (node->opcode == LLVMPHI)
    plan_phi(region, node, step, depth);
  if (!fs_is_repeatable(node) || may_trap(node))
    return step;
  bool possible = true, first = true;
  for (uint32_t i = 0; (possible || first) && i < node->operand_count; i++) {
    const struct fs_early_step *operand = plan(region, node->operands[i], depth + 1);
    possible &= operand->possible;
    first &= operand->first;
  }
  *step = (struct fs_early_step){.possible = possible, .first = first};
  return step;
}

bool fs_plan_early(struct fs_region *region, fs_id node) {
  return plan(region, node, 0)->possible;
}

static void list_nodes(const struct fs_region *region, fs_id id, fs_ids *nodes,
                       struct fs_arena *arena) {
  if (fs_is_at_hand(region, id) || fs_contains(*nodes, id))
    return;
  fs_push(arena, *nodes, id);
  const struct fs_node *node = &region->body->nodes[id];
  if (node->opcode == LLVMLoad)
    list_nodes(region, step_of(region, id)->base, nodes, arena);
  for (uint32_t i = 0; node->opcode != LLVMLoad && i < node->operand_count; i++)
    list_nodes(region, node->operands[i], nodes, arena);
}

void fs_list_early_loads(const struct fs_region *region, fs_id node, fs_ids *loads,
                         struct fs_arena *arena) {
  fs_ids nodes = {0};
  list_nodes(region, node, &nodes, arena);
  fs_each (id, nodes)
    if (region->body->nodes[*id].opcode == LLVMLoad && !fs_contains(*loads, *id))
      fs_push(arena, *loads, *id);
}

static bool is_invariant(struct fs_region *region, fs_id node, fs_id except) {
  if (!fs_plan_early(region, node) || !plan(region, node, 0)->first)
    return false;
  fs_scratch(scratch);
  fs_ids loads = {0};
  fs_list_early_loads(region, node, &loads, &scratch);
  for (uint32_t i = 0; i < loads.count; i++) {
    const struct fs_early_step *load = step_of(region, loads.at[i]);
    if (load->follows_callback || is_written(region, &load->cell, except) ||
        (load->conditions.count && load->other_way))
      return false;
    fs_each (condition, load->conditions) {
      if (!fs_is_at_hand(region, condition->node) && !step_of(region, condition->node)->possible)
        return false;
      fs_list_early_loads(region, condition->node, &loads, &scratch);
    }
  }
  return true;
}

bool fs_plan_invariant(struct fs_region *region, fs_id node) {
  return is_invariant(region, node, FS_NONE);
}

void fs_plan_callback(struct fs_region *region, const struct fs_hinter *hinter) {
  const struct fs_body *body = region->body;
  fs_each_in_region (id, region) {
    const struct fs_node *call = &body->nodes[id];
    fs_id callee = call->opcode == LLVMCall ? call->operands[fs_callee_operand(call)] : FS_NONE;
    if (callee == FS_NONE ||
        body->blocks[call->block].loop == body->blocks[region->blocks.at[0]].loop ||
        fs_is_hidden(hinter, fs_set_of(hinter->trace, body, callee)))
      continue;
    struct fs_targets targets = fs_likely_targets(hinter, body, id);
    fs_values harmless = {0};
    for (uint32_t i = 0; i < targets.count; i++)
      if (fs_is_harmless(body->program, targets.at[i]->function) &&
          fs_may_test_for(body->program, targets.at[i]->function))
        fs_push(body->arena, harmless, targets.at[i]->function);
    if (harmless.count && is_invariant(region, callee, id)) {
      region->callback = id;
      region->harmless_targets = harmless;
    }
    return;
  }
}

bool fs_is_planned_callback(const struct fs_region *region, fs_id node) {
  return region->harmless_targets.count && node == region->callback;
}

/* `a && b`, where `b` may be poison if `a` is false. Null is true. */
static LLVMValueRef both(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b) {
  return a ? LLVMBuildSelect(builder, a, b, LLVMConstNull(LLVMTypeOf(b)), "") : b;
}

/* A masked load of one lane, which the code generator turns into a branch and a load. */
static LLVMValueRef load_if(const struct fs_early *early, const struct fs_early_step *step,
                            LLVMValueRef address) {
  LLVMBuilderRef builder = early->site.builder;
  LLVMContextRef context = early->site.region->body->program->context;
  LLVMTypeRef types[] = {LLVMVectorType(step->cell.type, 1), LLVMTypeOf(address)},
              word = LLVMInt32TypeInContext(context);
  LLVMValueRef intrinsic = fs_intrinsic(builder, "llvm.masked.load", types, 2);
  LLVMValueRef arguments[4] = {address};
  unsigned count = 1;
  if (LLVMCountParams(intrinsic) == 4) /* before LLVM 22, the alignment is an argument */
    arguments[count++] = LLVMConstInt(word, step->alignment, false);
  arguments[count++] =
      LLVMBuildBitCast(builder, early->loaded, LLVMVectorType(LLVMTypeOf(early->loaded), 1), "");
  arguments[count++] = LLVMConstNull(types[0]);
  LLVMValueRef lanes =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic, arguments, count, "");
  if (count == 3)
    LLVMSetInstrParamAlignment(lanes, 1, step->alignment);
  return LLVMBuildExtractElement(builder, lanes, LLVMConstNull(word), "");
}

static LLVMValueRef build_load(struct fs_early *early, const struct fs_early_step *step) {
  LLVMBuilderRef builder = early->site.builder;
  LLVMContextRef context = early->site.region->body->program->context;
  for (uint32_t i = step->conditions.count; i-- > 0;) {
    struct condition condition = step->conditions.at[i];
    uint64_t key = fs_pair(1 + condition.outcome, condition.node);
    if (!fs_set_add(&early->arena, &early->built, key))
      continue;
    LLVMValueRef holds = fs_build_early(early, condition.node);
    holds = condition.outcome ? holds : LLVMBuildNot(builder, holds, "");
    early->loaded = both(builder, early->loaded, holds);
  }
  LLVMValueRef base = step->base == FS_NONE ? step->cell.base : fs_build_early(early, step->base);
  LLVMValueRef offset =
      LLVMConstInt(LLVMInt64TypeInContext(context), (uint64_t)step->cell.offset, true);
  LLVMValueRef address =
      LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), base, &offset, 1, "");
  if (early->loaded && (step->conditions.count || step->follows_callback ||
                        !fs_is_at_hand(early->site.region, step->base)))
    return load_if(early, step, address);
  LLVMValueRef load = LLVMBuildLoad2(builder, step->cell.type, address, "");
  LLVMSetAlignment(load, step->alignment);
  return load;
}

static LLVMValueRef build_pure(struct fs_early *early, fs_id id) {
  const struct fs_node *node = &early->site.region->body->nodes[id];
  LLVMValueRef copy = LLVMInstructionClone(early->site.values[id]);
  for (uint32_t i = 0; i < node->operand_count; i++)
    if (node->operands[i] != FS_NONE)
      LLVMSetOperand(copy, i, fs_build_early(early, node->operands[i]));
  /* The region may not have come to it, so poison must stay harmless. */
  for (unsigned i = 0; fs_is_call(node) && i < node->operand_count; i++)
    fs_drop_attribute(copy, i, "noundef");
  LLVMInstructionSetDebugLoc(copy, NULL);
  LLVMInsertIntoBuilder(early->site.builder, copy);
  return copy;
}

LLVMValueRef fs_build_early(struct fs_early *early, fs_id node) {
  const struct fs_region *region = early->site.region;
  if (fs_is_at_hand(region, node))
    return early->site.values[node];
  fs_id known = fs_map_get(&early->built, node);
  if (known != FS_NONE)
    return early->values.at[known];
  const struct fs_early_step *step = step_of(region, node);
  if (region->body->nodes[node].opcode == LLVMPHI)
    return step->entry_constant ? step->entry_constant : fs_build_early(early, step->entry);
  LLVMValueRef value = region->body->nodes[node].opcode == LLVMLoad ? build_load(early, step)
                                                                    : build_pure(early, node);
  fs_map_put(&early->arena, &early->built, node, early->values.count);
  fs_push(&early->arena, early->values, value);
  return value;
}

void fs_require_harmless_callback(struct fs_early *early) {
  const struct fs_region *region = early->site.region;
  if (!region->harmless_targets.count)
    return;
  LLVMBuilderRef builder = early->site.builder;
  const struct fs_node *call = &region->body->nodes[region->callback];
  LLVMValueRef callee = LLVMBuildFreeze(
                   builder, fs_build_early(early, call->operands[fs_callee_operand(call)]), ""),
               any = NULL;
  fs_each (target, region->harmless_targets) {
    LLVMValueRef same = LLVMBuildICmp(builder, LLVMIntEQ, callee, *target, "");
    any = any ? LLVMBuildOr(builder, any, same, "") : same;
  }
  early->loaded = both(builder, early->loaded, any);
}

LLVMValueRef fs_end_early(struct fs_early *early, LLVMValueRef condition) {
  fs_arena_free(&early->arena);
  return both(early->site.builder, early->loaded, condition);
}
