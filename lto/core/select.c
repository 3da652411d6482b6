/* A knapsack whose items change each other's worth. The search is greedy over moves, by gain per
 * byte, and passes over what does not fit. Gains can rise as clones are added, so it repeats until
 * no move helps. Then it tries to do better by exchange: force a move in or a clone out, repair
 * the plan, and refill it. */
#include "lto/core/select.h"

#include "lto/core/moves.h"
#include "lto/core/tuning.h"

#include <math.h>

static const double beyond_any = 1e100; /* cycles per byte */
static const fs_ids none;

struct search {
  struct fs_plan *plan;
  struct fs_terms terms;
  fs_moves moves;
  double *lone_cycles; /* by move: what it saves with nothing else in its group, if known */
  fs_ranking queue;    /* a binary heap of moves */
  bool *banned;        /* by spec: a refill may not bring it back */
  fs_ids history;      /* specs, as they were added */
  bool cut_short;      /* a fill had no fuel to appraise every move */
  bool crowded;        /* a move that helps did not fit */
};

static struct search start(struct fs_plan *plan, struct fs_terms terms) {
  terms.fuel += plan->work;
  terms.min_gain = fs_max(terms.min_gain, FS_LEAST_BYTE_WORTH);
  return (struct search){
      .plan = plan, .terms = terms, .banned = fs_new(&plan->arena, bool, plan->graph->specs.count)};
}

static bool has_fuel(const struct search *search) {
  return search->plan->work < search->terms.fuel;
}

static bool fits(const struct search *search, struct fs_price price) {
  return !price.clones ||
         (price.bytes <= search->terms.budget_bytes && price.clones <= search->terms.most_clones);
}

static double bytes_between(struct fs_price from, struct fs_price to) {
  return (double)(to.bytes - from.bytes);
}

static bool is_better(const struct search *search, struct fs_price a, struct fs_price b) {
  const double rounding = 1e-12;
  if (a.always != b.always)
    return a.always > b.always;
  return a.saved_cycles - b.saved_cycles - search->terms.min_gain * bytes_between(b, a) >
         rounding * fabs(b.saved_cycles);
}

/* The gain per byte of a step. Annotated clones rank first, then those that add no bytes. */
static double merit(struct fs_price from, struct fs_price to) {
  double bytes = bytes_between(from, to);
  if (to.always > from.always)
    return beyond_any * beyond_any / fs_max(bytes, 1);
  if (bytes <= 0)
    return beyond_any * (1 - bytes);
  return (to.saved_cycles - from.saved_cycles) / bytes;
}

static void set(struct search *search, fs_ids specs, bool chosen) {
  struct fs_plan *plan = search->plan;
  fs_each (spec, specs) {
    if (chosen && !plan->chosen[*spec])
      fs_push(&plan->arena, search->history, *spec);
    plan->chosen[*spec] = chosen;
  }
  fs_settle(plan, fs_group_of(plan, specs.at[0]));
}

static fs_ids just(fs_id *spec) {
  return (fs_ids){spec, 1, 1};
}

static void enqueue(struct search *search, struct fs_ranked move) {
  fs_push(&search->plan->arena, search->queue, move);
  struct fs_ranked *heap = search->queue.at;
  uint32_t at = search->queue.count - 1;
  for (; at && fs_by_rank(&move, &heap[(at - 1) / 2]) < 0; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = move;
}

static fs_id dequeue(struct search *search) {
  struct fs_ranked *heap = search->queue.at, last = fs_pop(search->queue);
  fs_id best = heap[0].id;
  uint32_t at = 0, count = search->queue.count;
  for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
    child += child + 1 < count && fs_by_rank(&heap[child + 1], &heap[child]) < 0;
    if (fs_by_rank(&last, &heap[child]) < 0)
      break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return best;
}

static bool is_banned(const struct search *search, fs_ids move) {
  fs_each (spec, move)
    if (search->banned[*spec])
      return true;
  return false;
}

static bool is_chosen(const struct fs_plan *plan, fs_ids move) {
  fs_each (spec, move)
    if (!plan->chosen[*spec])
      return false;
  return true;
}

/* Returns whether the move improves the plan and fits, and then sets `rank` to its merit. */
static bool appraise(struct search *search, fs_id move, struct fs_ranked *rank) {
  if (is_banned(search, search->moves.at[move]))
    return false;
  struct fs_price now = search->plan->price;
  struct fs_price then = fs_price_if(search->plan, search->moves.at[move], true);
  if (!fs_group_of(search->plan, search->moves.at[move].at[0])->price.clones)
    search->lone_cycles[move] = then.saved_cycles - now.saved_cycles;
  if (!is_better(search, then, now))
    return false;
  *rank = (struct fs_ranked){merit(now, then), move};
  search->crowded |= !fits(search, then);
  return fits(search, then);
}

static void drop_if_burden(struct search *search, fs_ids specs) {
  struct fs_price without = fs_price_if(search->plan, specs, false);
  if (is_better(search, without, search->plan->price) && fits(search, without))
    set(search, specs, false);
}

/* Drops the clones that no longer pay, now that others serve their calls. Those that replace an
 * original can only go together. */
static void weed(struct search *search) {
  fs_each (group, search->plan->groups) {
    if (!group->price.clones)
      continue;
    fs_each (spec, group->candidates)
      if (search->plan->chosen[*spec] && has_fuel(search))
        drop_if_burden(search, just(spec));
    drop_if_burden(search, group->candidates);
  }
}

static void fill(struct search *search) {
  struct fs_plan *plan = search->plan;
  for (bool added = true; added && has_fuel(search);) {
    struct fs_ranked rank;
    added = false;
    /* Half of the fuel is kept for taking the moves that have been appraised. */
    int64_t stop = plan->work + (search->terms.fuel - plan->work) / 2;
    fs_id next = 0;
    for (; next < search->moves.count && plan->work <= stop; next++)
      if (appraise(search, next, &rank))
        enqueue(search, rank);
    search->cut_short |= next < search->moves.count;
    while (search->queue.count) {
      fs_id move = dequeue(search);
      if (!has_fuel(search) || !appraise(search, move, &rank))
        continue;
      if (search->queue.count && fs_by_rank(&rank, &search->queue.at[0]) > 0) {
        enqueue(search, rank);
        continue;
      }
      set(search, search->moves.at[move], true);
      added = true;
    }
    weed(search);
  }
}

/* A change that brings the plan closer to its budget and its limit on clones. */
struct step {
  fs_ids specs;
  bool chosen;
  double loss; /* cycles for each byte of the excess that it frees */
};

static void consider(struct search *search, struct step *best, fs_ids specs, bool chosen) {
  struct fs_price now = search->plan->price, then = fs_price_if(search->plan, specs, chosen);
  int64_t excess_bytes = now.bytes - search->terms.budget_bytes;
  double freed = excess_bytes > 0 ? fs_min(bytes_between(then, now), (double)excess_bytes)
                                  : (double)(then.clones < now.clones &&
                                             then.bytes <= search->terms.budget_bytes);
  if (freed <= 0)
    return;
  double loss = then.always < now.always ? beyond_any / freed
                                         : (now.saved_cycles - then.saved_cycles +
                                            search->terms.min_gain * bytes_between(now, then)) /
                                               freed;
  if (!best->specs.count || loss < best->loss)
    *best = (struct step){specs, chosen, loss};
}

/* Takes the step that loses least: it drops a clone or a group, other than `kept`, or adds a move
 * that lets originals die. Returns whether there was one. */
static bool make_room(struct search *search, fs_ids kept) {
  struct fs_plan *plan = search->plan;
  struct step best = {0};
  fs_each (group, plan->groups) {
    plan->work++;
    if (!group->price.clones)
      continue;
    fs_each (spec, group->candidates)
      if (plan->chosen[*spec] && !fs_contains(kept, *spec))
        consider(search, &best, just(spec), false);
    if (!kept.count || group != fs_group_of(plan, kept.at[0]))
      consider(search, &best, group->candidates, false);
  }
  fs_each (move, search->moves)
    if (fs_group_of(plan, move->at[0])->removable.count && !is_banned(search, *move))
      consider(search, &best, *move, true);
  if (best.specs.count)
    set(search, best.specs, best.chosen);
  return best.specs.count;
}

static fs_ids chosen_specs(struct fs_plan *plan, struct fs_arena *arena) {
  fs_ids specs = {0};
  fs_each (group, plan->groups) {
    plan->work += group->candidates.count;
    fs_each (spec, group->candidates)
      if (plan->chosen[*spec])
        fs_push(arena, specs, *spec);
  }
  return specs;
}

static void restore(struct fs_plan *plan, fs_ids before, struct fs_arena *scratch) {
  fs_ids after = chosen_specs(plan, scratch), changed = {0};
  fs_each (spec, before)
    if (!plan->chosen[*spec])
      fs_push(scratch, changed, *spec);
  fs_each (spec, before)
    plan->chosen[*spec] = false;
  fs_each (spec, after)
    if (plan->chosen[*spec]) {
      plan->chosen[*spec] = false;
      fs_push(scratch, changed, *spec);
    }
  fs_each (spec, before)
    plan->chosen[*spec] = true;
  const struct fs_group *settled = NULL;
  fs_each (spec, changed)
    if (fs_group_of(plan, *spec) != settled) {
      settled = fs_group_of(plan, *spec);
      fs_settle(plan, fs_group_of(plan, *spec));
    }
}

/* Forces `in` into the plan and the rest of `out` out of it, and keeps the outcome if it is
 * better. */
static bool exchange(struct search *search, fs_ids in, fs_ids out) {
  struct fs_plan *plan = search->plan;
  fs_scratch(scratch);
  fs_ids before = chosen_specs(plan, &scratch);
  struct fs_price old = plan->price;
  uint32_t old_history = search->history.count;
  fs_each (spec, out)
    search->banned[*spec] = plan->chosen[*spec] && !fs_contains(in, *spec);
  if (out.count)
    set(search, out, false);
  if (in.count)
    set(search, in, true);
  while (!fits(search, plan->price) && has_fuel(search))
    if (!make_room(search, in) && !make_room(search, none))
      break;
  if (fits(search, plan->price))
    fill(search);
  fs_each (spec, out)
    search->banned[*spec] = false;

  bool better = fits(search, plan->price) && is_better(search, plan->price, old);
  if (!better) {
    restore(plan, before, &scratch);
    search->history.count = old_history;
  }
  return better;
}

static bool force_in(struct search *search, fs_id id) {
  struct fs_plan *plan = search->plan;
  fs_ids move = search->moves.at[id];
  const struct fs_group *group = fs_group_of(plan, move.at[0]);
  struct fs_price then = fs_price_if(plan, move, true);
  if (is_better(search, then, plan->price) && exchange(search, move, none))
    return true;
  /* The group's clones may stand in its way: a host's clone takes the calls from its guards. */
  return group->price.clones &&
         search->lone_cycles[id] > FS_RIVAL_SHARE * group->price.saved_cycles &&
         !is_chosen(plan, move) && exchange(search, move, group->candidates);
}

static void improve(struct search *search) {
  struct fs_plan *plan = search->plan;
  for (bool improved = true; improved && has_fuel(search);) {
    improved = false;
    for (fs_id move = 0; move < search->moves.count && has_fuel(search); move++)
      improved |= force_in(search, move);
    fs_ids chosen = chosen_specs(plan, &plan->arena);
    fs_each (spec, chosen)
      if (has_fuel(search) && plan->chosen[*spec])
        improved |= exchange(search, none, just(spec));
  }
}

/* The specs that are still chosen, in the order in which they were first added. */
static fs_ids survivors(struct search *search) {
  struct fs_plan *plan = search->plan;
  bool *listed = fs_new(&plan->arena, bool, plan->graph->specs.count);
  fs_ids specs = {0};
  fs_each (spec, search->history)
    if (plan->chosen[*spec] && !listed[*spec]) {
      listed[*spec] = true;
      fs_push(&plan->arena, specs, *spec);
    }
  return specs;
}

fs_ids fs_select(struct fs_plan *plan, struct fs_terms terms) {
  struct search search = start(plan, terms);
  search.moves = fs_list_moves(plan);
  search.lone_cycles = fs_new(&plan->arena, double, search.moves.count);
  fill(&search);
  if (search.cut_short || !has_fuel(&search))
    plan->graph->limits_reached[FS_LIMIT_SELECT_FUEL] = 1;
  /* With room for everything, exchanges have little to find. */
  if (!search.crowded)
    search.terms.fuel = plan->work + (search.terms.fuel - plan->work) / 8;
  improve(&search);
  return survivors(&search);
}

void fs_trim(struct fs_plan *plan, struct fs_terms terms) {
  struct search search = start(plan, terms);
  fs_id next = 0;
  while (!fits(&search, plan->price))
    if (!make_room(&search, none)) /* no single step frees a byte */
      set(&search, plan->groups.at[next++].candidates, false);
  weed(&search);
}

fs_ids fs_select_randomly(struct fs_plan *plan, uint64_t seed, int64_t most_clones) {
  struct search search = start(plan, (struct fs_terms){0});
  fs_ranking shuffled = {0};
  fs_each (group, plan->groups)
    fs_each (spec, group->candidates) {
      double draw = ldexp((double)fs_mix(fs_mix(seed) + *spec), -64);
      if (draw < FS_STRESS_SHARE)
        fs_push(&plan->arena, shuffled, {draw, *spec});
    }
  fs_sort(shuffled, fs_by_rank);
  /* A clone that only another one calls can be taken once that one is. */
  for (int64_t before = -1; plan->price.clones > before;) {
    before = plan->price.clones;
    fs_each (draw, shuffled)
      if (plan->price.clones < most_clones &&
          fs_price_if(plan, just(&draw->id), true).clones == plan->price.clones + 1)
        set(&search, just(&draw->id), true);
  }
  return survivors(&search);
}

static enum fs_reason reason_against(const struct search *search, fs_id spec,
                                     struct fs_price then) {
  const struct fs_plan *plan = search->plan;
  const struct fs_unit *unit = fs_unit_of(plan->graph, spec);
  if (is_better(search, then, plan->price)) {
    if (then.clones > search->terms.most_clones)
      return FS_REASON_LIMIT;
    return fits(search, then) ? FS_REASON_FUEL : FS_REASON_BUDGET;
  }
  if (unit->shrink_only)
    return FS_REASON_OPTSIZE;
  if (then.saved_cycles > plan->price.saved_cycles)
    return FS_REASON_MIN_GAIN;
  fs_each (sibling, unit->candidates)
    if (plan->chosen[*sibling])
      return FS_REASON_COVERED;
  return then.bytes == plan->price.bytes ? FS_REASON_UNREACHED : FS_REASON_NO_GAIN;
}

struct fs_verdict *fs_explain(struct fs_plan *plan, struct fs_terms terms) {
  struct search search = start(plan, terms);
  uint32_t count = plan->graph->specs.count;
  struct fs_verdict *verdicts = fs_new(&plan->arena, struct fs_verdict, count);
  double *best = fs_new(&plan->arena, double, count);
  fs_moves moves = fs_list_moves(plan);
  fs_each (move, moves) {
    bool priced = has_fuel(&search);
    struct fs_price now = plan->price, then = priced ? fs_price_if(plan, *move, true) : now;
    bool gains = then.saved_cycles > now.saved_cycles || then.always > now.always;
    double score = gains ? merit(now, then) : 0;
    fs_each (spec, *move) {
      if (plan->chosen[*spec] || (verdicts[*spec].reason && score <= best[*spec]))
        continue;
      best[*spec] = score;
      verdicts[*spec] =
          (struct fs_verdict){priced ? reason_against(&search, *spec, then) : FS_REASON_FUEL,
                              then.bytes - now.bytes, then.saved_cycles - now.saved_cycles};
    }
  }
  return verdicts;
}

static struct fs_price price_under(struct fs_graph *graph, struct fs_terms terms,
                                   int64_t budget_bytes) {
  struct fs_plan plan;
  fs_plan_init(&plan, graph);
  terms.budget_bytes = budget_bytes;
  terms.fuel /= FS_CURVE_POINTS;
  int64_t reached = graph->limits_reached[FS_LIMIT_SELECT_FUEL];
  fs_select(&plan, terms);
  graph->limits_reached[FS_LIMIT_SELECT_FUEL] = reached; /* the link's own plan was not affected */
  struct fs_price price = plan.price;
  fs_plan_free(&plan);
  return price;
}

static void extend(struct fs_plan *plan, fs_curve *curve, struct fs_price point) {
  const struct fs_price *last = curve->count ? &curve->at[curve->count - 1] : NULL;
  if (!last || (point.bytes > last->bytes && point.saved_cycles > last->saved_cycles))
    fs_push(&plan->arena, *curve, point);
}

fs_curve fs_trace_curve(struct fs_plan *plan, struct fs_terms terms) {
  struct fs_price own = plan->price, most = price_under(plan->graph, terms, INT64_MAX);
  fs_curve curve = {0};
  for (int i = 0; i < FS_CURVE_POINTS && own.bytes > 0; i++) {
    struct fs_price point = price_under(plan->graph, terms, own.bytes * i / FS_CURVE_POINTS);
    if (point.saved_cycles < own.saved_cycles)
      extend(plan, &curve, point);
  }
  fs_push(&plan->arena, curve, own);
  for (int i = 1; i <= FS_CURVE_POINTS && most.bytes > own.bytes; i++)
    extend(plan, &curve,
           price_under(plan->graph, terms,
                       own.bytes + (most.bytes - own.bytes) * i / FS_CURVE_POINTS));
  return curve;
}
