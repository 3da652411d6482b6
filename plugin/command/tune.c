/* `funcspec tune`: lets the clock choose the budget. The program is relinked at each budget by its
 * own build, the results wait in a directory beside it, and each in turn is put in the program's
 * place for one run of the benchmark. The original is put back however we end. */
#include "lto/options.h"
#include "plugin/command/commands.h"
#include "plugin/command/race_flags.h"
#include "plugin/measure/step.h"
#include "plugin/support/environment.h"
#include "plugin/support/owned.h"
#include "plugin/support/process.h"
#include "plugin/support/run_log.h"
#include "plugin/wrappers/training.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_BUDGETS "1K,4K,16K,64K"

struct tuning {
  const char *program, *build, *against;
  const char *const *benchmark;
  const char *original, *directory, *log;
  struct fs_strings budgets;
  struct fs_race race;
};

static void run_build(const struct tuning *tuning) {
  fs_run_step(FS_LIST("/bin/sh", "-c", tuning->build),
              fs_sprintf("the build, `%s`,", tuning->build));
}

static void restore_original(int status, void *context) {
  const struct tuning *tuning = context;
  (void)status;
  if (rename(tuning->original, tuning->program)) {
    fs_error("cannot put '%s' back from '%s': %s", tuning->program, tuning->original,
             strerror(errno));
    _exit(EXIT_FAILURE); /* before the directory is removed */
  }
}

static void set_original_aside(struct tuning *tuning) {
  char *program = realpath(tuning->program, NULL);
  if (!program || fs_is_directory(fs_keep(program)))
    fs_die("the build, `%s`, made no file '%s'; name the linked file with --program", tuning->build,
           tuning->program);
  tuning->program = program;
  tuning->directory = fs_scratch_directory();
  tuning->original = fs_sprintf("%s.funcspec-%d", program, getpid());
  if (rename(program, tuning->original))
    fs_die("cannot move '%s' to '%s': %s", program, tuning->original, strerror(errno));
  on_exit(restore_original, tuning);
}

static void enter_budget(struct tuning *tuning, const char *budget) {
  setenv(FS_TRAINING, fs_sprintf("budget=%s", budget), 1);
  fs_write_file(tuning->log, "");
  run_build(tuning);
  if (access(tuning->program, F_OK))
    fs_die("the build, `%s`, did not link '%s' again; name one that does with --build",
           tuning->build, tuning->program);
  json_t *events = fs_log_read(tuning->log);
  struct fs_log_totals totals = fs_log_total(events);
  json_decref(events);
  if (tuning->race.count && !totals.links)
    fs_die("the link did not go through the plugin (%s); clean, and build with `funcspec run`",
           totals.first_skip ? totals.first_skip : "it ran no linker of ours");

  struct fs_strings paths = {0};
  fs_append(&paths, tuning->program);
  struct fs_snapshot files = fs_take_snapshot(tuning->directory, &paths);
  unlink(tuning->program);
  fs_race_enter(&tuning->race,
                (struct fs_entrant){budget, fs_sprintf("the benchmark, at budget=%s,", budget),
                                    files, files.files[0].code_bytes, .clones = totals.clones});
}

static void enter_present_build(struct tuning *tuning, struct fs_snapshot files) {
  files.files[0].place = tuning->program;
  fs_race_enter(&tuning->race,
                (struct fs_entrant){"against", "the benchmark, on the build of --against,", files,
                                    files.files[0].code_bytes, .guest = true});
}

static void measure_and_recommend(struct fs_race *race) {
  fs_race_run(race);
  fs_race_print(stdout, race, "Budget");
  const struct fs_entrant *best = fs_race_recommend(race);
  if (!race->measured)
    puts("\nNo budget changes the program, so there is nothing to time.");
  else if (best != race->entrants[0])
    printf("\nRecommended: budget=%s\n", best->name);
  else if (fs_is_clock(&race->meter))
    puts("\nNo gain is beyond the noise. A longer benchmark or more --runs may show a small one.");
  else
    puts("\nNo budget saves enough instructions to matter.");
}

static void read_budgets(struct tuning *tuning, const char *list) {
  fs_append(&tuning->budgets, "off");
  char *rest = fs_sprintf("%s", list);
  for (const char *budget; (budget = strsep(&rest, ","));) {
    struct fs_options options;
    fs_options_init(&options);
    if (!fs_options_set(&options, fs_sprintf("budget=%s", budget), &fs_terminal))
      exit(EXIT_FAILURE);
    if (options.budget.kind != FS_BUDGET_OFF)
      fs_append(&tuning->budgets, budget + strspn(budget, " "));
  }
}

static struct tuning *read_arguments(int argc, char **argv) {
  static const struct option flags[] = {{"program", required_argument, NULL, 'p'},
                                        {"build", required_argument, NULL, 'b'},
                                        {"budgets", required_argument, NULL, 'B'},
                                        {"against", required_argument, NULL, 'a'},
                                        FS_RACE_FLAGS,
                                        {0}};
  struct tuning *tuning = fs_allocate(1, sizeof *tuning);
  tuning->build = "make";
  const char *budgets = DEFAULT_BUDGETS;
  for (int flag; (flag = fs_next_flag(argc, argv, "+:", flags)) != -1;) {
    if (flag == 'p')
      tuning->program = optarg;
    else if (flag == 'b')
      tuning->build = optarg;
    else if (flag == 'B')
      budgets = optarg;
    else if (flag == 'a')
      tuning->against = optarg;
    else
      fs_take_race_flag(&tuning->race, flag);
  }
  if (optind == argc)
    fs_usage_error("no benchmark to time");
  tuning->benchmark = (const char *const *)argv + optind;
  tuning->race.workload = (struct fs_workload){&tuning->benchmark, 1};
  if (!tuning->program) {
    /* Guessing is safe only inside the build's own tree. */
    if (*argv[optind] == '/' || !strchr(argv[optind], '/'))
      fs_usage_error("name the linked file that the benchmark runs with --program");
    tuning->program = argv[optind];
  }
  read_budgets(tuning, budgets);
  return tuning;
}

static int tune(int argc, char **argv) {
  struct tuning *tuning = read_arguments(argc, argv);
  tuning->log = fs_sprintf("%s/log", fs_scratch_directory());
  fs_defer_interrupts();
  fs_enter_build_environment(tuning->log);

  struct fs_strings against = {0};
  if (tuning->against)
    fs_append(&against, tuning->against);
  /* Before the build, which may replace it. */
  struct fs_snapshot present = fs_take_snapshot(fs_scratch_directory(), &against);

  /* Once the rest is up to date, only the missing program is linked at our budgets. */
  run_build(tuning);
  set_original_aside(tuning);
  size_t count = tuning->budgets.count;
  for (size_t i = 0; i < count; i++) {
    fs_show_progress("Linking", i, count);
    enter_budget(tuning, tuning->budgets.items[i]);
  }
  fs_show_progress("Linking", count, count);
  unsetenv(FS_TRAINING);
  if (present.count)
    enter_present_build(tuning, present);
  measure_and_recommend(&tuning->race);
  return EXIT_SUCCESS;
}

const struct fs_command fs_tune_command = {
    "tune", "[FLAG...] -- BENCHMARK...", "Measure speed against size at several budgets",
    "  --program FILE       The linked file; by default the benchmark's first word, as in ./app\n"
    "  --build COMMAND      A shell command that links FILE when it is missing (make)\n"
    "  --against PROGRAM    Also measure this build of it, say GCC's\n"
    "  --budgets LIST       Rising budgets to try beside `off` (" DEFAULT_BUDGETS ")\n" FS_RACE_HELP
    "\n"
    "  funcspec tune -- ./app input.dat\n"
    "  funcspec tune --build 'ninja -C out' --program out/app -- sh bench.sh\n",
    tune};
