#include "plugin/train/tree.h"

#include "plugin/measure/step.h"
#include "plugin/support/environment.h"
#include "plugin/support/owned.h"
#include "plugin/support/process.h"
#include "plugin/support/report_names.h"
#include "plugin/support/run_log.h"
#include "plugin/train/libtool.h"
#include "plugin/train/marked.h"
#include "plugin/wrappers/training.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_FOUND = 127 };

/* ---- What the build wrote ---- */

/* Empties the log. Returns what it said of the links. */
static struct fs_log_totals read_log(struct fs_tree *tree) {
  json_t *events = fs_log_read(tree->log), *event;
  size_t i;
  json_array_foreach (events, i, event) {
    const char *kind = fs_json_text(event, "event");
    if (fs_equal(kind, "object") || fs_equal(kind, "output"))
      json_object_set_new(fs_equal(kind, "object") ? tree->objects : tree->outputs,
                          fs_json_text(event, "path"), json_true());
  }
  struct fs_log_totals totals = fs_log_total(events);
  fs_report_settle(events);
  json_decref(events);
  (void)!truncate(tree->log, 0);
  return totals;
}

/* Path -> the name of its counts. The mark is of this training alone, so no other file has it. */
static json_t *find_instrumented(struct fs_tree *tree) {
  read_log(tree);
  struct fs_search search = {fs_sprintf("%s/", tree->counts), FS_LINKED_FILES, tree->started};
  json_t *found = json_object(), *value;
  const char *path, *program = fs_find_program(tree->program);
  fs_find_marked(".", search, found);
  if (program)
    fs_find_marked(program, search, found);
  json_object_foreach (tree->outputs, path, value)
    fs_find_marked(path, search, found);
  return found;
}

/* Those that lack our mark: archives, and what flang has instrumented. */
static void find_counters_of_llvm(const struct fs_tree *tree, json_t *found) {
  struct fs_search archives = {"__llvm_profile_raw_version", FS_ARCHIVES, tree->compiling_since},
                   linked = {"__llvm_prf_cnts", FS_LINKED_FILES, tree->compiling_since};
  fs_find_marked(".", archives, found);
  const char *path;
  json_t *value;
  json_object_foreach (tree->linked, path, value)
    fs_find_marked(path, linked, found);
}

void fs_tree_retire_instrumented(struct fs_tree *tree) {
  json_t *found = find_instrumented(tree), *value;
  if (tree->compiled == FS_COUNTING_OBJECTS)
    find_counters_of_llvm(tree, found);
  const char *path;
  json_object_foreach (found, path, value) {
    unlink(path);
    fs_append(&tree->stale, fs_sprintf("%s", path));
  }
  json_decref(found);
}

void fs_tree_retire_all(struct fs_tree *tree) {
  const char *path;
  json_t *value;
  json_object_foreach (tree->linked, path, value)
    fs_append(&tree->stale, path);
}

void fs_tree_learn_files(struct fs_tree *tree, const json_t *names_that_ran) {
  json_t *found = find_instrumented(tree), *value;
  const char *path;
  json_object_foreach (found, path, value) {
    const char *name = fs_libtool_program(json_string_value(value));
    json_object_set_new_nocheck(tree->linked, path, json_string_nocheck(name));
    if (json_object_get(names_that_ran, name))
      fs_append(&tree->ran, fs_sprintf("%s", path));
  }
  json_decref(found);
}

int64_t fs_tree_code_bytes(const struct fs_tree *tree, const struct fs_snapshot *snapshot) {
  int64_t bytes = 0;
  json_t *counted = json_object();
  for (size_t i = 0; i < snapshot->count; i++) {
    const char *name = fs_json_text(tree->linked, snapshot->files[i].place);
    bytes += json_object_get(counted, name) ? 0 : snapshot->files[i].code_bytes;
    json_object_set_new_nocheck(counted, name, json_true());
  }
  json_decref(counted);
  return bytes;
}

static void remove_objects(const struct fs_tree *tree) {
  const char *path;
  json_t *value;
  json_object_foreach (tree->objects, path, value)
    fs_remove_built_file(path);
}

/* ---- Ending early ---- */

/* A linker may outlive the make that was interrupted, and write its file after we have looked. As
 * their reaper we inherit such orphans of our own commands. */
static void end_orphans(void) {
  const char *listing = fs_sprintf("/proc/self/task/%d/children", getpid());
  for (char *children; (children = fs_read_file(listing)) && *children;) {
    pid_t child = (pid_t)strtol(children, NULL, 10);
    if (child <= 0 || kill(child, SIGKILL) || waitpid(child, NULL, 0) < 0)
      return;
  }
}

static void leave_tree(int status, void *context) {
  struct fs_tree *tree = context;
  (void)status;
  if (tree->finished)
    return;
  end_orphans();
  fs_tree_retire_instrumented(tree);
  if (tree->compiled == FS_COUNTING_OBJECTS)
    remove_objects(tree);
  bool restored = tree->fallback && fs_put_in_place(tree->fallback);
  for (size_t i = 0; i < tree->stale.count; i++)
    if (access(tree->stale.items[i], F_OK))
      fs_remove_built_file(tree->stale.items[i]);
  if (restored || tree->stale.count)
    fprintf(stderr, "funcspec: no instrumented file is left; %s\n",
            restored ? "the files of a working build are in place" : "build again to replace them");
}

static void do_nothing(int number) {
  (void)number;
}

/* ---- Building ---- */

/* Some file systems round times down. */
static time_t file_time_now(void) {
  return time(NULL) - 2;
}

static const char *const *in_shell(const char *command) {
  struct fs_strings words = {0};
  fs_append_all(&words, FS_LIST("/bin/sh", "-c", command));
  return words.items;
}

static void run_clean(const struct fs_tree *tree) {
  fs_run_step(in_shell(tree->clean), fs_sprintf("cleaning, `%s`,", tree->clean));
}

void fs_tree_open(struct fs_tree *tree) {
  if (!tree->store)
    tree->store = fs_scratch_directory();
  tree->counts = fs_scratch_directory();
  tree->log = fs_sprintf("%s/log", tree->store);
  tree->objects = json_object();
  tree->outputs = json_object();
  tree->linked = json_object();
  tree->started = file_time_now();
  const char *options = getenv("FUNCSPEC_OPTIONS");
  tree->given_options = fs_sprintf("%s", options ? options : "");

  fs_defer_interrupts();
  signal(SIGPIPE, do_nothing); /* a closed pipe must not end us either; children get the default */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  on_exit(leave_tree, tree);
  fs_enter_build_environment(tree->log);
  setenv(FS_TRAINING, "", 1);
  setenv("CCACHE_DISABLE", "1", 1); /* in front of a wrapper, it does not see the flags change */
  unsetenv("FUNCSPEC_PROFILE");
  setenv("LLVM_PROFILE_FILE", fs_sprintf("%s/%%m.profraw", tree->counts), 1);
}

/* It may fail in a tree that is not yet configured, and then there is nothing to clean. */
void fs_tree_clean(const struct fs_tree *tree) {
  if (tree->clean && fs_try_step(in_shell(tree->clean)) == STATUS_NOT_FOUND)
    run_clean(tree);
}

static void set_options(const struct fs_tree *tree, const char *directory,
                        const struct fs_strings *extra) {
  struct fs_text words;
  fs_text_open(&words);
  fs_options_write_word(words.out, fs_sprintf("use=%s", directory));
  fprintf(words.out, " %s", tree->given_options);
  for (size_t i = 0; i < extra->count; i++) {
    fputc(' ', words.out);
    fs_options_write_word(words.out, extra->items[i]);
  }
  setenv("FUNCSPEC_OPTIONS", fs_text_close(&words), 1);
}

static void prepare_objects(struct fs_tree *tree, enum fs_objects objects) {
  if (objects == tree->compiled)
    return;
  if (objects == FS_COUNTING_OBJECTS && !json_object_size(tree->objects) && !tree->clean)
    fs_warn("the build compiled no object; if it has old ones, --pgo needs --clean COMMAND");
  if (tree->clean)
    run_clean(tree);
  remove_objects(tree);
  tree->compiled = objects;
  tree->compiling_since = file_time_now();
  if (objects == FS_COUNTING_OBJECTS)
    setenv(FS_CLANG_COUNTS, tree->counts, 1);
  else
    unsetenv(FS_CLANG_COUNTS);
}

const char *fs_tree_first_missing(const struct fs_tree *tree) {
  const char *path;
  json_t *value;
  json_object_foreach (tree->expected, path, value)
    if (access(path, F_OK))
      return path;
  return NULL;
}

static struct fs_log_totals run_build(struct fs_tree *tree) {
  fs_run_step(in_shell(tree->build), fs_sprintf("the build, `%s`,", tree->build));
  return read_log(tree);
}

static void check_first_build(const struct fs_tree *tree, struct fs_log_totals totals) {
  if (totals.links)
    return;
  if (totals.first_skip)
    fs_die("no link went through the plugin (%s); %s", totals.first_skip,
           tree->clean ? "configure the build again under `funcspec run`"
                       : "if the tree has old objects, add --clean COMMAND");
  fs_die("the build, `%s`, ran no linker of ours; %s", tree->build,
         tree->clean ? "if it names its compiler by a full path, configure it again under "
                       "`funcspec run`"
                     : "if it is up to date, add --clean COMMAND, as in --clean 'make clean'");
}

void fs_tree_build(struct fs_tree *tree, enum fs_objects objects, const char *directory,
                   const struct fs_strings *extra) {
  set_options(tree, directory, extra);
  prepare_objects(tree, objects);
  for (size_t i = 0; i < tree->ran.count; i++)
    fs_remove_built_file(tree->ran.items[i]);
  for (size_t i = 0; i < tree->stale.count; i++)
    fs_remove_built_file(tree->stale.items[i]);
  tree->stale = (struct fs_strings){0};

  struct fs_log_totals totals = run_build(tree);
  if (!tree->expected) {
    check_first_build(tree, totals);
    tree->expected = find_instrumented(tree);
  }
  if (fs_tree_first_missing(tree) && tree->clean) {
    run_clean(tree);
    run_build(tree);
  }
  if (fs_tree_first_missing(tree))
    fs_die("the build, `%s`, did not link '%s' again once it was removed%s", tree->build,
           fs_tree_first_missing(tree), tree->clean ? "" : "; add --clean COMMAND");
}
