#include "lto/guard/guard.h"

#include "lto/hints/sources.h"
#include "lto/ir/describe.h"
#include "lto/profile/instrument.h"
#include "lto/shortcut/shortcut.h"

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
  const struct fs_hinter *hinter;
  const struct fs_region *region;
  const LLVMValueRef *values;
  const struct fs_slot_keys *keys;
  struct fs_probe *probe;
  struct fs_arena *arena;
};

struct column {
  struct fs_test_site site;
  fs_id slot;
};

static LLVMValueRef read_column(const void *context, LLVMBuilderRef builder) {
  struct column column = *(const struct column *)context;
  const struct fs_program *program = column.site.region->body->program;
  column.site.builder = builder;
  return fs_kind_of(program, column.slot)->read(column.site, fs_slot_at(program, column.slot));
}

static void add_column(const struct prober *prober, fs_id slot) {
  const struct fs_region *region = prober->region;
  struct fs_probe *probe = prober->probe;
  uint64_t key = fs_slot_key(prober->keys, slot);
  for (size_t i = 0; i < probe->width; i++)
    if (probe->values[i].key == key)
      return;
  struct column column = {{region, prober->values, .alignment = 1}, slot};
  if (probe->width < FS_PROBE_WIDTH && !fs_bound_to(region->body->program, region->proved, slot) &&
      fs_read_alignment(region, slot, (fs_binding){0}))
    probe->values[probe->width++] =
        (struct fs_probed_value){key, fs_describe_slot(region->body, prober->arena, slot),
                                 read_column, fs_copy(prober->arena, &column, sizeof column)};
}

/* A guard that knows a call's target may read memory before the call that a probe can only read
 * after it. So the later probe takes the target too, and they are seen together. */
static void add_earlier_targets(const struct prober *prober) {
  const struct fs_body *body = prober->region->body;
  fs_id start = prober->region->start;
  for (fs_id id = start - fs_min(start, FS_MOST_SCANNED); id < start; id++) {
    const struct fs_node *node = &body->nodes[id];
    fs_id callee = fs_is_real_call(node) ? node->operands[fs_callee_operand(node)] : FS_NONE;
    if (callee != FS_NONE && fs_is_source(prober->hinter, body, callee) &&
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
static probe_list choose_probes(const struct fs_heat *heat, struct fs_body *body,
                                struct fs_arena *arena) {
  probe_list probes = {0};
  const double *frequency = heat->bodies[body->unit].frequency;
  if (!frequency || !fs_may_want_guard(heat->hinter, body))
    return probes;
  fs_scratch(scratch);
  struct fs_slot_keys keys = fs_slot_keys(body, &scratch);
  const LLVMValueRef *values = fs_node_values(body, arena);
  /* Where clang's counts show the hot places already, only those can get a guard. */
  uint32_t most = fs_body_unit(body)->counted ? FS_MOST_REGIONS : FS_MOST_PROBES;
  fs_positions positions = fs_find_positions(heat->hinter, body, frequency, most, &scratch);
  fs_each (position, positions) {
    struct fs_region *region = fs_shape_region(body, position->start, position->loops, arena);
    if (!region || !could_profit(region))
      continue;
    fs_find_slots((struct fs_offer){heat->hinter, NULL, region, frequency, .arena = arena});
    struct fs_probe probe = {.key = region->start, .before = body->nodes[region->start].value};
    if (probes.count && probes.at[probes.count - 1].key == probe.key)
      probe = fs_pop(probes);
    add_columns(&(struct prober){heat->hinter, region, values, &keys, &probe, arena});
    if (probe.width)
      fs_push(arena, probes, probe);
  }
  return probes;
}

static void probe_shortcuts(const struct fs_body *body, probe_list *probes,
                            struct fs_arena *arena) {
  fs_ids calls = fs_calls_with_shortcuts(body);
  struct fs_probe probe;
  fs_each (call, calls)
    if (fs_probe_shortcut(body, *call, &probe))
      fs_push(arena, *probes, probe);
}

bool fs_add_probes(const struct fs_heat *heat, struct fs_program *program, const bool *probed) {
  struct fs_arena *arena = &program->arena;
  /* All are chosen first: the proof that a load is safe may rest on a callee's attributes. */
  probe_list *probes = fs_new(arena, probe_list, program->bodies.count);
  fs_each (body, program->bodies)
    if (probed[(*body)->unit]) {
      probes[(*body)->unit] = choose_probes(heat, *body, arena);
      probe_shortcuts(*body, &probes[(*body)->unit], arena);
    }

  struct fs_instrumenter *instrumenter = fs_instrument_begin(arena, program->module, program->link);
  if (!instrumenter)
    return false;
  fs_each (body, program->bodies) {
    probe_list own = probes[(*body)->unit];
    fs_llvm_forget(program->llvm, (*body)->function);
    fs_instrument_function(instrumenter, (*body)->function, own.at, own.count);
  }
  return fs_instrument_finish(instrumenter, fs_counts_path(arena, program->link));
}
