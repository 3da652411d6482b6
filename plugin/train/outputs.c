#include "plugin/train/outputs.h"

#include "plugin/measure/snapshot.h"
#include "plugin/measure/step.h"

#include <sys/stat.h>

static bool is_standard_output(const char *name) {
  return fs_equal(name, "-");
}

/* Standard error is where programs tell of their progress and their time, so it is kept apart. */
static int run_apart(const char *const *command, const char *printed) {
  struct fs_strings whole = {0};
  fs_append_all(&whole, FS_LIST("/bin/sh", "-c", "exec \"$@\" > \"$0\"", printed));
  fs_append_all(&whole, command);
  return fs_try_step(whole.items);
}

/* Runs every command, and fills in the digests. Returns the first status that is not 0. */
static int run_all(const struct fs_outputs *outputs, uint64_t *digests) {
  static const char *printed;
  if (!printed)
    printed = fs_scratch_file();
  for (size_t i = 0; i < outputs->workload->count; i++) {
    int status = run_apart(outputs->workload->commands[i], printed);
    if (status)
      return status;
    for (const char *const *name = outputs->compared.items; name && *name; name++)
      *digests++ = fs_file_digest(is_standard_output(*name) ? printed : *name);
  }
  return 0;
}

static int64_t changed_at(const char *path) {
  struct stat status;
  return stat(path, &status) ? 0 : status.st_ctim.tv_sec * 1000000000LL + status.st_ctim.tv_nsec;
}

/* A file that an earlier build's run left must not pass for this one's. */
static const char *run_and_write(const struct fs_outputs *outputs, uint64_t *digests) {
  const struct fs_strings *files = &outputs->compared;
  int64_t *before = fs_allocate(files->count, sizeof *before);
  for (size_t i = 0; i < files->count; i++)
    before[i] = changed_at(files->items[i]);
  int status = run_all(outputs, digests);
  if (status)
    return fs_sprintf("the workload failed with status %d", status);
  for (size_t i = 0; i < files->count; i++)
    if (!is_standard_output(files->items[i]) && changed_at(files->items[i]) == before[i])
      return fs_sprintf("the workload did not write '%s'", files->items[i]);
  return NULL;
}

static uint64_t *new_digests(const struct fs_outputs *outputs) {
  return fs_allocate(outputs->workload->count * outputs->compared.count, sizeof(uint64_t));
}

/* `standard output`, a quoted name, or null. */
static const char *first_difference(const struct fs_outputs *outputs, const uint64_t *digests) {
  size_t files = outputs->compared.count;
  for (size_t i = 0; i < outputs->workload->count * files; i++) {
    const char *name = outputs->compared.items[i % files];
    if (digests[i] != outputs->digests[i])
      return is_standard_output(name) ? "standard output" : fs_sprintf("'%s'", name);
  }
  return NULL;
}

void fs_record_outputs(struct fs_outputs *outputs) {
  outputs->digests = new_digests(outputs);
  const char *fault = run_and_write(outputs, outputs->digests);
  if (fault) {
    fs_show_step_output();
    fs_die("with no specialization, %s", fault);
  }
  uint64_t *again = new_digests(outputs);
  if (outputs->compared.count && run_all(outputs, again)) {
    fs_show_step_output();
    fs_die("the workload fails when it is repeated, so it cannot be measured");
  }
  const char *difference = first_difference(outputs, again);
  if (difference)
    fs_die("%s differs between two runs of the same build; name the files that should not with "
           "--compare FILE, or give --no-compare",
           difference);
}

const char *fs_check_outputs(const struct fs_outputs *outputs) {
  uint64_t *digests = new_digests(outputs);
  const char *fault = run_and_write(outputs, digests);
  const char *difference = fault ? NULL : first_difference(outputs, digests);
  return difference ? fs_sprintf("%s is not the plain build's", difference) : fault;
}
