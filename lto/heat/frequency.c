#include "lto/heat/frequency.h"

#include "lto/bridge/analysis.h"
#include "lto/core/tuning.h"
#include "lto/heat/trips.h"
#include "lto/ir/region.h"
#include "lto/prove/walk.h"

#include <math.h>

static void find_work(const struct fs_body *body, struct fs_loop_heat *loops) {
  for (const struct fs_block *block = body->blocks; block < body->blocks + body->block_count;
       block++) {
    if (block->outer_loop != FS_NONE)
      loops[block->outer_loop].holds_work = true;
    for (fs_id node = block->first; block->loop != FS_NONE && node < block->end; node++)
      loops[block->loop].holds_work |= fs_is_real_call(&body->nodes[node]);
  }
}

/* A known count weighs less once it is large: the guesses that it competes with are low too. */
static double damped(double trips) {
  return trips <= FS_LONG_TRIPS ? trips : sqrt(trips * FS_LONG_TRIPS);
}

/* Guesses each loop's trip count, outer loops first. One that is entered often is likely short. */
static void guess_trips(const struct fs_body *body, struct fs_body_heat *own) {
  for (fs_id id = 0; id < body->block_count; id++) {
    if (body->blocks[id].loop != id)
      continue;
    struct fs_loop_heat *loop = &own->loops[id];
    fs_id outer = body->blocks[id].outer_loop;
    double entries = fs_max(outer == FS_NONE ? own->entries : own->loops[outer].turns, 1);
    double trips = FS_MAIN_LOOP_TRIPS * pow(entries, -FS_TRIPS_DECAY);
    if (!own->trips[id].counted && entries > 1)
      trips *= FS_SEARCH_SHARE;
    trips = loop->holds_work ? fmax(trips, FS_LEAST_OUTER_TRIPS)
                             : fmin(fmax(trips, FS_LEAST_INNER_TRIPS), FS_MOST_INNER_TRIPS);
    /* A remainder loop runs half of its limit, on average. */
    loop->guessed_trips =
        own->trips[id].most ? fmin(trips, (double)(own->trips[id].most + 1) / 2) : trips;
    loop->turns =
        entries * (loop->likely_trips ? damped((double)loop->likely_trips) : loop->guessed_trips);
  }
}

static void ask_llvm(const struct fs_heat *heat, const struct fs_body *body,
                     struct fs_body_heat *own) {
  struct fs_llvm *llvm = body->program->llvm;
  own->speed_costs = fs_new(body->arena, uint16_t, body->node_count);
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    unsigned cost = fs_llvm_speed_cost(llvm, body->nodes[id].value);
    own->speed_costs[id] = (uint16_t)fs_min(cost, UINT16_MAX);
  }
  bool evolving = body->loop_count <= FS_MOST_EVOLVED_LOOPS;
  body->program->graph.limits_reached[FS_LIMIT_LOOPS] += !evolving;
  for (fs_id id = 0; id < body->block_count; id++) {
    const struct fs_block *block = &body->blocks[id];
    if (block->loop == id && evolving) {
      own->trips[id] = fs_generic_trips(body, id);
      own->loops[id].likely_trips = fs_likely_trips(heat->hinter, body, id, own->trips[id]);
    }
    for (unsigned i = 0; i < block->successors.count; i++)
      own->probabilities[block->successors.at[i]] += fs_llvm_probability(llvm, block->block, i);
  }
}

static void study(const struct fs_heat *heat, const struct fs_body *body, struct fs_body_heat *own,
                  bool roughly, struct fs_arena *arena) {
  own->probabilities = fs_new(arena, double, body->edges.count);
  own->trips = fs_new(arena, struct fs_llvm_trips, body->block_count);
  own->loops = fs_new(arena, struct fs_loop_heat, body->block_count);
  find_work(body, own->loops);
  if (!roughly)
    ask_llvm(heat, body, own);
  guess_trips(body, own);
  own->profiled = fs_counted_branches(heat->counts, body, own->probabilities);
  if (!own->profiled)
    fs_guess_branches(heat->habits, body, own->entries, own->probabilities);
}

const struct fs_body_heat *fs_heat_of(const struct fs_heat *heat, const struct fs_body *body) {
  struct fs_body_heat *own = body->unit == FS_NONE ? fs_new(body->arena, struct fs_body_heat, 1)
                                                   : &heat->bodies[body->unit];
  if (!own->loops)
    study(heat, body, own, false, body->arena);
  return own;
}

struct outflow {
  fs_id edge;
  double share;
};

/* One iteration of a loop, or the walk's top level. An inner loop counts as one block of it. */
struct level {
  fs_ids members;
  fs_vec(struct outflow) exits;
  double trips;
  double entering; /* how often it is entered, per iteration of the level around it */
};

struct weigher {
  const struct fs_walk *walk;
  struct fs_weights weights;
  struct level *levels; /* by header, and one more for the top */
};

static struct level *level_of(const struct weigher *weigher, fs_id header) {
  return &weigher->levels[header == FS_NONE ? weigher->walk->body->block_count : header];
}

static void deliver(struct weigher *weigher, fs_id loop, struct outflow flow) {
  const struct fs_walk *walk = weigher->walk;
  fs_id to = walk->body->edges.at[flow.edge].to;
  if (to == loop)
    return;
  if ((walk->region && fs_leaves_region(walk->region, flow.edge)) ||
      (loop != FS_NONE && !fs_in_loop(walk->body, to, loop)))
    fs_push(walk->arena, level_of(weigher, loop)->exits, flow);
  else if (fs_loop_in(walk, to) == to)
    level_of(weigher, to)->entering += flow.share;
  else
    weigher->weights.frequency[to] += flow.share;
}

static void leave_block(struct weigher *weigher, fs_id loop, fs_id id) {
  const struct fs_walk *walk = weigher->walk;
  const struct fs_block *block = &walk->body->blocks[id];
  const double never = 1e-9; /* a branch that was never taken may be the only one left */
  double total = 0;
  fs_each_edge (edge, block)
    total += walk->live_edges[edge] ? weigher->weights.body->probabilities[edge] + never : 0;
  fs_each_edge (edge, block)
    if (walk->live_edges[edge])
      deliver(weigher, loop,
              (struct outflow){edge, weigher->weights.frequency[id] *
                                         (weigher->weights.body->probabilities[edge] + never) /
                                         total});
}

static double weight_of(const struct fs_body_heat *heat, double trips, const struct level *level,
                        double guess) {
  /* The count is only a bound if the loop can also end early. */
  if (trips == 0 || (level->exits.count > 1 && trips > guess))
    return guess;
  return heat->profiled || heat->plain ? trips : damped(trips);
}

static void close_loop(struct weigher *weigher, fs_id header) {
  const struct fs_body_heat *heat = weigher->weights.body;
  struct level *level = level_of(weigher, header);
  double leaving = 0;
  fs_each (exit, level->exits)
    leaving += exit->share;
  fs_each (exit, level->exits)
    exit->share = leaving > 0 ? exit->share / leaving : 0;
  double known = heat->trips[header].known ? (double)heat->trips[header].known
                                           : weigher->weights.counts.trips[header];
  double guess = heat->profiled && leaving > 0 ? 1 / leaving : heat->loops[header].guessed_trips;
  /* A loop with calls or loops in it weighs the same in every walk, so that a clone takes over
   * exactly the heat that the original gave its calls and guards. */
  level->trips =
      heat->loops[header].holds_work || known == 0
          ? weight_of(heat, heat->profiled ? 0 : (double)heat->loops[header].likely_trips, level,
                      guess)
          : weight_of(heat, known, level, guess);
}

static void spread(struct weigher *weigher, fs_id loop) {
  weigher->weights.frequency[loop == FS_NONE ? weigher->walk->blocks.at[0] : loop] = 1;
  if (loop != FS_NONE)
    leave_block(weigher, loop, loop);
  fs_each (member, level_of(weigher, loop)->members) {
    const struct level *inner = level_of(weigher, *member);
    if (fs_loop_in(weigher->walk, *member) != *member)
      leave_block(weigher, loop, *member);
    fs_each (exit, inner->exits)
      deliver(weigher, loop, (struct outflow){exit->edge, inner->entering * exit->share});
  }
  if (loop != FS_NONE)
    close_loop(weigher, loop);
}

struct fs_weights fs_weigh_by(const struct fs_body_heat *heat, const struct fs_walk *walk) {
  uint32_t count = walk->body->block_count;
  struct weigher weigher = {
      walk,
      {fs_new(walk->arena, double, count), fs_count_loops(walk, heat->trips), heat},
      fs_new(walk->arena, struct level, count + 1)};
  fs_each (block, walk->blocks) {
    fs_id loop = fs_loop_in(walk, *block);
    if (walk->live_blocks[*block])
      fs_push(walk->arena,
              level_of(&weigher, loop == *block ? fs_outer_loop_in(walk, loop) : loop)->members,
              *block);
  }
  /* Inner loops first, each relative to one of its iterations; then from the outside in. */
  for (uint32_t i = walk->blocks.count; i-- > 0;)
    if (walk->live_blocks[walk->blocks.at[i]] &&
        fs_loop_in(walk, walk->blocks.at[i]) == walk->blocks.at[i])
      spread(&weigher, walk->blocks.at[i]);
  spread(&weigher, FS_NONE);
  double *frequency = weigher.weights.frequency;
  fs_each (block, walk->blocks) {
    fs_id loop = fs_loop_in(walk, *block);
    if (loop == *block) {
      frequency[loop] = level_of(&weigher, loop)->entering * level_of(&weigher, loop)->trips;
      loop = fs_outer_loop_in(walk, loop);
    }
    if (loop != FS_NONE)
      frequency[*block] = fs_min(frequency[*block] * frequency[loop], FS_MOST_HEAT);
  }
  return weigher.weights;
}

struct fs_weights fs_weigh(const struct fs_heat *heat, const struct fs_walk *walk) {
  return fs_weigh_by(fs_heat_of(heat, walk->body), walk);
}

struct fs_weights fs_weigh_roughly(const struct fs_heat *heat, const struct fs_body *body,
                                   struct fs_arena *arena) {
  struct fs_body_heat *own = fs_new(arena, struct fs_body_heat, 1);
  struct fs_walk *walk = fs_copy(arena, body->generic, sizeof *walk);
  walk->arena = arena;
  own->entries = heat->bodies[body->unit].entries;
  study(heat, body, own, true, arena);
  return fs_weigh_by(own, walk);
}
