/* What a guard can test, and what testing it costs. */
#include "lto/hints/hints.h"
#include "lto/ir/legality.h"
#include "lto/ir/region.h"
#include "lto/prove/effects.h"
#include "lto/prove/walk.h"

/* A choice between values that are set elsewhere, and not a count that a loop starts from. */
static bool is_plain_choice(const struct fs_body *body, const struct fs_node *phi) {
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    const struct fs_node *incoming =
        phi->operands[i] == FS_NONE ? NULL : &body->nodes[phi->operands[i]];
    if (incoming &&
        (incoming->opcode == LLVMPHI || (incoming->pure && incoming->opcode != LLVMSelect)))
      return false;
  }
  return body->blocks[phi->block].loop != phi->block;
}

/* A vector keeps its size as the distance between two pointers. */
static bool is_length(const struct fs_body *body, const struct fs_node *node) {
  return node->opcode == LLVMSub && node->operands[0] != FS_NONE &&
         body->nodes[node->operands[0]].opcode == LLVMPtrToInt;
}

/* A wanted value that is not computed from others, and has a hint or a proved constant. */
bool fs_is_source(const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  if (!node->want ||
      (fs_is_repeatable(node) && node->opcode != LLVMSelect && !is_length(body, node)) ||
      !fs_is_scalar(LLVMTypeOf(node->value)) || node->opcode == LLVMAlloca ||
      node->opcode == LLVMInvoke)
    return false;
  if ((id < body->parameter_count && !fs_may_bind_parameter(body, id)) ||
      (node->opcode == LLVMPHI && !is_plain_choice(body, node)))
    return false;
  return fs_may_bind(body->program, body->generic->values[id]) ||
         fs_has_hint(body->program, fs_flow_of(body, id));
}

bool fs_may_want_guard(const struct fs_body *body) {
  const struct fs_unit *unit = body->program->graph.units.at[body->unit];
  if (unit->refusal || unit->shrink_only)
    return false;
  for (fs_id id = 0; id < body->node_count; id++)
    if (fs_is_source(body, id))
      return true;
  fs_each (cell, body->cells)
    if (fs_has_hint(body->program, cell->flow))
      return true;
  return false;
}

static bool is_at_hand(const struct fs_region *region, LLVMValueRef base) {
  fs_id id = fs_node_of(region->body, base);
  return id == FS_NONE ||
         (id < region->start &&
          fs_dominates(region->body, region->body->nodes[id].block, region->blocks.at[0]));
}

/* The cells that the region loads, or its callees do: a bit each. A load of what the region itself
 * has stored says nothing of the value at its start, where those in `known` are proved. */
static uint64_t cells_read(const struct fs_region *region, uint64_t known) {
  const struct fs_body *body = region->body;
  uint64_t read = 0;
  fs_each (block, region->blocks)
    for (fs_id id = fs_region_first(region, *block); id < body->blocks[*block].end; id++) {
      const struct fs_node *node = &body->nodes[id];
      if (node->cell && (!body->generic->values[id] || (known >> (node->cell - 1) & 1)))
        read |= (uint64_t)1 << (node->cell - 1);
      if (!fs_is_call(node))
        continue;
      struct fs_targets targets = fs_likely_targets(body, id);
      for (uint32_t i = 0; i < targets.count; i++)
        fs_each (wanted, targets.at[i]->cells) {
          fs_id cell =
              fs_find_cell(body, fs_cell_at_call(body, node->value, targets.at[i], *wanted));
          read |= cell == FS_NONE ? 0 : (uint64_t)1 << cell;
        }
    }
  return read;
}

struct slot_finder {
  struct fs_region *region;
  struct fs_arena *arena;
  fs_ranking found;
};

static void find_value_slot(struct slot_finder *finder, fs_id id) {
  const struct fs_body *body = finder->region->body;
  if (id == FS_NONE || !fs_is_source(body, id))
    return;
  fs_each (slot, finder->found)
    if (slot->id == id)
      return;
  fs_push(finder->arena, finder->found, {body->nodes[id].want, id});
  if (fs_may_bind(body->program, body->generic->values[id]))
    fs_push(finder->arena, finder->region->proved,
            {id, fs_constant_id(body->program, body->generic->values[id])});
}

static void find_cell_slots(struct slot_finder *finder) {
  struct fs_region *region = finder->region;
  struct fs_body *body = region->body;
  struct fs_memory memory = fs_memory_before(body->generic, region->start);
  uint64_t read = cells_read(region, memory.known);
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    if (!(read >> id & 1) || !is_at_hand(region, cell->base))
      continue;
    /* A guard tests the bytes, which serves every alias tag at once. A proof holds for its own. */
    bool proved = (memory.known >> id & 1) && fs_may_bind(body->program, memory.values[id]);
    for (fs_id twin = id + 1; twin < body->cells.count; twin++) {
      const struct fs_cell *other = &body->cells.at[twin];
      if (other->base != cell->base || other->offset != cell->offset || other->type != cell->type)
        continue;
      read &= ~((uint64_t)1 << twin);
    }
    fs_id slot = fs_cell_slot(body, id, false);
    if (proved)
      fs_push(finder->arena, region->proved,
              {slot, fs_constant_id(body->program, memory.values[id])});
    if (proved || (fs_has_hint(body->program, cell->flow) &&
                   fs_safe_alignment(body, region->start, cell, NULL)))
      fs_push(finder->arena, finder->found, {cell->want, slot});
  }
}

void fs_find_slots(struct fs_region *region, struct fs_arena *arena) {
  struct slot_finder finder = {region, arena, {0}};
  fs_each (input, region->inputs)
    find_value_slot(&finder, *input);
  fs_each (id, region->derived)
    for (uint32_t i = 0; i < region->body->nodes[*id].operand_count; i++)
      find_value_slot(&finder, region->body->nodes[*id].operands[i]);
  find_cell_slots(&finder);
  fs_sort(finder.found, fs_by_rank);
  for (uint32_t i = 0; i < fs_min(finder.found.count, FS_MOST_GUARD_SLOTS); i++)
    fs_push(arena, region->slots, finder.found.at[i].id);
}

bool fs_is_proved(const struct fs_region *region, struct fs_fact fact) {
  return fs_satisfies(region->proved, (fs_binding){&fact, 1, 1});
}

unsigned fs_test_alignment(const struct fs_region *region, fs_binding binding, uint32_t fact) {
  const struct fs_cell *cell = fs_slot_cell(region->body, binding.at[fact].slot);
  if (!cell || fs_is_proved(region, binding.at[fact]))
    return 1;
  binding.count = fact;
  return fs_safe_alignment(region->body, region->start, cell, &binding);
}

bool fs_can_guard(const struct fs_region *region, fs_binding binding) {
  for (uint32_t i = 0; i < binding.count; i++)
    if (!fs_test_alignment(region, binding, i))
      return false;
  return true;
}

double fs_guard_hits(const struct fs_region *region, fs_binding binding) {
  double hits = 0;
  fs_each (tuple, region->sites)
    if (fs_satisfies(fs_spec(&region->body->program->graph, tuple->request)->binding, binding))
      hits += tuple->frequency;
  return hits;
}

void fs_charge_guard(const struct fs_region *region, struct fs_spec *spec) {
  uint32_t tests = 0, passed = region->inputs.count + region->outputs.count;
  double hits = fs_guard_hits(region, spec->binding);
  fs_each (fact, spec->binding)
    tests += !fs_is_proved(region, *fact);
  /* Each entry that it turns away pays for one test. */
  double misses = tests && hits > 0 ? fs_max(1 / hits - 1, 0) : 0;
  spec->saved_cycles -= (tests + misses) * FS_TEST_CYCLES;
  if (fs_is_whole(region))
    spec->saved_cycles -= FS_BRANCH_CYCLES;
  else
    spec->saved_cycles -=
        passed * FS_PASS_CYCLES + (region->tail ? FS_TAIL_CALL_CYCLES : FS_PART_CALL_CYCLES);
  spec->guard_bytes = FS_GUARD_BYTES + (int64_t)(tests + passed) * FS_GUARD_BYTES_PER_VALUE;
  if (!tests) /* the generic code dies */
    spec->guard_bytes -= (int64_t)((double)region->size_cost * FS_LEAST_BYTES_PER_COST);
}
