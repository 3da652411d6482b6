/* `funcspec train`: its state, and its stages in the order in which they run. */
#ifndef FUNCSPEC_TRAIN_TRAINING_H
#define FUNCSPEC_TRAIN_TRAINING_H

#include "plugin/train/experiment.h"

/* ---- The directory ---- */

/* The directory that use=DIR builds from. Each candidate is built from one as well, so the build
 * that was measured and the build that is kept come about in the same way. These functions write
 * only to scratch directories; fs_publish_training copies one to where the user wants it. */

#define FS_TRAINED_REPORTS "reports"

/* All that it takes to repeat a build. */
struct fs_recipe {
  const char *lines;                   /* of the `options` file, each with its line end */
  const char *found;                   /* more of them, which the workload has decided */
  const char *profile, *clang_profile; /* files, or null */
};

/* The lines with one more option. Null stands for no lines. */
const char *fs_with_option(const char *lines, const char *option);

void fs_write_recipe(const char *directory, const struct fs_recipe *recipe);
/* The `lines` of an earlier result, with what the user has added. Dies if there is none. */
const char *fs_read_recipe_lines(const char *directory);

/* Writes reports, given by their links, into `folder`. Their paths become relative. */
void fs_write_reports(const char *folder, json_t *reports);

/* Dies if the directory holds anything but an earlier training. */
void fs_check_training_directory(const char *directory);
void fs_publish_training(const char *staged, const char *directory);

/* ---- One build ---- */

enum { FS_MOST_CANDIDATES = 9 };

/* One way of building. */
struct fs_candidate {
  struct fs_variant *variant;
  struct fs_recipe recipe;
  enum fs_objects objects;
  json_t *reports; /* by link, of the files that ran */
};

struct fs_training {
  /* Given. */
  struct fs_experiment experiment;
  const char *lines; /* the user's options, for every candidate */
  bool pgo;

  /* Made. */
  struct fs_candidate candidates[FS_MOST_CANDIDATES]; /* the first is the plain build */
  size_t count;

  const char *recipe_directory, *report_directory;
  const char *untrained; /* an option line for each link that the workload does not run */
  const char *profiles[FS_COUNTING_OBJECTS], *clang_profile;
};

struct fs_candidate *fs_candidate_of(struct fs_training *training,
                                     const struct fs_variant *variant);

/* The user's options, and those that give such objects. */
struct fs_recipe fs_plain_recipe(const struct fs_training *training, enum fs_objects objects);
/* The same, with no clones. */
struct fs_recipe fs_stock_recipe(const struct fs_training *training, enum fs_objects objects);

/* `counting` is the key of the option that instruments the links, or null. Returns what went wrong,
 * or null. */
const char *fs_build_recipe(struct fs_training *training, enum fs_objects objects,
                            const struct fs_recipe *recipe, const char *counting);
/* Of the latest build, by link, for the files that ran. */
json_t *fs_read_reports(const struct fs_training *training);
/* A `break` does not end this loop. */
#define fs_each_report(report, reports)                                                            \
  fs_each_key (link_, reports)                                                                     \
    for (json_t * (report) = json_object_get(reports, link_); (report); (report) = NULL)
/* The total cycles of the reports that have a profile. */
double fs_profiled_cycles(json_t *reports);

/* ---- Instrumented builds, and the profiles that the workload leaves on them ---- */

/* The first build. It has our counters, and so tells which files the build links and which of them
 * the workload runs. With `records_outputs` it also stands for the plain build. Dies if it fails.
 */
void fs_survey_tree(struct fs_training *training, enum fs_objects objects, bool records_outputs);

/* Records those that such objects need, unless they are there. Returns what went wrong, or null. */
const char *fs_record_profiles(struct fs_training *training, enum fs_objects objects);

/* A copy of a profile with its counts and none of the workload's values. */
const char *fs_without_values(const char *path);

/* ---- Making each candidate: its profiles, its build and the check of its output ---- */

/* The experiment must be open for both. fs_make_candidates leaves the files of `off` in place. */
void fs_make_candidates(struct fs_training *training);
/* Makes only the one that `directory` holds, with new profiles. Dies if that fails. */
void fs_refresh_candidate(struct fs_training *training, const char *directory);

/* Makes one that has these option lines after those of an earlier one, as EARLIER/SUFFIX. */
struct fs_candidate *fs_vary_candidate(struct fs_training *training,
                                       const struct fs_candidate *earlier, const char *suffix,
                                       const char *lines);

/* Enters one that is already made; `built` is as for fs_enter_variant. */
void fs_enter_candidate(struct fs_training *training, struct fs_candidate candidate,
                        struct fs_variant variant, bool built);

/* ---- --prepare and --resume ---- */

/* Building takes long and minds no noise, while timing is short and needs a quiet machine. So the
 * candidates can wait in a directory, which serves only the same tree and the same release. */

/* Dies if the directory holds anything but earlier candidates. */
void fs_check_prepared_directory(const char *directory);
void fs_save_candidates(const struct fs_training *training, const char *directory);
/* In the place of fs_make_candidates. Their output is checked anew, as the workload may differ. */
void fs_load_candidates(struct fs_training *training, const char *directory);

/* ---- Measuring clones ---- */

/* Once a way of building has won, its clones are measured, and it is linked again with their gains.
 * Returns the candidate to keep, and prints the evidence to `out`. If the gains give a new build,
 * the comparison is begun anew, between that one, the `winner` and the builds without clones. */
struct fs_candidate *fs_refine(struct fs_training *training, struct fs_candidate *winner,
                               FILE *out);

/* ---- The end: what is said, the last build, and the directory ---- */

/* Measures the candidates, and keeps the best in the tree and in `directory`. */
void fs_keep_best(struct fs_training *training, const char *directory);
/* Keeps the only one. */
void fs_keep_refreshed(struct fs_training *training, const char *directory);

/* Says on standard error what the builds have cost. */
void fs_print_cost(const struct fs_tree *tree);

#endif
