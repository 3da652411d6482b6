#include "plugin/measure/workload.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool is_printed(const struct fs_output *output) {
  return fs_equal(output->name, FS_STANDARD_OUTPUT);
}

/* All but the directories at or below `path`. Only the link that the user named is followed. */
static void list_files(const char *path, bool named, struct fs_strings *files) {
  struct stat status;
  if ((named ? stat : lstat)(path, &status))
    return;
  if (!S_ISDIR(status.st_mode))
    fs_append(files, path);
  else
    fs_each_string (entry, fs_list_directory(path))
      list_files(entry, false, files);
}

static const char *const *files_of(const struct fs_output *output) {
  struct fs_strings files = {0};
  if (!is_printed(output))
    list_files(output->name, true, &files);
  return files.items;
}

struct fs_outputs fs_begin_outputs(const struct fs_strings *names) {
  enum { CLOCK_TICK_MICROSECONDS = 10000 };
  struct fs_outputs outputs = {.stamps = json_object()};
  fs_each_string (name, names->items)
    fs_add(outputs.each, {.name = name, .digest = FS_EMPTY_DIGEST});
  fs_each (output, outputs.each)
    fs_each_string (path, files_of(output))
      fs_put(outputs.stamps, path, fs_file_stamp(path));
  if (json_object_size(outputs.stamps)) /* so that a file written again gets another stamp */
    usleep(CLOCK_TICK_MICROSECONDS);
  return outputs;
}

void fs_add_printed(struct fs_outputs *outputs, const char *data, size_t size) {
  fs_each (output, outputs->each)
    if (is_printed(output)) {
      output->digest = fs_digest(output->digest, data, size);
      output->bytes += (int64_t)size;
    }
}

static void add_text(struct fs_output *output, const char *text) {
  output->digest = fs_digest(output->digest, text, strlen(text) + 1);
}

static void add_file(struct fs_output *output, const char *path, const char *stamp_before) {
  char target[PATH_MAX] = {0};
  if (readlink(path, target, sizeof target - 1) > 0)
    add_text(output, fs_sprintf("%s -> %s", path, target));
  struct stat status;
  if (stat(path, &status) || !S_ISREG(status.st_mode) ||
      fs_equal(fs_file_stamp(path), stamp_before))
    return;
  uint64_t digest = fs_file_digest(path);
  if (!digest)
    output->unreadable = path;
  add_text(output, fs_sprintf("%s %jx", path, (uintmax_t)digest));
  output->bytes += status.st_size;
  output->written = true;
}

void fs_add_written(struct fs_outputs *outputs) {
  fs_each (output, outputs->each)
    fs_each_string (path, files_of(output))
      add_file(output, path, fs_json_text(outputs->stamps, path));
}

const char *fs_end_outputs(struct fs_outputs *outputs) {
  json_decref(outputs->stamps);
  outputs->stamps = NULL;
  fs_each (output, outputs->each) {
    if (output->unreadable)
      return fs_sprintf("'%s' cannot be read", fs_relative(output->unreadable));
    if (!is_printed(output) && !output->written)
      return fs_sprintf("the workload did not write %s", fs_output_title(output));
  }
  return NULL;
}

const char *fs_output_title(const struct fs_output *output) {
  return is_printed(output) ? "standard output" : fs_sprintf("'%s'", fs_relative(output->name));
}

const struct fs_output *fs_first_difference(const struct fs_outputs *a,
                                            const struct fs_outputs *b) {
  for (size_t i = 0; i < a->each.count; i++)
    if (a->each.at[i].digest != b->each.at[i].digest)
      return &a->each.at[i];
  return NULL;
}
