#include "plugin/train/training.h"

/* Deferral costs a compile, so it is tried only if vector code has this share of the cycles. */
#define LEAST_VECTOR_SHARE 0.02

enum clones { NO_CLONES, GUESSED, PROFILED };

/* ---- One candidate ---- */

static bool needs_cpu(const json_t *clone) {
  fs_each_entry (constant, clone, "constants")
    if (fs_equal(fs_json_text(constant, "name"), "cpu"))
      return true;
  return false;
}

static int64_t count_clones(json_t *reports, bool only_for_cpus) {
  int64_t clones = 0;
  fs_each_report (report, reports)
    fs_each_entry (clone, report, "clones")
      clones += !only_for_cpus || needs_cpu(clone);
  return clones;
}

void fs_enter_candidate(struct fs_training *training, struct fs_candidate candidate,
                        struct fs_variant variant, bool built) {
  struct fs_comparison *comparison = &training->experiment.comparison;
  variant.timings.must_pay = candidate.objects & FS_DEFERRED_OBJECTS;
  candidate.variant = fs_enter_variant(&training->experiment, variant, built);
  training->candidates[training->count++] = candidate;
  if (fs_equal(variant.name, "pgo") && !variant.fault && !candidate.variant->same_as)
    comparison->peer = candidate.variant;
}

/* Training goes on without a candidate that cannot be made, unless it is the first. */
static void leave_out(struct fs_training *training, struct fs_candidate candidate, const char *name,
                      const char *fault) {
  if (!training->count)
    fs_fail_step(fault);
  fputs(fs_step_output(), stderr);
  fs_warn("`%s` is left out: %s", name, fault);
  fs_enter_candidate(training, candidate, (struct fs_variant){name, .fault = fault}, false);
}

static void link_candidate(struct fs_training *training, struct fs_candidate candidate,
                           const char *name) {
  fputs("  building, and checking the output\n", stderr);
  const char *fault = fs_build_recipe(training, candidate.objects, &candidate.recipe, NULL);
  candidate.reports = fs_read_reports(training);
  if (fault) {
    leave_out(training, candidate, name, fault);
    return;
  }
  struct fs_variant variant = {name, .clones = count_clones(candidate.reports, false)};
  fs_check_variant(&training->experiment, &variant);
  fs_enter_candidate(training, candidate, variant, true);
}

static const char *name_of(enum fs_objects objects, enum clones clones) {
  static const char *const names[][2] = {[NO_CLONES] = {"off", "pgo"},
                                         [GUESSED] = {"default", "pgo+default"},
                                         [PROFILED] = {"profile", "pgo+profile"}};
  return fs_sprintf("%s%s", names[clones][(objects & FS_PGO_OBJECTS) != 0],
                    objects & FS_DEFERRED_OBJECTS ? "/defer" : "");
}

/* `option` is one more for its recipe, or null. Returns the candidate. */
static const struct fs_candidate *make_candidate(struct fs_training *training,
                                                 enum fs_objects objects, enum clones clones,
                                                 const char *option) {
  const char *name = name_of(objects, clones);
  fprintf(stderr, "Candidate %zu: %s\n", training->count + 1, name);
  bool has_profile = clones == PROFILED || objects & FS_PGO_OBJECTS;
  const char *fault = has_profile ? fs_record_profiles(training, objects) : NULL;
  struct fs_candidate candidate = {
      .recipe = (clones == NO_CLONES ? fs_stock_recipe : fs_plain_recipe)(training, objects),
      .objects = objects};
  if (option)
    candidate.recipe.lines = fs_with_option(candidate.recipe.lines, option);
  if (has_profile && !fault) {
    /* With no clones, the counts serve only to tell later links how much the source has changed. */
    const char *profile = training->profiles[objects];
    candidate.recipe.profile = clones == PROFILED ? profile : fs_without_values(profile);
    candidate.recipe.found = training->untrained;
  }
  if (fault)
    leave_out(training, candidate, name, fault);
  else
    link_candidate(training, candidate, name);
  return &training->candidates[training->count - 1];
}

struct fs_candidate *fs_vary_candidate(struct fs_training *training,
                                       const struct fs_candidate *earlier, const char *suffix,
                                       const char *lines) {
  const char *name = fs_sprintf("%s/%s", earlier->variant->name, suffix);
  fprintf(stderr, "Candidate %zu: %s\n", training->count + 1, name);
  struct fs_candidate candidate = {.recipe = earlier->recipe, .objects = earlier->objects};
  candidate.recipe.lines = fs_sprintf("%s%s", earlier->recipe.lines, lines);
  link_candidate(training, candidate, name);
  return &training->candidates[training->count - 1];
}

/* ---- All of them ---- */

/* cpus=auto has a wider CPU only for x86-64. */
static bool has_hot_vectors(json_t *reports) {
  double vector_cycles = 0;
  fs_each_report (report, reports)
    if (fs_after(fs_json_text(report, "target"), "x86_64"))
      vector_cycles += fs_json_number(report, "vector_cycles");
  return vector_cycles > LEAST_VECTOR_SHARE * fs_profiled_cycles(reports);
}

static void try_profiles(struct fs_training *training, enum fs_objects objects) {
  struct fs_options *options = fs_default_options();
  if (!fs_options_set_words(
          options, fs_sprintf("%s %s", training->lines, training->experiment.tree.given_options),
          &fs_terminal))
    exit(EXIT_FAILURE);
  const char *cpus = options->names_cpus ? NULL : "cpus=auto";
  const struct fs_candidate *profiled = make_candidate(training, objects, PROFILED, cpus);
  /* Wide vectors can slow the code around them, so the clones for a CPU are tried both ways. */
  if (!profiled->variant->fault && count_clones(profiled->reports, true))
    fs_vary_candidate(training, profiled, "no-cpu", "cpus=none\n");
  if (options->cpus && options->defer != FS_DEFER_OFF &&
      (fs_cpus_to_defer_for(options) || has_hot_vectors(profiled->reports)))
    make_candidate(training, objects | FS_DEFERRED_OBJECTS, PROFILED, cpus);
}

void fs_make_candidates(struct fs_training *training) {
  struct fs_tree *tree = &training->experiment.tree;
  fputs("Finding the files that the workload runs\n", stderr);
  fs_survey_tree(training, FS_PLAIN_OBJECTS, false);
  tree->restored = make_candidate(training, FS_PLAIN_OBJECTS, NO_CLONES, NULL)->variant->files;
  const char *const *strays = fs_list_directory(tree->counts);
  if (strays)
    fs_die("the workload still runs a copy of '%s' that it made earlier, so it cannot tell the "
           "builds apart; remove that copy, which is instrumented, and have it made on every run",
           fs_name_of_link(fs_link_of_counts(*strays)));

  /* Each kind of object is compiled once. Clones are tried on PGO's, if those can be made. */
  bool with_pgo =
      training->pgo && !make_candidate(training, FS_PGO_OBJECTS, NO_CLONES, NULL)->variant->fault;
  if (!with_pgo)
    make_candidate(training, FS_PLAIN_OBJECTS, GUESSED, NULL);
  try_profiles(training, with_pgo ? FS_PGO_OBJECTS : FS_PLAIN_OBJECTS);

  /* A failed build may have come last, and the workload needs all the files. */
  if (tree->instrumented || fs_tree_first_missing(tree)) {
    struct fs_recipe recipe = fs_stock_recipe(training, FS_PLAIN_OBJECTS);
    const char *fault = fs_build_recipe(training, FS_PLAIN_OBJECTS, &recipe, NULL);
    if (fault)
      fs_fail_step(fault);
  }
  fs_put_in_place(&tree->restored, tree->built);
}

/* ---- Refreshing ---- */

/* Without the lines that each recipe gets anew. */
static const char *own_lines(const char *lines, enum clones clones) {
  const char *kept = "";
  fs_each_string (line, fs_split(lines, "\n"))
    if (*line && !fs_matches(line, "defer=@(on|off)") &&
        !(clones == NO_CLONES && fs_matches(line, "@(budget=off|limit=0)")))
      kept = fs_sprintf("%s%s\n", kept, line);
  return kept;
}

void fs_refresh_candidate(struct fs_training *training, const char *directory) {
  const char *lines = fs_read_recipe_lines(directory);
  const struct fs_options *options =
      fs_with_words(fs_default_options(), FS_LIST(fs_sprintf("use=%s", directory)));
  enum clones clones = !options->limit ? NO_CLONES : options->profile_use ? PROFILED : GUESSED;
  bool pgo = *fs_file_stamp(fs_sprintf("%s/" FS_TRAINED_CLANG_PROFILE, directory));
  enum fs_objects objects =
      (options->defer == FS_DEFER_ON ? FS_DEFERRED_OBJECTS : 0) | (pgo ? FS_PGO_OBJECTS : 0);
  training->lines = fs_sprintf("%s%s", own_lines(lines, clones), training->lines);

  fputs("Finding the files that the workload runs\n", stderr);
  fs_survey_tree(training, pgo ? FS_COUNTING_OBJECTS : objects, true);
  const struct fs_variant *variant = make_candidate(training, objects, clones, NULL)->variant;
  if (!variant->fault)
    return;
  struct fs_tree *tree = &training->experiment.tree;
  fs_each_string (path, tree->ran.items)
    fs_remove_built(tree->built, path);
  fs_die("the refreshed build is wrong, so it is removed; train again without --refresh");
}
