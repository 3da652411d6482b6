#include "plugin/train/training.h"

#include "plugin/viewer/view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* ---- Why no clone was kept ---- */

/* The first of the function's entries in the list that has the member `key`. */
static const json_t *entry_of(const json_t *report, const char *list, const char *function,
                              const char *key) {
  fs_each_entry (entry, report, list)
    if (fs_equal(fs_json_text(entry, "function"), function) && json_object_get(entry, key))
      return entry;
  return NULL;
}

/* A clone that was priced says more than the refusal of some part of the function. */
static const char *why_no_gain(const struct fs_candidate *tried, const json_t *report,
                               const char *function) {
  const json_t *entry;
  if (entry_of(report, "clones", function, "symbol"))
    return tried->variant->fault ? fs_sprintf("It was cloned, but %s.", tried->variant->fault)
                                 : "It was cloned, but that build did not win.";
  if ((entry = entry_of(report, "rejected", function, "constants")))
    return fs_sprintf("A clone for %s was left out: %s.", fs_entry_constants(entry),
                      fs_json_text(entry, "detail"));
  if ((entry = entry_of(report, "missed", function, "value")))
    return fs_sprintf("It would gain most from %s, which %s.", fs_json_text(entry, "value"),
                      fs_json_text(entry, "detail"));
  if ((entry = entry_of(report, "rejected", function, "detail")))
    return fs_sprintf("It was not cloned: %s.", fs_json_text(entry, "detail"));
  return "No constant would make it much cheaper.";
}

/* A function that is in several links is listed for the one where it is hottest. */
static void print_hottest(FILE *out, const struct fs_candidate *tried, double cycles) {
  enum { MOST_LISTED = 5 };
  json_t *all = fs_keep(json_array()), *listed = fs_new_map();
  fs_each_report (report, tried->reports)
    fs_each_entry (hot, report, "hottest")
      json_array_append_new(all,
                            json_pack("{sf ss sO}", "cycles", fs_json_number(hot, "cycles"),
                                      "function", fs_json_text(hot, "function"), "report", report));
  all = fs_sorted_by(all, "cycles");
  fputs("\nNo clone was kept. The hottest functions, by their share of the estimated cycles:\n",
        out);
  fs_each_item (hot, all) {
    const char *function = fs_json_text(hot, "function");
    double percent = 100 * fs_json_number(hot, "cycles") / cycles;
    if (percent >= 1 && json_object_size(listed) < MOST_LISTED &&
        !json_object_get(listed, function))
      fprintf(out, "%5.0f%%  %s: %s\n", percent, fs_printable(fs_demangle(function)),
              fs_printable(why_no_gain(tried, json_object_get(hot, "report"), function)));
    fs_add_key(listed, function);
  }
}

/* ---- Reports ---- */

static json_t *measurement_of(const struct fs_training *training,
                              const struct fs_candidate *candidate) {
  const struct fs_comparison *comparison = &training->experiment.comparison;
  const struct fs_variant *base = fs_base_of(comparison), *own = candidate->variant;
  const struct fs_variant *timed = own->same_as ? own->same_as : own;
  if (timed->fault)
    return NULL;
  struct fs_gain gain = timed == base ? (struct fs_gain){0, -INFINITY, INFINITY}
                                      : fs_gain_over(comparison, base, timed);
  /* json_real gives null for an infinite bound, which is then left out. */
  return json_pack("{ss sb ss sf so* so*}", "candidate", own->name, "pgo",
                   candidate->recipe.clang_profile != NULL, "unit",
                   fs_unit_of(comparison->workload), "saved", gain.median, "low",
                   json_real(gain.low), "high", json_real(gain.high));
}

static void add_measurement(const struct fs_training *training,
                            const struct fs_candidate *candidate) {
  fs_each_report (report, candidate->reports)
    json_object_set_new(report, "measured", measurement_of(training, candidate));
}

/* If the counting build misbehaves, the reports go without counts. */
static void add_counts(struct fs_training *training, const struct fs_candidate *candidate) {
  struct fs_tree *tree = &training->experiment.tree;
  fputs("Counting the use of each clone\n", stderr);
  bool sound = !fs_build_recipe(training, candidate->objects, &candidate->recipe, "count-clones") &&
               !fs_check_outputs(&training->experiment.workload);
  fs_tree_remove_instrumented(tree);
  json_t *reports = fs_keep(json_array());
  fs_each_report (report, candidate->reports)
    json_array_append(reports, report);
  if (sound)
    fs_add_counts(reports, fs_list_directory(tree->counts));
}

/* The reports of a candidate that lost go into a folder of its name, unless it had cloning off. */
static void write_reports(const struct fs_training *training, const struct fs_candidate *kept,
                          const char *staged) {
  for (const struct fs_candidate *candidate = training->candidates;
       candidate < training->candidates + training->count; candidate++) {
    if (candidate != kept && fs_matches(candidate->variant->name, "@(off|pgo)"))
      continue;
    char *name = fs_sprintf("%s", candidate == kept ? "" : candidate->variant->name);
    for (char *slash; (slash = strchr(name, '/'));)
      *slash = '-';
    fs_write_reports(fs_sprintf("%s/" FS_TRAINED_REPORTS "/%s", staged, name), candidate->reports);
  }
}

/* ---- The last build ---- */

static const char *first_changed(const struct fs_tree *tree, const fs_snapshot *measured) {
  fs_each (file, *measured)
    if (json_object_get(tree->expected, file->place) && fs_file_digest(file->place) != file->digest)
      return fs_relative(file->place);
  return NULL;
}

/* The tree is left as a build from the directory leaves it, which also tests the directory. */
static void build_again(struct fs_training *training, const struct fs_candidate *kept,
                        const char *staged) {
  struct fs_tree *tree = &training->experiment.tree;
  fprintf(stderr, "Building %s\n", kept->variant->name);
  fs_tree_mark_all_stale(tree);
  const char *fault = fs_tree_build(tree, kept->objects, staged, NULL);
  if (fault)
    fs_fail_step(fault);
  tree->instrumented = false;
  const char *changed = first_changed(tree, &kept->variant->files);
  if (changed && (fault = fs_check_outputs(&training->experiment.workload)))
    fs_fail_step(fs_sprintf("in the last build, %s; has the source changed since '%s' was first "
                            "built? Train again",
                            fault, changed));
  if (changed)
    fs_warn("'%s' is not byte for byte the file that was measured; has the source changed, or does "
            "the build record its time?",
            changed);
  tree->finished = true;
}

void fs_print_cost(const struct fs_tree *tree) {
  fprintf(stderr,
          "The builds took %.2f CPU seconds: %" PRId64 " compile%s and %" PRId64 " link%s.\n",
          tree->build_seconds, tree->compiles, fs_plural(tree->compiles), tree->builds,
          fs_plural(tree->builds));
}

/* The directory is written last, so that no clean removes it and no failure replaces a good one. */
static void keep(struct fs_training *training, const struct fs_candidate *kept, const char *summary,
                 const char *directory) {
  const char *staged = fs_scratch_directory();
  fs_write_recipe(staged, &kept->recipe);
  fs_write_file(fs_sprintf("%s/summary.txt", staged), summary);
  if (kept->variant->clones)
    add_counts(training, kept);
  write_reports(training, kept, staged);
  build_again(training, kept, staged);
  fs_print_cost(&training->experiment.tree);
  fputs(summary, stdout);
  fs_publish_training(staged, directory);
}

static const char *how_to_build(const char *directory) {
  return fs_sprintf("`funcspec run %s` builds it again",
                    fs_shell_word(fs_sprintf("use=%s", fs_relative(directory))));
}

void fs_keep_best(struct fs_training *training, const char *directory) {
  const struct fs_comparison *comparison = &training->experiment.comparison;
  struct fs_text summary;
  fs_text_open(&summary);
  struct fs_candidate *kept =
      fs_candidate_of(training, fs_decide(&training->experiment, summary.out, "Candidate"));
  size_t compared = training->count;
  for (size_t i = 0; i < compared; i++)
    add_measurement(training, &training->candidates[i]);
  kept = fs_refine(training, kept, summary.out);
  if (training->count > compared) {
    add_measurement(training, &training->candidates[compared]);
    add_measurement(training, kept);
  }
  const struct fs_variant *best = kept->variant;
  if (kept == training->candidates)
    fprintf(summary.out, "\nKept off, since no candidate %s; %s.\n",
            comparison->measured ? "beats it beyond the noise" : "that works differs from it",
            how_to_build(directory));
  else
    fprintf(summary.out, "\nKept %s, which %s; %s.\n", best->name,
            fs_describe_merit(comparison, best), how_to_build(directory));
  fs_print_evidence(summary.out, comparison, best);
  fprintf(summary.out, "The base, off, is clang's own LTO with no clones%s.\n",
          training->pgo ? ", and pgo adds clang's PGO to that" : "");
  for (size_t i = 0; i < training->count && !best->clones; i++) {
    double cycles = fs_profiled_cycles(training->candidates[i].reports);
    if (cycles > 0) {
      print_hottest(summary.out, &training->candidates[i], cycles);
      break;
    }
  }
  keep(training, kept, fs_text_close(&summary), directory);
}

void fs_keep_refreshed(struct fs_training *training, const char *directory) {
  const struct fs_variant *variant = training->candidates->variant;
  struct fs_text summary;
  fs_text_open(&summary);
  fprintf(summary.out, "Refreshed %s, which now has %s clone%s and was not timed; %s.\n",
          variant->name, fs_grouped(variant->clones), fs_plural(variant->clones),
          how_to_build(directory));
  fs_print_evidence(summary.out, &training->experiment.comparison, variant);
  keep(training, training->candidates, fs_text_close(&summary), directory);
}
