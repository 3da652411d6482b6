#include "lto/propose/guards.h"

#include "lto/core/heat.h"
#include "lto/core/tuning.h"
#include "lto/core/tuples.h"
#include "lto/cpu/cpu.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/hints/hints.h"
#include "lto/hints/sources.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"
#include "lto/ir/slots.h"
#include "lto/legal/legal.h"
#include "lto/profile/use.h"
#include "lto/propose/inclusive.h"
#include "lto/propose/tuning.h"

static bool is_passed_only_literals(const struct fs_body *body, fs_id node) {
  if (node >= body->parameter_count || fs_body_unit(body)->pinned)
    return false;
  int steps = FS_MOST_CALLERS;
  fs_each_use (use, body->function) {
    LLVMValueRef call = LLVMGetUser(use);
    if (--steps < 0)
      break;
    if (!fs_entered(body->program, call, body->function) ||
        !LLVMIsAConstant(LLVMGetOperand(call, node)))
      return false;
  }
  return true;
}

/* Whether every call proves every slot, so that no guard is needed. */
static bool come_as_literals(const struct fs_body *body, fs_ids slots) {
  fs_each (slot, slots)
    if (!fs_kind_of(body->program, *slot)->prove || fs_slot_cell(body, *slot) ||
        !is_passed_only_literals(body, fs_slot_node(body, *slot)))
      return false;
  return true;
}

/* Splits each tuple by whether the condition holds. Entries that fit no tuple are split too. */
static fs_tuples add_condition(struct fs_hinter *hinter, const struct fs_body *body, fs_id slot,
                               fs_tuples tuples, struct fs_arena *arena) {
  double rest = 1;
  fs_each (tuple, tuples)
    rest -= tuple->likelihood;
  fs_push(arena, tuples, {.likelihood = fs_max(rest, FS_LEAST_UNHINTED_SHARE)});
  fs_tuples split = {0};
  fs_each (tuple, tuples) {
    double holds = fs_kind_of(body->program, slot)
                       ->likelihood(hinter, body, fs_slot_at(body->program, slot), tuple->binding);
    fs_binding with = fs_without(arena, tuple->binding, slot);
    fs_push(arena, with, fs_holding(body->program, slot));
    fs_sort(with, fs_by_slot);
    if (holds > 0)
      fs_push(arena, split, {with, tuple->likelihood * holds});
    if (holds < 1 && tuple->binding.count)
      fs_push(arena, split, {tuple->binding, tuple->likelihood * (1 - holds)});
  }
  fs_rank_tuples(&split);
  return split;
}

static fs_tuples hinted_tuples(struct fs_hinter *hinter, const struct fs_region *region,
                               fs_ids slots, struct fs_arena *arena) {
  fs_hints hints = {0};
  fs_each (slot, slots) {
    struct fs_hint hint = fs_hint_for(hinter, region->body, *slot);
    fs_each (fact, region->proved)
      if (fact->slot == *slot) {
        hint = (struct fs_hint){.slot = *slot, .object = FS_NONE, .confidence = 1};
        fs_push(arena, hint.values, {fact->value, FS_NONE - 1 - *slot});
      }
    if (hint.values.count)
      fs_push(arena, hints, hint);
  }
  fs_tuples all = hints.count ? fs_combine_hints(arena, hints) : (fs_tuples){0}, arriving = {0};
  double likelihood = 0, arriving_likelihood = 0;
  fs_each (tuple, all) {
    likelihood += tuple->likelihood;
    if (fs_may_arrive(region, tuple->binding)) {
      arriving_likelihood += tuple->likelihood;
      fs_push(arena, arriving, *tuple);
    }
  }
  fs_each (tuple, arriving)
    tuple->likelihood *= likelihood / arriving_likelihood;
  fs_each (slot, slots)
    if (fs_kind_of(region->body->program, *slot)->likelihood)
      arriving = add_condition(hinter, region->body, *slot, arriving, arena);
  return arriving;
}

static void request_tuples(struct fs_region *region, fs_tuples tuples) {
  struct fs_graph *graph = &region->body->program->graph;
  region->sites.count = 0;
  fs_each (tuple, tuples)
    fs_push(graph->arena, region->sites,
            {fs_request(graph, region->unit, tuple->binding), tuple->likelihood});
  region->checks_late = tuples.count && fs_binds_kind(tuples.at[0].binding, FS_LATE_CHECK);
}

/* The slots that bring a fair share of the gain in some tuple. It tries the likeliest tuple,
 * and then those that differ most from the ones tried, since a value's worth depends on what it is.
 */
static fs_ids screen_slots(struct fs_proposer *proposer, const struct fs_region *region,
                           fs_tuples tuples, struct fs_arena *arena) {
  fs_ids kept = {0};
  struct fs_map tried = {0};
  for (int round = 0; round < FS_SCREENED_TUPLES; round++) {
    const struct fs_tuple *newest = NULL;
    uint32_t most = 0;
    fs_each (tuple, tuples) {
      uint32_t untried = 0;
      fs_each (fact, tuple->binding)
        untried += !fs_map_has(&tried, fs_pair(fact->slot, fact->value));
      newest = untried > most ? tuple : newest;
      most = fs_max(most, untried);
    }
    newest = round == 0 && tuples.count ? tuples.at : newest;
    if (!newest)
      break;
    fs_each (fact, newest->binding)
      fs_set_add(arena, &tried, fs_pair(fact->slot, fact->value));
    fs_id request = fs_request(proposer->graph, region->unit, newest->binding);
    const struct fs_spec *useful =
        fs_spec(proposer->graph, fs_useful_part(proposer, request, FS_TESTED_FACT_SHARE));
    fs_each (fact, useful->binding)
      if (useful->promise > 0 && !fs_contains(kept, fact->slot))
        fs_push(arena, kept, fact->slot);
  }
  return kept;
}

static fs_id add_unit(struct fs_program *program, struct fs_region *region) {
  if (region->unit != FS_NONE)
    return region->unit;
  fs_id id = region->unit = fs_add_unit(&program->graph);
  struct fs_unit *unit = program->graph.units.at[id];
  unit->region = unit->pinned = true;
  unit->cycle = program->graph.units.at[region->body->unit]->cycle;
  fs_push(&program->arena, program->regions, region);
  return id;
}

/* A region that may get a guard, with what its likeliest tuples save per entry of its function. */
struct prospect {
  struct fs_region *region;
  fs_tuples tuples;
  double saved_cycles;
};
typedef fs_vec(struct prospect) prospects;

static bool appraise(struct fs_analysis *analysis, struct prospect *prospect,
                     struct fs_proposer *proposer, struct fs_arena *arena) {
  struct fs_region *region = prospect->region;
  prospect->tuples = fs_observe_tuples(&analysis->observed, &analysis->hinter, region,
                                       region->slots, hinted_tuples, arena);
  if (!prospect->tuples.count ||
      (!proposer->everything && come_as_literals(region->body, region->slots)))
    return false;
  add_unit(region->body->program, region);
  uint32_t count = proposer->everything ? 0 : fs_min(prospect->tuples.count, FS_SCREENED_TUPLES);
  double likelihood = 0;
  for (uint32_t i = 0; i < count; i++) {
    struct fs_tuple tuple = prospect->tuples.at[i];
    double promise = fs_promise(proposer, fs_request(proposer->graph, region->unit, tuple.binding));
    prospect->saved_cycles += region->frequency * fs_max(promise, 0) * tuple.likelihood;
    likelihood += tuple.likelihood;
  }
  /* Tuples that were not estimated are assumed to save as much. With a profile, the saving is
   * scaled by the share of entries that match some tuple. */
  double covered = analysis->counted_cycles > 0 ? 0 : 1;
  fs_each (tuple, prospect->tuples)
    covered += tuple->binding.count ? tuple->likelihood : 0;
  prospect->saved_cycles *= fs_min(covered, 1) / (likelihood > 0 ? likelihood : 1);
  return proposer->everything || prospect->saved_cycles > 0;
}

static fs_id loop_of(const struct fs_region *region) {
  return region->body->blocks[region->blocks.at[0]].loop;
}

/* Of two regions with nearly the same code, the earlier stays unless the later is clearly better.
 */
static void admit(prospects *admitted, struct prospect later, bool everything,
                  struct fs_arena *arena) {
  fs_each (earlier, *admitted) {
    if (everything || !fs_in_region(earlier->region, later.region->start) ||
        loop_of(earlier->region) != loop_of(later.region) ||
        (double)earlier->region->size_cost >
            FS_TAIL_GROWTH * (double)later.region->size_cost + FS_TAIL_SLACK_COST)
      continue;
    if (later.saved_cycles > earlier->saved_cycles * (1 + FS_TESTED_FACT_SHARE))
      *earlier = later;
    return;
  }
  fs_push(arena, *admitted, later);
}

/* Gives the region its requests, if it is worth any. */
static void choose_tuples(struct fs_analysis *analysis, struct prospect prospect,
                          struct fs_proposer *proposer, struct fs_arena *arena) {
  struct fs_region *region = prospect.region;
  fs_ids slots =
      proposer->everything ? region->slots : screen_slots(proposer, region, prospect.tuples, arena);
  if (proposer->everything || !come_as_literals(region->body, slots))
    request_tuples(region, fs_observe_tuples(&analysis->observed, &analysis->hinter, region, slots,
                                             hinted_tuples, arena));
}

/* Adds to a region's outputs the values that it computes and a later guard tests. */
static void keep_for_other_guards(struct fs_region *region) {
  const struct fs_body *body = region->body;
  fs_scratch(scratch);
  fs_ids needed = {0};
  fs_each (each, body->regions) {
    const struct fs_region *other = *each;
    if (region->tail || fs_in_region(region, other->start))
      continue;
    fs_each (slot, other->slots)
      if (fs_is_at_hand(other, fs_slot_node(body, *slot)))
        fs_push(&scratch, needed, fs_slot_node(body, *slot));
    fs_each (id, other->tested)
      fs_push(&scratch, needed, *id);
    fs_each (id, other->derived)
      for (uint32_t i = 0; i < body->nodes[*id].operand_count; i++)
        fs_push(&scratch, needed, body->nodes[*id].operands[i]);
  }
  fs_each (id, needed)
    if (*id != FS_NONE && fs_in_region(region, *id) && !fs_contains(region->outputs, *id))
      fs_push(body->arena, region->outputs, *id);
}

static void add_guard(struct fs_region *region, struct fs_arena *scratch) {
  struct fs_body *body = region->body;
  fs_sites sites = {0};
  fs_each (tuple, region->sites)
    fs_push(scratch, sites, {tuple->request, tuple->frequency * region->frequency});
  fs_add_guard(&body->program->graph, body->unit, sites);
  fs_push(&body->program->arena, body->regions, region);
}

static void guard_body(struct fs_analysis *analysis, struct fs_body *body,
                       struct fs_proposer *proposer) {
  struct fs_program *program = body->program;
  fs_scratch(scratch);
  const double *frequency = fs_frequency_of(analysis, body);
  fs_positions found =
      fs_find_positions(&analysis->hinter, body, frequency, FS_MOST_REGIONS, &scratch);
  prospects admitted = {0};
  fs_vec(struct fs_region *) shaped = {0};
  fs_each (position, found) {
    struct fs_region *region =
        fs_shape_region(body, position->start, position->loops, &program->arena);
    proposer->fuel -= body->node_count / 4;
    if (!region)
      continue;
    region->frequency = frequency[region->blocks.at[0]];
    fs_push(&scratch, shaped, region);
    fs_find_slots((struct fs_offer){&analysis->hinter, analysis->cpus, region, frequency,
                                    .arena = &program->arena});
    struct prospect prospect = {.region = region};
    if (appraise(analysis, &prospect, proposer, &scratch))
      admit(&admitted, prospect, proposer->everything, &scratch);
  }
  fs_each (prospect, admitted)
    choose_tuples(analysis, *prospect, proposer, &scratch);
  fs_each (region, shaped)
    if ((*region)->sites.count)
      add_guard(*region, &scratch);
  fs_each (region, body->regions)
    keep_for_other_guards(*region);
}

void fs_place_guards(struct fs_analysis *analysis, struct fs_proposer *proposer) {
  struct fs_program *program = analysis->program;
  fs_ranking hosts = {0};
  const struct fs_options *options = program->options;
  const double *cycles = fs_inclusive_cycles(analysis);
  /* Once the user has set a budget or a min-gain, every function that runs is searched. */
  bool priced = options->budget.kind != FS_BUDGET_AUTO || options->min_gain >= 0;
  double least_cycles = priced ? 0 : FS_LEAST_SEARCHED_SHARE * analysis->cycles;
  fs_survey_cpus(analysis->cpus, &analysis->heat, analysis->cycles);
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    double own_cycles = 0;
    for (fs_id block = 0; block < body->block_count; block++)
      own_cycles += fs_block_cycles(analysis, body, block);
    bool worthwhile = cycles[body->unit] > least_cycles || proposer->everything ||
                      fs_body_unit(body)->always_slots.count;
    if (fs_frequency_of(analysis, body) && worthwhile && fs_may_want_guard(&analysis->hinter, body))
      fs_push(&program->arena, hosts, {own_cycles, body->unit});
  }
  fs_sort(hosts, fs_by_rank);
  /* Half of the fuel is kept for the requests themselves. The hottest hosts come first, and with a
   * profile each may use its share of the run. */
  int64_t reserve = proposer->fuel / 2, left = proposer->fuel - reserve;
  fs_each (host, hosts) {
    double share = fs_max(FS_HOST_FUEL_SHARE,
                          analysis->counted_cycles > 0 ? host->score / analysis->cycles : 0);
    int64_t ration = proposer->fuel =
        fs_min(left, fs_max((int64_t)((double)reserve * share), FS_LEAST_HOST_FUEL));
    if (ration > 0)
      guard_body(analysis, program->bodies.at[host->id], proposer);
    else
      program->graph.limits_reached[FS_LIMIT_ANALYSIS_FUEL]++;
    left -= ration - proposer->fuel;
  }
  proposer->fuel = reserve + fs_max(left, 0);
  fs_forget_estimates(proposer);
}
