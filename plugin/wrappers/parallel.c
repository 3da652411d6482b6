/* funcspec-parallel: a DTLTO distributor that leaves all scheduling to GNU parallel. Its last
 * argument is the list of jobs, and those before it are options of parallel.
 *
 * If those name other machines, no file is taken to be shared. Each job then becomes a folder of
 * links to its inputs, which parallel sends, and its outputs come back beside the folder. So a
 * worker touches nothing outside its working directory, whatever paths the link has used. */
#include "plugin/support/owned.h"
#include "plugin/support/process.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Rounds of parallel, for jobs whose worker went away before their outputs had come back. */
enum { MOST_ROUNDS = 3 };

struct job {
  struct fs_strings command, inputs, outputs;
  const char *folder; /* that holds the job's files; null until they are packed */
};

typedef fs_vec(struct job) job_list;

/* Returns false unless `words` is an array of strings, or is missing and `optional`. */
static bool append_words(struct fs_strings *list, const json_t *words, bool optional) {
  fs_each_item (word, words) {
    if (!json_is_string(word))
      return false;
    fs_append(list, json_string_value(word));
  }
  return json_is_array(words) || (!words && optional);
}

/* Adds one half of a job's description: the part that all jobs share, or its own. */
static bool add_half(struct job *job, const json_t *half) {
  return append_words(&job->command, json_object_get(half, "args"), false) &&
         append_words(&job->inputs, json_object_get(half, "inputs"), true) &&
         append_words(&job->outputs, json_object_get(half, "outputs"), true);
}

static job_list read_jobs(const char *path) {
  json_error_t error;
  json_t *list = json_load_file(path, 0, &error);
  if (!list)
    fs_die("cannot read the jobs in '%s': %s", path, error.text);
  fs_keep(list);
  job_list jobs = {0};
  bool good = json_is_array(json_object_get(list, "jobs"));
  fs_each_entry (entry, list, "jobs") {
    struct job job = {0};
    good = good && add_half(&job, json_object_get(list, "common")) && add_half(&job, entry) &&
           job.command.count;
    fs_add(jobs, job);
  }
  if (!good)
    fs_die("'%s' is no list of DTLTO jobs", path);
  return jobs;
}

/* Each string ends in a zero byte. */
static const char *write_list(const char *path, struct fs_strings strings) {
  FILE *out = fopen(path, "w");
  for (size_t i = 0; out && i < strings.count; i++)
    fwrite(strings.items[i], 1, strlen(strings.items[i]) + 1, out);
  if (!out || ferror(out) || fclose(out))
    fs_die("cannot write '%s': %s", path, strerror(errno));
  return path;
}

/* The user's options come after `defaults`, and so override them. After a failure it waits for the
 * running jobs, so that none writes once the link has ended. */
static int run_parallel(struct fs_strings defaults, const char *const *options,
                        struct fs_strings arguments, const char *template) {
  struct fs_strings command = {0};
  fs_append(&command, fs_find_program("parallel"));
  if (!command.items[0])
    fs_die("cannot find GNU parallel; install the package parallel");
  fs_append_all(&command, FS_LIST("--halt", "soon,fail=1", "--null"));
  fs_append_all(&command, defaults.items);
  fs_append_all(&command, options);
  fs_append_all(&command,
                FS_LIST("--arg-file", write_list(fs_scratch_file(), arguments), template));
  setenv("PARALLEL_SHELL", "/bin/sh", 1);
  return fs_spawn(command.items, NULL);
}

static int run_here(job_list jobs, const char *const *options) {
  struct fs_strings commands = {0};
  for (size_t i = 0; i < jobs.count; i++)
    fs_append(&commands, fs_join(jobs.at[i].command.items, fs_shell_quoted, " "));
  return run_parallel((struct fs_strings){0}, options, commands, NULL);
}

/* ---- Other machines ---- */

static bool names_machines(const char *const *options) {
  fs_each_string (option, options)
    if (fs_matches(option, "-@(S|-sshlogin|-slf)*"))
      return true;
  return false;
}

static const char *output_beside(const char *folder, size_t index) {
  return fs_sprintf("%s.%zu", folder, index);
}

/* The folder holds the inputs by number, `moved`, which tells the backend where each path is now,
 * and the script `run`. That removes the folder if it is a copy, which has no links. */
static void pack(struct job *job, const char *folder) {
  if (!fs_equal(fs_base_name(job->command.items[0]), "funcspec-backend") || !job->inputs.count)
    fs_die("only the jobs of funcspec-backend can go to other machines, and this is one of '%s'",
           job->command.items[0]);
  if (mkdir(job->folder = folder, S_IRWXU))
    fs_die("cannot make '%s': %s", folder, strerror(errno));
  const char *name = fs_base_name(folder);
  struct fs_strings moved = {0}, command = {0};
  for (size_t i = 0; i < job->inputs.count; i++) {
    const char *input = job->inputs.items[i];
    if (access(input, R_OK) || symlink(fs_absolute(input), fs_sprintf("%s/%zu", folder, i)))
      fs_die("cannot send '%s': %s", input, strerror(errno));
    fs_append_all(&moved, FS_LIST(input, fs_sprintf("%s/%zu", name, i)));
  }
  for (size_t i = 0; i < job->outputs.count; i++)
    fs_append_all(&moved, FS_LIST(job->outputs.items[i], output_beside(name, i)));
  write_list(fs_sprintf("%s/moved", folder), moved);
  fs_append_all(&command, FS_LIST(job->command.items[0], fs_sprintf("moved=%s/moved", name)));
  fs_append_all(&command, job->command.items + 1);
  fs_write_file(fs_sprintf("%s/run", folder),
                fs_sprintf("%s\nstatus=$?\n[ -L %s/0 ] || rm -r %s\nexit $status\n",
                           fs_join(command.items, fs_shell_quoted, " "), name, name));
}

static bool has_returned(const struct job *job) {
  for (size_t i = 0; i < job->outputs.count; i++)
    if (access(output_beside(job->folder, i), R_OK))
      return false;
  return true;
}

/* An output may be on another file system than the folder. */
static void copy_file(const char *from, const char *to) {
  FILE *in = fopen(from, "r"), *out = in ? fopen(to, "w") : NULL;
  char block[BUFSIZ];
  while (out && !feof(in) && !ferror(in) && !ferror(out))
    fwrite(block, 1, fread(block, 1, sizeof block, in), out);
  if (!out || ferror(in) || ferror(out) || fclose(out) || fclose(in))
    fs_die("cannot write '%s': %s", to, strerror(errno));
}

/* A job that fails is tried on other machines, since it may be its machine that has failed. What
 * follows `/./` in a path is what parallel keeps of it there. ":" is this machine. */
static int send_jobs(job_list jobs, const char *const *options) {
  struct fs_strings defaults = {0}, folders = {0};
  fs_append_all(&defaults, FS_LIST("--retries", "3", "--workdir", "...", "--rsync-opts", "-rLzR",
                                   "--transferfile", "{}", "--cleanup"));
  size_t most_outputs = 0;
  fs_each (job, jobs) {
    while (most_outputs < job->outputs.count)
      fs_append_all(&defaults, FS_LIST("--return", output_beside("{}", most_outputs++)));
    if (!has_returned(job))
      fs_append(&folders, job->folder);
  }
  return folders.count ? run_parallel(defaults, options, folders,
                                      "[ \"$PARALLEL_SSHLOGIN\" != : ] || cd {//}; sh {/}/run")
                       : 0;
}

static int run_elsewhere(job_list jobs, const char *const *options) {
  if (!fs_find_program("rsync"))
    fs_die("cannot find rsync, with which GNU parallel sends files; install the package rsync");
  fs_defer_interrupts();
  char *stage = fs_scratch_directory();
  for (size_t i = 0; i < jobs.count; i++)
    pack(&jobs.at[i], fs_sprintf("%s/./%s-%zu", stage, fs_base_name(stage), i));
  int status = 0;
  for (int round = 0; round < MOST_ROUNDS && !status && !fs_interrupted(); round++)
    status = send_jobs(jobs, options);
  if (status || fs_interrupted())
    return status ? status : EXIT_FAILURE;
  fs_each (job, jobs) {
    if (!has_returned(job))
      fs_die("no machine has returned '%s'", job->outputs.items[0]);
    for (size_t i = 0; i < job->outputs.count; i++)
      copy_file(output_beside(job->folder, i), job->outputs.items[i]);
  }
  return EXIT_SUCCESS;
}

int main(int argc, const char **argv) {
  if (argc < 2 || argv[argc - 1][0] == '-') {
    fputs("usage: funcspec-parallel [OPTION OF GNU PARALLEL]... JOBS.json\n", stderr);
    return 2;
  }
  job_list jobs = read_jobs(argv[argc - 1]);
  argv[argc - 1] = NULL;
  return (names_machines(argv + 1) ? run_elsewhere : run_here)(jobs, argv + 1);
}
