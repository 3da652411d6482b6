#include "tests/core/world.h"

#include "lto/core/heat.h"
#include "tests/core/check.h"

const char *const family_names[] = {"chains",    "recursion", "shared",
                                    "removable", "guards",    "mixed"};

static bool chance(struct world *world, uint32_t percent) {
  return draw(&world->seed, 100) < percent;
}

/* From `least` to 2^`doublings` times that, each doubling as likely as any other. */
static double spread(struct world *world, double least, uint32_t doublings) {
  double share = 1 + draw(&world->seed, 100) / 100.0;
  return ldexp(least * share, (int)draw(&world->seed, doublings));
}

/* Lists the call as it is when the caller's slots hold `known`, unless it is dead then. */
static void add_site(struct world *world, fs_sites *sites, const struct call *call,
                     const fs_id *known) {
  struct fs_fact facts[SLOTS];
  fs_binding binding = {.at = facts};
  for (fs_id slot = 0; slot < SLOTS; slot++) {
    struct argument argument = call->arguments[slot];
    fs_id value = argument.kind == LITERAL ? argument.literal : known[slot];
    if (argument.kind == UNKNOWN || value == FS_NONE)
      continue;
    if (argument.kind == STEPPED && !value--)
      return;
    facts[binding.count++] = (struct fs_fact){slot, value};
  }
  if (call->only_for == FS_NONE || known[0] == FS_NONE || known[0] == call->only_for)
    fs_push(world->graph->arena, *sites,
            {fs_request(world->graph, call->callee, binding), call->frequency});
}

static const fs_id nothing_known[SLOTS] = {FS_NONE, FS_NONE};

static int64_t estimate(void *context, struct fs_spec *spec) {
  struct world *world = context;
  const struct function *function = &world->functions[spec->unit];
  fs_id known[SLOTS] = {FS_NONE, FS_NONE};
  double bytes = (double)fs_original(world->graph, spec->unit)->bytes;
  fs_each (fact, spec->binding) {
    known[fact->slot] = fact->value;
    spec->saved_cycles += function->saved_cycles[fact->slot][fact->value];
    bytes *= function->kept_share[fact->slot][fact->value];
  }
  spec->bytes = (int64_t)bytes + 1;
  spec->crowding_cycles = bytes / 2000;
  if (world->graph->units.at[spec->unit]->region)
    spec->guard_bytes = 24 + 8 * spec->binding.count;

  fs_sites sites = {0}, displaced = {0};
  fs_each (call, function->calls) {
    uint32_t before = sites.count;
    add_site(world, &sites, call, known);
    if (sites.count > before)
      add_site(world, &displaced, call, nothing_known);
  }
  fs_each (tuple, function->guard)
    fs_push(world->graph->arena, displaced, *tuple);
  fs_set_sites(world->graph, spec, sites, displaced);
  return 1;
}

static fs_id add_random_function(struct world *world, bool pinned, uint32_t percent_gaining) {
  fs_id unit = add_function(world->graph, (int64_t)spread(world, 60, 5), pinned);
  struct function *function = &world->functions[unit];
  for (int slot = 0; slot < SLOTS; slot++) {
    bool gains = chance(world, percent_gaining);
    for (int value = 0; value < VALUES; value++) {
      function->saved_cycles[slot][value] = gains ? spread(world, 2, 5) : 0;
      function->kept_share[slot][value] =
          gains ? (pinned ? 0.6 : 0.3) + draw(&world->seed, 60) / 100.0 : 1;
    }
  }
  return unit;
}

static struct call *add_random_call(struct world *world, fs_id caller, fs_id callee, int slots,
                                    uint32_t percent_passed) {
  struct call call = {callee, caller ? spread(world, 0.5, 3) : spread(world, 8, 6),
                      .only_for = FS_NONE};
  for (int slot = 0; slot < slots; slot++) {
    call.arguments[slot].kind = chance(world, percent_passed) ? PASSED : LITERAL;
    call.arguments[slot].literal = draw(&world->seed, slots > 1 ? 2 : VALUES);
  }
  struct function *function = &world->functions[caller];
  fs_push(world->graph->arena, function->calls, call);
  return &function->calls.at[function->calls.count - 1];
}

static void call_from_main(struct world *world, fs_id callee, uint32_t most_calls, int slots) {
  for (uint32_t calls = 2 + draw(&world->seed, most_calls - 1); calls--;)
    add_random_call(world, 0, callee, slots, slots > 1 ? 15 : 0);
}

/* Callers that gain little or nothing, above one that does. */
static void add_chain(struct world *world) {
  fs_id first = world->graph->units.count, length = 2 + draw(&world->seed, 3);
  for (fs_id i = 0; i < length; i++) {
    add_random_function(world, chance(world, 70), i + 1 < length ? 25 : 100);
    if (i)
      add_random_call(world, first + draw(&world->seed, i), first + i, 1, 100);
  }
  call_from_main(world, first, 3, 1);
  if (chance(world, 40))
    add_random_call(world, 0, first + length - 1, 1, 0);
}

static void add_recursion(struct world *world) {
  fs_id first = add_random_function(world, chance(world, 70), 100), last = first;
  if (chance(world, 50)) {
    last = add_random_function(world, chance(world, 50), 50);
    add_random_call(world, first, last, 1, 100);
  }
  struct call *back = add_random_call(world, last, first, 1, 100);
  back->arguments[0].kind = chance(world, 60) ? STEPPED : PASSED;
  call_from_main(world, first, 3, 1);
}

/* Calls that agree on part of their bindings. */
static void add_shared(struct world *world) {
  call_from_main(world, add_random_function(world, chance(world, 60), 100), 5, 2);
}

/* A function that clones can replace, and below it others that only some of its clones call. */
static void add_removable(struct world *world) {
  fs_id first = add_random_function(world, false, 70);
  for (uint32_t callees = draw(&world->seed, 3); callees--;) {
    fs_id callee = add_random_function(world, false, 70);
    struct call *call = add_random_call(world, first + draw(&world->seed, callee - first), callee,
                                        draw(&world->seed, 2), 70);
    call->only_for = chance(world, 50) ? draw(&world->seed, VALUES) : FS_NONE;
  }
  call_from_main(world, first, 3, 1);
}

/* A host, a region of it, and a function that the region calls. A clone of the host has no guard.
 */
static void add_guarded(struct world *world) {
  struct fs_graph *graph = world->graph;
  fs_id host = add_random_function(world, chance(world, 50), 60);
  fs_id region = add_random_function(world, true, 100);
  graph->units.at[region]->region = true;
  world->functions[region].host = host;
  if (chance(world, 50)) {
    fs_id callee = add_random_function(world, chance(world, 50), 100);
    struct call call = *add_random_call(world, region, callee, 1, 100);
    call.arguments[0].kind = UNKNOWN;
    fs_push(graph->arena, world->functions[host].calls, call);
  }
  for (uint32_t tuples = 2 + draw(&world->seed, 2), i = 0; i < tuples; i++)
    fs_push(graph->arena, world->functions[host].guard,
            {fs_request(graph, region, BINDING({0, i % 2}, {1, i})), 1.0 / tuples});
  call_from_main(world, host, 2, draw(&world->seed, 2));
}

/* So that the parts compete for more than bytes. */
static void add_crossing(struct world *world, fs_id first_of_part) {
  fs_id caller = draw(&world->seed, first_of_part);
  if (!world->graph->units.at[caller]->region)
    add_random_call(world, caller, first_of_part, 1, 70);
}

struct world *new_world(enum family family, uint64_t seed) {
  static void (*const add_part[])(struct world *) = {add_chain, add_recursion, add_shared,
                                                     add_removable, add_guarded};
  struct fs_graph *graph = new_graph();
  struct world *world = fs_new(graph->arena, struct world, 1);
  *world =
      (struct world){graph,
                     {.graph = graph, .estimate = estimate, .context = world, .fuel = INT32_MAX},
                     .seed = fs_mix(seed) + family};
  add_main(graph);
  for (uint32_t parts = 2 + draw(&world->seed, 2); parts--;) {
    fs_id first = graph->units.count;
    add_part[family == MIXED ? draw(&world->seed, MIXED) : family](world);
    if (chance(world, 40))
      add_crossing(world, first);
  }
  for (fs_id unit = 0; unit < graph->units.count; unit++) {
    fs_sites *sites = &fs_original(graph, unit)->sites;
    fs_each (call, world->functions[unit].calls)
      if (!graph->units.at[unit]->region)
        add_site(world, sites, call, nothing_known);
    fs_merge_sites(sites);
  }
  fs_spread_heat(graph);
  for (fs_id unit = 0; unit < graph->units.count; unit++)
    fs_add_guard(graph, unit, world->functions[unit].guard);
  fs_propose(&world->proposer);
  return world;
}
