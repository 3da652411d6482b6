/* A clone is made from the code as it came, so it has none of its function's guards. Those lose the
 * entries that the clone takes, or the same gain would be counted twice. */
#include "lto/ir/region.h"
#include "lto/ir/walk.h"

static bool lies_inside(const struct fs_region *outer, const struct fs_region *inner) {
  if (outer && outer->start == inner->start) /* the guard that was placed first is met first */
    return outer->unit < inner->unit;
  return !outer || fs_in_region(outer, inner->start);
}

static const struct fs_cell *cell_behind(const struct fs_body *body, fs_id slot) {
  if (slot >= body->node_count)
    return fs_slot_cell(body, slot);
  return body->nodes[slot].cell ? &body->cells.at[body->nodes[slot].cell - 1] : NULL;
}

/* A reload that is not proved to give the same value most likely does. */
static LLVMValueRef expected_in(const struct fs_walk *walk, fs_binding binding, fs_id slot) {
  const struct fs_body *body = walk->body;
  const struct fs_cell *cell = cell_behind(body, slot);
  fs_each (fact, binding) {
    const struct fs_cell *bound = cell_behind(body, fact->slot);
    if (cell && bound && bound->base == cell->base && bound->offset == cell->offset)
      return body->program->constants.at[fact->value];
  }
  return slot < body->node_count ? walk->values[slot] : NULL;
}

static void displace(const struct fs_walk *walk, fs_binding binding, const struct fs_region *inner,
                     fs_sites *displaced) {
  const struct fs_body *body = walk->body;
  const struct fs_program *program = body->program;
  uint32_t first = displaced->count;
  double agreeing = 0, all = 0, entries = body->frequency[walk->blocks.at[0]];
  bool settled = true;
  fs_each (tuple, inner->sites) {
    bool agrees = true;
    fs_each (fact, fs_spec(&program->graph, tuple->request)->binding) {
      LLVMValueRef expected = expected_in(walk, binding, fact->slot);
      agrees &= !expected || expected == program->constants.at[fact->value];
      settled &= expected != NULL;
    }
    all += tuple->frequency;
    if (agrees && tuple->frequency > 0 && entries > 0) {
      agreeing += tuple->frequency;
      fs_push(walk->arena, *displaced, *tuple);
    }
  }
  for (uint32_t i = first; i < displaced->count; i++)
    displaced->at[i].frequency *=
        body->frequency[inner->blocks.at[0]] / entries * (settled ? 1 : all) / agreeing;
}

void fs_displace_guards(const struct fs_walk *walk, fs_binding binding, fs_sites *displaced) {
  fs_each (inner, walk->body->regions)
    if (lies_inside(walk->region, *inner))
      displace(walk, binding, *inner, displaced);
}
