#include "plugin/train/training.h"

#define INDEX "candidates.json"
#define INDEX_MARK "{\"terms\":{\"release\":"

void fs_check_prepared_directory(const char *directory) {
  fs_check_destination(directory, INDEX, INDEX_MARK);
}

/* A copy in which `convert` has changed each string and each key, since a path may hold any bytes.
 */
static json_t *with_strings(json_t *value, char *(*convert)(const char *text)) {
  if (json_is_string(value))
    return json_string_nocheck(convert(json_string_value(value)));
  if (!json_is_object(value) && !json_is_array(value))
    return json_incref(value);
  json_t *copy = json_is_object(value) ? json_object() : json_array();
  fs_each_key (key, value)
    json_object_set_new_nocheck(copy, convert(key),
                                with_strings(json_object_get(value, key), convert));
  fs_each_item (item, value)
    json_array_append_new(copy, with_strings(item, convert));
  return copy;
}

static json_t *text_or_null(const char *text) {
  return text ? json_string_nocheck(text) : NULL;
}

/* What --prepare and --resume must agree on. */
static json_t *pack_terms(const struct fs_training *training) {
  return json_pack("{ss si so so sb}", "release", FUNCSPEC_VERSION, "format", 2, "tree",
                   text_or_null(fs_real_path(".")), "options", text_or_null(training->lines), "pgo",
                   training->pgo);
}

/* ---- Saving ---- */

static json_t *stored_name(const char *path) {
  return path ? json_string(fs_base_name(path)) : NULL;
}

static json_t *pack_candidate(const struct fs_candidate *candidate) {
  const struct fs_variant *variant = candidate->variant;
  const struct fs_recipe *recipe = &candidate->recipe;
  json_t *files = json_array();
  fs_each (file, variant->files)
    json_array_append_new(files, json_pack("{so so sI sI}", "place", text_or_null(file->place),
                                           "copy", stored_name(file->copy), "code_bytes",
                                           (json_int_t)file->code_bytes, "digest",
                                           (json_int_t)file->digest));
  return json_pack("{ss so* sI so si so so* so* so* sO*}", "name", variant->name, "fault",
                   text_or_null(variant->fault), "clones", (json_int_t)variant->clones, "files",
                   files, "objects", (int)candidate->objects, "lines", text_or_null(recipe->lines),
                   "found", text_or_null(recipe->found), "profile", stored_name(recipe->profile),
                   "clang_profile", stored_name(recipe->clang_profile), "reports",
                   candidate->reports);
}

void fs_save_candidates(const struct fs_training *training, const char *directory) {
  const struct fs_tree *tree = &training->experiment.tree;
  json_t *candidates = json_array(), *ran = json_array();
  for (size_t i = 0; i < training->count; i++)
    json_array_append_new(candidates, pack_candidate(&training->candidates[i]));
  fs_each_string (path, tree->ran.items)
    json_array_append_new(ran, text_or_null(path));
  json_t *index = json_pack("{so si sO sO sO so so}", "terms", pack_terms(training), "compiled",
                            (int)tree->compiled, "objects", tree->objects, "linked", tree->linked,
                            "expected", tree->expected, "ran", ran, "candidates", candidates);
  json_t *escaped = fs_keep(with_strings(fs_keep(index), fs_escape_path));
  fs_write_file(fs_sprintf("%s/" INDEX, tree->store), fs_keep(json_dumps(escaped, JSON_COMPACT)));
  fs_publish(tree->store, directory, NULL);
}

/* ---- Loading ---- */

/* The file is copied, since the directory may lie where a clean removes it. */
static const char *fetch(const struct fs_tree *tree, const char *directory, const json_t *object,
                         const char *key) {
  const char *name = fs_base_name(fs_json_text(object, key));
  if (!*name)
    return NULL;
  const char *copy = fs_sprintf("%s/prepared-%s", tree->store, name);
  fs_copy_to_scratch(fs_sprintf("%s/%s", directory, name), copy);
  return copy;
}

static fs_snapshot unpack_files(const struct fs_tree *tree, const char *directory,
                                const json_t *files) {
  fs_snapshot snapshot = {0};
  fs_each_item (packed, files) {
    struct fs_saved_file file = {
        fs_json_text(packed, "place"), fetch(tree, directory, packed, "copy"),
        fs_json_count(packed, "code_bytes"),
        .digest = (uint64_t)json_integer_value(json_object_get(packed, "digest"))};
    if (!file.copy || fs_file_digest(file.copy) != file.digest)
      fs_die("the copy of '%s' in '%s' is damaged; prepare again", file.place, directory);
    fs_add(snapshot, file);
  }
  return snapshot;
}

static const char *optional_text(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

static void load_candidate(struct fs_training *training, const char *directory,
                           const json_t *packed) {
  const struct fs_tree *tree = &training->experiment.tree;
  struct fs_variant variant = {
      fs_json_text(packed, "name"), unpack_files(tree, directory, json_object_get(packed, "files")),
      fs_json_count(packed, "clones"), .fault = optional_text(packed, "fault")};
  if (!variant.fault) {
    fs_put_in_place(&variant.files, tree->built);
    fs_check_variant(&training->experiment, &variant);
  }
  struct fs_candidate candidate = {
      .recipe = {fs_json_text(packed, "lines"), optional_text(packed, "found"),
                 fetch(tree, directory, packed, "profile"),
                 fetch(tree, directory, packed, "clang_profile")},
      .objects = fs_json_count(packed, "objects") & (FS_DEFERRED_OBJECTS | FS_PGO_OBJECTS),
      .reports = json_object_get(packed, "reports")};
  fs_enter_candidate(training, candidate, variant, false);
}

/* The source may have changed since, so the candidates' files are never left in the tree. If the
 * last build does not come to replace them, the tree gets back what it has now. */
static void load_tree(struct fs_tree *tree, const json_t *index) {
  json_object_update(tree->objects, json_object_get(index, "objects"));
  json_object_update(tree->linked, json_object_get(index, "linked"));
  json_object_update(tree->built, tree->objects);
  json_object_update(tree->built, tree->linked);
  tree->expected = json_object_get(index, "expected");
  tree->compiled = (enum fs_objects)fs_json_count(index, "compiled");
  fs_each_key (path, tree->objects)
    if (*fs_file_stamp(path) && !fs_equal(fs_file_stamp(path), fs_json_text(tree->objects, path)))
      tree->compiled = FS_UNKNOWN_OBJECTS;

  fs_each_entry (entry, index, "ran") {
    const char *path = json_string_value(entry);
    if (path)
      fs_append(&tree->ran, path);
    if (path && !*fs_file_stamp(path))
      fs_append(&tree->absent, path);
  }
  tree->restored = fs_tree_snapshot(tree);
}

void fs_load_candidates(struct fs_training *training, const char *directory) {
  static json_t *index; /* the candidates point into it until the end */
  json_t *escaped = json_load_file(fs_sprintf("%s/" INDEX, directory), 0, NULL);
  index = with_strings(escaped, fs_unescape_path);
  json_decref(escaped);
  const json_t *candidates = json_object_get(index, "candidates");
  if (!json_array_size(candidates) || json_array_size(candidates) >= FS_MOST_CANDIDATES)
    fs_die("'%s' holds no finished `funcspec train --prepare`", directory);
  if (!json_equal(fs_keep(pack_terms(training)), json_object_get(index, "terms")))
    fs_die("'%s' was prepared with other options, another --pgo, in another directory or by "
           "another release; repeat its command with --resume for --prepare",
           directory);
  load_tree(&training->experiment.tree, index);
  fs_each_item (packed, candidates)
    load_candidate(training, directory, packed);
}
