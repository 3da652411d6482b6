#include "plugin/train/directory.h"

#include "lto/options.h"
#include "plugin/measure/meter.h"
#include "plugin/measure/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_LINE "# Written by `funcspec train`."

static void remove_if_empty(int status, void *directory) {
  (void)status;
  rmdir(directory);
}

void fs_claim_directory(const char *directory) {
  if (!fs_is_directory(directory))
    on_exit(remove_if_empty, fs_sprintf("%s", directory));
  fs_make_directory(directory);
  const char *options = fs_read_file(fs_sprintf("%s/" FS_TRAINED_OPTIONS, directory));
  if (fs_list_directory(directory).count && !(options && strstr(options, FIRST_LINE)))
    fs_die("'%s' holds files that `funcspec train` did not write; name another with --output",
           directory);
}

static void keep_file(const char *directory, const char *name, const char *from) {
  const char *to = fs_sprintf("%s/%s", directory, name);
  if (!from)
    unlink(to);
  else if (!fs_copy_file(from, to))
    exit(EXIT_FAILURE);
}

void fs_write_recipe(const char *directory, const struct fs_recipe *recipe) {
  struct fs_text text;
  fs_text_open(&text);
  fputs(FIRST_LINE " Build with: funcspec run use=DIRECTORY -- make\n", text.out);
  if (recipe->profile)
    fputs("profile-use=" FS_TRAINED_PROFILE "\n", text.out);
  for (size_t i = 0; i < recipe->options.count; i++)
    fprintf(text.out, "%s\n", recipe->options.items[i]);
  fs_make_directory(directory); /* a thorough clean may have removed it */
  fs_write_file(fs_sprintf("%s/" FS_TRAINED_OPTIONS, directory), fs_text_close(&text));
  keep_file(directory, FS_TRAINED_PROFILE, recipe->profile);
  keep_file(directory, FS_TRAINED_CLANG_PROFILE, recipe->clang_profile);
}

void fs_write_findings(const char *directory, const char *summary, json_t *reports) {
  enum { DIGITS = 6 };
  fs_write_file(fs_sprintf("%s/summary.txt", directory), summary);
  const char *folder = fs_sprintf("%s/" FS_TRAINED_REPORTS, directory), *name;
  fs_make_directory(folder);
  struct fs_strings earlier = fs_list_directory(folder);
  for (size_t i = 0; i < earlier.count; i++)
    if (fs_ends_with(earlier.items[i], ".json"))
      unlink(earlier.items[i]);
  json_t *report;
  json_object_foreach (reports, name, report) {
    char *text = fs_keep(json_dumps(report, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS)));
    fs_write_file(fs_sprintf("%s/%s.json", folder, name), fs_sprintf("%s\n", text));
  }
}

void fs_empty_directory(const char *directory) {
  struct fs_strings files = fs_list_directory(directory);
  for (size_t i = 0; i < files.count; i++)
    unlink(files.items[i]);
}
