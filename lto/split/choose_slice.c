/* A slice grows from seeds, the functions that could profit most for their size. Each brings what
 * the engine needs to find and use its constants: the callers that pass them, the functions that
 * store them, callbacks and tables. Any slice is correct, because everything that names a part of
 * it from outside is told to the engine. */
#include "lto/split/summary.h"

#include "lto/core/graph.h"
#include "lto/core/heat.h"
#include "lto/core/tuning.h"
#include "lto/split/tuning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct user {
  fs_id symbol;
  const struct fs_summary_use *use;
};

/* Symbols are numbered across all modules. A symbol's id is also its unit in the graph. */
struct symbol {
  const struct fs_summary *summary;
  const struct fs_summary_symbol *own;
  fs_id first; /* the id of its module's first symbol */
  uint32_t module;
  fs_id name;                /* its id in `names` */
  fs_id definition;          /* what it names, or FS_NONE unless exactly one module defines that */
  fs_vec(struct user) users; /* the hottest first */
  double entries;            /* from outside the program */
  bool visible, eligible, supplied, in_assembly;
};

struct chooser {
  struct fs_arena *arena;
  struct fs_split_terms terms;
  fs_vec(struct symbol) symbols;
  struct fs_placing *placings;
  fs_id *firsts; /* by module */
  struct fs_table names;
  struct fs_graph graph;
  struct fs_map setter_lists; /* field -> index */
  fs_vec(fs_ids) setters;
  int64_t room;
};

#define each_use(use, symbol)                                                                      \
  for (const struct fs_summary_use *(use) = (symbol)->summary->uses + (symbol)->own->first_use;    \
       (use) != (symbol)->summary->uses + (symbol)->own->end_use; (use)++)
#define each_field(field, symbol)                                                                  \
  for (const struct fs_summary_field *(field) =                                                    \
           (symbol)->summary->fields + (symbol)->own->first_field;                                 \
       (field) != (symbol)->summary->fields + (symbol)->own->end_field; (field)++)

static bool is(const struct symbol *symbol, uint32_t flags) {
  return (symbol->own->flags & flags) == flags;
}

static fs_id target_of(const struct chooser *choice, const struct symbol *user,
                       const struct fs_summary_use *use) {
  return choice->symbols.at[user->first + use->symbol].definition;
}

static double heat_of(const struct chooser *choice, fs_id id) {
  return choice->graph.units.at[id]->heat;
}

static const struct fs_activity *activity_of(const struct chooser *choice, fs_id id) {
  return fs_activity_of(choice->terms.records, id);
}

/* The instructions that the function executes in a whole run. */
static double work_of(const struct chooser *choice, fs_id id) {
  return activity_of(choice, id) ? activity_of(choice, id)->work
                                 : heat_of(choice, id) * choice->symbols.at[id].own->work;
}

/* ---- The program ---- */

/* The hash of the module settings that most of the code was compiled with. */
static uint32_t usual_settings(struct chooser *choice) {
  struct fs_map sizes = {0};
  uint32_t best = 0, most = 0;
  fs_each (symbol, choice->symbols) {
    uint32_t settings = symbol->summary->header.settings,
             size = fs_map_get(&sizes, settings + 1ULL);
    size = (size == FS_NONE ? 0 : size) + symbol->own->size_cost;
    fs_map_put(choice->arena, &sizes, settings + 1ULL, size);
    if (size > most)
      best = settings, most = size;
  }
  return best;
}

static void list_symbols(struct chooser *choice, const struct fs_summary *summaries,
                         uint32_t count) {
  choice->firsts = fs_new(choice->arena, fs_id, count);
  for (uint32_t module = 0; module < count; module++) {
    const struct fs_summary *summary = &summaries[module];
    choice->firsts[module] = choice->symbols.count;
    for (uint32_t i = 0; i < summary->header.symbol_count; i++) {
      const char *name = summary->names + summary->symbols[i].name;
      fs_push(choice->arena, choice->symbols,
              {summary, &summary->symbols[i], choice->firsts[module], module,
               .name = fs_intern(choice->arena, &choice->names, name, strlen(name))});
    }
  }
  choice->placings = fs_new(choice->arena, struct fs_placing, choice->symbols.count);
  for (fs_id id = 0; id < choice->symbols.count; id++)
    choice->placings[id].name = choice->placings[id].slice_name =
        choice->symbols.at[id].summary->names + choice->symbols.at[id].own->name;
}

static void resolve(struct chooser *choice) {
  struct definers {
    uint32_t count;
    fs_id last;
  } *by_name = fs_new(choice->arena, struct definers, choice->names.keys.count);
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    const struct symbol *symbol = &choice->symbols.at[id];
    if (is(symbol, FS_IS_DEFINED) && !is(symbol, FS_IS_LOCAL))
      by_name[symbol->name] = (struct definers){by_name[symbol->name].count + 1, id};
  }
  uint32_t settings = usual_settings(choice);
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    struct symbol *symbol = &choice->symbols.at[id];
    struct definers definers = by_name[symbol->name];
    symbol->definition = definers.count == 1 ? definers.last : FS_NONE;
    if (is(symbol, FS_IS_LOCAL) || is(symbol, FS_IS_ANNOTATIONS))
      symbol->definition = id;
    symbol->eligible = symbol->definition == id && is(symbol, FS_IS_PORTABLE) &&
                       symbol->summary->header.settings == settings;
    choice->placings[id].in_link = definers.count > 0;
    if (symbol->definition == FS_NONE || symbol->definition == id)
      continue;
    const struct symbol *definition = &choice->symbols.at[symbol->definition];
    choice->placings[id].direct =
        is(definition, FS_IS_FINAL) && (choice->terms.executable || is(definition, FS_IS_HIDDEN));
  }
}

/* Assembly may name another module's symbol with no declaration. That symbol must stay, and the
 * assembly must not move to a module that has a local one of that name. */
static void follow_assembly(struct chooser *choice, const struct fs_summary *summaries,
                            uint32_t count) {
  bool *named = fs_new(choice->arena, bool, choice->names.keys.count);
  bool *local = fs_new(choice->arena, bool, choice->names.keys.count);
  bool *ambiguous = fs_new(choice->arena, bool, count);
  fs_each (symbol, choice->symbols)
    local[symbol->name] |= is(symbol, FS_IS_LOCAL);
  for (uint32_t module = 0; module < count; module++) {
    const struct fs_summary *summary = &summaries[module];
    for (const char *word = summary->names + summary->header.first_word;
         word < summary->names + summary->header.name_bytes; word += strlen(word) + 1) {
      fs_id name = fs_find_key(&choice->names, word, strlen(word));
      if (name == FS_NONE)
        continue;
      named[name] = true;
      ambiguous[module] |= local[name];
    }
  }
  fs_each (symbol, choice->symbols) {
    symbol->in_assembly =
        is(symbol, FS_IS_IN_ASSEMBLY) || (named[symbol->name] && !is(symbol, FS_IS_LOCAL));
    symbol->eligible &= !(is(symbol, FS_HAS_ASSEMBLY) && ambiguous[symbol->summary - summaries]);
  }
}

/* By symbol: whether a chain of uses leads to it from the `pending` symbols. */
static bool *follow_uses(struct chooser *choice, fs_ids pending, bool only_calls) {
  bool *reached = fs_new(choice->arena, bool, choice->symbols.count);
  while (pending.count) {
    fs_id id = fs_pop(pending);
    if (id == FS_NONE || reached[id])
      continue;
    reached[id] = true;
    const struct symbol *symbol = &choice->symbols.at[id];
    each_use (use, symbol) /* an alias leads on to its function */
      if (!only_calls || use->is_call || !is(symbol, FS_IS_FUNCTION))
        fs_push(choice->arena, pending, target_of(choice, symbol, use));
  }
  return reached;
}

static void mark_early(struct chooser *choice) {
  fs_ids starts = {0};
  for (fs_id id = 0; id < choice->symbols.count; id++)
    if (is(&choice->symbols.at[id], FS_RUNS_EARLY))
      fs_push(choice->arena, starts, id);
  const bool *early = follow_uses(choice, starts, true);
  for (fs_id id = 0; id < choice->symbols.count; id++)
    choice->placings[id].early = early[id];
}

static bool is_visible(const struct chooser *choice, fs_id id) {
  const struct symbol *symbol = &choice->symbols.at[id];
  if (is(symbol, FS_IS_LOCAL))
    return false;
  if (choice->terms.is_visible)
    return choice->terms.is_visible(choice->terms.context, choice->placings[id].name);
  /* Without the linker's word, guess: only heat and hints depend on it. ThinLTO has made unused
   * symbols local, so one that no other module names must be visible. */
  bool named_elsewhere = false;
  fs_each (user, symbol->users)
    named_elsewhere |= choice->symbols.at[user->symbol].summary != symbol->summary;
  return !named_elsewhere || (choice->terms.exports_all && !is(symbol, FS_IS_HIDDEN));
}

static void link_users(struct chooser *choice, fs_id id) {
  const struct symbol *symbol = &choice->symbols.at[id];
  each_use (use, symbol) {
    if (target_of(choice, symbol, use) == FS_NONE)
      continue;
    struct symbol *target = &choice->symbols.at[target_of(choice, symbol, use)];
    fs_push(choice->arena, target->users, {id, use});
    /* The slice would only declare the alias, and so take it for an object of its own. */
    if (!use->is_call && is(target, FS_IS_ALIAS) && !is(symbol, FS_IS_ANNOTATIONS))
      choice->symbols.at[id].eligible = false;
  }
}

static bool is_only_called_back(const struct symbol *symbol) {
  fs_each (user, symbol->users)
    if (user->use->is_call)
      return false;
  return symbol->users.count;
}

static void find_heat(struct chooser *choice) {
  struct fs_graph *graph = &choice->graph;
  for (fs_id id = 0; id < choice->symbols.count; id++)
    fs_add_unit(graph);
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    struct symbol *symbol = &choice->symbols.at[id];
    struct fs_unit *unit = graph->units.at[id];
    if (!is(symbol, FS_IS_FUNCTION | FS_IS_DEFINED))
      continue;
    symbol->visible = is_visible(choice, id);
    if (symbol->visible)
      symbol->entries = strcmp(choice->placings[id].name, "main") ? FS_EXPORTED_HEAT : 1;
    unit->heat = is_only_called_back(symbol) ? FS_EXPORTED_HEAT : symbol->entries;
    unit->counted = activity_of(choice, id) || is(symbol, FS_IS_COUNTED);
    if (unit->counted)
      unit->heat =
          activity_of(choice, id) ? activity_of(choice, id)->entries : symbol->own->entries;
    each_use (use, symbol)
      if (use->is_call && target_of(choice, symbol, use) != FS_NONE)
        fs_push(choice->arena, fs_original(graph, id)->sites,
                {graph->units.at[target_of(choice, symbol, use)]->original, use->frequency});
    fs_merge_sites(&fs_original(graph, id)->sites);
  }
  fs_spread_heat(graph);
}

static double calls_by(const struct chooser *choice, const struct user *user) {
  return heat_of(choice, user->symbol) * user->use->frequency;
}

static int by_calls(const void *left, const void *right, void *choice) {
  const struct user *a = left, *b = right;
  int order = fs_order(calls_by(choice, b), calls_by(choice, a));
  if (!order)
    order = fs_order(a->symbol, b->symbol);
  return order ? order : fs_order(a->use, b->use);
}

static void list_setters(struct chooser *choice, fs_id id) {
  each_field (field, &choice->symbols.at[id]) {
    if (field->how == FS_FIELD_WANTED)
      continue;
    if (!fs_map_has(&choice->setter_lists, field->key + 1ULL)) {
      fs_map_put(choice->arena, &choice->setter_lists, field->key + 1ULL, choice->setters.count);
      fs_push(choice->arena, choice->setters, {0});
    }
    fs_ids *list = &choice->setters.at[fs_map_get(&choice->setter_lists, field->key + 1ULL)];
    if (!list->count || list->at[list->count - 1] != id)
      fs_push(choice->arena, *list, id);
  }
}

/* The functions that store to a wanted field. None if they are too many for it to be constant. */
static fs_ids setters_of(const struct chooser *choice, const struct fs_summary_field *field) {
  fs_id list = fs_map_get(&choice->setter_lists, field->key + 1ULL);
  return field->how != FS_FIELD_WANTED || list == FS_NONE ||
                 choice->setters.at[list].count > FS_SLICE_SUPPLIERS
             ? (fs_ids){0}
             : choice->setters.at[list];
}

/* ---- The slice ---- */

static int64_t weight_of(const struct symbol *symbol) {
  return is(symbol, FS_IS_FUNCTION) ? symbol->own->size
                                    : symbol->own->size / FS_SLICE_BYTES_PER_INSTRUCTION;
}

static bool admit(struct chooser *choice, fs_id id) {
  if (!choice->symbols.at[id].eligible || choice->placings[id].in_slice)
    return false;
  choice->placings[id].in_slice = true;
  choice->room -= weight_of(&choice->symbols.at[id]);
  return true;
}

/* The code generator reads the constants that a function names, so its trials must have them. */
static void take_data(struct chooser *choice, fs_id id, int depth) {
  const struct symbol *symbol = &choice->symbols.at[id];
  each_use (use, symbol) {
    fs_id target = target_of(choice, symbol, use);
    if (target == FS_NONE || is(&choice->symbols.at[target], FS_IS_FUNCTION))
      continue;
    const struct symbol *data = &choice->symbols.at[target];
    bool needed = !depth && is(data, FS_IS_CONSTANT);
    if ((needed || (data->own->size <= FS_MOST_TABLE_BYTES && choice->room > 0)) &&
        admit(choice, target) && depth < FS_SLICE_DEPTH)
      take_data(choice, target, depth + 1);
  }
}

/* Returns whether the function is in the slice now. */
static bool take(struct chooser *choice, fs_id id) {
  if (weight_of(&choice->symbols.at[id]) <= choice->room && admit(choice, id))
    take_data(choice, id, 0);
  return choice->placings[id].in_slice;
}

/* Takes a function and the small ones that it names, which may be inlined or bound as callbacks. */
static void take_with_helpers(struct chooser *choice, fs_id id, bool callees) {
  const struct symbol *symbol = &choice->symbols.at[id];
  if (!take(choice, id))
    return;
  each_use (use, symbol) {
    fs_id target = target_of(choice, symbol, use);
    if (target != FS_NONE && (callees || !use->is_call) &&
        is(&choice->symbols.at[target], FS_IS_FUNCTION) &&
        choice->symbols.at[target].own->size_cost <= FS_MOST_INLINE_COST)
      take(choice, target);
  }
}

static bool supplies(const struct user *user, uint32_t parameters) {
  return !user->use->is_call || ((user->use->constants | user->use->forwarded) & parameters);
}

static void take_suppliers(struct chooser *choice, fs_id id, uint32_t parameters, int depth) {
  struct symbol *symbol = &choice->symbols.at[id];
  if (!choice->placings[id].in_slice || symbol->supplied || depth == FS_SLICE_DEPTH)
    return;
  symbol->supplied = true;
  uint32_t taken = 0;
  fs_each (user, symbol->users) {
    if (!supplies(user, parameters) || taken++ >= FS_SLICE_SUPPLIERS)
      continue;
    take_with_helpers(choice, user->symbol, false);
    if (!user->use->is_call || (user->use->forwarded & parameters))
      take_suppliers(choice, user->symbol, UINT32_MAX, depth + 1);
  }
  each_field (field, symbol) {
    fs_ids setters = setters_of(choice, field);
    fs_each (setter, setters) {
      take_with_helpers(choice, *setter, false);
      take_suppliers(choice, *setter, UINT32_MAX, depth + 1);
    }
  }
}

static double promise_of(const struct chooser *choice, fs_id id) {
  const struct symbol *symbol = &choice->symbols.at[id];
  if (is(symbol, FS_IS_REQUESTED))
    return INFINITY;
  bool supplied = false;
  fs_each (user, symbol->users)
    supplied |= symbol->own->wanted_parameters && supplies(user, symbol->own->wanted_parameters);
  each_field (field, symbol)
    supplied |= setters_of(choice, field).count > 0;
  const struct fs_activity *activity = activity_of(choice, id);
  double gain = supplied ? heat_of(choice, id) * symbol->own->profit : 0;
  if (activity && (supplied || activity->saw_values || is(symbol, FS_HAS_SHORTCUT)))
    gain = activity->work;
  if (choice->terms.for_cpus)
    gain += work_of(choice, id) * symbol->own->cpu_share;
  return gain / fs_max(symbol->own->size, 1);
}

/* The callbacks and tables that a profile has met in the function. */
static void take_seen(struct chooser *choice, fs_id id) {
  const struct fs_activity *activity = activity_of(choice, id);
  for (uint32_t i = 0; activity && choice->placings[id].in_slice && i < activity->seen_count; i++)
    take(choice, activity->seen[i]);
}

static void grow_from_seeds(struct chooser *choice) {
  fs_ranking seeds = {0};
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    struct symbol *symbol = &choice->symbols.at[id];
    if (symbol->users.count)
      qsort_r(symbol->users.at, symbol->users.count, sizeof *symbol->users.at, by_calls, choice);
    list_setters(choice, id);
  }
  for (fs_id id = 0; id < choice->symbols.count; id++)
    if (promise_of(choice, id) > 0)
      fs_push(choice->arena, seeds, {promise_of(choice, id), id});
  fs_sort(seeds, fs_by_rank);
  fs_each (seed, seeds) {
    const struct symbol *symbol = &choice->symbols.at[seed->id];
    take_with_helpers(choice, seed->id, true);
    take_seen(choice, seed->id);
    take_suppliers(choice, seed->id,
                   is(symbol, FS_IS_REQUESTED) ? UINT32_MAX : symbol->own->wanted_parameters, 0);
  }
}

static void fill_slice(struct chooser *choice) {
  int64_t instructions = 0;
  fs_each (symbol, choice->symbols)
    instructions += is(symbol, FS_IS_FUNCTION) ? symbol->own->size : 0;
  bool everything = instructions <= choice->terms.most_instructions;
  choice->room = everything ? INT64_MAX : choice->terms.most_instructions;
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    if (is(&choice->symbols.at[id], FS_IS_ANNOTATIONS) && admit(choice, id))
      take_data(choice, id, 0);
    if (everything && is(&choice->symbols.at[id], FS_IS_FUNCTION))
      take(choice, id);
  }
  if (!everything && choice->room > 0)
    grow_from_seeds(choice);
}

/* ---- The slice's boundary ---- */

static void look_outside(struct chooser *choice, fs_id id) {
  const struct symbol *symbol = &choice->symbols.at[id];
  struct fs_placing *placing = &choice->placings[id];
  struct fs_outside outside = {symbol->visible || symbol->in_assembly, symbol->entries,
                               .module = symbol->module};
  fs_each (user, symbol->users)
    if (!choice->placings[user->symbol].in_slice) {
      outside.named = true;
      outside.entries += calls_by(choice, user);
    }
  if (outside.named && is_only_called_back(symbol))
    outside.entries = FS_EXPORTED_HEAT;
  placing->outside = outside;
  placing->sealed = !outside.named && (is(symbol, FS_IS_LOCAL) ||
                                       (is(symbol, FS_IS_FUNCTION) && choice->terms.is_visible));
}

/* Finds what the linker will keep or may fold, as legal/linker.c does, for the whole program. */
static void foresee_linker(struct chooser *choice) {
  fs_ids roots = {0};
  struct fs_map first_ids = {0}; /* by shape */
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    const struct symbol *symbol = &choice->symbols.at[id];
    if (!is(symbol, FS_IS_DEFINED))
      continue;
    if (!is(symbol, FS_IS_LOCAL) &&
        fs_is_root(&choice->terms.traits, choice->placings[id].name, is(symbol, FS_IS_HIDDEN)))
      fs_push(choice->arena, roots, id);
    if (!is(symbol, FS_IS_FUNCTION))
      continue;
    fs_id first = fs_map_get(&first_ids, symbol->own->shape + 1ULL);
    if (first == FS_NONE)
      fs_map_put(choice->arena, &first_ids, symbol->own->shape + 1ULL, id);
    else
      choice->placings[first].outside.repeated = choice->placings[id].outside.repeated = true;
  }
  const bool *kept = follow_uses(choice, roots, false);
  for (fs_id id = 0; id < choice->symbols.count; id++)
    choice->placings[id].outside.kept = kept[id];
}

/* Renames the local symbols that would clash in the slice, or pass there for a library function. */
static void name_locals(struct chooser *choice, const struct fs_summary *summaries) {
  uint32_t *mentions = fs_new(choice->arena, uint32_t, choice->names.keys.count);
  fs_each (symbol, choice->symbols)
    mentions[symbol->name]++;
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    const struct symbol *symbol = &choice->symbols.at[id];
    const char **name = &choice->placings[id].slice_name;
    if (!is(symbol, FS_IS_LOCAL) || (mentions[symbol->name] == 1 && choice->placings[id].in_slice))
      continue;
    do
      *name = fs_format(choice->arena, "%s.%td", *name, symbol->summary - summaries);
    while (fs_find_key(&choice->names, *name, strlen(*name)) != FS_NONE);
    fs_intern(choice->arena, &choice->names, *name, strlen(*name));
  }
}

static void draw_slice(struct chooser *choice, const struct fs_summary *summaries, uint32_t count) {
  follow_assembly(choice, summaries, count);
  for (fs_id id = 0; id < choice->symbols.count; id++)
    link_users(choice, id);
  find_heat(choice);
  fill_slice(choice);
  for (fs_id id = 0; id < choice->symbols.count; id++)
    if (choice->placings[id].in_slice)
      look_outside(choice, id);
  foresee_linker(choice);
  name_locals(choice, summaries);
}

struct fs_choice fs_choose_slice(struct fs_arena *arena, const struct fs_summary *summaries,
                                 uint32_t count, struct fs_split_terms terms) {
  struct chooser *choice = &(struct chooser){arena, terms, .graph.arena = arena};
  list_symbols(choice, summaries, count);
  resolve(choice);
  mark_early(choice);
  if (terms.most_instructions)
    draw_slice(choice, summaries, count);

  double inside = 0, all = 0;
  int64_t rest_size_cost = 0;
  for (fs_id id = 0; id < choice->symbols.count; id++) {
    bool counted = id < choice->graph.units.count && choice->graph.units.at[id]->counted;
    double work = counted ? work_of(choice, id) : 0;
    all += work;
    if (choice->placings[id].in_slice)
      inside += work;
    else
      rest_size_cost += choice->symbols.at[id].own->size_cost;
  }
  return (struct fs_choice){choice->placings, choice->firsts, all > 0 ? inside / all : 0,
                            rest_size_cost};
}
