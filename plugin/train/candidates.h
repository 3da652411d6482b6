/* The ways of building that `funcspec train` tries, and the making of each: its profiles, its
 * pruning, its build and the check of its output. */
#ifndef FUNCSPEC_TRAIN_CANDIDATES_H
#define FUNCSPEC_TRAIN_CANDIDATES_H

#include "plugin/measure/race.h"
#include "plugin/train/directory.h"
#include "plugin/train/outputs.h"
#include "plugin/train/tree.h"

enum { FS_MOST_CANDIDATES = 8 };

struct fs_candidate {
  struct fs_entrant *entrant;
  struct fs_recipe recipe;
  json_t *reports; /* by the name of their link */
  json_t *counts;  /* of its clones, or null */
};

struct fs_training {
  /* Given. */
  struct fs_tree tree;
  struct fs_race race;
  struct fs_outputs outputs;
  struct fs_strings options; /* the user's, for every candidate */
  bool pgo;

  /* Made. */
  struct fs_candidate *candidates; /* the first is the plain build */
  size_t count;

  const char *recipe_directory, *report_directory;
  struct fs_strings untrained; /* an option for each link that the workload does not run */
  const char *profiles[FS_UNKNOWN_OBJECTS], *clang_profile;
};

enum fs_objects fs_objects_of(const struct fs_recipe *recipe);

/* Enters each candidate in the race. The tree must be open. */
void fs_make_candidates(struct fs_training *training);
/* Runs the workload on the files in place, before they are entered. The first candidate's output is
 * what the others must give. */
void fs_check_candidate(struct fs_training *training, struct fs_entrant *entrant);
/* Enters one that is already made. */
void fs_enter_candidate(struct fs_training *training, struct fs_candidate candidate,
                        struct fs_entrant entrant);

#endif
