#include "plugin/train/prepared.h"

#include "plugin/support/run_log.h"

#include <stdlib.h>
#include <unistd.h>

static const char *index_in(const char *directory) {
  return fs_sprintf("%s/candidates.json", directory);
}

const char *fs_claim_store(const char *directory) {
  fs_make_directory(directory);
  if (fs_list_directory(directory).count && access(index_in(directory), F_OK))
    fs_die("'%s' holds files that `funcspec train --prepare` did not write", directory);
  fs_empty_directory(directory);
  fs_write_file(index_in(directory), "");
  return fs_keep(realpath(directory, NULL));
}

static json_t *pack_strings(const struct fs_strings *strings) {
  json_t *array = json_array();
  for (size_t i = 0; i < strings->count; i++)
    json_array_append_new(array, json_string_nocheck(strings->items[i]));
  return array;
}

/* What both sittings must agree on. */
static json_t *pack_terms(const struct fs_training *training) {
  return json_pack("{ss ss so sb}", "release", FUNCSPEC_VERSION, "tree",
                   (char *)fs_keep(realpath(".", NULL)), "options",
                   pack_strings(&training->options), "pgo", training->pgo);
}

/* ---- Saving ---- */

static const char *stored_name(const char *path) {
  return path ? fs_base_name(path) : NULL;
}

static json_t *pack_candidate(const struct fs_candidate *candidate) {
  const struct fs_entrant *entrant = candidate->entrant;
  const struct fs_recipe *recipe = &candidate->recipe;
  json_t *files = json_array();
  for (size_t i = 0; i < entrant->files.count; i++) {
    const struct fs_saved_file *file = &entrant->files.files[i];
    json_array_append_new(files, json_pack("{ss ss sI sI}", "place", file->place, "copy",
                                           stored_name(file->copy), "code_bytes",
                                           (json_int_t)file->code_bytes, "digest",
                                           (json_int_t)file->digest));
  }
  return json_pack("{ss ss* sI so so ss* ss* sO* sO*}", "name", entrant->name, "fault",
                   entrant->fault, "clones", (json_int_t)entrant->clones, "files", files, "options",
                   pack_strings(&recipe->options), "profile", stored_name(recipe->profile),
                   "clang_profile", stored_name(recipe->clang_profile), "reports",
                   candidate->reports, "counts", candidate->counts);
}

void fs_save_candidates(const struct fs_training *training) {
  const struct fs_tree *tree = &training->tree;
  json_t *candidates = json_array();
  for (size_t i = 0; i < training->count; i++)
    json_array_append_new(candidates, pack_candidate(&training->candidates[i]));
  json_t *index = json_pack("{so sO sO sO so so}", "terms", pack_terms(training), "objects",
                            tree->objects, "linked", tree->linked, "expected", tree->expected,
                            "ran", pack_strings(&tree->ran), "candidates", candidates);
  char *text = json_dumps(index, JSON_COMPACT);
  json_decref(index);
  if (!text)
    fs_die("cannot save the candidates, since a path or an option is not UTF-8");
  fs_write_file(index_in(tree->store), fs_keep(text));
}

/* ---- Loading ---- */

static struct fs_strings unpack_strings(const json_t *array) {
  struct fs_strings strings = {0};
  size_t i;
  const json_t *item;
  json_array_foreach (array, i, item)
    if (json_is_string(item))
      fs_append(&strings, json_string_value(item));
  return strings;
}

static const char *stored_path(const char *directory, const json_t *object, const char *key) {
  const char *name = fs_json_text(object, key);
  return *name ? fs_sprintf("%s/%s", directory, name) : NULL;
}

static struct fs_snapshot unpack_files(const char *directory, const json_t *files) {
  struct fs_snapshot snapshot = {fs_allocate(json_array_size(files), sizeof *snapshot.files),
                                 json_array_size(files)};
  for (size_t i = 0; i < snapshot.count; i++) {
    const json_t *packed = json_array_get(files, i);
    struct fs_saved_file file = {fs_json_text(packed, "place"),
                                 stored_path(directory, packed, "copy"),
                                 fs_json_count(packed, "code_bytes"),
                                 (uint64_t)json_integer_value(json_object_get(packed, "digest"))};
    if (!file.copy || fs_file_digest(file.copy) != file.digest)
      fs_die("the copy of '%s' in '%s' is lost or damaged; prepare again", file.place, directory);
    snapshot.files[i] = file;
  }
  return snapshot;
}

static void check_again(struct fs_training *training, struct fs_entrant *entrant) {
  if (!fs_put_in_place(&entrant->files))
    exit(EXIT_FAILURE);
  fs_check_candidate(training, entrant);
}

static void load_candidate(struct fs_training *training, const char *directory,
                           const json_t *packed) {
  struct fs_entrant entrant = {.name = fs_json_text(packed, "name"),
                               .files = unpack_files(directory, json_object_get(packed, "files")),
                               .clones = fs_json_count(packed, "clones"),
                               .fault = json_string_value(json_object_get(packed, "fault"))};
  entrant.code_bytes = fs_tree_code_bytes(&training->tree, &entrant.files);
  if (!entrant.fault)
    check_again(training, &entrant);
  struct fs_recipe recipe = {unpack_strings(json_object_get(packed, "options")),
                             stored_path(directory, packed, "profile"),
                             stored_path(directory, packed, "clang_profile")};
  fs_enter_candidate(training,
                     (struct fs_candidate){NULL, recipe, json_object_get(packed, "reports"),
                                           json_object_get(packed, "counts")},
                     entrant);
}

void fs_load_candidates(struct fs_training *training, const char *directory) {
  static json_t *index; /* the candidates point into it until the end */
  index = json_load_file(index_in(directory), 0, NULL);
  const json_t *candidates = json_object_get(index, "candidates");
  if (!json_array_size(candidates) || json_array_size(candidates) > FS_MOST_CANDIDATES)
    fs_die("'%s' holds no finished `funcspec train --prepare`", directory);
  json_t *terms = pack_terms(training);
  if (!json_equal(terms, json_object_get(index, "terms")))
    fs_die("'%s' was prepared with other options, another --pgo, in another directory or by "
           "another release; repeat its command with --resume for --prepare",
           directory);
  json_decref(terms);

  struct fs_tree *tree = &training->tree;
  json_object_update(tree->objects, json_object_get(index, "objects"));
  json_object_update(tree->linked, json_object_get(index, "linked"));
  tree->expected = json_object_get(index, "expected");
  tree->ran = unpack_strings(json_object_get(index, "ran"));
  tree->compiled = FS_UNKNOWN_OBJECTS; /* the tree may have been built since */
  for (size_t i = 0; i < json_array_size(candidates); i++)
    load_candidate(training, directory, json_array_get(candidates, i));
}
