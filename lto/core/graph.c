/* Bindings, and the bookkeeping of specs and their sites. */
#include "lto/core/graph.h"

#include "lto/core/tuning.h"

#include <math.h>

fs_id fs_add_unit(struct fs_graph *graph) {
  fs_id id = graph->units.count;
  struct fs_unit *unit = fs_new(graph->arena, struct fs_unit, 1);
  fs_push(graph->arena, graph->units, unit);
  unit->original = fs_request(graph, id, (fs_binding){0});
  unit->cycle = FS_NONE;
  return id;
}

fs_id fs_request(struct fs_graph *graph, fs_id unit, fs_binding binding) {
  struct fs_fact key[binding.count + 1];
  key[0] = (struct fs_fact){unit, 0};
  for (uint32_t i = 0; i < binding.count; i++)
    key[i + 1] = binding.at[i];
  fs_id id = fs_intern(graph->arena, &graph->spec_ids, key, sizeof key);
  if (id == graph->specs.count) {
    struct fs_fact *facts = (struct fs_fact *)graph->spec_ids.keys.at[id].data + 1;
    struct fs_spec *spec = fs_new(graph->arena, struct fs_spec, 1);
    *spec =
        (struct fs_spec){.id = id, .unit = unit, .binding = {facts, binding.count, binding.count}};
    fs_push(graph->arena, graph->specs, spec);
  }
  return id;
}

int fs_by_slot(const void *a, const void *b) {
  return fs_order(((const struct fs_fact *)a)->slot, ((const struct fs_fact *)b)->slot);
}

static bool holds(fs_binding binding, struct fs_fact wanted) {
  fs_each (fact, binding)
    if (fact->slot == wanted.slot)
      return fact->value == wanted.value;
  return false;
}

bool fs_satisfies(fs_binding known, fs_binding needed) {
  fs_each (fact, needed)
    if (!holds(known, *fact))
      return false;
  return true;
}

fs_binding fs_intersect(struct fs_arena *arena, fs_binding a, fs_binding b) {
  fs_binding common = {0};
  fs_each (fact, a)
    if (holds(b, *fact))
      fs_push(arena, common, *fact);
  return common;
}

fs_binding fs_without(struct fs_arena *arena, fs_binding binding, fs_id slot) {
  fs_binding rest = {0};
  fs_each (fact, binding)
    if (fact->slot != slot)
      fs_push(arena, rest, *fact);
  return rest;
}

static int by_request(const void *a, const void *b) {
  const struct fs_site *x = a, *y = b;
  return x->request != y->request ? fs_order(x->request, y->request)
                                  : fs_order(x->frequency, y->frequency);
}

void fs_merge_sites(fs_sites *sites) {
  fs_sort(*sites, by_request);
  uint32_t kept = 0;
  fs_each (site, *sites) {
    if (kept && sites->at[kept - 1].request == site->request)
      sites->at[kept - 1].frequency += site->frequency;
    else
      sites->at[kept++] = *site;
  }
  sites->count = kept;
}

static void add_scaled(struct fs_graph *graph, fs_sites *to, fs_sites from, double factor) {
  fs_each (site, from)
    fs_push(graph->arena, *to, {site->request, site->frequency * factor});
}

/* A guard's site is in its host's cycle too, but does not count as a recursive call. */
static bool is_recursive(const struct fs_graph *graph, const struct fs_spec *spec,
                         struct fs_site site) {
  const struct fs_unit *callee = fs_unit_of(graph, site.request);
  return !callee->region && callee->cycle == graph->units.at[spec->unit]->cycle;
}

/* Drops the changes that cancel, and calls to originals, which gain nothing. A region's recursive
 * calls go too: its guard's heat counts them already. */
static void settle_changes(const struct fs_graph *graph, struct fs_spec *spec) {
  const double rounding = 1e-9;
  fs_sites *changes = &spec->changes;
  fs_merge_sites(changes);
  uint32_t kept = 0;
  fs_each (change, *changes)
    if (fabs(change->frequency) > rounding && fs_spec(graph, change->request)->binding.count &&
        !(graph->units.at[spec->unit]->region && is_recursive(graph, spec, *change)))
      changes->at[kept++] = *change;
  changes->count = kept;
}

double fs_recursive_calls(const struct fs_graph *graph, fs_id unit, fs_sites sites) {
  double total = 0;
  fs_each (site, sites)
    if (fs_unit_of(graph, site->request)->cycle == graph->units.at[unit]->cycle)
      total += site->frequency;
  return total;
}

double fs_recursion_damping(double recursive_calls) {
  return recursive_calls > FS_RECURSION_SHARE ? FS_RECURSION_SHARE / recursive_calls : 1;
}

void fs_set_sites(struct fs_graph *graph, struct fs_spec *spec, fs_sites sites,
                  fs_sites displaced) {
  double damping = fs_recursion_damping(fs_recursive_calls(graph, spec->unit, sites));

  spec->sites = spec->changes = (fs_sites){0};
  add_scaled(graph, &spec->sites, sites, 1);
  add_scaled(graph, &spec->changes, displaced, -1);
  fs_each (site, spec->sites)
    if (is_recursive(graph, spec, *site))
      site->frequency *= damping;
  fs_each (site, spec->changes)
    if (is_recursive(graph, spec, *site))
      site->frequency *= damping;
  fs_merge_sites(&spec->sites);
  add_scaled(graph, &spec->changes, spec->sites, 1);
  settle_changes(graph, spec);
}

static double calls_to(const struct fs_graph *graph, fs_sites sites, fs_id unit) {
  double total = 0;
  fs_each (site, sites)
    if (fs_spec(graph, site->request)->unit == unit)
      total += site->frequency;
  return total;
}

struct correction {
  struct fs_graph *graph;
  struct fs_spec *spec;
  fs_sites calls;    /* those of the compiled clone */
  fs_sites expected; /* estimated, with inlined callees expanded */
};

static void expect(struct correction *fix, fs_sites sites, double factor, int depth) {
  struct fs_graph *graph = fix->graph;
  fs_each (site, sites) {
    const struct fs_spec *callee = fs_spec(graph, site->request);
    double frequency = site->frequency * factor;
    fs_push(graph->arena, fix->spec->changes, {site->request, -frequency});
    if (calls_to(graph, fix->calls, callee->unit) > 0) {
      fs_push(graph->arena, fix->expected, {site->request, frequency});
    } else if (callee->estimated && callee->binding.count && depth < FS_MOST_INLINE_ROUNDS) {
      fix->spec->saved_cycles += frequency * callee->saved_cycles;
      add_scaled(graph, &fix->spec->changes, callee->changes, frequency);
      expect(fix, callee->sites, frequency, depth + 1);
    }
  }
}

void fs_correct_sites(struct fs_graph *graph, struct fs_spec *spec, fs_sites calls) {
  const double seldom = 1e-12; /* so that a call which a profile never saw still counts as one */
  struct correction fix = {graph, spec, {0}, {0}};
  fs_each (call, calls)
    fs_push(graph->arena, fix.calls, {call->request, call->frequency + seldom});
  fs_merge_sites(&fix.calls);
  expect(&fix, spec->sites, 1, 0);
  fs_merge_sites(&fix.expected);

  /* A request that was foreseen keeps its estimated frequency. The others share what is left of the
   * estimated calls to their callee. */
  fs_sites surprises = {0};
  spec->sites = (fs_sites){0};
  fs_each (call, fix.calls) {
    uint32_t known = spec->sites.count;
    fs_each (site, fix.expected)
      if (site->request == call->request) {
        fs_push(graph->arena, spec->sites, *site);
        site->frequency = 0;
      }
    if (spec->sites.count == known)
      fs_push(graph->arena, surprises, *call);
  }
  fs_each (call, surprises) {
    fs_id unit = fs_spec(graph, call->request)->unit;
    double share = call->frequency / calls_to(graph, surprises, unit);
    fs_push(graph->arena, spec->sites,
            {call->request, share * calls_to(graph, fix.expected, unit)});
  }
  add_scaled(graph, &spec->changes, spec->sites, 1);
  settle_changes(graph, spec);
}
