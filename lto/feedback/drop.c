#include "lto/feedback/drop.h"

bool fs_drop_clones(struct fs_planner *planner) {
  const struct fs_globs *unwanted = &planner->program->options->drop;
  bool dropped = false;
  fs_ids clones = fs_plan_effects(&planner->plan).clones;
  fs_each (id, clones)
    if (fs_globs_match(unwanted, fs_name(fs_clone_of(planner->trials, *id)->function))) {
      fs_spec(&planner->program->graph, *id)->refusal = FS_REASON_DROPPED;
      dropped = true;
    }
  return dropped;
}
