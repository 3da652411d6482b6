#include "lto/propose/open_nests.h"

#include "lto/core/tuning.h"
#include "lto/propose/tuning.h"
#include "lto/prove/walk.h"

/* A large number among the hints is more often the room in a buffer than a count. */
static bool has_no_count(struct fs_weights weights, fs_id header) {
  if (header == FS_NONE || weights.counts.trips[header] > 0 || weights.body->trips[header].known)
    return false;
  double likely = (double)weights.body->loops[header].likely_trips;
  return likely == 0 || likely > FS_LONG_TRIPS;
}

static bool has_open_nest(struct fs_analysis *analysis, const struct fs_spec *spec) {
  struct fs_program *program = analysis->program;
  fs_scratch(scratch);
  const struct fs_walk *walk =
      fs_walk(program->bodies.at[spec->unit], NULL, fs_seeds_of(program, &scratch, spec), &scratch);
  struct fs_weights weights = fs_weigh(&analysis->heat, walk);
  bool found = false;
  fs_each (block, walk->blocks)
    found |= walk->live_blocks[*block] && fs_loop_in(walk, *block) == *block &&
             has_no_count(weights, *block) && has_no_count(weights, fs_outer_loop_in(walk, *block));
  return found;
}

void fs_warm_open_nests(struct fs_analysis *analysis) {
  struct fs_graph *graph = &analysis->program->graph;
  double least_cycles = FS_OPEN_NEST_SHARE * analysis->cycles;
  /* A walk may add specs. */
  for (fs_id id = 0; id < graph->specs.count; id++) {
    struct fs_spec *spec = fs_spec(graph, id);
    if (spec->estimated && !fs_unit_of(graph, id)->region && spec->heat >= FS_SURE_HEAT &&
        spec->saved_cycles > FS_OPEN_NEST_GAIN * spec->cycles &&
        spec->heat * spec->cycles < least_cycles && has_open_nest(analysis, spec))
      spec->heat = least_cycles / spec->cycles;
  }
}
