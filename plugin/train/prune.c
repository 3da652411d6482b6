#include "plugin/train/prune.h"

#include "plugin/support/run_log.h"
#include "plugin/viewer/counts.h"

static bool same_text(const json_t *a, const json_t *b, const char *key) {
  return fs_equal(fs_json_text(a, key), fs_json_text(b, key));
}

static bool has_run(const json_t *clone) {
  return fs_json_number(clone, "counted_entries") > 0;
}

/* Without such a clone its original comes back, so it has cost no bytes. */
static bool replaces_original(const json_t *report, const json_t *clone) {
  size_t i;
  const json_t *removed;
  json_array_foreach (json_object_get(report, "removed"), i, removed)
    if (same_text(removed, clone, "function"))
      return true;
  return false;
}

/* With no profile the work of one entry is a guess, so any entry will do. */
static bool earns(const json_t *report, const json_t *clone) {
  bool profiled = json_is_true(json_object_get(report, "profiled"));
  double least_cycles = fs_json_number(report, "min_gain") * fs_json_number(clone, "bytes");
  return json_is_true(json_object_get(clone, "always")) || replaces_original(report, clone) ||
         (has_run(clone) && (!profiled || fs_counted_gain(clone) >= least_cycles));
}

static bool binds(const json_t *clone, const json_t *wanted) {
  size_t i;
  const json_t *constant;
  json_array_foreach (json_object_get(clone, "constants"), i, constant)
    if (same_text(constant, wanted, "name") && same_text(constant, wanted, "value"))
      return true;
  return false;
}

/* It takes over where other input fails the narrow clone's guard. */
static bool stands_behind(const json_t *clone, const json_t *narrow) {
  bool broader = same_text(clone, narrow, "function") &&
                 json_is_true(json_object_get(narrow, "guarded")) &&
                 json_array_size(json_object_get(clone, "constants")) <
                     json_array_size(json_object_get(narrow, "constants"));
  size_t i;
  const json_t *constant;
  json_array_foreach (json_object_get(clone, "constants"), i, constant)
    broader = broader && binds(narrow, constant);
  return broader;
}

static bool calls(const json_t *caller, const json_t *clone) {
  size_t i;
  const json_t *symbol;
  json_array_foreach (json_object_get(clone, "callers"), i, symbol)
    if (fs_equal(json_string_value(symbol), fs_json_text(caller, "symbol")))
      return true;
  return false;
}

/* A clone may save nothing itself, and only carry constants down. And the callees of one that waits
 * for other input are waiting too. */
static bool serves(const json_t *clone, const json_t *kept) {
  return stands_behind(clone, kept) || (calls(clone, kept) && has_run(clone)) ||
         (calls(kept, clone) && !has_run(kept));
}

static void keep(const json_t *clones, const json_t *clone, json_t *kept) {
  if (json_object_get(kept, fs_json_text(clone, "symbol")))
    return;
  json_object_set_new(kept, fs_json_text(clone, "symbol"), json_true());
  size_t i;
  const json_t *other;
  json_array_foreach (clones, i, other)
    if (serves(other, clone))
      keep(clones, other, kept);
}

struct fs_strings fs_idle_clones(json_t *reports) {
  json_t *kept = json_object(), *report, *clone;
  const char *name;
  size_t i;
  json_object_foreach (reports, name, report) {
    json_t *clones = json_object_get(report, "clones"), *own = json_object();
    json_array_foreach (clones, i, clone)
      if (earns(report, clone))
        keep(clones, clone, own);
    json_object_update_new(kept, own);
  }
  struct fs_strings idle = {0};
  json_object_foreach (reports, name, report)
    json_array_foreach (json_object_get(report, "clones"), i, clone) {
      const char *symbol = fs_json_text(clone, "symbol");
      if (!json_object_get(kept, symbol))
        fs_append(&idle, fs_sprintf("%s", symbol));
      json_object_set_new(kept, symbol, json_true()); /* so that it is listed once */
    }
  json_decref(kept);
  return idle;
}
