#include "plugin/train/training.h"

struct fs_candidate *fs_candidate_of(struct fs_training *training,
                                     const struct fs_variant *variant) {
  struct fs_candidate *candidate = training->candidates;
  while (candidate->variant != variant)
    candidate++;
  return candidate;
}

struct fs_recipe fs_plain_recipe(const struct fs_training *training, enum fs_objects objects) {
  return (struct fs_recipe){
      .lines =
          fs_with_option(training->lines, objects & FS_DEFERRED_OBJECTS ? "defer=on" : "defer=off"),
      .clang_profile = objects & FS_PGO_OBJECTS ? training->clang_profile : NULL};
}

/* The limit holds even where the build passes a budget of its own. */
struct fs_recipe fs_stock_recipe(const struct fs_training *training, enum fs_objects objects) {
  struct fs_recipe recipe = fs_plain_recipe(training, objects);
  recipe.lines = fs_with_option(fs_with_option(recipe.lines, "budget=off"), "limit=0");
  return recipe;
}

const char *fs_build_recipe(struct fs_training *training, enum fs_objects objects,
                            const struct fs_recipe *recipe, const char *counting) {
  struct fs_tree *tree = &training->experiment.tree;
  if (!training->recipe_directory) {
    training->recipe_directory = fs_scratch_directory();
    training->report_directory = fs_scratch_directory();
  }
  fs_write_recipe(training->recipe_directory, recipe);
  fs_empty_scratch(training->report_directory);
  bool instruments = counting || objects == FS_COUNTING_OBJECTS;
  tree->instrumented |= instruments;
  const char *fault =
      fs_tree_build(tree, objects, training->recipe_directory,
                    FS_LIST(fs_sprintf("report=%s/%%o.%%h", training->report_directory),
                            counting ? fs_sprintf("%s=%s/%%o.%%h", counting, tree->counts) : NULL));
  if (!fault)
    tree->instrumented = instruments;
  return fault;
}

json_t *fs_read_reports(const struct fs_training *training) {
  const struct fs_tree *tree = &training->experiment.tree;
  json_t *reports = fs_new_map();
  fs_each_string (path, tree->ran.items) {
    const char *link = fs_json_text(tree->linked, path);
    json_object_set_new_nocheck(
        reports, link,
        json_load_file(fs_sprintf("%s/%s", training->report_directory, link), 0, NULL));
  }
  return reports;
}

double fs_profiled_cycles(json_t *reports) {
  double cycles = 0;
  fs_each_report (report, reports)
    cycles += json_object_get(report, "hottest") ? fs_json_number(report, "run_cycles") : 0;
  return cycles;
}
