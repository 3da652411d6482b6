#include "tests/core/oracle.h"

#include "lto/core/tuning.h"

#include <math.h>
#include <string.h>

static bool can_serve(const struct fs_spec *clone, const struct fs_spec *request) {
  uint32_t matches = 0;
  fs_each (needed, clone->binding)
    fs_each (known, request->binding)
      matches += needed->slot == known->slot && needed->value == known->value;
  return matches == clone->binding.count;
}

static fs_id target_of(const struct fs_graph *graph, const bool *chosen,
                       const struct fs_spec *request) {
  const struct fs_spec *best = fs_original(graph, request->unit);
  fs_each (id, graph->units.at[request->unit]->candidates) {
    const struct fs_spec *clone = fs_spec(graph, *id);
    if (chosen[*id] && can_serve(clone, request) &&
        (clone->binding.count > best->binding.count ||
         (clone->binding.count == best->binding.count && clone->promise > best->promise)))
      best = clone;
  }
  return best->id;
}

static void keep(const struct fs_graph *graph, const fs_id *targets, bool *kept, fs_id spec) {
  if (kept[spec])
    return;
  kept[spec] = true;
  fs_each (site, fs_spec(graph, spec)->sites)
    keep(graph, targets, kept, targets[site->request]);
}

static double saved_cycles(const struct fs_graph *graph, const bool *chosen, const fs_id *targets,
                           const bool *kept) {
  uint32_t count = graph->specs.count;
  double arriving[count], total = 0;
  uint32_t copies[graph->units.count];
  memset(arriving, 0, sizeof arriving);
  memset(copies, 0, sizeof copies);
  for (fs_id id = 0; id < count; id++) {
    arriving[targets[id]] += fs_spec(graph, id)->heat;
    copies[fs_spec(graph, id)->unit] += kept[id];
  }
  bool flowing = true;
  for (int sweep = 0; flowing && sweep < 1000; sweep++) {
    flowing = false;
    for (fs_id id = 0; id < count; id++) {
      const struct fs_spec *clone = fs_spec(graph, id);
      double entries = arriving[id];
      if (!chosen[id] || fabs(entries) < 1e-3)
        continue;
      flowing = true;
      arriving[id] = 0;
      bool crowds = copies[clone->unit] > 1 || graph->units.at[clone->unit]->pinned;
      total += entries * (clone->saved_cycles - (crowds ? clone->crowding_cycles : 0));
      fs_each (change, clone->changes)
        arriving[targets[change->request]] += entries * change->frequency;
    }
  }
  return total;
}

struct outcome oracle_price(const struct fs_graph *graph, const bool *chosen) {
  uint32_t count = graph->specs.count;
  fs_id targets[count];
  bool kept[count];
  for (fs_id id = 0; id < count; id++) {
    targets[id] = target_of(graph, chosen, fs_spec(graph, id));
    kept[id] = false;
  }
  fs_each (unit, graph->units)
    if ((*unit)->pinned)
      keep(graph, targets, kept, (*unit)->original);

  struct outcome outcome = {.all_called = true};
  for (fs_id id = 0; id < count; id++) {
    const struct fs_spec *spec = fs_spec(graph, id);
    if (chosen[id] && !kept[id])
      return (struct outcome){.all_called = false};
    if (chosen[id]) {
      outcome.bytes += spec->bytes + spec->guard_bytes;
      outcome.clones++;
    } else if (!spec->binding.count && !kept[id]) {
      outcome.bytes -= spec->bytes - spec->unsure_bytes;
    }
  }
  outcome.saved_cycles = saved_cycles(graph, chosen, targets, kept);
  return outcome;
}

fs_ids oracle_candidates(const struct fs_graph *graph) {
  fs_ids candidates = {0};
  fs_each (spec, graph->specs)
    if ((*spec)->candidate)
      fs_push(graph->arena, candidates, (*spec)->id);
  return candidates;
}

outcomes oracle_search(const struct fs_graph *graph) {
  fs_ids candidates = oracle_candidates(graph);
  bool *chosen = fs_new(graph->arena, bool, graph->specs.count);
  outcomes all = {0};
  for (uint32_t subset = 0; subset < 1U << candidates.count; subset++) {
    for (uint32_t i = 0; i < candidates.count; i++)
      chosen[candidates.at[i]] = subset >> i & 1;
    struct outcome outcome = oracle_price(graph, chosen);
    if (outcome.all_called)
      fs_push(graph->arena, all, outcome);
  }
  return all;
}
