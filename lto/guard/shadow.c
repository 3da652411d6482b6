#include "lto/guard/guard.h"

static bool lies_inside(const struct fs_region *outer, const struct fs_region *inner) {
  if (outer && outer->start == inner->start) /* the guard that was placed first is met first */
    return outer->unit < inner->unit;
  return !outer || fs_in_region(outer, inner->start);
}

LLVMValueRef fs_expected_in(const struct fs_walk *walk, fs_binding binding, fs_id slot) {
  const struct fs_body *body = walk->body;
  const struct fs_cell *cell = fs_cell_behind(body, slot);
  fs_each (fact, binding) {
    const struct fs_cell *bound = fs_cell_behind(body, fact->slot);
    if (fact->slot == slot || (cell && bound && bound->base == cell->base &&
                               bound->offset == cell->offset && bound->type == cell->type))
      return body->program->constants.at[fact->value];
  }
  return fs_slot_kind(slot) == FS_VALUE ? walk->values[slot] : NULL;
}

static void displace(const struct fs_walk *walk, fs_binding binding, const struct fs_region *inner,
                     fs_sites *displaced) {
  const struct fs_body *body = walk->body;
  const struct fs_program *program = body->program;
  uint32_t first = displaced->count;
  double agreeing = 0, all = 0, entries = walk->region ? walk->region->frequency : 1;
  bool settled = true;
  fs_each (tuple, inner->sites) {
    bool agrees = true;
    fs_each (fact, fs_spec(&program->graph, tuple->request)->binding) {
      LLVMValueRef expected = fs_expected_in(walk, binding, fact->slot);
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
    displaced->at[i].frequency *= inner->frequency / entries * (settled ? 1 : all) / agreeing;
}

/* A clone that is bound on part of a tuple gets whichever tuples no other clone serves. It is
 * charged for the worst of them, or the selector would find gain in the difference. */
static void displace_at_worst(const struct fs_walk *walk, fs_binding binding,
                              const struct fs_region *inner, fs_sites *displaced) {
  uint32_t first = displaced->count;
  displace(walk, binding, inner, displaced);
  fs_each (tuple, walk->region->sites) {
    fs_binding served = fs_spec(&walk->body->program->graph, tuple->request)->binding;
    fs_sites own = {0};
    if (served.count > binding.count && fs_satisfies(served, binding))
      displace(walk, served, inner, &own);
    fs_each (site, own)
      for (uint32_t i = first; i < displaced->count; i++)
        if (displaced->at[i].request == site->request)
          displaced->at[i].frequency = fs_max(displaced->at[i].frequency, site->frequency);
  }
}

void fs_displace_guards(const struct fs_walk *walk, fs_binding binding, fs_sites *displaced) {
  fs_each (inner, walk->body->regions)
    if (lies_inside(walk->region, *inner))
      (walk->region ? displace_at_worst : displace)(walk, binding, *inner, displaced);
}

struct assumption {
  const struct fs_body *body;
  fs_binding binding;
};

static LLVMValueRef assumed(const void *context, fs_id node) {
  const struct assumption *assumption = context;
  return fs_expected_in(assumption->body->generic, assumption->binding, node);
}

/* Edges that close a loop do not count. */
static bool is_entered_only_from(const struct fs_body *body, fs_id block, fs_id source) {
  fs_each_predecessor (from, body, block)
    if (from != source && !fs_dominates(body, block, from))
      return false;
  return true;
}

bool fs_may_arrive(const struct fs_region *region, fs_binding binding) {
  const struct fs_body *body = region->body;
  struct assumption assumption = {body, binding};
  fs_id block = region->blocks.at[0];
  for (int steps = 0; block && steps < FS_MOST_CONDITIONS; steps++) {
    fs_id above = body->blocks[block].dominator;
    const struct fs_node *branch = fs_terminator(body, above);
    if (fs_is_choice(branch) && is_entered_only_from(body, block, above)) {
      LLVMValueRef condition = fs_evaluate(body, branch, 0, assumed, &assumption);
      if (condition && LLVMIsAConstantInt(condition) &&
          fs_llvm_successor_for(branch->value, condition) != body->blocks[block].block)
        return false;
    }
    block = above;
  }
  return true;
}
