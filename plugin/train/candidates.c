#include "plugin/train/candidates.h"

#include "lto/profile/data/inputs.h"
#include "plugin/measure/step.h"
#include "plugin/support/owned.h"
#include "plugin/support/process.h"
#include "plugin/support/run_log.h"
#include "plugin/train/libtool.h"
#include "plugin/train/prune.h"
#include "plugin/viewer/counts.h"

#include <stdlib.h>
#include <string.h>

/* The limit holds even where the build passes a budget of its own. */
#define NO_CLONES "budget=off limit=0"
#define NO_DEFERRAL "defer=off"

/* Rows that share their objects stand together, so that those are compiled once. The rows with
 * no clones have stock's objects, so that no build is kept which deferring has made slower. */
static const struct way {
  const char *name;
  const char *options; /* split at spaces */
  enum fs_objects objects;
  bool profiled, pruned;
  /* Such a row varies the one above, and is tried only if that has something to vary. */
  enum { ALWAYS, IF_CLONES, IF_CPU_CLONES } when;
} ways[] = {
    {"off", NO_CLONES, FS_PLAIN_OBJECTS, false, false, ALWAYS},
    {"default", "", FS_DEFERRED_OBJECTS, false, false, ALWAYS},
    {"pruned", "", FS_DEFERRED_OBJECTS, false, true, IF_CLONES},
    {"profile", "", FS_DEFERRED_OBJECTS, true, true, ALWAYS},
    {"profile/no-cpu", "cpus=none", FS_DEFERRED_OBJECTS, true, true, IF_CPU_CLONES},
    /* This one has our profile only so that later links can tell how far the source has moved. */
    {"pgo", NO_CLONES, FS_PGO_OBJECTS, true, false, ALWAYS},
    {"pgo+profile", "", FS_DEFERRED_PGO_OBJECTS, true, true, ALWAYS},
    {"pgo+profile/no-cpu", "cpus=none", FS_DEFERRED_PGO_OBJECTS, true, true, IF_CPU_CLONES},
};

static void tell(const char *doing) {
  fprintf(stderr, "  %s\n", doing);
}

static void add_words(struct fs_strings *list, const char *words) {
  char *rest = fs_sprintf("%s", words);
  for (const char *word; (word = strsep(&rest, " "));)
    if (*word)
      fs_append(list, word);
}

static bool uses_pgo(enum fs_objects objects) {
  return objects == FS_PGO_OBJECTS || objects == FS_DEFERRED_PGO_OBJECTS;
}

static struct fs_recipe plain_recipe(const struct fs_training *training, enum fs_objects objects) {
  struct fs_recipe recipe = {.clang_profile = uses_pgo(objects) ? training->clang_profile : NULL};
  fs_append_all(&recipe.options, training->options.items);
  if (objects != FS_DEFERRED_OBJECTS && objects != FS_DEFERRED_PGO_OBJECTS)
    fs_append(&recipe.options, NO_DEFERRAL);
  return recipe;
}

enum fs_objects fs_objects_of(const struct fs_recipe *recipe) {
  for (size_t i = 0; i < recipe->options.count; i++)
    if (fs_equal(recipe->options.items[i], NO_DEFERRAL))
      return recipe->clang_profile ? FS_PGO_OBJECTS : FS_PLAIN_OBJECTS;
  return recipe->clang_profile ? FS_DEFERRED_PGO_OBJECTS : FS_DEFERRED_OBJECTS;
}

/* `counting` is the option that instruments the links, or null. What programs count while they run
 * as a part of the build is thrown away. */
static void build(struct fs_training *training, enum fs_objects objects,
                  const struct fs_recipe *recipe, const char *counting) {
  struct fs_strings extra = {0};
  fs_append(&extra, fs_sprintf("report=%s/%%o", training->report_directory));
  if (counting)
    fs_append(&extra, fs_sprintf("%s=%s/%%o", counting, training->tree.counts));
  fs_write_recipe(training->recipe_directory, recipe);
  fs_empty_directory(training->report_directory);
  fs_tree_build(&training->tree, objects, training->recipe_directory, &extra);
  fs_empty_directory(training->tree.counts);
}

/* Those of the files that the workload runs. A build that names its own report leaves none. */
static json_t *read_reports(const struct fs_training *training) {
  json_t *reports = json_object();
  for (size_t i = 0; i < training->tree.ran.count; i++) {
    const char *name = fs_json_text(training->tree.linked, training->tree.ran.items[i]);
    json_object_set_new(
        reports, name,
        json_load_file(fs_sprintf("%s/%s", training->report_directory, name), 0, NULL));
  }
  return reports;
}

static bool has_every_report(const struct fs_training *training, const json_t *reports) {
  for (size_t i = 0; i < training->tree.ran.count; i++)
    if (!json_object_get(reports, fs_json_text(training->tree.linked, training->tree.ran.items[i])))
      return false;
  return true;
}

/* ---- Profiles ---- */

static void run_instrumented(const char *const *command) {
  fs_run_step(command, "the workload, on the instrumented build,");
}

/* Adds up what one command left, and notes the names of the links that ran. */
static void collect_profile(const char *directory, struct fs_profile *profile, json_t *names) {
  struct fs_strings files = fs_list_directory(directory);
  for (size_t i = 0; i < files.count; i++) {
    const char *error = fs_profile_read(profile, files.items[i]);
    if (error)
      fs_warn("a profile of the workload is lost: %s", error);
    else
      json_object_set_new_nocheck(names, fs_libtool_program(fs_base_name(files.items[i])),
                                  json_true());
  }
  fs_empty_directory(directory);
}

static void learn_files(struct fs_training *training, const json_t *names_that_ran) {
  fs_tree_learn_files(&training->tree, names_that_ran);
  if (!training->tree.ran.count)
    fs_die("the workload ran no file that the build linked, or it ended them by a signal, _exit "
           "or exec, which leaves no profile");
  const char *path;
  json_t *name, *listed = json_copy((json_t *)names_that_ran);
  json_object_foreach (training->tree.linked, path, name) {
    if (!json_object_get(listed, json_string_value(name)))
      fs_append(&training->untrained, fs_sprintf("untrained=%s", json_string_value(name)));
    json_object_set_new_nocheck(listed, json_string_value(name), json_true());
  }
  json_decref(listed);
}

/* Each command of the workload counts as an input of its own. */
static const char *record_profile(struct fs_training *training, enum fs_objects objects) {
  const struct fs_workload *workload = &training->race.workload;
  struct fs_recipe recipe = plain_recipe(training, objects);
  tell("building with probes");
  build(training, objects, &recipe, "profile-generate");
  tell("recording a profile");
  struct fs_profile *inputs = fs_allocate(workload->count, sizeof *inputs), sum = {0};
  json_t *names = json_object();
  for (size_t i = 0; i < workload->count; i++) {
    run_instrumented(workload->commands[i]);
    collect_profile(training->tree.counts, &inputs[i], names);
  }
  if (!training->tree.ran.count)
    learn_files(training, names);
  json_decref(names);
  fs_tree_retire_instrumented(&training->tree);

  const char *path = fs_sprintf("%s/profile-%d", training->tree.store, objects);
  const char *error = fs_profile_merge_inputs(&sum, inputs, workload->count);
  if (error || (error = fs_profile_write(&sum, path, FS_PROFILE_REPLACE)))
    fs_die("cannot write the profile '%s': %s", path, error);
  fs_profile_free(&sum);
  return path;
}

static const char *record_clang_profile(struct fs_training *training) {
  struct fs_recipe recipe = plain_recipe(training, FS_COUNTING_OBJECTS);
  add_words(&recipe.options, NO_CLONES);
  tell("compiling with clang's counters");
  build(training, FS_COUNTING_OBJECTS, &recipe, NULL);
  tell("recording clang's profile");
  for (size_t i = 0; i < training->race.workload.count; i++)
    run_instrumented(training->race.workload.commands[i]);
  fs_tree_retire_instrumented(&training->tree);
  if (!fs_list_directory(training->tree.counts).count)
    fs_die("clang counted nothing, since the build does not compile with the wrappers; for --pgo, "
           "configure it under `funcspec run`");
  const char *path = fs_sprintf("%s/profdata", training->tree.store);
  fs_run_step(FS_LIST(fs_llvm_tool("llvm-profdata"), "merge", "-o", path, training->tree.counts),
              "llvm-profdata");
  return path;
}

static void record_profiles(struct fs_training *training, enum fs_objects objects) {
  if (uses_pgo(objects) && !training->clang_profile)
    training->clang_profile = record_clang_profile(training);
  if (!training->profiles[objects])
    training->profiles[objects] = record_profile(training, objects);
}

/* ---- Candidates ---- */

static bool needs_cpu(const json_t *clone) {
  size_t i;
  const json_t *constant;
  json_array_foreach (json_object_get(clone, "constants"), i, constant)
    if (fs_equal(fs_json_text(constant, "name"), "cpu"))
      return true;
  return false;
}

static int64_t count_clones(json_t *reports, bool only_for_cpus) {
  int64_t clones = 0;
  const char *name;
  json_t *report, *clone;
  size_t i;
  json_object_foreach (reports, name, report)
    json_array_foreach (json_object_get(report, "clones"), i, clone)
      clones += !only_for_cpus || needs_cpu(clone);
  return clones;
}

/* What came of counting. Without reports, or if the counting build misbehaves, nothing is known. */
enum pruning { UNCOUNTED, NONE_IDLE, SOME_IDLE, NONE_LEFT };

/* Counts the use of the candidate's clones, and adds the idle ones to its recipe. */
static enum pruning prune(struct fs_training *training, const struct way *way,
                          struct fs_candidate *candidate) {
  tell("counting the use of each clone");
  build(training, way->objects, &candidate->recipe, "count-clones");
  json_t *reports = read_reports(training), *report;
  bool sound = !fs_check_outputs(&training->outputs);
  fs_tree_retire_instrumented(&training->tree);
  if (!sound || !has_every_report(training, reports))
    return UNCOUNTED;
  candidate->counts = json_object();
  struct fs_strings files = fs_list_directory(training->tree.counts);
  for (size_t i = 0; i < files.count; i++)
    fs_read_counts(candidate->counts, files.items[i]);

  const char *name;
  json_object_foreach (reports, name, report)
    fs_add_counts(report, candidate->counts);
  struct fs_strings idle = fs_idle_clones(reports);
  for (size_t i = 0; i < idle.count; i++)
    fs_append(&candidate->recipe.options, fs_sprintf("drop=%s", idle.items[i]));
  bool none_left = count_clones(reports, false) == (int64_t)idle.count;
  json_decref(reports);
  if (none_left)
    return NONE_LEFT;
  return idle.count ? SOME_IDLE : NONE_IDLE;
}

void fs_check_candidate(struct fs_training *training, struct fs_entrant *entrant) {
  if (!training->count)
    fs_record_outputs(&training->outputs);
  else if ((entrant->fault = fs_check_outputs(&training->outputs)))
    fs_warn("`%s` is left out: %s", entrant->name, entrant->fault);
}

static void link_candidate(struct fs_training *training, const struct way *way,
                           struct fs_candidate *candidate, struct fs_entrant *entrant) {
  tell("building, and checking the output");
  build(training, way->objects, &candidate->recipe, NULL);
  fs_check_candidate(training, entrant);
  candidate->reports = read_reports(training);
  entrant->files = fs_take_snapshot(training->tree.store, &training->tree.ran);
  entrant->code_bytes = fs_tree_code_bytes(&training->tree, &entrant->files);
  entrant->clones = count_clones(candidate->reports, false);
}

void fs_enter_candidate(struct fs_training *training, struct fs_candidate candidate,
                        struct fs_entrant entrant) {
  if (!training->candidates)
    training->candidates = fs_allocate(FS_MOST_CANDIDATES, sizeof *training->candidates);
  entrant.what = fs_sprintf("the workload, on `%s`,", entrant.name);
  candidate.entrant = fs_race_enter(&training->race, entrant);
  training->candidates[training->count++] = candidate;
  training->tree.fallback = &training->candidates[0].entrant->files;
}

static bool names_cpus(const struct fs_strings *options) {
  for (size_t i = 0; i < options->count; i++)
    if (!strncasecmp(options->items[i] + strspn(options->items[i], " "), "cpus", strlen("cpus")))
      return true;
  return false;
}

static void make_candidate(struct fs_training *training, const struct way *way) {
  record_profiles(training, way->objects);
  struct fs_candidate candidate = {.recipe = plain_recipe(training, way->objects)};
  add_words(&candidate.recipe.options, way->options);
  if (way->profiled && way->pruned && !names_cpus(&candidate.recipe.options))
    fs_append(&candidate.recipe.options, "cpus=auto");
  if (way->profiled) {
    candidate.recipe.profile = training->profiles[way->objects];
    fs_append_all(&candidate.recipe.options, training->untrained.items);
  }
  enum pruning pruning = way->pruned ? prune(training, way, &candidate) : UNCOUNTED;
  if (way->when == IF_CLONES) {
    training->candidates[training->count - 1].counts = candidate.counts;
    if (pruning != SOME_IDLE) /* it would be the row above, or the plain build */
      return;
  }
  struct fs_entrant entrant = {.name = way->name};
  if (pruning == NONE_LEFT)
    entrant.fault = "no clone earns its bytes";
  else
    link_candidate(training, way, &candidate, &entrant);
  fs_enter_candidate(training, candidate, entrant);
}

static bool is_wanted(const struct fs_training *training, const struct way *way) {
  return way->when == ALWAYS || count_clones(training->candidates[training->count - 1].reports,
                                             way->when == IF_CPU_CLONES);
}

void fs_make_candidates(struct fs_training *training) {
  _Static_assert(FS_COUNT(ways) <= FS_MOST_CANDIDATES, "no room for every way");
  training->recipe_directory = fs_scratch_directory();
  training->report_directory = fs_scratch_directory();
  size_t total = 0;
  while (total < FS_COUNT(ways) && (training->pgo || !uses_pgo(ways[total].objects)))
    total++;
  for (size_t i = 0; i < total; i++) {
    bool wanted = is_wanted(training, &ways[i]);
    fprintf(stderr, "Candidate %zu of %zu: %s%s\n", i + 1, total, ways[i].name,
            wanted ? "" : ", not needed");
    if (wanted)
      make_candidate(training, &ways[i]);
  }
  /* A counting build may have come last, and taken with it files that no snapshot has. */
  if (!fs_put_in_place(training->tree.fallback))
    exit(EXIT_FAILURE);
  if (fs_tree_first_missing(&training->tree)) {
    struct fs_recipe recipe = plain_recipe(training, training->tree.compiled);
    add_words(&recipe.options, NO_CLONES);
    build(training, training->tree.compiled, &recipe, NULL);
  }
}
