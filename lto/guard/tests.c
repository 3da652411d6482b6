#include "lto/guard/tests.h"

#include "lto/core/tuning.h"
#include "lto/hints/secrets.h"
#include "lto/hints/sources.h"
#include "lto/ir/cells.h"
#include "lto/ir/facts.h"
#include "lto/legal/constants.h"
#include "lto/prove/safe_load.h"
#include "lto/prove/walk.h"

static bool is_at_hand(const struct fs_region *region, LLVMValueRef base) {
  fs_id id = fs_node_of(region->body, base);
  return id == FS_NONE ||
         (id < region->start &&
          fs_dominates(region->body, region->body->nodes[id].block, region->blocks.at[0]));
}

/* The cells that the region loads, or its callees do: a bit each. A load of what the region itself
 * has stored says nothing of the value at its start, where those in `known` are proved. */
static uint64_t cells_read(const struct fs_hinter *hinter, const struct fs_region *region,
                           uint64_t known) {
  const struct fs_body *body = region->body;
  uint64_t read = 0;
  fs_each (block, region->blocks)
    for (fs_id id = fs_region_first(region, *block); id < body->blocks[*block].end; id++) {
      const struct fs_node *node = &body->nodes[id];
      if (node->cell && (!body->generic->values[id] || (known >> (node->cell - 1) & 1)))
        read |= (uint64_t)1 << (node->cell - 1);
      if (!fs_is_call(node))
        continue;
      struct fs_targets targets = fs_likely_targets(hinter, body, id);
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
  const struct fs_hinter *hinter;
  struct fs_region *region;
  struct fs_arena *arena;
  fs_ranking found;
};

static void find_value_slot(struct slot_finder *finder, fs_id id) {
  const struct fs_body *body = finder->region->body;
  if (id == FS_NONE || !fs_is_source(finder->hinter, body, id))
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
  uint64_t read = cells_read(finder->hinter, region, memory.known);
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    if (!(read >> id & 1) || !is_at_hand(region, cell->base) || !fs_is_scalar(cell->type))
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
    if (!proved &&
        !(fs_has_hint(finder->hinter, cell->set) && fs_is_public(finder->hinter, body, slot)))
      continue;
    if (proved || fs_safe_alignment(body, region->start, cell, NULL))
      fs_push(finder->arena, finder->found, {cell->want, slot});
    else if (cell->want == FS_STRONG)
      body->region_refusals |= (uint64_t)1 << FS_REASON_UNSAFE_LOAD;
  }
}

void fs_find_slots(const struct fs_hinter *hinter, struct fs_region *region,
                   struct fs_arena *arena) {
  struct slot_finder finder = {hinter, region, arena, {0}};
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

unsigned fs_test_alignment(const struct fs_region *region, fs_binding binding, uint32_t fact) {
  const struct fs_cell *cell = fs_slot_cell(region->body, binding.at[fact].slot);
  if (!cell || fs_is_proved(region, binding.at[fact]))
    return 1;
  binding.count = fact;
  return fs_safe_alignment(region->body, region->start, cell, &binding);
}

enum fs_reason fs_judge_guard(const struct fs_region *region, fs_binding binding) {
  const struct fs_program *program = region->body->program;
  for (uint32_t i = 0; i < binding.count; i++) {
    if (!fs_test_alignment(region, binding, i))
      return FS_REASON_UNSAFE_LOAD;
    if (!fs_is_proved(region, binding.at[i]) &&
        !fs_may_test_for(program, program->constants.at[binding.at[i].value]))
      return FS_REASON_SHARED_ADDRESS;
  }
  return FS_REASON_ALLOWED;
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
  spec->guard_bytes = FS_GUARD_BYTES + (int64_t)passed * FS_GUARD_BYTES_PER_VALUE;
  double test_cycles = 0;
  fs_each (fact, spec->binding) {
    if (fs_is_proved(region, *fact))
      continue;
    tests++;
    test_cycles += fs_kind_of(region->body, fact->slot)->test_cycles;
    spec->guard_bytes += fs_kind_of(region->body, fact->slot)->test_bytes;
  }
  /* Each entry that it turns away pays for one test. */
  double misses = tests && hits > 0 ? fs_max(1 / hits - 1, 0) : 0;
  spec->saved_cycles -= test_cycles + misses * FS_TEST_CYCLES;
  if (fs_is_whole(region))
    spec->saved_cycles -= FS_BRANCH_CYCLES;
  else
    spec->saved_cycles -=
        passed * FS_PASS_CYCLES + (region->tail ? FS_TAIL_CALL_CYCLES : FS_PART_CALL_CYCLES);

  if (!tests) /* the generic code dies */
    spec->guard_bytes -= (int64_t)((double)region->size_cost * FS_LEAST_BYTES_PER_COST);
}
