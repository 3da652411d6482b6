/* Candidates come from following each request, hottest first, down the calls that its constants
 * reach. A binding is cut to the facts that matter by leaving out one at a time, so that calls
 * which differ in nothing of worth share a clone. */
#include "lto/core/propose.h"

#include "lto/core/tuning.h"

#include <math.h>

static uint32_t repeats_of(const struct fs_proposer *proposer, fs_id unit) {
  uint32_t repeats = 0;
  fs_each (caller, proposer->chain)
    repeats += *caller == unit;
  return repeats;
}

static bool may_descend(struct fs_proposer *proposer, fs_id unit) {
  bool may =
      proposer->chain.count < FS_MOST_CHAIN_DEPTH && repeats_of(proposer, unit) < FS_MOST_RECURSION;
  proposer->graph->limits_reached[FS_LIMIT_DEPTH] += !may;
  return may;
}

/* Visits the requests that a spec adds. Where a recursion branches, each branch may have constants
 * of its own: their number multiplies at every level, while the heat of each divides. */
static void descend(struct fs_proposer *proposer, const struct fs_spec *spec,
                    void (*visit)(struct fs_proposer *, fs_id request)) {
  double thinning = proposer->thinning;
  fs_push(proposer->graph->arena, proposer->chain, spec->unit);
  fs_each (change, spec->changes) {
    if (change->frequency <= 0)
      continue;
    bool recurs = repeats_of(proposer, fs_spec(proposer->graph, change->request)->unit) > 0;
    proposer->thinning = thinning - (recurs ? log2(fs_min(change->frequency, 1)) : 0);
    if (proposer->thinning <= FS_MOST_THINNING)
      visit(proposer, change->request);
  }
  proposer->thinning = thinning;
  proposer->chain.count--;
}

static double own_promise(const struct fs_spec *spec) {
  return spec->saved_cycles - spec->crowding_cycles;
}

double fs_promise_with_callees(const struct fs_graph *graph, const struct fs_spec *spec,
                               double own) {
  double promise = own;
  fs_each (change, spec->changes)
    promise += fs_max(change->frequency, 0) * fs_max(fs_spec(graph, change->request)->promise, 0);
  return promise;
}

/* Returns whether the promise has risen by much. */
static bool sum_promise(const struct fs_graph *graph, struct fs_spec *spec) {
  const double precision = 1e-3;
  double before = spec->promise, promise = fs_promise_with_callees(graph, spec, own_promise(spec));
  spec->promise = promise;
  return promise - before > precision * fabs(promise);
}

/* Estimates the spec and what is new below it, and lists them, callees first. */
static void explore(struct fs_proposer *proposer, fs_id request) {
  struct fs_graph *graph = proposer->graph;
  struct fs_spec *spec = fs_spec(graph, request);
  if (spec->estimated || !spec->binding.count || !may_descend(proposer, spec->unit))
    return;
  if (proposer->fuel <= 0) {
    graph->limits_reached[FS_LIMIT_ANALYSIS_FUEL]++;
    return;
  }
  proposer->fuel -= proposer->estimate(proposer->context, spec);
  spec->estimated = true;
  if (graph->units.at[spec->unit]->region && spec->bytes > proposer->most_bytes &&
      proposer->most_bytes)
    return;
  spec->promise = own_promise(spec);
  descend(proposer, spec, explore);
  fs_push(graph->arena, proposer->explored, spec->id);
}

double fs_promise(struct fs_proposer *proposer, fs_id id) {
  struct fs_graph *graph = proposer->graph;
  proposer->explored.count = 0;
  explore(proposer, id);
  /* Until a recursion has settled, its promises depend on where it was entered. */
  bool risen = true;
  for (int sweep = 0; risen && sweep < FS_RECURSION_SWEEPS; sweep++) {
    risen = false;
    fs_each (spec, proposer->explored)
      risen |= sum_promise(graph, fs_spec(graph, *spec));
  }
  return fs_spec(graph, id)->promise;
}

void fs_forget_estimates(struct fs_proposer *proposer) {
  fs_each (each, proposer->graph->specs) {
    struct fs_spec *spec = *each;
    if (spec->estimated)
      *spec = (struct fs_spec){
          .id = spec->id, .unit = spec->unit, .binding = spec->binding, .heat = spec->heat};
  }
}

static bool is_demanded(const struct fs_unit *unit, fs_id slot) {
  return fs_contains(unit->always_slots, slot);
}

static bool leads_to_always(const struct fs_graph *graph, const struct fs_spec *spec, int *steps) {
  fs_each (fact, spec->binding)
    if (is_demanded(graph->units.at[spec->unit], fact->slot))
      return true;
  for (uint32_t i = 0; i < spec->changes.count && *steps > 0; i++) {
    struct fs_site change = spec->changes.at[i];
    if (change.frequency > 0 && --*steps > 0 &&
        leads_to_always(graph, fs_spec(graph, change.request), steps))
      return true;
  }
  return false;
}

bool fs_serves_always(const struct fs_graph *graph, fs_id spec) {
  int steps = FS_MOST_PATHS;
  return leads_to_always(graph, fs_spec(graph, spec), &steps);
}

static int64_t sum_shrinkage(const struct fs_graph *graph, const struct fs_spec *spec, int *steps) {
  if (!spec->estimated || graph->units.at[spec->unit]->pinned)
    return 0;
  int64_t bytes = fs_max(fs_original(graph, spec->unit)->bytes - spec->bytes, 0);
  for (uint32_t i = 0; i < spec->changes.count && *steps > 0; i++) {
    struct fs_site change = spec->changes.at[i];
    if (change.frequency > 0 && change.request != spec->id && --*steps > 0)
      bytes += sum_shrinkage(graph, fs_spec(graph, change.request), steps);
  }
  return bytes;
}

/* The bytes saved if the spec and those below it replaced their originals. */
static int64_t shrinkage(const struct fs_graph *graph, const struct fs_spec *spec) {
  int steps = FS_MOST_PATHS;
  return sum_shrinkage(graph, spec, &steps);
}

/* Scales down the estimate of `less`, a part of the binding `whole`, unless a call requests it.
 * Without a loop's bound its count is guessed, and a high guess would seem to save more. */
static void deflate(struct fs_spec *less, const struct fs_spec *whole) {
  if (less->heat > 0 || less->candidate || less->saved_cycles <= 0 || less->cycles <= whole->cycles)
    return;
  double excess = 1 - whole->cycles / less->cycles;
  less->promise -= excess * (less->saved_cycles - less->crowding_cycles);
  less->saved_cycles -= excess * less->saved_cycles;
  less->crowding_cycles -= excess * less->crowding_cycles;
  less->cycles = whole->cycles;
}

static double promise_below(const struct fs_spec *spec) {
  return spec->promise - (spec->saved_cycles - spec->crowding_cycles);
}

/* Whether a part of the binding does nearly as well as all that is kept so far. */
static bool does_as_well(const struct fs_graph *graph, const struct fs_spec *less,
                         const struct fs_spec *kept, double slack_cycles) {
  const struct fs_unit *unit = graph->units.at[kept->unit];
  double slack_bytes =
      (double)kept->bytes * (unit->region ? FS_TESTED_FACT_BYTES_SHARE : FS_FACT_BYTES_SHARE);
  if (!less->estimated || fs_serves_always(graph, less->id) != fs_serves_always(graph, kept->id))
    return false;
  if (unit->shrink_only)
    return (double)(shrinkage(graph, kept) - shrinkage(graph, less)) <= slack_bytes;
  /* If the callees seem to gain from knowing less, a guessed count has replaced a known one. */
  return promise_below(less) - promise_below(kept) <= slack_cycles &&
         kept->promise - less->promise <= slack_cycles &&
         (double)(less->bytes - kept->bytes) <= slack_bytes;
}

fs_id fs_useful_part(struct fs_proposer *proposer, fs_id id, double share) {
  struct fs_graph *graph = proposer->graph;
  const struct fs_spec *full = fs_spec(graph, id);
  const struct fs_unit *unit = graph->units.at[full->unit];
  fs_promise(proposer, id);
  double gross = full->promise + full->crowding_cycles;
  fs_each (fact, full->binding) {
    const struct fs_spec *kept = fs_spec(graph, id);
    if (kept->binding.count == 1 || is_demanded(unit, fact->slot))
      continue;
    fs_id less_id =
        fs_request(graph, full->unit, fs_without(graph->arena, kept->binding, fact->slot));
    fs_promise(proposer, less_id);
    deflate(fs_spec(graph, less_id), full);
    if (does_as_well(graph, fs_spec(graph, less_id), kept, share * gross))
      id = less_id;
  }
  return id;
}

static bool is_worth_pricing(const struct fs_proposer *proposer, const struct fs_spec *spec) {
  const struct fs_graph *graph = proposer->graph;
  return proposer->everything || spec->promise > 0 || shrinkage(graph, spec) > 0 ||
         fs_serves_always(graph, spec->id);
}

static void nominate(struct fs_proposer *proposer, struct fs_spec *spec) {
  struct fs_graph *graph = proposer->graph;
  struct fs_unit *unit = graph->units.at[spec->unit];
  if (spec->candidate || spec->refusal || !spec->estimated)
    return;
  if (!is_worth_pricing(proposer, spec)) {
    spec->refusal = FS_REASON_NO_GAIN;
    return;
  }
  spec->candidate = true;
  fs_each (fact, spec->binding)
    spec->always |= is_demanded(unit, fact->slot);
  fs_push(graph->arena, unit->candidates, spec->id);
  fs_propose_below(proposer, spec);
}

static bool has_room(struct fs_graph *graph, fs_id spec) {
  bool room = fs_unit_of(graph, spec)->candidates.count < FS_MOST_CANDIDATES;
  graph->limits_reached[FS_LIMIT_CANDIDATES] += !room;
  return room;
}

static void follow(struct fs_proposer *proposer, fs_id request) {
  struct fs_graph *graph = proposer->graph;
  if (fs_map_has(&proposer->followed, request) || !has_room(graph, request) ||
      !may_descend(proposer, fs_spec(graph, request)->unit))
    return;
  fs_promise(proposer, request);
  fs_id useful = proposer->everything ? request : fs_useful_part(proposer, request, FS_FACT_SHARE);
  fs_map_put(graph->arena, &proposer->followed, request, useful);
  nominate(proposer, fs_spec(graph, useful));
}

void fs_propose_below(struct fs_proposer *proposer, const struct fs_spec *spec) {
  descend(proposer, spec, follow);
}

static void follow_common(struct fs_proposer *proposer, fs_id unit, fs_binding common) {
  if (common.count)
    follow(proposer, fs_request(proposer->graph, unit, common));
}

/* One clone may serve calls that agree on only part of their bindings. */
static void intersect_candidates(struct fs_proposer *proposer, fs_id unit) {
  struct fs_graph *graph = proposer->graph;
  fs_ids hottest = graph->units.at[unit]->candidates;
  if (hottest.count < 2)
    return;
  fs_binding in_all = fs_spec(graph, hottest.at[0])->binding;
  fs_each (candidate, hottest)
    in_all = fs_intersect(graph->arena, in_all, fs_spec(graph, *candidate)->binding);
  follow_common(proposer, unit, in_all);
  for (uint32_t i = 1; i < fs_min(hottest.count, FS_MOST_INTERSECTED); i++)
    for (uint32_t j = 0; j < i; j++)
      follow_common(proposer, unit,
                    fs_intersect(graph->arena, fs_spec(graph, hottest.at[i])->binding,
                                 fs_spec(graph, hottest.at[j])->binding));
}

void fs_propose(struct fs_proposer *proposer) {
  struct fs_graph *graph = proposer->graph;
  fs_ranking requests = {0};
  for (fs_id unit = 0; unit < graph->units.count; unit++)
    fs_each (site, fs_original(graph, unit)->sites)
      if (fs_spec(graph, site->request)->binding.count)
        fs_push(graph->arena, requests, {fs_spec(graph, site->request)->heat, site->request});
  fs_sort(requests, fs_by_rank);
  fs_each (request, requests)
    follow(proposer, request->id);
  for (fs_id unit = 0; unit < graph->units.count; unit++)
    intersect_candidates(proposer, unit);
}
