/* The program as the selector sees it: plain data, with no IR.
 *
 * A unit is a function, or a region of one that a guard can leave for a clone. A spec is a unit
 * with a binding, a set of (slot, constant) facts; the original is the spec with none. A call
 * site names the spec with everything that is known there, its request, and any clone whose
 * binding is a subset of that may serve it. A guard is a site too: one request for each likely
 * tuple of values. So arguments, memory and profiles all meet in this one graph. */
#ifndef FUNCSPEC_CORE_GRAPH_H
#define FUNCSPEC_CORE_GRAPH_H

#include "lto/core/base.h"
#include "lto/core/reason.h"

struct fs_fact {
  fs_id slot, value; /* the slot is numbered within its unit */
};
typedef fs_vec(struct fs_fact) fs_binding; /* by rising slot */

struct fs_site {
  fs_id request;
  double frequency; /* per entry of the spec that holds the site */
};
typedef fs_vec(struct fs_site) fs_sites;

struct fs_spec {
  fs_id id, unit;
  fs_binding binding;

  bool estimated;
  bool measured; /* bytes and sites are those of compiled code */
  bool always;   /* the user asked for it */
  bool candidate;
  bool untried; /* the trials ended before it was compiled */
  enum fs_reason refusal;

  int64_t bytes;        /* of its code; an estimate until it is measured */
  int64_t unsure_bytes; /* for an original: the bytes that the link might save anyway */
  int64_t guard_bytes;  /* of its guard, in the host */
  double saved_cycles;  /* per entry, in its own body, against the original on the same values */
  double cycles; /* the original's per entry, on the same values and with guessed trip counts */
  double crowding_cycles; /* lost per entry when it is not the only copy of its unit */
  fs_sites sites;
  /* The spec's sites, minus those that the original would run in its place. Callees' gains are
   * weighed by these differences, which may be negative. */
  fs_sites changes;

  double heat;    /* requests per run from originals */
  double promise; /* saved cycles per entry if everything below it were cloned too */
};

struct fs_unit {
  fs_id original;
  bool region;
  bool pinned;      /* the original stays even if no site calls it */
  bool shrink_only; /* optimized for size */
  bool counted;     /* its heat comes from a profile */
  enum fs_reason refusal;
  fs_ids always_slots; /* the user asked for a clone on any of these */
  fs_sites indirect;   /* originals that its indirect calls may reach */
  double heat;         /* entries per run: from outside until fs_spread_heat, then in all */
  fs_id cycle;         /* its strongly connected component of the call graph */
  fs_ids candidates;
};

struct fs_graph {
  struct fs_arena *arena;
  fs_vec(struct fs_unit *) units;
  fs_vec(struct fs_spec *) specs;
  struct fs_table spec_ids;
  int64_t limits_reached[FS_LIMIT_COUNT];
};

static inline struct fs_spec *fs_spec(const struct fs_graph *graph, fs_id spec) {
  return graph->specs.at[spec];
}
static inline struct fs_unit *fs_unit_of(const struct fs_graph *graph, fs_id spec) {
  return graph->units.at[fs_spec(graph, spec)->unit];
}
static inline struct fs_spec *fs_original(const struct fs_graph *graph, fs_id unit) {
  return fs_spec(graph, graph->units.at[unit]->original);
}

fs_id fs_add_unit(struct fs_graph *graph);
fs_id fs_request(struct fs_graph *graph, fs_id unit, fs_binding binding);
int fs_by_slot(const void *a, const void *b); /* orders facts */
bool fs_satisfies(fs_binding known, fs_binding needed);
fs_binding fs_intersect(struct fs_arena *arena, fs_binding a, fs_binding b);
fs_binding fs_without(struct fs_arena *arena, fs_binding binding, fs_id slot);

/* Sorts by request, and adds up the sites of each. */
void fs_merge_sites(fs_sites *sites);
/* Records an estimate's calls: `sites` in the clone, where the original would run `displaced`. */
void fs_set_sites(struct fs_graph *graph, struct fs_spec *spec, fs_sites sites, fs_sites displaced);
/* Replaces the estimated sites by the calls of the optimized clone, whose frequencies are only
 * relative. A callee that is no longer called was inlined: its gain and its calls move here. */
void fs_correct_sites(struct fs_graph *graph, struct fs_spec *spec, fs_sites calls);

/* The recursive calls per entry of a unit: the frequency of the `sites` that stay in its cycle. */
double fs_recursive_calls(const struct fs_graph *graph, fs_id unit, fs_sites sites);
/* The factor by which to scale recursive calls, so that the recursion's heat converges. */
double fs_recursion_damping(double recursive_calls);

#endif
