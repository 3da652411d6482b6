/* Where guards go, and what they test. A guard can stand where a hinted value first is at hand, or
 * before a loop nest. Each such place gets a region; the estimate then says which of its values
 * are worth a test, and their likely tuples become requests like any other. Regions may overlap:
 * the selector chooses between them. */
#include "lto/ir/hints.h"
#include "lto/ir/legality.h"
#include "lto/ir/memory.h"
#include "lto/ir/observed.h"
#include "lto/ir/region.h"
#include "lto/ir/walk.h"

/* ---- Slots ---- */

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

/* A wanted value that is not computed from others, and has a hint or a proved constant. */
static bool is_source(const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  if (!node->want || (fs_is_repeatable(node) && node->opcode != LLVMSelect) ||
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
    if (is_source(body, id))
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

/* The cells that the region loads, or its callees do: a bit each. */
static uint64_t cells_read(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  uint64_t read = 0;
  fs_each (block, region->blocks)
    for (fs_id id = fs_region_first(region, *block); id < body->blocks[*block].end; id++) {
      const struct fs_node *node = &body->nodes[id];
      if (node->cell)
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
  if (id == FS_NONE || !is_source(body, id))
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
  uint64_t read = cells_read(region);
  struct fs_memory memory = fs_memory_before(body->generic, region->start);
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

static void find_slots(struct fs_region *region, struct fs_arena *arena) {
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

bool fs_can_guard(const struct fs_region *region, fs_binding binding) {
  fs_each (fact, binding) {
    const struct fs_cell *cell = fs_slot_cell(region->body, fact->slot);
    if (cell && !fs_is_proved(region, *fact) &&
        !fs_safe_alignment(region->body, region->start, cell, &binding))
      return false;
  }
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
  spec->saved_cycles -= (tests + misses) * FS_TEST_CYCLES + passed * FS_PASS_CYCLES +
                        (region->tail ? FS_TAIL_CALL_CYCLES : FS_PART_CALL_CYCLES);
  spec->guard_bytes = FS_GUARD_BYTES + (int64_t)(tests + passed) * FS_GUARD_BYTES_PER_VALUE;
  if (!tests) /* the generic code dies */
    spec->guard_bytes -= (int64_t)((double)region->size_cost * FS_LEAST_BYTES_PER_COST);
}

/* ---- Tuples ---- */

static fs_tuples hinted_tuples(const struct fs_region *region, fs_ids slots,
                               struct fs_arena *arena) {
  fs_hints hints = {0};
  fs_each (slot, slots) {
    struct fs_hint hint = fs_hint_for(region->body, *slot);
    fs_each (fact, region->proved)
      if (fact->slot == *slot) {
        hint = (struct fs_hint){.slot = *slot, .confidence = 1};
        fs_push(arena, hint.values, {fact->value, FS_NONE - 1 - *slot});
      }
    if (hint.values.count)
      fs_push(arena, hints, hint);
  }
  return hints.count ? fs_combine_hints(arena, hints) : (fs_tuples){0};
}

static void request_tuples(struct fs_region *region, fs_tuples tuples) {
  struct fs_graph *graph = &region->body->program->graph;
  region->sites.count = 0;
  fs_each (tuple, tuples)
    fs_push(graph->arena, region->sites,
            {fs_request(graph, region->unit, tuple->binding), tuple->likelihood});
}

/* The slots that bring a fair share of the gain in some tuple. The tuples that are tried differ
 * from each other as much as they can, since a value's worth depends on what it is. */
static fs_ids screen_slots(struct fs_proposer *proposer, fs_id unit, fs_tuples tuples,
                           struct fs_arena *arena) {
  fs_ids kept = {0};
  struct fs_map tried = {0};
  for (int round = 0; round < FS_SCREENED_TUPLES; round++) {
    const struct fs_tuple *newest = NULL;
    uint32_t most = 0;
    fs_each (tuple, tuples) {
      uint32_t untried = 0;
      fs_each (fact, tuple->binding)
        untried += fs_map_get(&tried, fs_pair(fact->slot, fact->value)) == FS_NONE;
      newest = untried > most ? tuple : newest;
      most = fs_max(most, untried);
    }
    if (!newest)
      break;
    fs_each (fact, newest->binding)
      fs_map_put(arena, &tried, fs_pair(fact->slot, fact->value), 0);
    fs_id request = fs_request(proposer->graph, unit, newest->binding);
    const struct fs_spec *essence =
        fs_spec(proposer->graph, fs_essence(proposer, request, FS_TESTED_FACT_SHARE));
    fs_each (fact, essence->binding)
      if (essence->promise > 0 && !fs_contains(kept, fact->slot))
        fs_push(arena, kept, fact->slot);
  }
  return kept;
}

/* Whether every slot is a parameter that only direct calls give literals: clones serve those. */
static bool needs_no_guard(const struct fs_region *region, fs_ids slots) {
  struct fs_body *body = region->body;
  fs_each (slot, slots) {
    if (*slot >= body->parameter_count)
      return false;
    struct fs_hint hint = fs_hint_for(body, *slot);
    fs_each (seen, hint.values) {
      LLVMValueRef place =
          seen->origin == FS_NONE ? NULL : body->program->origins.at[seen->origin].place;
      if (!place || !(LLVMIsACallInst(place) || LLVMIsAInvokeInst(place)) ||
          LLVMGetCalledValue(place) != body->function)
        return false;
    }
  }
  return true;
}

static fs_id add_unit(struct fs_program *program, struct fs_region *region) {
  fs_id id = region->unit = fs_add_unit(&program->graph);
  struct fs_unit *unit = program->graph.units.at[id];
  unit->region = unit->pinned = true;
  unit->cycle = program->graph.units.at[region->body->unit]->cycle;
  fs_push(&program->arena, program->regions, region);
  return id;
}

/* Gives the region its requests, if it is worth any. */
static void choose_tuples(struct fs_region *region, struct fs_proposer *proposer) {
  struct fs_program *program = region->body->program;
  struct fs_arena scratch = {0};
  fs_tuples tuples = hinted_tuples(region, region->slots, &scratch);
  if (tuples.count && (proposer->everything || !needs_no_guard(region, region->slots))) {
    fs_id unit = add_unit(program, region);
    fs_ids slots =
        proposer->everything ? region->slots : screen_slots(proposer, unit, tuples, &scratch);
    if (proposer->everything || !needs_no_guard(region, slots))
      request_tuples(region, hinted_tuples(region, slots, &scratch));
  }
  fs_arena_free(&scratch);
}

/* ---- Places ---- */

struct place {
  fs_id start;
  fs_ids loops;
  double frequency; /* of the hottest block that it is there for */
};
typedef fs_vec(struct place) places;

static fs_id earliest_start(const struct fs_body *body, fs_id block) {
  fs_id start = body->blocks[block].first;
  for (fs_id id = start; id < body->blocks[block].end; id++) {
    uint8_t opcode = body->nodes[id].opcode;
    bool fixed_slot = !block && opcode == LLVMAlloca && body->nodes[id].operands[0] == FS_NONE;
    if (opcode == LLVMPHI || opcode == LLVMLandingPad || fixed_slot)
      start = id + 1;
  }
  return start;
}

/* After each run of sources in a block that no call interrupts, and at the function's entry. */
static void place_after_sources(const struct fs_body *body, fs_id block, const double *hottest,
                                places *found, struct fs_arena *arena) {
  fs_id earliest = earliest_start(body, block), start = block ? FS_NONE : earliest;
  for (fs_id id = body->blocks[block].first; id < body->blocks[block].end; id++) {
    bool last = id + 1 == body->blocks[block].end;
    if (start <= id && (last || fs_is_real_call(&body->nodes[id]))) {
      fs_push(arena, *found, {start, {0}, hottest[block]});
      start = FS_NONE;
    }
    if (!last && is_source(body, id))
      start = fs_max(id + 1, earliest);
  }
}

static bool depends_on_source(const struct fs_body *body, fs_id id, int *steps) {
  if (id == FS_NONE || --*steps < 0)
    return false;
  const struct fs_node *node = &body->nodes[id];
  for (uint32_t i = 0; (node->pure || node->opcode == LLVMPHI) && i < node->operand_count; i++)
    if (depends_on_source(body, node->operands[i], steps))
      return true;
  return is_source(body, id);
}

/* Before a loop, and before the tests on its bounds that lead to it: a vectorized loop and its
 * remainder then share one place. */
static void place_before_loop(const struct fs_body *body, fs_id header, const double *hottest,
                              places *found, struct fs_arena *arena) {
  fs_id outer = body->blocks[header].outer_loop, block = body->blocks[header].dominator;
  while (block && body->blocks[block].loop != outer)
    block = body->blocks[block].dominator;
  for (fs_id above = block; above != FS_NONE && above != outer;) {
    const struct fs_block *below = &body->blocks[above];
    bool loads_source = false;
    for (fs_id id = below->first; id < below->end; id++)
      loads_source |= (body->nodes[id].opcode != LLVMPHI && is_source(body, id)) ||
                      fs_is_real_call(&body->nodes[id]);
    above = below->dominator;
    if (loads_source || above == FS_NONE || body->blocks[above].loop != outer)
      break;
    const struct fs_node *branch = fs_terminator(body, above);
    int steps = FS_MOST_EXPRESSION_DEPTH;
    if (branch->opcode != LLVMBr ||
        (branch->operand_count > 1 && !depends_on_source(body, branch->operands[0], &steps)))
      break;
    block = above;
  }
  fs_id start = body->blocks[block].end - 1;
  struct place *place = NULL;
  for (uint32_t i = found->count; i-- > 0 && found->count - i < FS_MOST_REGIONS;)
    if (found->at[i].start == start && found->at[i].loops.count)
      place = &found->at[i];
  if (!place) {
    fs_push(arena, *found, {start, {0}, 0});
    place = &found->at[found->count - 1];
  }
  fs_push(arena, place->loops, header);
  place->frequency = fs_max(place->frequency, hottest[header]);
}

static int by_frequency(const void *a, const void *b) {
  const struct place *x = a, *y = b;
  if (x->frequency != y->frequency)
    return fs_order(y->frequency, x->frequency);
  return x->start != y->start ? fs_order(x->start, y->start)
                              : fs_order(x->loops.count, y->loops.count);
}

/* Later places first, so that a region is estimated after those that it would displace. */
static int by_falling_start(const void *a, const void *b) {
  const struct place *x = a, *y = b;
  return x->start != y->start ? fs_order(y->start, x->start)
                              : fs_order(y->loops.count, x->loops.count);
}

static places find_places(const struct fs_body *body, struct fs_arena *arena) {
  double *hottest = fs_copy(arena, body->frequency,
                            body->block_count * sizeof *hottest); /* that each dominates */
  for (fs_id block = body->block_count; block-- > 1;)
    hottest[body->blocks[block].dominator] =
        fs_max(hottest[body->blocks[block].dominator], hottest[block]);
  places found = {0};
  for (fs_id block = 0; block < body->block_count; block++) {
    if (!body->generic->live_blocks[block])
      continue;
    place_after_sources(body, block, hottest, &found, arena);
    if (body->blocks[block].loop == block)
      place_before_loop(body, block, hottest, &found, arena);
  }
  fs_sort(found, by_frequency);
  body->program->graph.limits_reached[FS_LIMIT_REGIONS] += found.count > FS_MOST_REGIONS;
  found.count = fs_min(found.count, FS_MOST_REGIONS);
  fs_sort(found, by_falling_start);
  return found;
}

/* A later guard may test a value that was computed inside an earlier region. */
static void keep_for_other_guards(struct fs_region *region) {
  const struct fs_body *body = region->body;
  struct fs_arena scratch = {0};
  fs_ids needed = {0};
  fs_each (each, body->regions) {
    const struct fs_region *other = *each;
    if (region->tail || fs_in_region(region, other->start))
      continue;
    fs_each (slot, other->slots)
      fs_push(&scratch, needed,
              fs_slot_cell(body, *slot) ? fs_node_of(body, fs_slot_cell(body, *slot)->base)
                                        : *slot);
    fs_each (id, other->derived)
      for (uint32_t i = 0; i < body->nodes[*id].operand_count; i++)
        fs_push(&scratch, needed, body->nodes[*id].operands[i]);
  }
  fs_each (id, needed)
    if (*id != FS_NONE && fs_in_region(region, *id) && !fs_contains(region->outputs, *id))
      fs_push(body->arena, region->outputs, *id);
  fs_arena_free(&scratch);
}

static void guard_body(struct fs_body *body, struct fs_proposer *proposer) {
  struct fs_program *program = body->program;
  struct fs_arena scratch = {0};
  places found = find_places(body, &scratch);
  fs_each (place, found) {
    struct fs_region *region = fs_shape_region(body, place->start, place->loops, &program->arena);
    proposer->fuel -= body->node_count / 4;
    if (!region)
      continue;
    find_slots(region, &program->arena);
    choose_tuples(region, proposer);
    if (!region->sites.count)
      continue;
    fs_sites sites = {0};
    fs_each (tuple, region->sites)
      fs_push(&scratch, sites,
              {tuple->request, tuple->frequency * body->frequency[region->blocks.at[0]]});
    fs_add_guard(&program->graph, body->unit, sites);
    fs_push(&program->arena, body->regions, region);
  }
  fs_each (region, body->regions)
    keep_for_other_guards(*region);
  fs_arena_free(&scratch);
}

void fs_place_guards(struct fs_program *program, struct fs_proposer *proposer) {
  fs_ranking hosts = {0};
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    double hottest = 0;
    for (fs_id block = 0; body->frequency && block < body->block_count; block++)
      hottest = fs_max(hottest, body->frequency[block] * program->graph.units.at[body->unit]->heat);
    if (body->frequency && (hottest > 0 || proposer->everything) && fs_may_want_guard(body))
      fs_push(&program->arena, hosts, {hottest, body->unit});
  }
  fs_sort(hosts, fs_by_rank);
  /* Half of the fuel is kept for the requests themselves. */
  int64_t reserve = proposer->fuel / 2;
  fs_each (host, hosts) {
    if (proposer->fuel > reserve)
      guard_body(program->bodies.at[host->id], proposer);
    else
      program->graph.limits_reached[FS_LIMIT_ANALYSIS_FUEL]++;
  }
  fs_forget_estimates(proposer);
}
