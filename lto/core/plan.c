#include "lto/core/plan.h"

#include "lto/core/tuning.h"

#include <math.h>

static bool is_clone(const struct fs_spec *spec) {
  return spec->binding.count > 0;
}
static bool is_open(const struct fs_spec *spec) {
  return spec->candidate && !spec->refusal && !spec->untried;
}

static bool is_better_server(const struct fs_spec *a, const struct fs_spec *b) {
  return a->binding.count != b->binding.count ? a->binding.count > b->binding.count
                                              : a->promise > b->promise;
}

static void find_servers(struct fs_plan *plan, const struct fs_spec *request) {
  const struct fs_graph *graph = plan->graph;
  fs_ids servers = {0};
  fs_each (id, graph->units.at[request->unit]->candidates) {
    const struct fs_spec *server = fs_spec(graph, *id);
    if (!is_open(server) || !fs_satisfies(request->binding, server->binding))
      continue;
    fs_push(&plan->arena, servers, *id);
    uint32_t at = servers.count - 1;
    for (; at && is_better_server(server, fs_spec(graph, servers.at[at - 1])); at--)
      servers.at[at] = servers.at[at - 1];
    servers.at[at] = *id;
  }
  plan->servers[request->id] = servers;
}

/* Clears `doomed` for every unit that an undoomed one calls, through any site or only through
 * those that no candidate could serve. */
static void spare_callees(struct fs_plan *plan, bool *doomed, bool through_any) {
  const struct fs_graph *graph = plan->graph;
  fs_ids spared = {0};
  for (fs_id unit = 0; unit < graph->units.count; unit++)
    if (!doomed[unit])
      fs_push(&plan->arena, spared, unit);
  while (spared.count) {
    fs_sites sites = fs_original(graph, fs_pop(spared))->sites;
    fs_each (site, sites) {
      const struct fs_spec *request = fs_spec(graph, site->request);
      if (doomed[request->unit] && (through_any || !plan->servers[request->id].count)) {
        doomed[request->unit] = false;
        fs_push(&plan->arena, spared, request->unit);
      }
    }
  }
}

static void find_mortals(struct fs_plan *plan) {
  uint32_t count = plan->graph->units.count;
  /* What is dead without any clone is in the baseline too: no plan gets credit for it. */
  bool *dead = fs_new(&plan->arena, bool, count);
  for (fs_id unit = 0; unit < count; unit++)
    dead[unit] = !plan->graph->units.at[unit]->pinned;
  spare_callees(plan, dead, true);
  for (fs_id unit = 0; unit < count; unit++)
    plan->mortal[unit] = !plan->graph->units.at[unit]->pinned && !dead[unit];
  spare_callees(plan, plan->mortal, false);
}

/* Whether the plan decides anything about a site. */
static bool is_affected(const struct fs_plan *plan, fs_id request) {
  return plan->servers[request].count || plan->mortal[fs_spec(plan->graph, request)->unit];
}

static fs_id leader_of(fs_id *leaders, fs_id unit) {
  while (leaders[unit] != unit)
    unit = leaders[unit] = leaders[leaders[unit]];
  return unit;
}

static void join_callees(const struct fs_plan *plan, fs_id *leaders, fs_id unit, fs_sites sites) {
  fs_each (site, sites)
    if (is_affected(plan, site->request)) {
      fs_id callee = leader_of(leaders, fs_spec(plan->graph, site->request)->unit);
      leaders[callee] = leader_of(leaders, unit);
    }
}

static void form_groups(struct fs_plan *plan) {
  const struct fs_graph *graph = plan->graph;
  fs_id *leaders = fs_new(&plan->arena, fs_id, graph->units.count);
  for (fs_id unit = 0; unit < graph->units.count; unit++) {
    leaders[unit] = unit;
    plan->group_of[unit] = FS_NONE;
  }
  fs_ids members = {0};
  fs_each (each, graph->specs) {
    const struct fs_spec *spec = *each;
    if (is_clone(spec) ? is_open(spec) : plan->mortal[spec->unit]) {
      join_callees(plan, leaders, spec->unit, spec->sites);
      join_callees(plan, leaders, spec->unit, spec->changes);
      fs_push(&plan->arena, members, spec->id);
    }
  }
  fs_each (id, members) {
    const struct fs_spec *spec = fs_spec(graph, *id);
    fs_id leader = leader_of(leaders, spec->unit);
    if (plan->group_of[leader] == FS_NONE) {
      plan->group_of[leader] = plan->groups.count;
      fs_push(&plan->arena, plan->groups, {.price = {0}});
    }
    plan->group_of[spec->unit] = plan->group_of[leader];
    struct fs_group *group = fs_group_of(plan, *id);
    if (is_clone(spec))
      fs_push(&plan->arena, group->candidates, *id);
    else
      fs_push(&plan->arena, group->mortals, *id);
  }
}

static void list_requests(struct fs_plan *plan) {
  const struct fs_graph *graph = plan->graph;
  bool *entry = fs_new(&plan->arena, bool, graph->specs.count);
  bool *made = fs_new(&plan->arena, bool, graph->specs.count);
  for (fs_id unit = 0; unit < graph->units.count; unit++)
    fs_each (site, fs_original(graph, unit)->sites) {
      made[site->request] = true;
      entry[site->request] |= !plan->mortal[unit];
    }
  for (fs_id id = 0; id < graph->specs.count; id++) {
    if (entry[id] && is_affected(plan, id))
      fs_push(&plan->arena, fs_group_of(plan, id)->entries, id);
    if (made[id] && plan->servers[id].count)
      fs_push(&plan->arena, fs_group_of(plan, id)->requests, id);
  }
}

void fs_plan_init(struct fs_plan *plan, struct fs_graph *graph) {
  *plan = (struct fs_plan){.graph = graph};
  plan->group_of = fs_new(&plan->arena, fs_id, graph->units.count);
  plan->mortal = fs_new(&plan->arena, bool, graph->units.count);
  plan->copies = fs_new(&plan->arena, uint32_t, graph->units.count);
  plan->chosen = fs_new(&plan->arena, bool, graph->specs.count);
  plan->servers = fs_new(&plan->arena, fs_ids, graph->specs.count);
  plan->seen = fs_new(&plan->arena, uint32_t, graph->specs.count);
  plan->value = fs_new(&plan->arena, double, graph->specs.count);
  fs_each (spec, graph->specs)
    find_servers(plan, *spec);
  find_mortals(plan);
  form_groups(plan);
  list_requests(plan);
}

void fs_plan_free(struct fs_plan *plan) {
  fs_arena_free(&plan->arena);
}

fs_id fs_target(const struct fs_plan *plan, fs_id request) {
  fs_each (server, plan->servers[request])
    if (plan->chosen[*server])
      return *server;
  return fs_unit_of(plan->graph, request)->original;
}

struct fs_group *fs_group_of(const struct fs_plan *plan, fs_id spec) {
  return &plan->groups.at[plan->group_of[fs_spec(plan->graph, spec)->unit]];
}

static bool is_reached(const struct fs_plan *plan, fs_id spec) {
  return plan->seen[spec] == plan->pricing;
}

static void reach(struct fs_plan *plan, fs_id request) {
  const struct fs_spec *target = fs_spec(plan->graph, fs_target(plan, request));
  plan->work++;
  if (is_reached(plan, target->id) || (!is_clone(target) && !plan->mortal[target->unit]))
    return;
  plan->seen[target->id] = plan->pricing;
  plan->value[target->id] = 0;
  fs_push(&plan->arena, plan->reached, target->id);
}

static void reach_all(struct fs_plan *plan, const struct fs_group *group) {
  plan->pricing++;
  plan->reached.count = 0;
  fs_each (request, group->entries)
    reach(plan, *request);
  for (uint32_t i = 0; i < plan->reached.count; i++)
    fs_each (site, fs_spec(plan->graph, plan->reached.at[i])->sites)
      reach(plan, site->request);
}

static double value_of(const struct fs_plan *plan, fs_id request) {
  fs_id target = fs_target(plan, request);
  return is_reached(plan, target) ? plan->value[target] : 0;
}

/* Returns whether the value moved. */
static bool revalue(struct fs_plan *plan, const struct fs_spec *clone) {
  const double precision = 1e-4;
  bool alone = plan->mortal[clone->unit] && plan->copies[clone->unit] == 1;
  double value = clone->saved_cycles - (alone ? 0 : clone->crowding_cycles), again = 0;
  fs_each (change, clone->changes) {
    if (fs_target(plan, change->request) == clone->id)
      again += change->frequency;
    else
      value += change->frequency * value_of(plan, change->request);
  }
  value /= 1 - fs_min(again, FS_RECURSION_SHARE);
  plan->work += clone->changes.count;
  bool moved = fabs(value - plan->value[clone->id]) > precision * fabs(value);
  plan->value[clone->id] = value;
  return moved;
}

static struct fs_price price_group(struct fs_plan *plan, const struct fs_group *group) {
  const struct fs_graph *graph = plan->graph;
  struct fs_price price = {0};
  reach_all(plan, group);
  fs_each (id, plan->reached)
    plan->copies[fs_spec(graph, *id)->unit] = 0;
  fs_each (id, plan->reached) {
    const struct fs_spec *spec = fs_spec(graph, *id);
    plan->copies[spec->unit]++;
    if (is_clone(spec)) {
      price.bytes += spec->bytes + spec->guard_bytes;
      price.clones++;
      price.always += spec->always;
    }
  }
  fs_each (id, group->mortals)
    if (!is_reached(plan, *id))
      price.bytes -= fs_spec(graph, *id)->bytes;

  bool moved = true;
  for (int sweep = 0; moved && sweep < FS_RECURSION_SWEEPS; sweep++) {
    moved = false;
    for (uint32_t i = plan->reached.count; i-- > 0;) {
      const struct fs_spec *spec = fs_spec(graph, plan->reached.at[i]);
      if (is_clone(spec) && !graph->units.at[spec->unit]->shrink_only)
        moved |= revalue(plan, spec);
    }
  }
  fs_each (request, group->requests)
    price.saved_cycles += fs_spec(graph, *request)->heat * value_of(plan, *request);
  plan->work += group->mortals.count + group->requests.count;
  return price;
}

static struct fs_price exchange(struct fs_price total, struct fs_price old, struct fs_price new) {
  return (struct fs_price){total.bytes + new.bytes - old.bytes,
                           total.saved_cycles + (new.saved_cycles - old.saved_cycles),
                           total.clones + new.clones - old.clones,
                           total.always + new.always - old.always};
}

struct fs_price fs_price(struct fs_plan *plan, const struct fs_group *group) {
  return exchange(plan->price, group->price, price_group(plan, group));
}

void fs_settle(struct fs_plan *plan, struct fs_group *group) {
  reach_all(plan, group);
  fs_each (id, group->candidates)
    plan->chosen[*id] &= is_reached(plan, *id);
  struct fs_price price = price_group(plan, group);
  plan->price = exchange(plan->price, group->price, price);
  group->price = price;
}

int64_t fs_growth_bytes(const struct fs_plan *plan, struct fs_price price) {
  return price.bytes + (price.clones ? plan->graph->library_bytes : 0);
}

/* Entries flow from the originals' requests down the clones' changes. */
static void count_entries(struct fs_plan *plan, const struct fs_group *group, double *entries,
                          double *pending) {
  fs_each (request, group->requests)
    pending[fs_target(plan, *request)] += fs_spec(plan->graph, *request)->heat;
  for (int sweep = 0; sweep < FS_RECURSION_SWEEPS; sweep++)
    fs_each (id, plan->reached) {
      double arrived = pending[*id];
      pending[*id] = 0;
      entries[*id] += arrived;
      fs_each (change, fs_spec(plan->graph, *id)->changes)
        pending[fs_target(plan, change->request)] += arrived * change->frequency;
    }
}

struct fs_outline fs_outline(struct fs_plan *plan) {
  uint32_t count = plan->graph->specs.count;
  struct fs_outline outline = {.entries = fs_new(&plan->arena, double, count)};
  double *pending = fs_new(&plan->arena, double, count);
  fs_each (group, plan->groups) {
    if (!group->price.clones)
      continue;
    reach_all(plan, group);
    count_entries(plan, group, outline.entries, pending);
    fs_each (id, plan->reached)
      if (is_clone(fs_spec(plan->graph, *id)))
        fs_push(&plan->arena, outline.clones, *id);
    fs_each (id, group->mortals)
      if (!is_reached(plan, *id))
        fs_push(&plan->arena, outline.removed, *id);
  }
  return outline;
}
