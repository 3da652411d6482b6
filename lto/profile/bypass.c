#include "lto/profile/use.h"

/* The most that a clone saves on this tuple of a guard, among those that need more than `known`. */
static double saving_beyond(const struct fs_graph *graph, const struct fs_spec *tuple,
                            fs_binding known) {
  double most = 0;
  fs_each (id, graph->units.at[tuple->unit]->candidates) {
    const struct fs_spec *clone = fs_spec(graph, *id);
    if (!clone->refusal && fs_satisfies(tuple->binding, clone->binding) &&
        !fs_satisfies(known, clone->binding))
      most = fs_max(most, clone->saved_cycles);
  }
  return most;
}

bool fs_needs_its_guards(const struct fs_graph *graph, const struct fs_spec *request) {
  if (!graph->units.at[request->unit]->counted)
    return false;
  fs_sites sites = fs_original(graph, request->unit)->sites;
  fs_each (guard, sites) {
    fs_id region = fs_spec(graph, guard->request)->unit;
    if (!graph->units.at[region]->region)
      continue;
    /* Regions may overlap, so only the tuples of one add up. */
    double saved_cycles = 0;
    fs_each (site, sites) {
      const struct fs_spec *tuple = fs_spec(graph, site->request);
      if (tuple->unit == region)
        saved_cycles += site->frequency * saving_beyond(graph, tuple, request->binding);
    }
    if (saved_cycles > FS_CALL_CYCLES + fs_max(request->saved_cycles, 0))
      return true;
  }
  return false;
}
