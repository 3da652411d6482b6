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

static bool *find_called(struct fs_plan *plan) {
  const struct fs_graph *graph = plan->graph;
  bool *called = fs_new(&plan->arena, bool, graph->units.count);
  fs_ids pending = {0};
  for (fs_id unit = 0; unit < graph->units.count; unit++)
    if ((called[unit] = graph->units.at[unit]->pinned))
      fs_push(&plan->arena, pending, unit);
  while (pending.count) {
    fs_sites sites = fs_original(graph, fs_pop(pending))->sites;
    fs_each (site, sites) {
      fs_id callee = fs_spec(graph, site->request)->unit;
      if (!called[callee])
        fs_push(&plan->arena, pending, callee);
      called[callee] = true;
    }
  }
  return called;
}

/* What stays of a unit under every plan: nothing, the original or a clone, or the original. */
enum fate { NOTHING, SOME_VERSION, ORIGINAL, FATE_COUNT };

struct sparer {
  struct fs_plan *plan;
  uint8_t *fates; /* by unit */
  fs_ids pending;
  uint64_t (*calls)[FATE_COUNT]; /* by unit: the last version to call it, if all earlier ones did */
  uint64_t version;
};

static void spare(struct sparer *sparer, fs_id unit, enum fate fate) {
  if (sparer->fates[unit] < fate) {
    sparer->fates[unit] = (uint8_t)fate;
    fs_push(&sparer->plan->arena, sparer->pending, unit);
  }
}

static void note_version(struct sparer *sparer, const struct fs_spec *version) {
  sparer->version++;
  fs_each (site, version->sites) {
    uint64_t *calls = sparer->calls[fs_spec(sparer->plan->graph, site->request)->unit];
    int most = sparer->plan->servers[site->request].count ? SOME_VERSION : ORIGINAL;
    for (int fate = SOME_VERSION; fate <= most; fate++)
      if (!is_clone(version) || calls[fate] == sparer->version - 1)
        calls[fate] = sparer->version;
  }
}

/* A call stays if it is in every version of the unit that a plan could be left with. */
static void spare_callees(struct sparer *sparer, fs_id unit) {
  const struct fs_graph *graph = sparer->plan->graph;
  note_version(sparer, fs_original(graph, unit));
  fs_each (id, graph->units.at[unit]->candidates)
    if (sparer->fates[unit] != ORIGINAL && is_open(fs_spec(graph, *id)))
      note_version(sparer, fs_spec(graph, *id));
  fs_each (site, fs_original(graph, unit)->sites) {
    fs_id callee = fs_spec(graph, site->request)->unit;
    for (enum fate fate = SOME_VERSION; fate <= ORIGINAL; fate++)
      if (sparer->calls[callee][fate] == sparer->version)
        spare(sparer, callee, fate);
  }
}

/* An original that some plan could remove joins the groups of its callers, so
 * pricing is faster the fewer there are. */
static void find_removable(struct fs_plan *plan) {
  uint32_t count = plan->graph->units.count;
  struct sparer sparer = {plan, fs_new(&plan->arena, uint8_t, count),
                          .calls = fs_alloc(&plan->arena, count * sizeof *sparer.calls)};
  /* What is dead without any clone is in the baseline too: no plan gets credit for it. */
  const bool *called = find_called(plan);
  for (fs_id unit = 0; unit < count; unit++)
    if (plan->graph->units.at[unit]->pinned || !called[unit])
      spare(&sparer, unit, ORIGINAL);
  while (sparer.pending.count)
    spare_callees(&sparer, fs_pop(sparer.pending));
  for (fs_id unit = 0; unit < count; unit++)
    plan->removable[unit] = sparer.fates[unit] != ORIGINAL;
}

/* Whether the plan decides anything about a site. */
static bool is_affected(const struct fs_plan *plan, fs_id request) {
  return plan->servers[request].count || plan->fallbacks[request] != FS_NONE;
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
    if (is_clone(spec) ? is_open(spec) : plan->removable[spec->unit]) {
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
      fs_push(&plan->arena, group->removable, *id);
  }
}

static void list_requests(struct fs_plan *plan) {
  const struct fs_graph *graph = plan->graph;
  bool *entry = fs_new(&plan->arena, bool, graph->specs.count);
  bool *made = fs_new(&plan->arena, bool, graph->specs.count);
  for (fs_id unit = 0; unit < graph->units.count; unit++)
    fs_each (site, fs_original(graph, unit)->sites) {
      made[site->request] = true;
      entry[site->request] |= !plan->removable[unit];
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
  plan->removable = fs_new(&plan->arena, bool, graph->units.count);
  plan->copies = fs_new(&plan->arena, uint32_t, graph->units.count);
  plan->chosen = fs_new(&plan->arena, bool, graph->specs.count);
  plan->servers = fs_new(&plan->arena, fs_ids, graph->specs.count);
  plan->seen = fs_new(&plan->arena, uint32_t, graph->specs.count);
  plan->value = fs_new(&plan->arena, double, graph->specs.count);
  fs_each (spec, graph->specs)
    find_servers(plan, *spec);
  find_removable(plan);
  plan->fallbacks = fs_new(&plan->arena, fs_id, graph->specs.count);
  fs_each (spec, graph->specs)
    plan->fallbacks[(*spec)->id] =
        plan->removable[(*spec)->unit] ? graph->units.at[(*spec)->unit]->original : FS_NONE;
  form_groups(plan);
  list_requests(plan);
  plan->memo_count = 1;
  fs_each (group, plan->groups)
    plan->memo_count += FS_MEMOS_PER_CANDIDATE * group->candidates.count;
  plan->memo_count = fs_min(plan->memo_count, FS_MOST_MEMOS);
  plan->memos = fs_new(&plan->arena, struct fs_memo, plan->memo_count);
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
  fs_id target = plan->fallbacks[request];
  fs_each (server, plan->servers[request])
    if (plan->chosen[*server]) {
      target = *server;
      break;
    }
  plan->work++;
  if (target == FS_NONE || is_reached(plan, target))
    return;
  plan->seen[target] = plan->pricing;
  plan->value[target] = 0;
  fs_push(&plan->arena, plan->reached, target);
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

/* The clone that serves a request. One that is chosen but not called does not count. */
static fs_id server_of(const struct fs_plan *plan, fs_id request) {
  fs_each (server, plan->servers[request])
    if (is_reached(plan, *server))
      return *server;
  return FS_NONE;
}

static double value_of(const struct fs_plan *plan, fs_id server) {
  return server == FS_NONE ? 0 : plan->value[server];
}

/* Recomputes a clone's value, and returns whether that changed. The heat that a clone takes from a
 * guard is only an upper bound, so it gets no credit for bypassing a guard that loses time. */
static bool revalue(struct fs_plan *plan, const struct fs_spec *clone) {
  const double precision = 1e-4;
  bool alone = plan->removable[clone->unit] && plan->copies[clone->unit] == 1;
  double value = clone->saved_cycles - (alone ? 0 : clone->crowding_cycles), again = 0;
  fs_each (change, clone->changes) {
    fs_id server = server_of(plan, change->request);
    if (server == clone->id)
      again += change->frequency;
    else if (change->frequency > 0 || value_of(plan, server) > 0 ||
             !fs_unit_of(plan->graph, change->request)->region)
      value += change->frequency * value_of(plan, server);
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
  fs_each (id, group->removable)
    if (!is_reached(plan, *id))
      price.bytes -= fs_spec(graph, *id)->bytes - fs_spec(graph, *id)->unsure_bytes;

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
    price.saved_cycles +=
        fs_spec(graph, *request)->heat * value_of(plan, server_of(plan, *request));
  plan->work += group->removable.count + group->requests.count;
  return price;
}

/* The plan's price, if one group's price changed from `old` to `new`. */
static struct fs_price exchange(const struct fs_plan *plan, struct fs_price old,
                                struct fs_price new) {
  struct fs_price total = plan->price;
  if (total.clones == old.clones) /* no other group has clones, so drop the rounding errors */
    return new;
  return (struct fs_price){total.bytes + new.bytes - old.bytes,
                           total.saved_cycles + (new.saved_cycles - old.saved_cycles),
                           total.clones + new.clones - old.clones,
                           total.always + new.always - old.always};
}

/* A hash of one chosen spec. A group's fingerprint is the XOR of those of its choices, so that of
 * an empty group is 0, as in an unused memo. */
static uint64_t mark_of(fs_id spec) {
  return fs_mix((uint64_t)spec + 1);
}

struct fs_price fs_price_if(struct fs_plan *plan, fs_ids specs, bool chosen) {
  const struct fs_group *group = fs_group_of(plan, specs.at[0]);
  uint64_t fingerprint = group->fingerprint;
  plan->changed.count = 0;
  fs_each (spec, specs)
    if (plan->chosen[*spec] != chosen) {
      fs_push(&plan->arena, plan->changed, *spec);
      fingerprint ^= mark_of(*spec);
    }
  plan->work += FS_MEMO_FUEL + specs.count;
  if (!plan->changed.count)
    return plan->price;
  struct fs_memo *memo = &plan->memos[fingerprint % plan->memo_count];
  if (memo->fingerprint != fingerprint) {
    fs_each (spec, plan->changed)
      plan->chosen[*spec] = chosen;
    *memo = (struct fs_memo){fingerprint, price_group(plan, group)};
    fs_each (spec, plan->changed)
      plan->chosen[*spec] = !chosen;
  }
  return exchange(plan, group->price, memo->price);
}

void fs_settle(struct fs_plan *plan, struct fs_group *group) {
  struct fs_price price = price_group(plan, group);
  group->fingerprint = 0;
  fs_each (id, group->candidates)
    if ((plan->chosen[*id] = is_reached(plan, *id)))
      group->fingerprint ^= mark_of(*id);
  plan->work += group->candidates.count;
  plan->price = exchange(plan, group->price, price);
  group->price = price;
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

struct fs_plan_effects fs_plan_effects(struct fs_plan *plan) {
  uint32_t count = plan->graph->specs.count;
  struct fs_plan_effects effects = {.entries = fs_new(&plan->arena, double, count)};
  double *pending = fs_new(&plan->arena, double, count);
  fs_each (group, plan->groups) {
    if (!group->price.clones)
      continue;
    reach_all(plan, group);
    count_entries(plan, group, effects.entries, pending);
    fs_each (id, plan->reached)
      if (is_clone(fs_spec(plan->graph, *id)))
        fs_push(&plan->arena, effects.clones, *id);
    fs_each (id, group->removable)
      if (!is_reached(plan, *id))
        fs_push(&plan->arena, effects.removed, *id);
  }
  return effects;
}
