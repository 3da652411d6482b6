/* funcspec-parallel: a DTLTO distributor that leaves all scheduling to GNU parallel. Its last
 * argument is the list of jobs, and those before it are options of parallel. */
#include "plugin/driver/support/process.h"
#include "plugin/driver/support/support.h"

#include <jansson.h>
#include <stdlib.h>

/* Returns false unless `words` is an array of strings. */
static bool write_quoted(FILE *out, const json_t *words) {
  const json_t *word;
  size_t i;
  json_array_foreach (words, i, word) {
    if (!json_is_string(word))
      return false;
    fputs(" '", out);
    for (const char *c = json_string_value(word); *c; c++)
      if (*c == '\'')
        fputs("'\\''", out);
      else
        fputc(*c, out);
    fputc('\'', out);
  }
  return json_is_array(words);
}

/* One shell command for each job, each ending in a zero byte. */
static const char *write_commands(const char *list_path) {
  json_error_t error;
  json_t *list = json_load_file(list_path, 0, &error), *job;
  if (!list)
    fs_die("cannot read the jobs in '%s': %s", list_path, error.text);
  const char *path = fs_scratch_file();
  FILE *out = fopen(path, "w");
  bool good = json_is_array(json_object_get(list, "jobs"));
  size_t i;
  json_array_foreach (json_object_get(list, "jobs"), i, job)
    good = good && out &&
           write_quoted(out, json_object_get(json_object_get(list, "common"), "args")) &&
           write_quoted(out, json_object_get(job, "args")) && fputc(0, out) != EOF;
  if (!out || fclose(out))
    fs_die("cannot write the commands to a temporary file");
  if (!good)
    fs_die("'%s' is no list of DTLTO jobs", list_path);
  json_decref(list);
  return path;
}

int main(int argc, char **argv) {
  if (argc < 2 || argv[argc - 1][0] == '-') {
    fputs("usage: funcspec-parallel [OPTION OF GNU PARALLEL]... JOBS.json\n", stderr);
    return 2;
  }
  struct fs_strings command = {0};
  fs_append(&command, fs_find_program("parallel"));
  if (!command.items[0])
    fs_die("cannot find GNU parallel; install the package parallel");
  /* After a failure it waits for the running jobs, so that none writes once the link has ended. */
  fs_append_all(&command, FS_LIST("--halt", "soon,fail=1", "--null"));
  for (int i = 1; i < argc - 1; i++)
    fs_append(&command, argv[i]);
  fs_append_all(&command, FS_LIST("--arg-file", write_commands(argv[argc - 1])));
  setenv("PARALLEL_SHELL", "/bin/sh", 1);
  return fs_spawn(command.items, NULL);
}
