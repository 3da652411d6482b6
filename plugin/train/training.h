/* The state of `funcspec train`, and one build of it. */
#ifndef FUNCSPEC_TRAIN_TRAINING_H
#define FUNCSPEC_TRAIN_TRAINING_H

#include "plugin/train/directory.h"
#include "plugin/train/experiment.h"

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
  json_t *switched_reports; /* of the build that its clones were measured in */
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

#endif
