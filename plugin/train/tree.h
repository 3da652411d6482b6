/* The user's build tree while `funcspec train` has it. The build command is the user's own, and it
 * is made to repeat a step by removing what that step wrote: the wrappers log the objects, and the
 * linked files are those that the first, instrumented build left marked.
 *
 * However training ends, nothing instrumented stays in the tree. */
#ifndef FUNCSPEC_TRAIN_TREE_H
#define FUNCSPEC_TRAIN_TREE_H

#include "plugin/measure/snapshot.h"

#include <jansson.h>
#include <time.h>

/* What the objects are compiled for. */
enum fs_objects {
  FS_PLAIN_OBJECTS,
  FS_DEFERRED_OBJECTS, /* with loops that the link vectorizes */
  FS_COUNTING_OBJECTS,
  FS_PGO_OBJECTS,
  FS_DEFERRED_PGO_OBJECTS,
  FS_UNKNOWN_OBJECTS
};

struct fs_tree {
  const char *build, *clean; /* shell commands; the second may be null */
  const char *program;       /* the workload's first word, which may lie outside the tree */
  const char *store;         /* a directory for snapshots and profiles; null for a temporary one */

  const char *counts; /* the directory that instrumented files write to */
  const char *log, *given_options;
  time_t started;

  enum fs_objects compiled;
  time_t compiling_since;    /* for that */
  json_t *objects, *outputs; /* sets of the paths that the wrappers logged */
  json_t *linked;            /* path -> the name that it was linked under */
  json_t *expected;          /* the set of those that the build itself writes, not a workload */
  struct fs_strings ran;     /* those that the workload runs, which are the ones measured */
  struct fs_strings stale;   /* instrumented files, which the next build must replace */

  const struct fs_snapshot *fallback; /* put in place if training fails; may be null */
  bool finished;
};

/* Enters the build environment. The first four fields are given. */
void fs_tree_open(struct fs_tree *tree);
/* Runs the clean command, if there is one, before the first build. */
void fs_tree_clean(const struct fs_tree *tree);

/* Builds with use=`directory` and then the options `extra`, which hold for later workloads too. */
void fs_tree_build(struct fs_tree *tree, enum fs_objects objects, const char *directory,
                   const struct fs_strings *extra);

/* After the first workload, with the set of the names of the links that wrote counts. */
void fs_tree_learn_files(struct fs_tree *tree, const json_t *names_that_ran);
/* After any instrumented build has done its work. */
void fs_tree_retire_instrumented(struct fs_tree *tree);
/* Makes the next build link every file, and not only those that ran. */
void fs_tree_retire_all(struct fs_tree *tree);

/* A file that the build links and that is not there, or null. */
const char *fs_tree_first_missing(const struct fs_tree *tree);

/* Of the files that ran. Copies of one link count once. */
int64_t fs_tree_code_bytes(const struct fs_tree *tree, const struct fs_snapshot *snapshot);

#endif
