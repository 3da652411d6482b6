#include "lto/facts/loops/nest.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/vectors.h"
#include "lto/core/tuning.h"
#include "lto/heat/cycles.h"
#include "lto/ir/describe.h"

#include <string.h>

enum { MOST_SIMPLE_BRANCHES = 4, REQUIREMENT_COST = 5 };

fs_id fs_nest_end(const struct fs_body *body, fs_id header) {
  fs_id last = header;
  for (fs_id block = header; block <= last; block++)
    if (body->blocks[block].loop == block && fs_in_loop(body, block, header))
      last = fs_max(last, fs_loop_end(body, block) - 1);
  return body->blocks[last].end;
}

bool fs_is_used_in(const struct fs_region *region, fs_id node) {
  return fs_in_region(region, node) || fs_contains(region->inputs, node) ||
         fs_contains(region->derived, node);
}

bool fs_is_outermost(const struct fs_region *region, fs_id block) {
  const struct fs_block *blocks = region->body->blocks;
  fs_id first = region->blocks.at[0];
  return block != first && region->covers[block] && blocks[block].loop == block &&
         blocks[block].outer_loop == blocks[first].loop;
}

static fs_id latch_branch(const struct fs_body *body, fs_id header) {
  return body->blocks[fs_loop_end(body, header) - 1].end - 1;
}

bool fs_loop_is_marked(const struct fs_body *body, fs_id header, const char *property) {
  return fs_llvm_loop_has(body->nodes[latch_branch(body, header)].value, property);
}

bool fs_is_simple_loop(const struct fs_body *body, fs_id header) {
  int branches = 0;
  fs_each_in_nest (id, body, header) {
    const struct fs_node *node = &body->nodes[id];
    LLVMValueRef value = node->opcode == LLVMStore ? LLVMGetOperand(node->value, 0) : node->value;
    branches += fs_is_choice(node);
    if (body->blocks[node->block].loop != header || fs_is_real_call(node) ||
        LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
      return false;
  }
  return branches <= MOST_SIMPLE_BRANCHES;
}

double fs_nest_cycles(const struct fs_pricing *pricing, fs_id header) {
  const struct fs_body *body = pricing->walk->body;
  double cycles = 0;
  fs_each_in_nest (id, body, header)
    cycles += fs_node_cycles(pricing->weights.body, body, id) *
              pricing->weights.frequency[body->nodes[id].block];
  return cycles;
}

bool fs_seeks_measured_facts(const struct fs_hinter *hinter, const struct fs_body *body) {
  return hinter->profiled || body->program->options->stress;
}

double fs_unmeasured_likelihood(struct fs_hinter *hinter, const struct fs_body *body,
                                struct fs_slot slot, fs_binding given) {
  (void)hinter, (void)slot, (void)given;
  return body->program->options->stress ? 0.5 : 0;
}

void fs_offer_plan(struct fs_offer *offer, struct fs_slot slot, const void *plan, size_t bytes) {
  fs_id id = fs_slot_id(offer->region->body->program, slot);
  fs_push(offer->arena, offer->region->plans, {id, fs_copy(offer->arena, plan, bytes)});
  fs_offer(offer, id, NULL);
}

void fs_offer_proved_plan(struct fs_offer *offer, fs_id slot, const void *plan, size_t bytes) {
  fs_push(offer->arena, offer->region->plans, {slot, fs_copy(offer->arena, plan, bytes)});
  fs_offer(offer, slot,
           LLVMConstAllOnes(LLVMInt1TypeInContext(offer->region->body->program->context)));
}

const void *fs_plan_in(const struct fs_region *region, struct fs_slot slot) {
  fs_id id = fs_slot_id(region->body->program, slot);
  fs_each (known, region->plans)
    if (known->slot == id)
      return known->plan;
  return NULL;
}

const void *fs_any_plan(const struct fs_body *body, struct fs_slot slot) {
  fs_each (region, body->program->regions)
    if ((*region)->body == body && fs_plan_in(*region, slot))
      return fs_plan_in(*region, slot);
  return NULL;
}

LLVMValueRef fs_read_formula(struct fs_test_site site, struct fs_slot slot) {
  return fs_build_formula(fs_plan_in(site.region, slot), site);
}

double fs_formula_cycles(const struct fs_region *region, struct fs_slot slot) {
  const struct fs_formula *formula = fs_plan_in(region, slot);
  return formula->requirements.count * REQUIREMENT_COST * FS_CYCLES_PER_COST;
}

const char *fs_describe_number(const struct fs_body *body, struct fs_arena *arena,
                               LLVMValueRef value, const char *unnamed) {
  const char *name = fs_describe_value(body, arena, value);
  if (strcmp(name, "value") != 0)
    return name;
  return LLVMIsACastInst(value) || LLVMIsAFreezeInst(value)
             ? fs_describe_number(body, arena, LLVMGetOperand(value, 0), unnamed)
             : unnamed;
}

void fs_renew_loop(const struct fs_copy *copy, fs_id header) {
  const struct fs_body *body = copy->walk->body;
  LLVMValueRef branch = copy->values[latch_branch(body, header)];
  if (!branch || !fs_is_simple_loop(body, header) || fs_llvm_loop_has(branch, FS_LLVM_DEFERRED))
    return;
  fs_llvm_loop_drop(branch, "llvm.loop.isvectorized");
  if (!fs_llvm_loop_has(branch, "llvm.loop.unroll.disable") &&
      body->nodes[latch_branch(body, header)].block == header)
    fs_llvm_loop_add(branch, FS_LLVM_REROLL);
}
