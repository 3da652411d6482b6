#include "lto/clone/drop.h"

bool fs_drop_clones(struct fs_ledger *ledger) {
  const struct fs_globs *unwanted = &ledger->program->options->drop;
  bool dropped = false;
  fs_ids clones = fs_plan_effects(&ledger->plan).clones;
  fs_each (id, clones)
    if (fs_globs_match(unwanted, fs_name(fs_clone_of(ledger->trials, *id)->function))) {
      fs_spec(&ledger->program->graph, *id)->refusal = FS_REASON_DROPPED;
      dropped = true;
    }
  return dropped;
}
