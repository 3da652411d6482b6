#include "lto/ir/recheck.h"

#include "lto/core/tuning.h"
#include "lto/ir/hints.h"
#include "lto/ir/legality.h"
#include "lto/ir/region.h"

static bool is_worth_checking(const struct fs_body *body, fs_id id) {
  const struct fs_node *load = &body->nodes[id];
  return load->opcode == LLVMLoad && load->want == FS_STRONG && fs_is_plain_access(load) &&
         fs_has_hint(body->program, fs_flow_of(body, id));
}

static bool may_check_for(const struct fs_program *program, LLVMValueRef constant) {
  return constant && !LLVMIsAConstantFP(constant) && !fs_is_ambiguous_address(program, constant);
}

/* A lone zero is more often a first value, whose successors the hints have lost. */
static LLVMValueRef only_hint(struct fs_body *body, fs_id id) {
  struct fs_hint hint = fs_hint_for(body, id);
  fs_each (seen, hint.values)
    if (seen->value != hint.values.at[0].value)
      return NULL;
  LLVMValueRef constant = hint.values.count && hint.confidence == 1
                              ? body->program->constants.at[hint.values.at[0].value]
                              : NULL;
  return may_check_for(body->program, constant) && !LLVMIsNull(constant) ? constant : NULL;
}

/* By node. */
static const LLVMValueRef *only_hints(struct fs_body *body) {
  if (!body->only_hints) {
    body->only_hints = fs_new(body->arena, LLVMValueRef, body->node_count);
    for (fs_id id = body->parameter_count; id < body->node_count; id++)
      body->only_hints[id] = is_worth_checking(body, id) ? only_hint(body, id) : NULL;
  }
  return body->only_hints;
}

void fs_add_inner_slot(struct fs_region *region, struct fs_arena *arena) {
  struct fs_body *body = region->body;
  fs_id hottest = FS_NONE;
  fs_each (block, region->blocks)
    for (fs_id id = fs_region_first(region, *block); id < body->blocks[*block].end; id++) {
      const struct fs_node *load = &body->nodes[id];
      if (!only_hints(body)[id] || body->generic->values[id] ||
          (load->cell && fs_contains(region->slots, fs_cell_slot(body, load->cell - 1U, false))))
        continue;
      if (hottest == FS_NONE ||
          body->frequency[*block] > body->frequency[body->nodes[hottest].block])
        hottest = id;
    }
  if (hottest == FS_NONE || region->size_cost > FS_MOST_RECHECKED_COST)
    return;
  fs_push(arena, region->slots, hottest);
  fs_push(arena, region->proved,
          {hottest, fs_constant_id(body->program, only_hints(body)[hottest])});
}

static bool binds_inner_slot(const struct fs_region *region, fs_binding binding) {
  fs_each (fact, binding)
    if (fact->slot < region->body->node_count && fs_in_region(region, fact->slot))
      return true;
  return false;
}

/* A clone of the whole function does as well as the guards that it takes the place of. */
static bool trusts_only_hints(const struct fs_walk *walk, fs_binding binding) {
  if (walk->region)
    return binds_inner_slot(walk->region, binding);
  fs_each (region, walk->body->regions)
    if (binds_inner_slot(
            *region, fs_spec(&walk->body->program->graph, (*region)->sites.at[0].request)->binding))
      return true;
  return false;
}

static fs_id address_id(const struct fs_walk *walk, struct fs_table *addresses,
                        LLVMValueRef pointer) {
  struct fs_llvm_address address = fs_llvm_address(walk->body->program->llvm, pointer);
  int64_t key[] = {(int64_t)(uintptr_t)address.base, address.offset};
  return fs_intern(walk->arena, addresses, key, sizeof key);
}

/* What the code itself assigns is meant to change. */
static void drop_assigned(const struct fs_walk *walk, fs_ids *loads) {
  const struct fs_body *body = walk->body;
  struct fs_table addresses = {0};
  fs_each (block, walk->blocks)
    for (fs_id id = fs_first_node(walk, *block);
         walk->live_blocks[*block] && id < body->blocks[*block].end; id++)
      if (body->nodes[id].opcode == LLVMStore)
        address_id(walk, &addresses, LLVMGetOperand(body->nodes[id].value, 1));
  uint32_t assigned = addresses.keys.count, kept = 0;
  fs_each (load, *loads)
    if (address_id(walk, &addresses, LLVMGetOperand(body->nodes[*load].value, 0)) >= assigned)
      loads->at[kept++] = *load;
  loads->count = kept;
}

static LLVMValueRef hope_for(const struct fs_walk *walk, fs_binding binding, bool trusting,
                             fs_id id) {
  LLVMValueRef expected = fs_expected_in(walk, binding, id);
  if (expected)
    return may_check_for(walk->body->program, expected) ? expected : NULL;
  return trusting ? only_hints(walk->body)[id] : NULL;
}

/* By node; null if there are none. */
static LLVMValueRef *find_hopes(const struct fs_walk *walk, fs_binding binding) {
  const struct fs_body *body = walk->body;
  bool trusting = trusts_only_hints(walk, binding);
  fs_ids loads = {0};
  fs_each (block, walk->blocks)
    for (fs_id id = fs_first_node(walk, *block); id < body->blocks[*block].end; id++) {
      if (!fs_may_fork(&body->nodes[id], loads.count))
        return NULL;
      if (walk->live_blocks[*block] && !walk->values[id] && body->nodes[id].opcode == LLVMLoad &&
          hope_for(walk, binding, trusting, id) && is_worth_checking(body, id))
        fs_push(walk->arena, loads, id);
    }
  if (loads.count)
    drop_assigned(walk, &loads);
  LLVMValueRef *hopes = loads.count ? fs_new(walk->arena, LLVMValueRef, body->node_count) : NULL;
  fs_each (load, loads)
    hopes[*load] = hope_for(walk, binding, trusting, *load);
  return hopes;
}

const struct fs_walk *fs_walk_hopefully(struct fs_program *program, const struct fs_spec *spec,
                                        struct fs_arena *arena) {
  struct fs_body *body = fs_host_of(program, spec->unit);
  const struct fs_region *region = fs_region_of(program, spec->unit);
  struct fs_seeds seeds = fs_seeds_of(program, arena, spec);
  const struct fs_walk *plain = fs_walk(body, region, seeds, arena);
  if ((region ? region->size_cost : body->size_cost) <= FS_MOST_RECHECKED_COST &&
      !program->graph.units.at[body->unit]->shrink_only)
    seeds.hopes = find_hopes(plain, spec->binding);
  if (!seeds.hopes)
    return plain;
  struct fs_walk *hopeful = fs_walk(body, region, seeds, arena);
  hopeful->steps += plain->steps;
  return hopeful;
}

static unsigned mark_kind(const struct fs_program *program) {
  static const char name[] = "funcspec.recheck";
  return LLVMGetMDKindIDInContext(program->context, name, sizeof name - 1);
}

void fs_mark_rechecks(const struct fs_walk *walk, bool marked) {
  const struct fs_program *program = walk->body->program;
  for (fs_id id = 0; id < walk->body->node_count; id++)
    if (fs_is_rechecked(walk, id) && walk->values[id])
      LLVMSetMetadata(walk->body->nodes[id].value, mark_kind(program),
                      marked ? LLVMMDNodeInContext(program->context, &walk->values[id], 1) : NULL);
}

bool fs_insert_rechecks(const struct fs_program *program, LLVMValueRef clone,
                        struct fs_arena *arena) {
  fs_values loads = {0}, constants = {0};
  unsigned kind = mark_kind(program);
  fs_llvm_drop_unreachable(clone);
  fs_each_block (block, clone)
    fs_each_instruction (instruction, block) {
      LLVMValueRef mark = LLVMGetMetadata(instruction, kind);
      if (!mark)
        continue;
      fs_push(arena, loads, instruction);
      fs_push(arena, constants, LLVMGetOperand(mark, 0));
      LLVMSetMetadata(instruction, kind, NULL);
    }
  if (loads.count)
    fs_llvm_fork(loads.at, constants.at, loads.count);
  return loads.count;
}
