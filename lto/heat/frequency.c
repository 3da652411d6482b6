#include "lto/heat/frequency.h"

#include "lto/bridge/analysis.h"
#include "lto/core/tuning.h"
#include "lto/heat/trips.h"
#include "lto/ir/region.h"
#include "lto/prove/walk.h"

#include <math.h>

/* Shifts each undecided branch towards the side that has the work. */
static void lean_towards_work(const struct fs_body *body, double *probabilities) {
  struct fs_arena scratch = {0};
  double *work = fs_new(&scratch, double, body->block_count);
  for (fs_id id = body->block_count; id-- > 0;) {
    const struct fs_block *block = &body->blocks[id];
    const struct fs_edge *edges = body->edges.at + block->first_edge;
    double *probability = probabilities + block->first_edge;
    uint32_t count = block->end_edge - block->first_edge;
    double own = 1, ahead = 0;
    for (fs_id node = block->first; node < block->end; node++)
      own += fs_is_real_call(&body->nodes[node]) ? FS_CALL_WORK : body->nodes[node].size_cost;
    for (uint32_t i = 0; i < count; i++)
      ahead = fs_max(ahead, work[edges[i].to]);
    work[id] = own * pow(FS_LOOP_WORK, fs_min(block->depth, 3)) + ahead;

    bool open = count == 2 && edges[0].to > id && edges[1].to > id &&
                fs_terminator(body, id)->opcode == LLVMBr &&
                fs_max(probability[0], probability[1]) < FS_FIRM_PROBABILITY;
    for (uint32_t i = 0; open && i < 2; i++)
      if (work[edges[i].to] > FS_BUSY_SIDE_RATIO * work[edges[!i].to] &&
          fs_in_loop(body, edges[i].to, block->loop)) {
        probability[i] = FS_BUSY_SIDE_SHARE;
        probability[!i] = 1 - FS_BUSY_SIDE_SHARE;
      }
  }
  fs_arena_free(&scratch);
}

static void note_work(const struct fs_body *body, struct fs_loop_heat *loops, fs_id loop,
                      fs_id node) {
  loops[loop].holds_work |= fs_is_real_call(&body->nodes[node]);
  if (fs_direct_request(body, NULL, node) != FS_NONE)
    for (; loop != FS_NONE && !loops[loop].holds_call; loop = body->blocks[loop].outer_loop)
      loops[loop].holds_call = true;
}

static const struct fs_body_heat *heat_of(const struct fs_heat *heat, const struct fs_body *body) {
  struct fs_llvm *llvm = body->program->llvm;
  struct fs_body_heat *own = body->unit == FS_NONE ? fs_new(body->arena, struct fs_body_heat, 1)
                                                   : &heat->bodies[body->unit];
  if (own->loops)
    return own;
  own->speed_costs = fs_new(body->arena, uint16_t, body->node_count);
  own->probabilities = fs_new(body->arena, double, body->edges.count);
  own->trips = fs_new(body->arena, struct fs_llvm_trips, body->block_count);
  own->loops = fs_new(body->arena, struct fs_loop_heat, body->block_count);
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
    if (block->outer_loop != FS_NONE)
      own->loops[block->outer_loop].holds_work = true;
    for (fs_id node = block->first; block->loop != FS_NONE && node < block->end; node++)
      note_work(body, own->loops, block->loop, node);
    for (unsigned i = 0; i < block->successors.count; i++)
      own->probabilities[block->successors.at[i]] += fs_llvm_probability(llvm, block->block, i);
  }
  own->profiled = fs_counted_branches(heat->counts, body, own->probabilities);
  if (!own->profiled)
    lean_towards_work(body, own->probabilities);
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
  double entering; /* per iteration of the level around it */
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
  for (fs_id edge = block->first_edge; edge < block->end_edge; edge++)
    total += walk->live_edges[edge] ? weigher->weights.body->probabilities[edge] + never : 0;
  for (fs_id edge = block->first_edge; edge < block->end_edge; edge++)
    if (walk->live_edges[edge])
      deliver(weigher, loop,
              (struct outflow){edge, weigher->weights.frequency[id] *
                                         (weigher->weights.body->probabilities[edge] + never) /
                                         total});
}

static double guess_trips(const struct fs_body_heat *heat, fs_id header, uint32_t depth,
                          double leaving) {
  static const double by_depth[] = FS_GUESSED_TRIPS;
  const uint32_t deepest = sizeof by_depth / sizeof *by_depth;
  if (heat->profiled && leaving > 0)
    return 1 / leaving;
  double trips = by_depth[fs_min(depth, deepest) - 1];
  if (heat->loops[header].holds_call)
    trips =
        fs_min(trips, fs_max(by_depth[0] / cbrt(fs_max(heat->entries, 1)), FS_LEAST_CALLING_TRIPS));
  if (heat->loops[header].holds_work && depth == 1 && heat->entries > 0 && heat->entries <= 1)
    trips = FS_MAIN_LOOP_TRIPS;
  if (!heat->trips[header].counted && depth > 1)
    trips = fs_min(trips, FS_SEARCH_TRIPS);
  /* A remainder loop runs half of its limit, on average. */
  return heat->trips[header].most ? fs_min(trips, (double)(heat->trips[header].most + 1) / 2)
                                  : trips;
}

static double weight_of(const struct fs_body_heat *heat, double trips, const struct level *level,
                        double guess) {
  /* The count is only a bound if the loop can also end early. */
  if (trips == 0 || (level->exits.count > 1 && trips > guess))
    return guess;
  return heat->profiled || trips <= FS_LONG_TRIPS ? trips : sqrt(trips * FS_LONG_TRIPS);
}

static void close_loop(struct weigher *weigher, fs_id header) {
  const struct fs_walk *walk = weigher->walk;
  const struct fs_body_heat *heat = weigher->weights.body;
  struct level *level = level_of(weigher, header);
  double leaving = 0;
  fs_each (exit, level->exits)
    leaving += exit->share;
  fs_each (exit, level->exits)
    exit->share = leaving > 0 ? exit->share / leaving : 0;
  double known = heat->trips[header].known ? (double)heat->trips[header].known
                                           : weigher->weights.counts.trips[header];
  double guess = guess_trips(heat, header, walk->body->blocks[header].depth, leaving);
  /* Calls and guards weigh the same in every walk, so that a clone takes over just their heat. */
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

struct fs_weights fs_weigh(const struct fs_heat *heat, const struct fs_walk *walk) {
  uint32_t count = walk->body->block_count;
  const struct fs_body_heat *own = heat_of(heat, walk->body);
  struct weigher weigher = {
      walk,
      {fs_new(walk->arena, double, count), fs_count_loops(walk, own->trips), own},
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
