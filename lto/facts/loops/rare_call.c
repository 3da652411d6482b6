/* A loop nest makes its calls on paths that it rarely takes, as when a full buffer grows. The
 * clone's nest leaves on those paths, and is entered again afterwards. So it has no call in it, and
 * can keep variables in registers. The slot's `a` is the first node of its header, and needs no
 * test.
 *
 * Moving the calls is sound because only control flow changes: every path runs the same
 * instructions in the same order. A store that only some iterations make then moves to the exits of
 * its loop, which make it only if the loop would have. Nothing in between can see the variable: the
 * loop has no call and no atomic or volatile access, and no other access may overlap it. The new
 * branch depends only on the loop's own branches. */
#include "lto/bridge/describe.h"
#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/hints/demand.h"
#include "lto/legal/legal.h"

#include <stdlib.h>
#include <string.h>

/* Calls are rare if at most this share of a nest's iterations makes one. */
static const double most_share = 0.04;

static bool is_writing_call(const struct fs_node *node) {
  return fs_is_real_call(node) && node->writes;
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  if (!body->loop_count || !fs_seeks_measured_facts(demand->hinter, body))
    return;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    fs_id block = body->nodes[id].block, header = body->blocks[block].loop;
    for (; header != FS_NONE && is_writing_call(&body->nodes[id]);
         header = body->blocks[header].outer_loop)
      if (header != block)
        fs_want(body, (struct fs_slot){FS_RARE_CALL, body->blocks[header].first, FS_NONE},
                FS_STRONG);
  }
}

/* The first call in each of the nest's blocks. Empty unless those are rare, and the rest of an
 * iteration may be copied. */
static fs_ids rare_calls(const struct fs_offer *offer, fs_id header) {
  const struct fs_body *body = offer->region->body;
  fs_ids calls = {0};
  double frequency = 0;
  if (header == offer->region->blocks.at[0] || !offer->region->covers[header])
    return calls;
  fs_each_in_nest (id, body, header) {
    const struct fs_node *node = &body->nodes[id];
    if (!fs_may_fork(node, true) ||
        (node->block == header && (is_writing_call(node) || node->opcode == LLVMLandingPad)))
      return (fs_ids){0};
    if (is_writing_call(node) &&
        (!calls.count || body->nodes[calls.at[calls.count - 1]].block != node->block)) {
      fs_push(offer->arena, calls, id);
      frequency += offer->frequency[node->block];
    }
  }
  return frequency < most_share * offer->frequency[header] || body->program->options->stress
             ? calls
             : (fs_ids){0};
}

/* Of nested loops, it offers the outermost whose calls are rare. */
static void offer(struct fs_offer *offer) {
  struct fs_region *region = offer->region;
  const struct fs_body *body = region->body;
  fs_each_of_kind (wanted, body->wanted, FS_RARE_CALL) {
    fs_id header = body->nodes[fs_slot_node(body, wanted->slot)].block;
    fs_ids calls = rare_calls(offer, header);
    for (fs_id outer = body->blocks[header].outer_loop; calls.count && outer != FS_NONE;
         outer = body->blocks[outer].outer_loop)
      if (rare_calls(offer, outer).count)
        calls.count = 0;
    if (calls.count)
      fs_offer_proved_plan(offer, wanted->slot, &calls, sizeof calls);
  }
}

/* Whether the node should vanish from its loop once the calls are gone: a load or store at a
 * loop-invariant address, or a phi with a value from a rare path. */
static bool may_leave_loop(const struct fs_pricing *pricing, const struct fs_node *node) {
  const struct fs_body *body = pricing->walk->body;
  const double *frequency = pricing->weights.frequency;
  for (uint32_t i = 0; node->opcode == LLVMPHI && i < node->operand_count; i++)
    if (fs_phi_edge(node, i) != FS_NONE && body->blocks[node->block].loop != node->block &&
        frequency[body->edges.at[fs_phi_edge(node, i)].from] < most_share * frequency[node->block])
      return true;
  if (!fs_is_plain_access(node))
    return false;
  LLVMValueRef address = LLVMGetOperand(node->value, node->opcode == LLVMStore);
  return !fs_is_inside(body, fs_node_of(body, fs_llvm_address(body->program->llvm, address).base),
                       body->blocks[node->block].loop);
}

static void price(struct fs_pricing *pricing) {
  const struct fs_body *body = pricing->walk->body;
  fs_each_of_kind (fact, pricing->spec->binding, FS_RARE_CALL) {
    struct fs_slot slot = fs_slot_at(body->program, fact->slot);
    const fs_ids *calls = fs_plan_in(pricing->walk->region, slot);
    fs_id header = body->nodes[slot.a].block;
    /* Another fact may leave none of the calls, or make them frequent. */
    bool remains = false;
    double frequency = 0;
    fs_each (call, *calls) {
      remains |= pricing->walk->live_blocks[body->nodes[*call].block];
      frequency += pricing->weights.frequency[body->nodes[*call].block];
    }
    if (!remains || frequency >= most_share * pricing->weights.frequency[header])
      continue;
    fs_each_in_nest (id, body, header)
      if (may_leave_loop(pricing, &body->nodes[id]))
        pricing->spec->saved_cycles +=
            pricing->weights.frequency[body->nodes[id].block] * FS_CYCLES_PER_COST;
  }
}

/* A late check copies the loop, and so has made its own path out of it. */
static void lift_calls(struct fs_copy *copy) {
  const struct fs_body *body = copy->walk->body;
  if (copy->walk->checked_late)
    return;
  fs_each_of_kind (fact, copy->spec->binding, FS_RARE_CALL) {
    struct fs_slot slot = fs_slot_at(body->program, fact->slot);
    const fs_ids *calls = fs_plan_in(copy->walk->region, slot);
    LLVMBasicBlockRef *starts = fs_new(copy->arena, LLVMBasicBlockRef, calls->count);
    for (uint32_t i = 0; i < calls->count; i++)
      starts[i] = LLVMGetInstructionParent(copy->values[calls->at[i]]);
    fs_llvm_lift_paths(LLVMGetInstructionParent(copy->values[slot.a]), starts, calls->count);
  }
}

static void sink_stores(struct fs_copy *copy) {
  if (fs_binds_kind(copy->spec->binding, FS_RARE_CALL))
    fs_llvm_sink_stores(copy->walk->body->program->llvm, copy->function);
}

static void reweigh(struct fs_copy *copy) {
  if (fs_binds_kind(copy->spec->binding, FS_RARE_CALL))
    fs_llvm_reweigh_remainders(copy->walk->body->program->llvm, copy->function);
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  const fs_ids *calls = fs_any_plan(body, slot);
  LLVMValueRef callee =
      calls ? LLVMIsAFunction(LLVMGetCalledValue(body->nodes[calls->at[0]].value)) : NULL;
  if (!callee)
    return "a callback";
  char *callee_name = fs_llvm_demangle(fs_name(callee));
  const char *text = fs_format(arena, "%s%s", callee_name, strchr(callee_name, '(') ? "" : "()");
  free(callee_name);
  return text;
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "not called";
}

const struct fs_fact_kind fs_rare_call_kind = {.want = want,
                                               .offer = offer,
                                               .price = price,
                                               .apply = {lift_calls, sink_stores, reweigh},
                                               .is_phrase = true,
                                               .describe = describe,
                                               .name = name};
