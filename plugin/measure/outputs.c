#include "plugin/measure/outputs.h"

#include "plugin/support/files.h"
#include "plugin/support/run_log.h"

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
  if (!S_ISDIR(status.st_mode)) {
    fs_append(files, path);
    return;
  }
  struct fs_strings entries = fs_list_directory(path);
  for (size_t i = 0; i < entries.count; i++)
    list_files(entries.items[i], false, files);
}

static struct fs_strings files_of(const struct fs_output *output) {
  struct fs_strings files = {0};
  if (!is_printed(output))
    list_files(output->name, true, &files);
  return files;
}

struct fs_outputs fs_begin_outputs(const struct fs_strings *names) {
  enum { CLOCK_TICK_MICROSECONDS = 10000 };
  struct fs_outputs outputs = {fs_allocate(names->count, sizeof *outputs.each), names->count,
                               json_object()};
  for (size_t i = 0; i < names->count; i++) {
    outputs.each[i] = (struct fs_output){.name = names->items[i], .digest = FS_EMPTY_HASH};
    struct fs_strings files = files_of(&outputs.each[i]);
    for (size_t at = 0; at < files.count; at++)
      json_object_set_new_nocheck(outputs.stamps, files.items[at],
                                  json_string(fs_file_stamp(files.items[at])));
  }
  if (json_object_size(outputs.stamps)) /* so that a file written again gets another stamp */
    usleep(CLOCK_TICK_MICROSECONDS);
  return outputs;
}

void fs_add_printed(struct fs_outputs *outputs, const char *data, size_t size) {
  for (struct fs_output *output = outputs->each; output < outputs->each + outputs->count; output++)
    if (is_printed(output)) {
      output->digest = fs_hash_more(output->digest, data, size);
      output->bytes += (int64_t)size;
    }
}

static void add_text(struct fs_output *output, const char *text) {
  output->digest = fs_hash_more(output->digest, text, strlen(text) + 1);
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
  for (size_t i = 0; i < outputs->count; i++) {
    struct fs_strings files = files_of(&outputs->each[i]);
    for (size_t at = 0; at < files.count; at++)
      add_file(&outputs->each[i], files.items[at], fs_json_text(outputs->stamps, files.items[at]));
  }
}

const char *fs_end_outputs(struct fs_outputs *outputs) {
  json_decref(outputs->stamps);
  outputs->stamps = NULL;
  for (struct fs_output *output = outputs->each; output < outputs->each + outputs->count;
       output++) {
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
  for (size_t i = 0; i < a->count; i++)
    if (a->each[i].digest != b->each[i].digest)
      return &a->each[i];
  return NULL;
}
