#include "lto/core/heat.h"

#include "lto/core/tuning.h"

static uint32_t edge_count(const struct fs_graph *graph, fs_id unit) {
  return fs_original(graph, unit)->sites.count + graph->units.at[unit]->indirect.count;
}

static struct fs_site edge(const struct fs_graph *graph, fs_id unit, uint32_t index) {
  fs_sites direct = fs_original(graph, unit)->sites;
  return index < direct.count ? direct.at[index]
                              : graph->units.at[unit]->indirect.at[index - direct.count];
}

/* Tarjan's algorithm, with its own stack: call chains can be deeper than ours. */
fs_ids fs_order_units(struct fs_graph *graph) {
  fs_scratch(scratch);
  uint32_t count = graph->units.count, visited = 0, unplaced = count;
  struct visit {
    uint32_t number, lowest, next_edge;
    bool open;
  } *visits = fs_new(&scratch, struct visit, count);
  fs_ids order = {fs_new(graph->arena, fs_id, count), count, count}, path = {0}, open = {0};

  for (fs_id root = 0; root < count; root++) {
    if (!visits[root].number)
      fs_push(&scratch, path, root);
    while (path.count) {
      fs_id unit = path.at[path.count - 1];
      struct visit *visit = &visits[unit];
      if (!visit->number) {
        visited++;
        *visit = (struct visit){visited, visited, 0, true};
        fs_push(&scratch, open, unit);
      }
      if (visit->next_edge < edge_count(graph, unit)) {
        fs_id callee = fs_spec(graph, edge(graph, unit, visit->next_edge).request)->unit;
        if (!visits[callee].number) {
          fs_push(&scratch, path, callee);
          continue;
        }
        if (visits[callee].open)
          visit->lowest = fs_min(visit->lowest, visits[callee].lowest);
        visit->next_edge++;
        continue;
      }
      path.count--;
      while (visit->lowest == visit->number && visit->open && open.count) {
        fs_id member = fs_pop(open);
        visits[member].open = false;
        graph->units.at[member]->cycle = unit;
        order.at[--unplaced] = member;
      }
    }
  }
  return order;
}

static void damp_original(struct fs_graph *graph, fs_id id) {
  struct fs_unit *unit = graph->units.at[id];
  fs_sites lists[] = {fs_original(graph, id)->sites, unit->indirect};
  double damping = fs_recursion_damping(fs_recursive_calls(graph, id, lists[0]) +
                                        fs_recursive_calls(graph, id, lists[1]));
  for (int i = 0; i < 2 && !unit->counted; i++)
    fs_each (site, lists[i])
      if (fs_unit_of(graph, site->request)->cycle == unit->cycle)
        site->frequency *= damping;
}

/* Passes on the heat that `id` has received since it last did. */
static void pass_on(struct fs_graph *graph, fs_id id, double *pending) {
  double heat = fs_min(pending[id], FS_MOST_HEAT);
  pending[id] = 0;
  graph->units.at[id]->heat += heat;
  for (uint32_t i = 0; heat > 0 && i < edge_count(graph, id); i++) {
    struct fs_site site = edge(graph, id, i);
    struct fs_spec *request = fs_spec(graph, site.request);
    request->heat += heat * site.frequency;
    if (!graph->units.at[request->unit]->counted)
      pending[request->unit] += heat * site.frequency;
  }
}

void fs_spread_heat(struct fs_graph *graph) {
  fs_ids order = fs_order_units(graph);
  double *pending = fs_new(graph->arena, double, order.count);
  for (fs_id id = 0; id < order.count; id++) {
    damp_original(graph, id);
    pending[id] = graph->units.at[id]->heat;
    graph->units.at[id]->heat = 0;
  }
  for (uint32_t first = 0, end = 0; first < order.count; first = end) {
    fs_id cycle = graph->units.at[order.at[first]]->cycle;
    while (end < order.count && graph->units.at[order.at[end]]->cycle == cycle)
      end++;
    for (int sweep = 0; sweep < FS_RECURSION_SWEEPS; sweep++)
      for (uint32_t i = first; i < end; i++)
        if (pending[order.at[i]] > 0)
          pass_on(graph, order.at[i], pending);
  }
}

void fs_add_guard(struct fs_graph *graph, fs_id host, fs_sites tuples) {
  fs_each (tuple, tuples) {
    fs_spec(graph, tuple->request)->heat += graph->units.at[host]->heat * tuple->frequency;
    fs_push(graph->arena, fs_original(graph, host)->sites, *tuple);
  }
}
