#include "plugin/train/experiment.h"

#include <string.h>

static void name_files(struct fs_experiment *experiment) {
  const struct fs_workload *workload = &experiment->workload;
  struct fs_strings *named = &experiment->tree.named;
  fs_response_split(workload->start ? workload->start : "", named);
  fs_each (command, workload->commands) {
    fs_append(named, **command);
    fs_each_string (word, *command + 1)
      fs_response_split(word, named);
  }
}

void fs_open_experiment(struct fs_experiment *experiment) {
  name_files(experiment);
  fs_tree_open(&experiment->tree);
  experiment->comparison.workload = &experiment->workload;
  experiment->comparison.built = experiment->tree.built;
  /* Before any build, since they may be a part of the tree. */
  experiment->present = fs_take_snapshot(fs_scratch_directory(), experiment->against.items);
}

void fs_check_variant(struct fs_experiment *experiment, struct fs_variant *variant) {
  if (!experiment->workload.recorded) {
    const char *fault = fs_record_outputs(&experiment->workload);
    if (fault)
      fs_fail_step(fs_sprintf("on `%s`, %s", variant->name, fault));
  } else if ((variant->fault = fs_check_outputs(&experiment->workload))) {
    fs_warn("`%s` is left out: %s", variant->name, variant->fault);
  }
}

struct fs_variant *fs_enter_variant(struct fs_experiment *experiment, struct fs_variant variant,
                                    bool built) {
  const struct fs_tree *tree = &experiment->tree;
  if (built && !variant.files.count)
    variant.files = fs_tree_snapshot(tree);
  variant.timings.code_bytes = fs_tree_code_bytes(tree, &variant.files);
  return fs_add_variant(&experiment->comparison, variant);
}

/* ---- The user's present build ---- */

static bool is_library(const char *path) {
  return strstr(fs_base_name(path), ".so");
}

/* A file takes the place of its namesakes or, if it has none, of the one link of its kind. */
static const char *link_to_replace(const struct fs_tree *tree, const char *given) {
  const char *of_its_kind = NULL;
  bool alone = true;
  fs_each_string (path, tree->ran.items) {
    const char *link = fs_json_text(tree->linked, path);
    if (fs_equal(fs_base_name(path), fs_base_name(given)))
      return link;
    if (is_library(path) != is_library(given))
      continue;
    alone &= !of_its_kind || fs_equal(of_its_kind, link);
    of_its_kind = link;
  }
  return json_object_size(tree->linked) == 1 ? fs_json_text(tree->linked, tree->ran.items[0])
         : alone                             ? of_its_kind
                                             : NULL;
}

static void enter_present_build(struct fs_experiment *experiment) {
  const struct fs_tree *tree = &experiment->tree;
  fs_snapshot files = fs_base_of(&experiment->comparison)->files;
  files.at = fs_copy(&fs_memory, files.at, files.count * sizeof *files.at);
  struct fs_variant variant = {"against", files, .only_shown = true};
  fs_each (given, experiment->present) {
    const char *link = link_to_replace(tree, given->place);
    if (!link)
      variant.fault =
          fs_sprintf("give '%s' the name of the file that it replaces", fs_base_name(given->place));
    fs_each (file, files)
      if (fs_equal(link, fs_json_text(tree->linked, file->place)))
        *file = (struct fs_saved_file){file->place, given->copy, given->code_bytes,
                                       .digest = given->digest};
  }
  fs_put_in_place(&files, tree->built);
  if (!variant.fault)
    fs_check_variant(experiment, &variant);
  fs_enter_variant(experiment, variant, true);
}

const struct fs_variant *fs_decide(struct fs_experiment *experiment, FILE *out,
                                   const char *heading) {
  if (experiment->present.count)
    enter_present_build(experiment);
  const struct fs_variant *kept = fs_compare_variants(&experiment->comparison);
  fs_print_table(out, &experiment->comparison, heading);
  return kept;
}
