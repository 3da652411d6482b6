#include "plugin/train/training.h"

#include "lto/profile/data/profile.h"
#include "plugin/bridge/bridge.h"

#include <string.h>

#define CONTINUOUS ".continuous.profraw"

/* What the workload leaves on one instrumented build. */
struct recording {
  const struct fs_tree *tree;
  struct fs_profile *inputs; /* a profile for each command that had processes of its own */
  size_t count;
  json_t *links;          /* the set of those that ran */
  const char *raw_counts; /* a directory for clang's */
  size_t raw_count;
};

static void keep_raw(struct recording *recording, const char *path) {
  fs_copy_to_scratch(path, fs_sprintf("%s/%zu", recording->raw_counts, recording->raw_count++));
}

static void collect(void *context) {
  struct recording *recording = context;
  struct fs_profile *input = &recording->inputs[recording->count++];
  fs_each_string (path, fs_list_directory(recording->tree->counts)) {
    const char *error;
    if (fs_ends_with(path, ".profraw"))
      keep_raw(recording, path);
    else if ((error = fs_profile_read(input, path)))
      fs_warn("a profile of the workload is lost: %s", error);
    else
      fs_add_key(recording->links, fs_link_of_counts(path));
  }
  fs_empty_scratch(recording->tree->counts);
}

static void collect_continuous(void *context) {
  struct recording *recording = context;
  fs_each_string (path, fs_list_directory(recording->tree->counts)) {
    if (!fs_ends_with(path, CONTINUOUS))
      continue;
    if (fs_complete_continuous_profile(path))
      keep_raw(recording, path);
    else
      fs_warn("a profile of the workload is lost: clang's run-time left it unfinished");
  }
  fs_empty_scratch(recording->tree->counts);
}

/* clang's run-time keeps either the targets of indirect calls, at exit, or in its continuous mode
 * the counts of a process that ends in any way. So the workload runs once more, and both are added.
 */
static const char *record_continuously(struct fs_workload *workload, struct recording *recording) {
  const char *usual = fs_sprintf("%s", getenv("LLVM_PROFILE_FILE"));
  setenv("LLVM_PROFILE_FILE", fs_sprintf("%s/%%c%%m" CONTINUOUS, recording->tree->counts), 1);
  const char *fault = fs_exercise(workload, collect_continuous, recording);
  setenv("LLVM_PROFILE_FILE", usual, 1);
  return fault;
}

static const char *record(struct fs_training *training, struct recording *recording) {
  struct fs_experiment *experiment = &training->experiment;
  *recording = (struct recording){
      &experiment->tree,
      fs_allocate(experiment->workload.commands.count, sizeof *recording->inputs),
      .links = fs_new_map(), .raw_counts = fs_scratch_directory()};
  fputs("  recording a profile\n", stderr);
  const char *fault = fs_exercise(&experiment->workload, collect, recording);
  if (!fault && experiment->tree.compiled == FS_COUNTING_OBJECTS)
    fault = record_continuously(&experiment->workload, recording);
  return fault ? fs_sprintf("on the instrumented build, %s", fault) : NULL;
}

static const char *write_profile(struct fs_profile *profile, const char *path) {
  const char *error = fs_profile_write(profile, path, DEFFILEMODE);
  if (error)
    fs_die("cannot write the profile '%s': %s", path, error);
  fs_profile_free(profile);
  return path;
}

static const char *keep_profile(struct fs_training *training, enum fs_objects objects,
                                struct recording *recording) {
  const char *store = training->experiment.tree.store;
  struct fs_profile sum = {0};
  const char *error = fs_profile_merge_inputs(&sum, recording->inputs, recording->count);
  if (error)
    fs_die("cannot add up the profiles: %s", error);
  if (objects != FS_COUNTING_OBJECTS) {
    training->profiles[objects] = write_profile(&sum, fs_sprintf("%s/profile-%d", store, objects));
    return NULL;
  }
  fs_profile_free(&sum);
  if (!recording->raw_count)
    return "clang counted nothing; configure the build again under `funcspec run`";
  const char *path = fs_sprintf("%s/profdata", store);
  if (fs_run_step(
          FS_LIST(fs_llvm_tool("llvm-profdata"), "merge", "-o", path, recording->raw_counts)))
    return "llvm-profdata failed";
  training->clang_profile = path;
  return NULL;
}

const char *fs_without_values(const char *path) {
  struct fs_profile profile = {0};
  const char *error = fs_profile_read(&profile, path);
  if (error)
    fs_die("%s: %s", path, error);
  for (size_t i = 0; i < profile.function_count; i++)
    profile.functions[i].probe_count = 0;
  return write_profile(&profile, fs_sprintf("%s-counts", path));
}

/* Probes are slow to link, and a stock recipe has none. `counting` is our option, or null. */
static const char *build_instrumented(struct fs_training *training, enum fs_objects objects,
                                      bool with_probes, const char *counting) {
  struct fs_recipe recipe = (with_probes ? fs_plain_recipe : fs_stock_recipe)(training, objects);
  fputs(objects == FS_COUNTING_OBJECTS ? "  compiling with clang's counters\n"
        : with_probes                  ? "  building with probes\n"
                                       : "  building with counters\n",
        stderr);
  return fs_build_recipe(training, objects, &recipe, counting);
}

static const char *record_one(struct fs_training *training, enum fs_objects objects) {
  struct recording recording = {0};
  bool ours = objects != FS_COUNTING_OBJECTS;
  const char *fault = build_instrumented(training, objects, ours, ours ? "profile-generate" : NULL);
  fault = fault ? fault : record(training, &recording);
  fs_tree_remove_instrumented(&training->experiment.tree);
  return fault ? fault : keep_profile(training, objects, &recording);
}

const char *fs_record_profiles(struct fs_training *training, enum fs_objects objects) {
  const char *fault = NULL;
  if (objects & FS_PGO_OBJECTS && !training->clang_profile)
    fault = record_one(training, FS_COUNTING_OBJECTS);
  if (!fault && !training->profiles[objects])
    fault = record_one(training, objects);
  return fault;
}

/* ---- The first build ---- */

static void check_links(const struct fs_tree *tree) {
  if (tree->totals.links)
    return;
  if (tree->totals.first_skip)
    fs_die("no link went through the plugin (%s); %s", tree->totals.first_skip,
           tree->clean ? "configure the build again under `funcspec run`"
                       : "if the tree has old objects, add --clean COMMAND");
  fs_die("the build, `%s`, ran no linker of ours; %s", tree->build,
         tree->clean ? "if it names its compiler by a full path, configure it again under "
                       "`funcspec run`"
                     : "if it is up to date, add --clean COMMAND, as in --clean 'make clean'");
}

/* For a file that did not run, but has the name of one that did. Null if no glob tells them apart.
 */
static const char *glob_of_namesake(const struct fs_tree *tree, const char *path) {
  const char *relative = fs_relative(path);
  while (fs_after(relative, "../"))
    relative += strlen("../");
  const char *glob = fs_sprintf("*/%s", relative);
  fs_each_string (ran, tree->ran.items)
    if (fs_matches(ran, glob))
      return NULL;
  return glob;
}

/* `names` is the set of those of the links that ran. */
static const char *list_untrained(const struct fs_tree *tree, json_t *links_that_ran,
                                  json_t *names) {
  json_t *listed = fs_new_map();
  const char *lines = NULL;
  fs_each_key (path, tree->linked) {
    const char *link = fs_json_text(tree->linked, path), *name = fs_name_of_link(link);
    if (json_object_get(links_that_ran, link))
      continue;
    const char *glob = json_object_get(names, name) ? glob_of_namesake(tree, path) : name;
    if (!glob || json_object_get(listed, glob))
      continue;
    fs_add_key(listed, glob);
    lines = fs_with_option(lines, fs_sprintf("untrained=%s", glob));
  }
  return lines;
}

/* Lists the files that ran, and the links that did not. A link that left counts although none of
 * its known files was opened has a copy that we cannot replace. */
static const char *sort_files(struct fs_training *training, json_t *links_that_ran,
                              fs_watch watch) {
  struct fs_tree *tree = &training->experiment.tree;
  json_t *seen = fs_new_map(), *names = fs_new_map();
  const char *fault = NULL;
  fs_each (file, watch)
    if (file->opened)
      fs_add_key(seen, fs_json_text(tree->linked, file->path));
  fs_each_key (path, tree->linked) {
    const char *link = fs_json_text(tree->linked, path);
    if (!json_object_get(links_that_ran, link))
      continue;
    fs_append(&tree->ran, path);
    fs_add_key(names, fs_name_of_link(link));
    if (!json_object_get(tree->expected, path)) /* the workload made it, so it had no watch */
      fs_add_key(seen, link);
  }
  fs_each_key (link, links_that_ran)
    if (!json_object_get(seen, link))
      fault = fs_sprintf("the workload ran a copy of '%s' that training cannot find, so it cannot "
                         "tell the builds apart; run the file in the tree, or name the copy's path "
                         "in the workload's command",
                         fs_name_of_link(link));
  training->untrained = list_untrained(tree, links_that_ran, names);
  return fault || tree->ran.count ? fault : "the workload ran no file that the build linked";
}

/* The build may have installed its instrumented files, and only it can replace them. */
static _Noreturn void give_up(struct fs_training *training, const char *fault) {
  struct fs_tree *tree = &training->experiment.tree;
  fputs(fs_step_output(), stderr);
  fs_error("%s", fault);
  fs_tree_remove_instrumented(tree);
  struct fs_recipe recipe = fs_stock_recipe(training, FS_PLAIN_OBJECTS);
  fs_build_recipe(training, FS_PLAIN_OBJECTS, &recipe, NULL);
  exit(EXIT_FAILURE);
}

void fs_survey_tree(struct fs_training *training, enum fs_objects objects, bool records_outputs) {
  struct fs_tree *tree = &training->experiment.tree;
  fs_tree_clean(tree);
  /* With PGO, the values are recorded later, on its objects. */
  bool with_probes = !training->pgo && objects != FS_COUNTING_OBJECTS;
  const char *fault = build_instrumented(training, objects, with_probes, "profile-generate");
  if (fault)
    fs_fail_step(fault);
  tree->instrumented = tree->totals.links;
  check_links(tree);
  fs_tree_find_linked(tree);
  tree->expected = json_copy(tree->linked);

  struct fs_strings paths = {0};
  fs_each_key (path, tree->linked)
    fs_append(&paths, path);
  fs_watch watch = fs_begin_watch(paths.items);
  struct recording recording;
  fault = record(training, &recording);
  fs_end_watch(watch);
  if (!fault && records_outputs)
    fault = fs_record_outputs(&training->experiment.workload);
  fs_tree_find_linked(tree);
  fault = fault ? fault : sort_files(training, recording.links, watch);
  if (!fault && (with_probes || objects == FS_COUNTING_OBJECTS))
    fault = keep_profile(training, objects, &recording);
  if (fault)
    give_up(training, fault);
  fs_tree_remove_instrumented(tree);
}
