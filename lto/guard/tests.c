#include "lto/guard/guard.h"

#include "lto/guard/early.h"
#include "lto/hints/demand.h"
#include "lto/legal/legal.h"

bool fs_is_at_hand(const struct fs_region *region, fs_id node) {
  return node == FS_NONE ||
         (node < region->start &&
          fs_dominates(region->body, region->body->nodes[node].block, region->blocks.at[0]));
}

void fs_offer(struct fs_offer *offer, fs_id slot, LLVMValueRef proved) {
  struct fs_body *body = offer->region->body;
  fs_each (found, offer->found)
    if (found->id == slot)
      return;
  fs_push(offer->arena, offer->found, {fs_want_of(body, slot), slot});
  if (fs_may_bind(body->program, proved))
    fs_push(offer->arena, offer->region->proved, {slot, fs_constant_id(body->program, proved)});
}

void fs_find_slots(struct fs_offer offer) {
  const struct fs_program *program = offer.region->body->program;
  if (offer.hinter->profiled || program->options->stress)
    fs_plan_callback(offer.region, offer.hinter);
  for (int kind = 0; kind < FS_KIND_COUNT; kind++)
    if (program->kinds[kind]->offer)
      program->kinds[kind]->offer(&offer);
  fs_sort(offer.found, fs_by_rank);
  for (uint32_t i = 0; i < fs_min(offer.found.count, FS_MOST_GUARD_SLOTS); i++)
    fs_push(offer.arena, offer.region->slots, offer.found.at[i].id);
}

unsigned fs_read_alignment(const struct fs_region *region, fs_id slot, fs_binding passed) {
  const struct fs_program *program = region->body->program;
  const struct fs_fact_kind *kind = fs_kind_of(program, slot);
  return kind->may_read ? kind->may_read(region, fs_slot_at(program, slot), passed) : 1;
}

unsigned fs_test_alignment(const struct fs_region *region, fs_binding binding, uint32_t fact) {
  binding.count = fact;
  return fs_is_proved(region, binding.at[fact])
             ? 1
             : fs_read_alignment(region, binding.at[fact].slot, binding);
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

bool fs_is_short(const struct fs_program *program, const struct fs_spec *spec) {
  return fs_body_unit(fs_host_of(program, spec->unit))->counted &&
         spec->cycles * FS_RECOMPILATION_SHARE < FS_PART_CALL_CYCLES;
}

int64_t fs_guard_bytes(const struct fs_region *region, fs_binding binding) {
  int64_t tests = 0;
  fs_each (fact, binding)
    tests += !fs_is_proved(region, *fact);
  /* If every fact is proved, the host no longer needs its own copy of the region. */
  return FS_GUARD_BYTES +
         (tests + region->inputs.count + region->outputs.count) * FS_GUARD_BYTES_PER_VALUE -
         (tests ? 0 : (int64_t)((double)region->size_cost * FS_LEAST_BYTES_PER_COST));
}

void fs_charge_guard(const struct fs_region *region, struct fs_spec *spec) {
  /* A guard stands ahead of a loop, and not in it, unless it is there for a callee's sake. A call
   * in each iteration costs the host its registers, which is more than any estimate can show. */
  if (region->body->blocks[region->blocks.at[0]].loop != FS_NONE && !fs_holds_loop(region))
    spec->saved_cycles = fs_min(spec->saved_cycles, 0);
  uint32_t tests = 0, passed = region->inputs.count + region->outputs.count;
  double hits = fs_guard_hits(region, spec->binding);
  double reading_cycles = 0;
  fs_each (fact, spec->binding) {
    const struct fs_program *program = region->body->program;
    const struct fs_fact_kind *kind = fs_kind_of(program, fact->slot);
    if (fs_is_proved(region, *fact))
      continue;
    tests++;
    if (kind->test_cycles)
      reading_cycles += kind->test_cycles(region, fs_slot_at(program, fact->slot));
  }
  /* Each entry that it turns away pays for one test. */
  double misses = tests && hits > 0 ? fs_max(1 / hits - 1, 0) : 0;
  spec->saved_cycles -= (tests + misses) * FS_TEST_CYCLES + (1 + misses) * reading_cycles;
  if (fs_is_whole(region))
    spec->saved_cycles -= FS_BRANCH_CYCLES;
  else
    spec->saved_cycles -=
        passed * FS_PASS_CYCLES + (region->tail || fs_is_short(region->body->program, spec)
                                       ? FS_TAIL_CALL_CYCLES
                                       : FS_PART_CALL_CYCLES);
}
