#include "lto/core/moves.h"

#include "lto/core/tuning.h"

struct lister {
  struct fs_plan *plan;
  fs_moves moves;
  struct fs_table known;
  int paths_left;
};

static int by_id(const void *a, const void *b) {
  return fs_order(*(const fs_id *)a, *(const fs_id *)b);
}

static void add_move(struct lister *lister, fs_ids specs) {
  struct fs_arena *arena = &lister->plan->arena;
  size_t bytes = specs.count * sizeof(fs_id);
  fs_ids move = {fs_copy(arena, specs.at, bytes), specs.count, specs.count};
  fs_sort(move, by_id);
  if (move.count && fs_intern(arena, &lister->known, move.at, bytes) == lister->moves.count)
    fs_push(arena, lister->moves, move);
}

/* Every path down from the end of `path`, which includes each prefix of a recursive chain. */
static void add_paths(struct lister *lister, fs_ids *path) {
  const struct fs_graph *graph = lister->plan->graph;
  add_move(lister, *path);
  fs_each (change, fs_spec(graph, path->at[path->count - 1])->changes)
    fs_each (server, lister->plan->servers[change->request])
      if (change->frequency > 0 && !fs_contains(*path, *server) && lister->paths_left-- > 0) {
        fs_push(&lister->plan->arena, *path, *server);
        add_paths(lister, path);
        path->count--;
      }
}

/* Adds the most specific server of a request, or the least. Returns whether it has any. */
static bool serve(struct lister *lister, fs_ids *specs, fs_id request, bool specific) {
  fs_ids servers = lister->plan->servers[request];
  if (!servers.count || specs->count >= FS_MOST_CANDIDATES)
    return false;
  fs_id server = servers.at[specific ? 0 : servers.count - 1];
  if (!fs_contains(*specs, server))
    fs_push(&lister->plan->arena, *specs, server);
  return true;
}

/* `specs` with a clone for every call below them. */
static void add_closure(struct lister *lister, fs_ids specs, bool specific) {
  for (uint32_t i = 0; i < specs.count; i++)
    fs_each (change, fs_spec(lister->plan->graph, specs.at[i])->changes)
      if (change->frequency > 0)
        serve(lister, &specs, change->request, specific);
  add_move(lister, specs);
}

/* For each original that could die, a clone for every call to it. */
static void add_covers(struct lister *lister, bool specific) {
  struct fs_plan *plan = lister->plan;
  fs_ids *covers = fs_new(&plan->arena, fs_ids, plan->graph->units.count);
  fs_each (group, plan->groups)
    fs_each (request, group->requests) {
      fs_id unit = fs_spec(plan->graph, *request)->unit;
      if (plan->mortal[unit])
        serve(lister, &covers[unit], *request, specific);
    }
  for (fs_id unit = 0; unit < plan->graph->units.count; unit++) {
    add_move(lister, covers[unit]);
    add_closure(lister, covers[unit], specific);
  }
}

fs_moves fs_list_moves(struct fs_plan *plan) {
  struct lister lister = {.plan = plan};
  fs_each (group, plan->groups)
    fs_each (candidate, group->candidates) {
      fs_ids path = {0};
      fs_push(&plan->arena, path, *candidate);
      lister.paths_left = FS_MOST_PATHS;
      add_paths(&lister, &path);
      add_closure(&lister, path, true);
    }
  add_covers(&lister, true);
  add_covers(&lister, false);
  return lister.moves;
}
