#include "lto/core/moves.h"

#include "lto/core/tuning.h"

#include <math.h>

struct lister {
  struct fs_plan *plan;
  fs_moves moves;
  struct fs_table known;
  fs_ids *below; /* by candidate: its most promising requests that a clone can serve */
  fs_ids draft;  /* the move being put together */
  int paths_left;
};

static int by_id(const void *a, const void *b) {
  return fs_order(*(const fs_id *)a, *(const fs_id *)b);
}

static void add_draft(struct lister *lister) {
  uint32_t count = lister->draft.count;
  if (!count)
    return;
  fs_id specs[count];
  for (uint32_t i = 0; i < count; i++)
    specs[i] = lister->draft.at[i];
  fs_sort_items(specs, count, sizeof *specs, by_id);
  fs_id id = fs_intern(&lister->plan->arena, &lister->known, specs, sizeof specs);
  if (id == lister->moves.count)
    fs_push(&lister->plan->arena, lister->moves,
            {(fs_id *)lister->known.keys.at[id].data, count, count});
}

static void include(struct lister *lister, fs_ids *ids, fs_id id) {
  if (ids->count < FS_MOST_MOVE_CLONES && !fs_contains(*ids, id))
    fs_push(&lister->plan->arena, *ids, id);
}

static fs_ids requests_below(struct fs_plan *plan, const struct fs_spec *spec) {
  fs_ranking ranked = {0};
  fs_each (change, spec->changes)
    if (change->frequency > 0 && plan->servers[change->request].count)
      fs_push(
          &plan->arena, ranked,
          {change->frequency * fs_spec(plan->graph, change->request)->promise, change->request});
  fs_sort(ranked, fs_by_rank);
  fs_ids requests = {0};
  for (uint32_t i = 0; i < fs_min(ranked.count, FS_MOST_MOVE_CLONES); i++)
    fs_push(&plan->arena, requests, ranked.at[i].id);
  return requests;
}

/* Adds a move for each path of calls down from the draft's end, and for each prefix of one. */
static void add_paths(struct lister *lister) {
  fs_ids *path = &lister->draft;
  add_draft(lister);
  fs_ids requests = lister->below[path->at[path->count - 1]];
  fs_each (request, requests)
    fs_each (server, lister->plan->servers[*request]) {
      if (fs_contains(*path, *server))
        continue;
      if (lister->paths_left-- <= 0)
        return;
      fs_push(&lister->plan->arena, *path, *server);
      add_paths(lister);
      path->count--;
    }
}

/* Includes the most specific server of a request, or the least. */
static void serve(struct lister *lister, fs_ids *specs, fs_id request, bool specific) {
  fs_ids servers = lister->plan->servers[request];
  if (servers.count)
    include(lister, specs, servers.at[specific ? 0 : servers.count - 1]);
}

/* Extends the draft with a clone for every call below it. With `by_level`, each depth is a move. */
static void add_closure(struct lister *lister, bool specific, bool by_level) {
  for (uint32_t i = 0, level_end = 0; i < lister->draft.count; i++) {
    if (by_level && i == level_end) {
      add_draft(lister);
      level_end = lister->draft.count;
    }
    fs_ids requests = lister->below[lister->draft.at[i]];
    fs_each (request, requests)
      serve(lister, &lister->draft, *request, specific);
  }
  add_draft(lister);
}

/* The requests that clones must serve before an original can be removed. */
struct cover {
  fs_ids requests;        /* the calls that a clone can serve */
  fs_ids callers;         /* the units that make the other calls, and must be removed too */
  fs_ids specific, cheap; /* two sets of clones that serve those requests */
};

/* Greedy set cover: next is the clone that serves most of the remaining requests for its bytes. */
static void cover_cheaply(struct lister *lister, fs_id unit, struct cover *cover) {
  const struct fs_plan *plan = lister->plan;
  for (fs_ids left = cover->requests; left.count;) {
    struct fs_ranked best = {0, FS_NONE};
    fs_each (id, plan->graph->units.at[unit]->candidates) {
      struct fs_ranked rank = {0, *id};
      fs_each (request, left)
        rank.score += fs_contains(plan->servers[*request], *id);
      rank.score /= (double)fs_max(fs_spec(plan->graph, *id)->bytes, 1);
      best = rank.score > best.score ? rank : best;
    }
    include(lister, &cover->cheap, best.id);
    for (uint32_t i = left.count; i-- > 0;)
      if (fs_contains(plan->servers[left.at[i]], best.id)) {
        fs_id last = fs_pop(left);
        left.at[i] = last;
      }
  }
}

static struct cover *find_covers(struct lister *lister) {
  struct fs_plan *plan = lister->plan;
  struct cover *covers = fs_new(&plan->arena, struct cover, plan->graph->units.count);
  for (fs_id caller = 0; caller < plan->graph->units.count; caller++)
    fs_each (site, fs_original(plan->graph, caller)->sites) {
      fs_id unit = fs_spec(plan->graph, site->request)->unit;
      if (!plan->removable[unit])
        continue;
      if (plan->servers[site->request].count)
        include(lister, &covers[unit].requests, site->request);
      else
        include(lister, &covers[unit].callers, caller);
      serve(lister, &covers[unit].specific, site->request, true);
    }
  for (fs_id unit = 0; unit < plan->graph->units.count; unit++)
    cover_cheaply(lister, unit, &covers[unit]);
  return covers;
}

static void add_covers(struct lister *lister, const struct cover *covers, bool specific) {
  fs_ids dying = {0};
  fs_each (group, lister->plan->groups)
    fs_each (original, group->removable) {
      lister->draft.count = dying.count = 0;
      include(lister, &dying, fs_spec(lister->plan->graph, *original)->unit);
      for (uint32_t i = 0; i < dying.count; i++) {
        const struct cover *cover = &covers[dying.at[i]];
        fs_ids clones = specific ? cover->specific : cover->cheap;
        fs_each (clone, clones)
          include(lister, &lister->draft, *clone);
        fs_each (caller, cover->callers)
          include(lister, &dying, *caller);
      }
      add_closure(lister, specific, true);
    }
}

fs_moves fs_list_moves(struct fs_plan *plan) {
  struct lister lister = {plan, .below = fs_new(&plan->arena, fs_ids, plan->graph->specs.count)};
  fs_ranking starts = {0};
  fs_each (group, plan->groups)
    fs_each (id, group->candidates) {
      const struct fs_spec *spec = fs_spec(plan->graph, *id);
      lister.below[*id] = requests_below(plan, spec);
      fs_push(&plan->arena, starts, {spec->always ? HUGE_VAL : spec->heat * spec->promise, *id});
    }
  fs_sort(starts, fs_by_rank);
  fs_each (start, starts) {
    lister.draft.count = 0;
    fs_push(&plan->arena, lister.draft, start->id);
    lister.paths_left = FS_MOST_PATHS;
    add_paths(&lister);
    add_closure(&lister, true, false);
  }
  const struct cover *covers = find_covers(&lister);
  add_covers(&lister, covers, true);
  add_covers(&lister, covers, false);
  return lister.moves;
}
