#include "plugin/train/tree.h"

#include "lto/profile/data/profile.h"
#include "plugin/measure/step.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { HASH_DIGITS = 8 };

/* ---- What the build wrote ---- */

/* A compiler's command does not always write its object, as with -fsyntax-only. */
static void note_object(struct fs_tree *tree, const char *path, const char *stamp_before) {
  const char *stamp = fs_file_stamp(path);
  if (!*stamp || fs_equal(stamp, stamp_before))
    return;
  fs_put(tree->objects, path, stamp);
  fs_add_key(tree->built, path);
}

/* Empties the log. Returns what it said of the links. */
static struct fs_log_totals read_log(struct fs_tree *tree) {
  json_t *events = fs_log_read(tree->log);
  fs_each_item (event, events) {
    const char *kind = fs_json_text(event, "event");
    const char *path = fs_unescape_path(fs_json_text(event, "path"));
    if (fs_equal(kind, "object"))
      note_object(tree, path, fs_json_text(event, "before"));
    else if (fs_equal(kind, "output"))
      fs_add_key(tree->outputs, path);
  }
  struct fs_log_totals totals = fs_log_total(events);
  fs_report_settle(events);
  json_decref(events);
  (void)!truncate(tree->log, 0);
  return totals;
}

/* The tree, the files that the workload names, and the directories elsewhere that were linked into.
 */
static json_t *places_to_search(const struct fs_tree *tree) {
  json_t *roots = fs_new_map();
  const char *here = fs_real_path(".");
  fs_add_key(roots, ".");
  fs_each_string (name, tree->named.items) {
    const char *program = fs_find_program(name);
    if (program && !fs_is_directory(program))
      fs_add_key(roots, program);
  }
  fs_each_key (path, tree->outputs) {
    const char *real = fs_real_path(path);
    if (!real || !*fs_file_stamp(real))
      continue;
    fs_add_key(roots, real);
    if (!fs_after(real, fs_sprintf("%s/", here)))
      fs_add_key(roots, fs_parent_directory(real));
  }
  return roots;
}

/* Finds the files that contain `prefix` followed by the `counts` directory, and maps each path to
 * the name of its counts. Only this training uses that directory, so its build or its workload must
 * have written the file. */
static json_t *find_instrumented(struct fs_tree *tree, const char *prefix) {
  read_log(tree);
  struct fs_search search = {fs_sprintf("%s%s/", prefix, tree->counts), FS_LINKED_FILES,
                             tree->started};
  json_t *found = fs_new_map(), *roots = places_to_search(tree);
  fs_each_key (path, roots)
    fs_find_marked(path, search, found);
  fs_each_key (path, found)
    fs_add_key(tree->built, path);
  return found;
}

/* Finds instrumented files that lack our mark: archives of the objects that we had compiled, and
 * what flang has instrumented. */
static void find_counters_of_llvm(const struct fs_tree *tree, json_t *found) {
  struct fs_search archives = {"__llvm_profile_raw_version", FS_ARCHIVES, tree->compiling_since},
                   linked = {"__llvm_prf_cnts", FS_LINKED_FILES, tree->compiling_since};
  fs_find_marked(".", archives, found);
  fs_each_key (path, tree->linked)
    fs_find_marked(path, linked, found);
}

void fs_tree_remove_instrumented(struct fs_tree *tree) {
  json_t *found = find_instrumented(tree, "");
  if (tree->compiled == FS_COUNTING_OBJECTS)
    find_counters_of_llvm(tree, found);
  fs_each_key (path, found) {
    fs_add_key(tree->built, path);
    fs_remove_built(tree->built, path);
    fs_append(&tree->stale, fs_sprintf("%s", path));
  }
}

void fs_tree_mark_all_stale(struct fs_tree *tree) {
  fs_each_key (path, tree->linked)
    fs_append(&tree->stale, path);
}

const char *fs_link_of_counts(const char *entry) {
  char *link = fs_sprintf("%s", fs_libtool_program(fs_base_name(entry)));
  for (char *dot = link + strlen(link); dot-- > link;)
    if (*dot == '.' && strspn(dot + 1, "0123456789abcdef") == HASH_DIGITS) {
      dot[1 + HASH_DIGITS] = 0;
      break;
    }
  return link;
}

const char *fs_name_of_link(const char *link) {
  const char *dot = strrchr(link, '.');
  return dot ? fs_sprintf("%.*s", (int)(dot - link), link) : link;
}

void fs_tree_find_linked(struct fs_tree *tree) {
  json_t *found = find_instrumented(tree, FS_INSTRUMENTED_MARK);
  fs_each_key (path, found)
    if (!json_object_get(tree->linked, path))
      fs_put(tree->linked, path, fs_link_of_counts(fs_json_text(found, path)));
}

fs_snapshot fs_tree_snapshot(const struct fs_tree *tree) {
  struct fs_strings present = {0}; /* a workload may make a copy once, or fail before it does */
  fs_each_string (path, tree->ran.items)
    if (*fs_file_stamp(path))
      fs_append(&present, path);
  return fs_take_snapshot(tree->store, present.items);
}

int64_t fs_tree_code_bytes(const struct fs_tree *tree, const fs_snapshot *snapshot) {
  int64_t bytes = 0;
  json_t *counted = fs_new_map();
  fs_each (file, *snapshot) {
    const char *link = fs_json_text(tree->linked, file->place);
    bytes += json_object_get(counted, link) ? 0 : file->code_bytes;
    fs_add_key(counted, link);
  }
  return bytes;
}

/* With what stands for it, so that the build writes it again. */
static void remove_file(const struct fs_tree *tree, const char *path) {
  if (!json_object_get(tree->built, path))
    return;
  fs_remove_built(tree->built, path);
  fs_each_string (stand_in, fs_libtool_stand_ins(path).items) {
    fs_add_key(tree->built, stand_in);
    fs_remove_built(tree->built, stand_in);
  }
}

static void remove_objects(const struct fs_tree *tree) {
  fs_each_key (path, tree->objects)
    remove_file(tree, path);
}

/* ---- Taking and leaving the tree ---- */

static void leave_tree(int status, void *context) {
  struct fs_tree *tree = context;
  if (tree->finished)
    return;
  /* A linker may outlive the make that was interrupted, and write its file after we have looked. */
  if (status)
    fs_end_children((fs_ids){0});
  fs_tree_remove_instrumented(tree);
  if (tree->compiled == FS_COUNTING_OBJECTS)
    remove_objects(tree);
  fs_each_string (path, tree->absent.items)
    remove_file(tree, path);
  if (!fs_put_back(&tree->restored, tree->built)) {
    fs_each (file, tree->restored)
      fs_error("a copy of '%s' is kept as '%s'", file->place, file->copy);
    _exit(EXIT_FAILURE); /* before the scratch directories are removed */
  }
  fs_each_string (path, tree->stale.items)
    if (access(path, F_OK))
      remove_file(tree, path);
  if (status && tree->builds)
    fprintf(stderr, "funcspec: %s%s\n",
            tree->restored.count ? "the files of a working build are in place"
                                 : "the tree holds no instrumented file",
            tree->instrumented ? "; build again, since a copy that the build installed elsewhere "
                                 "would be instrumented"
                               : "");
}

/* The directories above are locked for sharing, so that a training there waits its turn as well. A
 * lock ends with the process. A file system that has no locks is used without. */
static void lock_tree(void) {
  int kind = LOCK_EX;
  for (const char *path = fs_real_path("."); path && !fs_equal(path, "/");
       path = fs_parent_directory(path), kind = LOCK_SH) {
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0 && flock(directory, kind | LOCK_NB) && errno == EWOULDBLOCK)
      fs_die("another `funcspec train` or `tune` is at work in '%s'; wait for it to end", path);
  }
}

/* Some file systems round times down. */
static time_t file_time_now(void) {
  return time(NULL) - 2;
}

void fs_tree_open(struct fs_tree *tree) {
  fs_start_supervising();
  lock_tree();
  tree->store = fs_scratch_directory();
  tree->counts = fs_scratch_directory();
  tree->build = tree->build ? tree->build : "make";
  tree->built = json_object();
  tree->objects = json_object();
  tree->outputs = json_object();
  tree->linked = json_object();
  tree->started = file_time_now();
  const char *options = getenv("FUNCSPEC_OPTIONS");
  tree->given_options = fs_sprintf("%s", options ? options : "");

  tree->log = fs_enter_build_environment();
  on_exit(leave_tree, tree);        /* so it runs before the scratch directories go */
  setenv("CCACHE_DISABLE", "1", 1); /* a cached object would not be logged */
  unsetenv("FUNCSPEC_PROFILE");
  setenv("LLVM_PROFILE_FILE", fs_sprintf("%s/%%m.profraw", tree->counts), 1);
}

/* ---- Building ---- */

void fs_fail_step(const char *message) {
  fputs(fs_step_output(), stderr);
  fs_die("%s", message);
}

static int run_command(struct fs_tree *tree, const char *command) {
  double began = fs_cpu_seconds();
  int status = fs_run_step(fs_in_shell(command));
  tree->build_seconds += fs_cpu_seconds() - began;
  return status;
}

/* The first clean may fail, in a tree that is not yet configured and so has nothing to clean. */
static void run_clean(struct fs_tree *tree, bool may_fail) {
  int status = tree->clean ? run_command(tree, tree->clean) : 0;
  if (may_fail ? status == FS_STATUS_NOT_FOUND : status)
    fs_fail_step(fs_sprintf("cleaning, `%s`, failed with status %d", tree->clean, status));
}

void fs_tree_clean(struct fs_tree *tree) {
  enum { MOST_WATCHED = 4096 }; /* half of what Linux allows at the least */
  run_clean(tree, true);
  fs_each_file (file, ".")
    if (tree->old_objects.count < MOST_WATCHED && fs_matches(file.path, "*.[oa]"))
      fs_append(&tree->old_objects, fs_sprintf("%s", file.path + strlen("./")));
}

/* Of the old objects that the first build has read, those that it has not written. */
static void warn_of_old_objects(fs_watch watch) {
  struct fs_strings used = {0};
  fs_each (file, watch)
    if (file->opened && !file->changed)
      fs_append(&used, file->path);
  if (used.count)
    fs_warn("the build uses '%s'%s without compiling it, so training cannot speed that up; unless "
            "it is prebuilt, give a --clean that removes it",
            used.items[0], used.count > 1 ? fs_sprintf(" and %u more", used.count - 1) : "");
}

static void set_options(const struct fs_tree *tree, const char *directory,
                        const char *const *overrides) {
  const char *use = directory ? fs_option_word(fs_sprintf("use=%s", directory)) : "";
  setenv("FUNCSPEC_OPTIONS",
         fs_sprintf("%s %s %s", use, tree->given_options, fs_join(overrides, fs_option_word, " ")),
         1);
  setenv(FS_TRAINING, fs_join(overrides, NULL, "\n"), 1);
}

static void prepare_objects(struct fs_tree *tree, enum fs_objects objects) {
  tree->compiles += objects != tree->compiled || !tree->expected;
  if (objects == tree->compiled)
    return;
  if (tree->expected)
    run_clean(tree, false);
  remove_objects(tree);
  fs_tree_mark_all_stale(tree);
  tree->compiled = objects;
  tree->compiling_since = file_time_now();
  if (objects == FS_COUNTING_OBJECTS)
    setenv(FS_CLANG_COUNTS, tree->counts, 1);
  else
    unsetenv(FS_CLANG_COUNTS);
}

const char *fs_tree_first_missing(const struct fs_tree *tree) {
  fs_each_key (path, tree->expected)
    if (access(path, F_OK))
      return path;
  return NULL;
}

static const char *run_build(struct fs_tree *tree) {
  tree->builds++;
  fs_watch watch = fs_begin_watch(tree->old_objects.items);
  tree->old_objects = (struct fs_strings){0};
  int status = run_command(tree, tree->build);
  fs_end_watch(watch);
  warn_of_old_objects(watch);
  tree->totals = read_log(tree);
  /* What programs count while they run as a part of the build is no part of the workload. */
  fs_empty_scratch(tree->counts);
  return status ? fs_sprintf("the build failed with status %d", status) : NULL;
}

const char *fs_tree_build(struct fs_tree *tree, enum fs_objects objects, const char *directory,
                          const char *const *overrides) {
  set_options(tree, directory, overrides);
  prepare_objects(tree, objects);
  fs_each_string (path, tree->ran.items)
    remove_file(tree, path);
  fs_each_string (path, tree->stale.items)
    remove_file(tree, path);
  tree->stale = (struct fs_strings){0};

  const char *fault = run_build(tree);
  if (!fault && fs_tree_first_missing(tree) && tree->clean) {
    run_clean(tree, false);
    fault = run_build(tree);
  }
  if (!fault && fs_tree_first_missing(tree))
    fault = fs_sprintf("the build did not link '%s' again once it was removed; give a --build that "
                       "does%s",
                       fs_relative(fs_tree_first_missing(tree)), tree->clean ? "" : ", or --clean");
  return fault;
}
