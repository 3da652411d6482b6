/* A knapsack whose items change each other's worth. The search is greedy over moves, by gain per
 * byte, and passes over what does not fit. Gains can rise as clones are added, so it repeats until
 * no move helps. Then it tries to do better by exchange: force a move in or a clone out, repair
 * the plan, and refill it. */
#include "lto/core/select.h"

#include "lto/core/moves.h"
#include "lto/core/tuning.h"

#include <math.h>

struct search {
  struct fs_plan *plan;
  struct fs_terms terms;
  fs_moves moves;
  fs_ranking queue; /* a binary heap of moves */
  fs_id banned;     /* a spec that a refill may not bring back */
  fs_ids history;   /* specs, as they were added */
  bool crowded;     /* a move that helps did not fit */
};

static struct search start(struct fs_plan *plan, struct fs_terms terms) {
  terms.fuel += plan->work;
  terms.min_gain = fs_max(terms.min_gain, FS_LEAST_BYTE_WORTH);
  return (struct search){.plan = plan, .terms = terms, .banned = FS_NONE};
}

static bool has_fuel(const struct search *search) {
  return search->plan->work < search->terms.fuel;
}

static bool fits(const struct search *search, struct fs_price price) {
  return fs_growth_bytes(search->plan, price) <= search->terms.budget_bytes &&
         price.clones <= search->terms.most_clones;
}

static bool is_better(const struct search *search, struct fs_price a, struct fs_price b) {
  const double rounding = 1e-12;
  if (a.always != b.always)
    return a.always > b.always;
  return a.saved_cycles - b.saved_cycles - search->terms.min_gain * (double)(a.bytes - b.bytes) >
         rounding * fabs(b.saved_cycles);
}

/* The gain per byte of a step. What the user asked for outranks any, and what is free comes next.
 */
static double merit(struct fs_price from, struct fs_price to) {
  const double beyond_any = 1e100;
  double bytes = (double)(to.bytes - from.bytes);
  if (to.always > from.always)
    return beyond_any * beyond_any / fs_max(bytes, 1);
  if (bytes <= 0)
    return beyond_any * (1 - bytes);
  return (to.saved_cycles - from.saved_cycles) / bytes;
}

/* The price with `specs` set to `chosen`; the plan stays as it is. */
static struct fs_price price_if(struct fs_plan *plan, fs_ids specs, bool chosen) {
  bool before[specs.count], differs = false;
  for (uint32_t i = 0; i < specs.count; i++) {
    before[i] = plan->chosen[specs.at[i]];
    differs |= before[i] != chosen;
    plan->chosen[specs.at[i]] = chosen;
  }
  struct fs_price price = differs ? fs_price(plan, fs_group_of(plan, specs.at[0])) : plan->price;
  for (uint32_t i = 0; i < specs.count; i++)
    plan->chosen[specs.at[i]] = before[i];
  plan->work++;
  return price;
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

/* Returns whether the move helps and fits, and then how much. */
static bool appraise(struct search *search, fs_id move, struct fs_ranked *rank) {
  if (fs_contains(search->moves.at[move], search->banned))
    return false;
  struct fs_price now = search->plan->price;
  struct fs_price then = price_if(search->plan, search->moves.at[move], true);
  if (!is_better(search, then, now))
    return false;
  *rank = (struct fs_ranked){merit(now, then), move};
  search->crowded |= !fits(search, then);
  return fits(search, then);
}

/* Drops the clones of a group that later ones have made a burden. */
static void weed(struct search *search, const struct fs_group *group) {
  struct fs_plan *plan = search->plan;
  fs_each (spec, group->candidates) {
    if (!plan->chosen[*spec] || !has_fuel(search))
      continue;
    struct fs_price without = price_if(plan, just(spec), false);
    if (is_better(search, without, plan->price) && fits(search, without))
      set(search, just(spec), false);
  }
}

static void fill(struct search *search) {
  struct fs_plan *plan = search->plan;
  for (bool added = true; added && has_fuel(search);) {
    struct fs_ranked rank;
    added = false;
    /* Half of the fuel is kept for taking the moves that have been appraised. */
    int64_t stop = plan->work + (search->terms.fuel - plan->work) / 2;
    for (fs_id move = 0; move < search->moves.count && plan->work <= stop; move++)
      if (appraise(search, move, &rank))
        enqueue(search, rank);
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
    fs_each (group, plan->groups)
      weed(search, group);
  }
}

/* Drops the clones that do least for their bytes, other than `kept`, until the plan fits. */
static void shed(struct search *search, fs_ids kept) {
  struct fs_plan *plan = search->plan;
  while (!fits(search, plan->price)) {
    struct fs_ranked worst = {INFINITY, FS_NONE};
    fs_each (group, plan->groups)
      fs_each (spec, group->candidates) {
        if (!plan->chosen[*spec] || fs_contains(kept, *spec))
          continue;
        double score = merit(price_if(plan, just(spec), false), plan->price);
        if (score < worst.score)
          worst = (struct fs_ranked){score, *spec};
      }
    if (worst.id == FS_NONE)
      return;
    set(search, just(&worst.id), false);
  }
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

/* Forces `specs` in or out, and keeps the outcome if it is better. */
static bool exchange(struct search *search, fs_ids specs, bool chosen) {
  struct fs_plan *plan = search->plan;
  struct fs_arena scratch = {0};
  fs_ids before = chosen_specs(plan, &scratch);
  struct fs_price old = plan->price;
  set(search, specs, chosen);
  shed(search, specs);
  search->banned = chosen ? FS_NONE : specs.at[0];
  if (fits(search, plan->price))
    fill(search);
  search->banned = FS_NONE;

  bool better = fits(search, plan->price) && is_better(search, plan->price, old);
  if (!better) {
    fs_ids after = chosen_specs(plan, &scratch);
    fs_each (spec, after)
      plan->chosen[*spec] = false;
    fs_each (spec, before)
      plan->chosen[*spec] = true;
    fs_each (group, plan->groups)
      fs_settle(plan, group);
  }
  fs_arena_free(&scratch);
  return better;
}

static void improve(struct search *search) {
  struct fs_plan *plan = search->plan;
  for (bool improved = true; improved && has_fuel(search);) {
    improved = false;
    fs_each (move, search->moves)
      if (has_fuel(search) && is_better(search, price_if(plan, *move, true), plan->price))
        improved |= exchange(search, *move, true);
    fs_ids chosen = chosen_specs(plan, &plan->arena);
    fs_each (spec, chosen)
      if (has_fuel(search) && plan->chosen[*spec])
        improved |= exchange(search, just(spec), false);
  }
}

/* The chosen specs, in the order in which they first were. */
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
  fill(&search);
  if (!has_fuel(&search))
    plan->graph->limits_reached[FS_LIMIT_SELECT_FUEL] = 1;
  /* With room for everything, exchanges have little to find. */
  if (!search.crowded)
    search.terms.fuel = plan->work + (search.terms.fuel - plan->work) / 8;
  improve(&search);
  return survivors(&search);
}

void fs_trim(struct fs_plan *plan, struct fs_terms terms) {
  struct search search = start(plan, terms);
  shed(&search, (fs_ids){0});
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
          price_if(plan, just(&draw->id), true).clones == plan->price.clones + 1)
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
    struct fs_price now = plan->price, then = priced ? price_if(plan, *move, true) : now;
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
  fs_select(&plan, terms);
  struct fs_price price = plan.price;
  price.bytes = fs_growth_bytes(&plan, price);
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
  own.bytes = fs_growth_bytes(plan, own);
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
