/* `funcspec tune`: lets the clock choose the budget. The program is relinked at each budget by its
 * own build, the results wait in a directory beside it, and each in turn is put in the program's
 * place for one run of the benchmark. The original is put back however we end. */
#include "lto/options.h"
#include "plugin/driver/commands/commands.h"
#include "plugin/driver/commands/verdict.h"
#include "plugin/driver/report/llvm_bridge.h"
#include "plugin/driver/support/environment.h"
#include "plugin/driver/support/process.h"
#include "plugin/driver/support/run_log.h"
#include "plugin/driver/support/support.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_BUDGETS "1K,4K,16K,64K"
enum { DEFAULT_ROUNDS = 15, MAX_ROUNDS = 1000, BAR_WIDTH = 30 };

struct variant {
  const char *budget, *file;
  int64_t code_bytes, clones;
  uint64_t digest;
  const struct variant *twin; /* an earlier variant that is the same file, and is timed for both */
  double *seconds;
};

struct tuning {
  const char *program, *build;
  const char *const *benchmark;
  const char *original, *directory, *log, *output;
  struct variant *variants;
  size_t count, rounds;
};

static void show_progress(const char *phase, size_t done, size_t total) {
  if (!isatty(STDERR_FILENO)) {
    if (done == 0)
      fprintf(stderr, "%s, %zu times\n", phase, total);
    return;
  }
  fputs("\r\033[K", stderr);
  if (done == total)
    return;
  fprintf(stderr, "%s [", phase);
  for (size_t i = 0; i < BAR_WIDTH; i++)
    fputc(i < done * BAR_WIDTH / total ? '#' : '.', stderr);
  fprintf(stderr, "] %zu/%zu ", done, total);
}

static void run_or_die(const struct tuning *tuning, const char *const *command, const char *what) {
  int status = fs_interrupted() ? 0 : fs_spawn(command, tuning->output);
  if (fs_interrupted())
    fs_die("interrupted");
  if (status) {
    const char *output = fs_read_file(tuning->output);
    fputs(output ? output : "", stderr);
    fs_die("%s failed with status %d", what, status);
  }
}

static void run_build(const struct tuning *tuning) {
  run_or_die(tuning, FS_LIST("/bin/sh", "-c", tuning->build),
             fs_sprintf("the build, `%s`,", tuning->build));
}

static void move_or_die(const char *from, const char *to) {
  if (rename(from, to))
    fs_die("cannot move '%s' to '%s': %s", from, to, strerror(errno));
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
  tuning->directory =
      fs_scratch_directory(fs_sprintf("%.*s.", (int)(fs_base_name(program) - program), program));
  tuning->original = fs_sprintf("%s/original", tuning->directory);
  move_or_die(program, tuning->original);
  on_exit(restore_original, tuning);
}

static void add_section(void *context, const char *name, uint64_t size_bytes, bool executable) {
  (void)name;
  ((struct variant *)context)->code_bytes += executable ? (int64_t)size_bytes : 0;
}

static void measure_file(void *context, const char *member, struct fs_bytes bytes) {
  struct variant *variant = context;
  (void)member;
  variant->digest = fs_hash(bytes.data, bytes.size);
  char *error = fs_read_native(
      bytes, &(struct fs_native_visitor){.section = add_section, .context = variant});
  if (error)
    fs_die("the program is not a linked file (%s); name that with --program",
           (char *)fs_keep(error));
}

static void link_variant(const struct tuning *tuning, struct variant *variant) {
  setenv("FUNCSPEC_TUNE_BUDGET", variant->budget, 1);
  fs_write_file(tuning->log, "");
  run_build(tuning);
  if (access(tuning->program, F_OK))
    fs_die("the build, `%s`, did not link '%s' again; name one that does with --build",
           tuning->build, tuning->program);
  variant->file = fs_sprintf("%s/%td", tuning->directory, variant - tuning->variants);
  move_or_die(tuning->program, variant->file);

  json_t *events = fs_log_read(tuning->log);
  struct fs_log_totals totals = fs_log_total(events);
  json_decref(events);
  if (variant != tuning->variants && !totals.links)
    fs_die("the link did not go through the plugin (%s); clean, and build with `funcspec run`",
           totals.first_skip ? totals.first_skip : "it ran no linker of ours");
  variant->clones = totals.clones;
  char *error = fs_each_member(variant->file, measure_file, variant);
  if (error)
    fs_die("cannot read '%s': %s", variant->file, (char *)fs_keep(error));
  for (const struct variant *other = tuning->variants; other < variant && !variant->twin; other++)
    if (other->digest == variant->digest)
      variant->twin = other;
}

static double time_once(const struct tuning *tuning, const struct variant *variant) {
  struct timespec start, end;
  move_or_die(variant->file, tuning->program);
  clock_gettime(CLOCK_MONOTONIC, &start);
  run_or_die(tuning, tuning->benchmark,
             fs_sprintf("the benchmark, at budget=%s,", variant->budget));
  clock_gettime(CLOCK_MONOTONIC, &end);
  move_or_die(tuning->program, variant->file);
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

/* A first round warms the caches and is dropped. The order rotates, so no variant always leads. */
static void time_variants(const struct tuning *tuning, struct variant **timed, size_t count) {
  size_t total = (tuning->rounds + 1) * count;
  for (size_t run = 0; run < total; run++) {
    show_progress("Timing", run, total);
    size_t round = run / count;
    struct variant *variant = timed[(run + round) % count];
    variant->seconds[round ? round - 1 : 0] = time_once(tuning, variant);
  }
  show_progress("Timing", total, total);
}

static void print_table(const struct tuning *tuning, size_t comparisons) {
  const struct variant *base = tuning->variants;
  printf("%-8s %6s %11s %9s %10s  %s\n", "Budget", "Clones", "Code bytes", "Growth", "Seconds",
         "Time saved (95% interval)");
  for (const struct variant *variant = base; variant < base + tuning->count; variant++) {
    printf("%-8s %6s %11s %9s", variant->budget, fs_grouped(variant->clones),
           fs_grouped(variant->code_bytes), fs_grouped(variant->code_bytes - base->code_bytes));
    if (variant->twin) {
      printf(" %10s  the same file as %s", "", variant->twin->budget);
    } else if (comparisons) {
      printf(" %10.4f", fs_median(variant->seconds, tuning->rounds));
      struct fs_gain gain =
          fs_compare(base->seconds, variant->seconds, tuning->rounds, comparisons);
      if (variant != base && isfinite(gain.low))
        printf("  %.1f%% (%.1f%% to %.1f%%)", 100 * gain.median, 100 * gain.low, 100 * gain.high);
      else if (variant != base)
        printf("  %.1f%% (too few runs to tell)", 100 * gain.median);
    }
    putchar('\n');
  }
}

static void time_and_recommend(const struct tuning *tuning) {
  struct variant **timed = (struct variant **)fs_allocate(tuning->count, sizeof *timed);
  const double **seconds = (const double **)fs_allocate(tuning->count, sizeof *seconds);
  size_t count = 0;
  for (struct variant *v = tuning->variants; v < tuning->variants + tuning->count; v++) {
    if (v->twin)
      continue;
    seconds[count] = v->seconds = fs_allocate(tuning->rounds, sizeof *v->seconds);
    timed[count++] = v;
  }
  if (count < 2) {
    print_table(tuning, 0);
    puts("\nNo budget changes the program, so there is nothing to time.");
    return;
  }
  time_variants(tuning, timed, count);
  print_table(tuning, count - 1);
  size_t best = fs_recommend(seconds, count, tuning->rounds);
  if (best)
    printf("\nRecommended: budget=%s\n", timed[best]->budget);
  else
    puts("\nNo gain is beyond the noise. A longer benchmark or more --runs may show a small one.");
}

static void read_budgets(struct tuning *tuning, const char *list) {
  tuning->variants = fs_allocate(strlen(list) + 2, sizeof *tuning->variants);
  tuning->variants[tuning->count++].budget = "off";
  char *rest = fs_sprintf("%s", list);
  for (const char *budget; (budget = strsep(&rest, ","));) {
    struct fs_options options;
    fs_options_init(&options);
    if (!fs_options_set(&options, fs_sprintf("budget=%s", budget), &fs_terminal))
      exit(EXIT_FAILURE);
    if (options.budget.kind != FS_BUDGET_OFF)
      tuning->variants[tuning->count++].budget = budget + strspn(budget, " ");
  }
}

static size_t read_rounds(const char *text) {
  char *end;
  long rounds = strtol(text, &end, 10);
  if (*end || rounds < 1 || rounds > MAX_ROUNDS)
    fs_usage_error("--runs takes a number from 1 to %d, not '%s'", MAX_ROUNDS, text);
  return (size_t)rounds;
}

static struct tuning *read_arguments(int argc, char **argv) {
  static const struct option flags[] = {{"program", required_argument, NULL, 'p'},
                                        {"build", required_argument, NULL, 'b'},
                                        {"budgets", required_argument, NULL, 'B'},
                                        {"runs", required_argument, NULL, 'r'},
                                        {0}};
  struct tuning *tuning = fs_allocate(1, sizeof *tuning);
  *tuning = (struct tuning){.build = "make", .rounds = DEFAULT_ROUNDS};
  const char *budgets = DEFAULT_BUDGETS;
  for (int flag; (flag = fs_next_flag(argc, argv, "+:", flags)) != -1;) {
    if (flag == 'p')
      tuning->program = optarg;
    else if (flag == 'b')
      tuning->build = optarg;
    else if (flag == 'B')
      budgets = optarg;
    else
      tuning->rounds = read_rounds(optarg);
  }
  if (optind == argc)
    fs_usage_error("no benchmark to time");
  tuning->benchmark = (const char *const *)argv + optind;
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
  tuning->log = fs_sprintf("%s/log", fs_scratch_directory(NULL));
  tuning->output = fs_scratch_file();
  fs_defer_interrupts();
  fs_enter_build_environment(tuning->log);

  /* Once the rest is up to date, only the missing program is linked at our budgets. */
  run_build(tuning);
  set_original_aside(tuning);
  for (size_t i = 0; i < tuning->count; i++) {
    show_progress("Linking", i, tuning->count);
    link_variant(tuning, &tuning->variants[i]);
  }
  show_progress("Linking", tuning->count, tuning->count);
  unsetenv("FUNCSPEC_TUNE_BUDGET");
  time_and_recommend(tuning);
  return EXIT_SUCCESS;
}

const struct fs_command fs_tune_command = {
    "tune", "[FLAG...] -- BENCHMARK...", "Measure speed against size at several budgets",
    "  --program FILE    The linked file; by default the benchmark's first word, as in ./app\n"
    "  --build COMMAND   A shell command that links FILE when it is missing (make)\n"
    "  --budgets LIST    Rising budgets to try beside `off` (" DEFAULT_BUDGETS ")\n"
    "  --runs N          Timed runs of each (15)\n"
    "\n"
    "  funcspec tune -- ./app input.dat\n"
    "  funcspec tune --build 'ninja -C out' --program out/app -- sh bench.sh\n",
    tune};
