/* What profile-generate records. A probe stands wherever a guard could, were every wanted value
 * constant, and samples that guard's slots together. It names its own place and columns, so the
 * link that reads it is free to put its guards elsewhere. */
#include "lto/core/tuning.h"
#include "lto/ir/describe.h"
#include "lto/profile/counts.h"
#include "lto/profile/identity.h"
#include "lto/profile/instrument.h"
#include "lto/prove/effects.h"

/* ---- Keys ---- */

/* Memory that only callees load has no node to be named by. */
static uint64_t address_key(const struct fs_body *body, LLVMValueRef base, int64_t offset) {
  fs_id node = fs_node_of(body, base);
  return fs_address_hash(node == FS_NONE ? base : NULL, node, offset) | (uint64_t)1 << 63;
}

struct fs_slot_keys fs_slot_keys(const struct fs_body *body, struct fs_arena *arena) {
  struct fs_slot_keys keys = {body, fs_new(arena, uint64_t, body->node_count), {0}};
  for (fs_id id = 0; id < body->node_count; id++) {
    keys.of_nodes[id] = id;
    if (body->nodes[id].opcode != LLVMLoad || !fs_is_plain_access(&body->nodes[id]))
      continue;
    struct fs_llvm_address address =
        fs_llvm_address(body->program->llvm, LLVMGetOperand(body->nodes[id].value, 0));
    uint64_t key = address_key(body, address.base, address.offset);
    if (fs_map_get(&keys.first_loads, key) == FS_NONE)
      fs_map_put(arena, &keys.first_loads, key, id);
    keys.of_nodes[id] = fs_map_get(&keys.first_loads, key);
  }
  return keys;
}

uint64_t fs_slot_key(const struct fs_slot_keys *keys, fs_id slot) {
  const struct fs_cell *cell = fs_slot_cell(keys->body, slot);
  if (!cell)
    return keys->of_nodes[slot];
  uint64_t key = address_key(keys->body, cell->base, cell->offset);
  fs_id load = fs_map_get(&keys->first_loads, key);
  return load == FS_NONE ? key : load;
}

/* ---- Probes ---- */

typedef fs_vec(struct fs_probe) probe_list;

/* A few folded instructions would not pay for a guard, nor would a branch for one inside a loop.
 * This also keeps probes from coming between a tail call and its return. */
static bool could_profit(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  bool in_loop = body->blocks[region->blocks.at[0]].loop != FS_NONE;
  fs_each (id, region->blocks) {
    const struct fs_block *block = &body->blocks[*id];
    if ((block->loop == *id && id != region->blocks.at) ||
        (!in_loop && block->successors.count > 1))
      return true;
    for (const struct fs_node *node = &body->nodes[fs_region_first(region, *id)];
         node < &body->nodes[block->end]; node++)
      if (fs_is_real_call(node) || fs_length_operand(node) != FS_NONE ||
          (fs_is_division(node) && node->operands[1] != FS_NONE))
        return true;
  }
  return false;
}

struct prober {
  const struct fs_region *region;
  const struct fs_slot_keys *keys;
  struct fs_probe *probe;
  struct fs_arena *arena;
};

static void add_column(const struct prober *prober, fs_id slot) {
  const struct fs_body *body = prober->region->body;
  const struct fs_cell *cell = fs_slot_cell(body, slot);
  struct fs_probe *probe = prober->probe;
  uint64_t key = fs_slot_key(prober->keys, slot);
  for (size_t i = 0; i < probe->width; i++)
    if (probe->values[i].key == key)
      return;
  fs_each (fact, prober->region->proved)
    if (fact->slot == slot)
      return;
  if (probe->width < FS_PROBE_WIDTH &&
      (!cell || fs_safe_alignment(body, prober->region->start, cell, &(fs_binding){0})))
    probe->values[probe->width++] =
        (struct fs_probed_value){key, fs_describe_slot(body, prober->arena, slot),
                                 cell ? cell->base : body->nodes[slot].value,
                                 cell ? cell->type : NULL, cell ? cell->offset : 0};
}

/* A guard that knows a call's target may read memory before the call that a probe can only read
 * after it. So the later probe takes the target too, and they are seen together. */
static void add_earlier_targets(const struct prober *prober) {
  const struct fs_body *body = prober->region->body;
  fs_id start = prober->region->start;
  for (fs_id id = start - fs_min(start, FS_MOST_SCANNED); id < start; id++) {
    const struct fs_node *node = &body->nodes[id];
    fs_id callee = fs_is_real_call(node) ? node->operands[fs_callee_operand(node)] : FS_NONE;
    if (callee != FS_NONE && fs_is_source(body, callee) &&
        fs_dominates(body, node->block, body->nodes[start].block))
      add_column(prober, callee);
  }
}

static int by_key(const void *a, const void *b) {
  const struct fs_probed_value *x = a, *y = b;
  return fs_order(x->key, y->key);
}

static void add_columns(const struct prober *prober) {
  struct fs_probe *probe = prober->probe;
  fs_each (slot, prober->region->slots)
    add_column(prober, *slot);
  if (probe->width)
    add_earlier_targets(prober);
  fs_sort_items(probe->values, probe->width, sizeof *probe->values, by_key);
}

/* Regions with one start share a probe. */
static probe_list choose_probes(struct fs_body *body, struct fs_arena *arena) {
  probe_list probes = {0};
  if (!body->frequency || !fs_may_want_guard(body))
    return probes;
  struct fs_arena scratch = {0};
  struct fs_slot_keys keys = fs_slot_keys(body, &scratch);
  fs_places places = fs_find_places(body, FS_MOST_PROBES, &scratch);
  fs_each (place, places) {
    struct fs_region *region = fs_shape_region(body, place->start, place->loops, &scratch);
    if (!region || !could_profit(region))
      continue;
    fs_find_slots(region, &scratch);
    struct fs_probe probe = {.key = region->start, .before = body->nodes[region->start].value};
    if (probes.count && probes.at[probes.count - 1].key == probe.key)
      probe = fs_pop(probes);
    add_columns(&(struct prober){region, &keys, &probe, arena});
    if (probe.width)
      fs_push(arena, probes, probe);
  }
  fs_arena_free(&scratch);
  return probes;
}

bool fs_add_probes(struct fs_program *program) {
  struct fs_arena *arena = &program->arena;
  /* All are chosen first: the proof that a load is safe may rest on a callee's attributes. */
  probe_list *probes = fs_new(arena, probe_list, program->bodies.count);
  fs_each (body, program->bodies)
    probes[(*body)->unit] = choose_probes(*body, arena);

  struct fs_instrumenter *instrumenter =
      fs_instrument_begin(arena, program->module, program->host->sink);
  if (!instrumenter)
    return false;
  fs_each (body, program->bodies) {
    probe_list own = probes[(*body)->unit];
    fs_llvm_forget(program->llvm, (*body)->function);
    fs_instrument_function(instrumenter, (*body)->function, own.at, own.count);
  }
  return fs_instrument_finish(instrumenter, program->options->profile_generate);
}
