/* The user's build tree while `funcspec train` or `tune` has it. The build command is the user's
 * own, and it is made to repeat a step by removing what that step wrote. The wrappers log the
 * objects. The linked files are those that an instrumented build left marked.
 *
 * However the command ends, nothing instrumented stays in the tree. */
#ifndef FUNCSPEC_TRAIN_TREE_H
#define FUNCSPEC_TRAIN_TREE_H

#include "plugin/measure/snapshot.h"
#include "plugin/support/build.h"

/* What the objects are compiled for. The first three are bits. */
enum fs_objects {
  FS_PLAIN_OBJECTS = 0,
  FS_DEFERRED_OBJECTS = 1, /* with loops that the link vectorizes */
  FS_PGO_OBJECTS = 2,
  FS_COUNTING_OBJECTS = 4, /* with clang's counters */
  FS_UNKNOWN_OBJECTS
};

struct fs_tree {
  const char *build, *clean; /* shell commands; by default `make`, and none */
  struct fs_strings named;   /* files that the workload's commands name, perhaps outside the tree */

  const char *store;  /* a scratch directory for snapshots and profiles */
  const char *counts; /* the one that instrumented files write to */
  const char *log, *given_options;
  time_t started;

  enum fs_objects compiled;
  time_t compiling_since;
  json_t *built;           /* the set of all files that the build was seen to write; see owned.h */
  json_t *objects;         /* path -> its stamp when it was written */
  json_t *outputs;         /* the set of the paths that the linker wrapper logged */
  json_t *linked;          /* path -> its link, as `NAME.HASH`. A copy has its original's. */
  json_t *expected;        /* the set of those that the build itself writes, not the workload */
  struct fs_strings ran;   /* those that the workload runs, which are the ones measured */
  struct fs_strings stale; /* files that the next build must replace */
  struct fs_strings old_objects; /* objects and archives before the first build */

  struct fs_log_totals totals; /* of the latest build */
  bool instrumented;           /* that build was, so copies that it installed elsewhere are too */
  int64_t compiles, builds;
  double build_seconds; /* of CPU time, cleaning included */

  fs_snapshot restored;     /* put back at exit */
  struct fs_strings absent; /* removed at exit */
  bool finished;            /* the tree stays as it is */
};

/* Takes the tree, and enters the build environment. The first three fields are given. Dies if
 * another training has the tree. */
void fs_tree_open(struct fs_tree *tree);
/* Before the first build: runs the clean command, and notes the objects that are left. */
void fs_tree_clean(struct fs_tree *tree);

/* Builds with use=`directory`, if that is not null, and with `overrides`, which overrule even the
 * build's own options. Both hold for later workloads too. The files that ran are linked again.
 * Returns what went wrong, or null. */
const char *fs_tree_build(struct fs_tree *tree, enum fs_objects objects, const char *directory,
                          const char *const *overrides);
/* Prints what the latest command printed, and ends the program with the message. */
_Noreturn void fs_fail_step(const char *message);

/* Adds the instrumented files that are there now to `linked`. */
void fs_tree_find_linked(struct fs_tree *tree);
/* After an instrumented build has done its work. */
void fs_tree_remove_instrumented(struct fs_tree *tree);
/* Makes the next build link every file, and not only those that ran. */
void fs_tree_mark_all_stale(struct fs_tree *tree);
/* A file that the build links and that is not there, or null. */
const char *fs_tree_first_missing(const struct fs_tree *tree);

/* The link that an entry of `counts` is of. */
const char *fs_link_of_counts(const char *entry);
/* The file name in a link's `NAME.HASH`. */
const char *fs_name_of_link(const char *link);
/* Copies the files that ran, as they are now. */
fs_snapshot fs_tree_snapshot(const struct fs_tree *tree);
/* Of the files in `linked`. Copies of one link count once. */
int64_t fs_tree_code_bytes(const struct fs_tree *tree, const fs_snapshot *snapshot);

/* ---- Marks in linked files ---- */

/* Finds instrumented files by what they hold: the path that their counts go to. That also finds the
 * ones that a build has copied, renamed or stripped since their link. */

struct fs_search {
  const char *mark; /* the text to look for */
  enum { FS_LINKED_FILES, FS_ARCHIVES } among;
  time_t since; /* files that last changed before this are passed over */
};

/* Whether the file's mode or name suggests a linked file. An installed library may not be
 * executable. */
bool fs_may_be_linked(const struct fs_walk *file);
/* Looks at a file, or at all below a directory. Adds each marked file to the object `found`: its
 * real path is the key, and the value is the rest of the string that the mark begins. */
void fs_find_marked(const char *root, struct fs_search search, json_t *found);

/* For a build with switch-clones=. Sets the switch of that symbol in each file of the snapshot that
 * has one, or all switches if the symbol is null. Returns whether there was any. */
bool fs_set_switch(fs_snapshot *snapshot, const char *symbol, bool on);

/* ---- libtool ---- */

/* Under libtool the files that compilers write are hidden in .libs, and make knows only their
 * stand-ins: a script for a program, NAME.la for a library and NAME.lo for an object. */

/* The stand-ins for a file that the build wrote. Each says that libtool wrote it, and names that
 * file. */
struct fs_strings fs_libtool_stand_ins(const char *path);

/* A script may link its program once more as it first runs, as PID-lt-NAME. Returns NAME. */
const char *fs_libtool_program(const char *output_name);

#endif
