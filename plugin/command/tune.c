/* `funcspec tune`: the experiment of `train`, over a list of budgets. The program is linked again
 * at each by its own build. However we end, the tree gets back the files that it had. */
#include "plugin/command/commands.h"

#include <elf.h>
#include <string.h>

#define DEFAULT_BUDGETS "1K,4K,16K,64K"

struct tuning {
  struct fs_experiment experiment;
  const char *program;
  struct fs_strings budgets;
};

static void build(struct fs_tree *tree, const char *budget) {
  const char *fault = fs_tree_build(tree, FS_PLAIN_OBJECTS, NULL,
                                    FS_LIST(budget ? fs_sprintf("budget=%s", budget) : NULL));
  if (fault)
    fs_fail_step(fault);
}

/* The build may copy the program or link others against it, and such files are newer than it. */
static void save_originals(struct tuning *tuning) {
  struct fs_tree *tree = &tuning->experiment.tree;
  const char *program = fs_real_path(tuning->program);
  struct stat status;
  if (!program || stat(program, &status) || !S_ISREG(status.st_mode))
    fs_die("the build, `%s`, made no file '%s'; name the linked file with --program", tree->build,
           tuning->program);
  struct fs_strings later = {0};
  fs_append(&later, program);
  fs_each_file (file, fs_real_path("."))
    if (fs_nanoseconds(file.status->st_mtim) >= fs_nanoseconds(status.st_mtim) &&
        !fs_equal(file.path, program) && fs_may_be_linked(&file) &&
        fs_file_has_mark(file.path, ELFMAG))
      fs_append(&later, fs_sprintf("%s", file.path));
  tree->restored = fs_take_snapshot(tree->store, later.items);
  /* We hold a copy of each, which is as good as having written it. */
  fs_each_string (path, later.items)
    fs_add_key(tree->built, path);
  tree->expected = fs_new_map();
  fs_add_key(tree->expected, program);
  fs_put(tree->linked, program, "");
  fs_append(&tree->ran, program);
}

/* Of the files that the first build has written again, the benchmark needs those that it opens. */
static void check_first(struct fs_experiment *experiment, struct fs_variant *variant) {
  struct fs_tree *tree = &experiment->tree;
  struct fs_strings rewritten = {0};
  fs_each (file, tree->restored)
    if (file != tree->restored.at && !fs_equal(fs_file_stamp(file->place), file->stamp))
      fs_append(&rewritten, file->place);
  fs_watch watch = fs_begin_watch(rewritten.items);
  fs_check_variant(experiment, variant);
  fs_end_watch(watch);
  fs_each (file, watch)
    if (file->opened)
      fs_append(&tree->ran, file->path);
}

static void enter_budget(struct fs_experiment *experiment, const char *budget) {
  fprintf(stderr, "Linking at budget=%s\n", budget);
  struct fs_tree *tree = &experiment->tree;
  build(tree, budget);
  struct fs_variant variant = {budget, .clones = tree->totals.clones};
  if (!experiment->comparison.variants.count)
    check_first(experiment, &variant);
  else if (tree->totals.links)
    fs_check_variant(experiment, &variant);
  else
    fs_die("the link did not go through the plugin (%s); clean, and build with `funcspec run`",
           tree->totals.first_skip ? tree->totals.first_skip : "it ran no linker of ours");
  fs_enter_variant(experiment, variant, true);
}

static void recommend(struct fs_experiment *experiment) {
  const struct fs_comparison *comparison = &experiment->comparison;
  const struct fs_variant *best = fs_decide(experiment, stdout, "Budget");
  if (!comparison->measured)
    puts("\nNo budget changes the program, so there is nothing to time.");
  else if (best != fs_base_of(comparison))
    printf("\nRecommended: budget=%s\nIt %s.\n", best->name, fs_describe_merit(comparison, best));
  else if (fs_is_counted(&experiment->workload))
    puts("\nNo budget saves enough instructions to matter.");
  else
    puts("\nNo gain is beyond the noise. A longer benchmark or more --runs may show a small one.");
  fs_print_evidence(stdout, comparison, best);
}

static void read_budgets(struct tuning *tuning, const char *list) {
  fs_append(&tuning->budgets, "off");
  fs_each_string (budget, fs_split(list, ","))
    if (fs_with_words(fs_default_options(), FS_LIST(fs_sprintf("budget=%s", budget)))
            ->budget.kind != FS_BUDGET_OFF)
      fs_append(&tuning->budgets, budget + strspn(budget, " "));
}

static bool is_option(const char *word) {
  return word[strcspn(word, "=/")] == '=' || fs_options_knows(word);
}

static void read_arguments(struct tuning *tuning, int argc, char **argv) {
  static const struct option flags[] = {{"program", required_argument, NULL, 'p'},
                                        {"budgets", required_argument, NULL, 'B'},
                                        FS_EXPERIMENT_FLAGS,
                                        {0}};
  const char *budgets = DEFAULT_BUDGETS;
  struct fs_strings options = {0};
  for (int flag; (flag = fs_next_flag(argc, argv, "-:", flags)) != -1;) {
    if (flag == FS_PLAIN_WORD && !is_option(optarg)) { /* the benchmark, with no `--` before it */
      optind--;
      break;
    }
    if (flag == FS_PLAIN_WORD)
      fs_append(&options, optarg);
    else if (flag == 'p')
      tuning->program = optarg;
    else if (flag == 'B')
      budgets = optarg;
    else
      fs_take_experiment_flag(&tuning->experiment, flag);
  }
  fs_end_experiment_flags(&tuning->experiment, argv + optind);
  if (!tuning->program) {
    /* Guessing is safe only inside the build's own tree. */
    if (optind == argc || *argv[optind] == '/' || !strchr(argv[optind], '/'))
      fs_usage_error("name the linked file that the benchmark runs with --program");
    tuning->program = argv[optind];
  }
  read_budgets(tuning, budgets);
  const struct fs_options *all = fs_export_options(options.items);
  if (all->profile_generate || all->count_clones)
    fs_usage_error(
        "an instrumented build cannot be tuned; leave out profile-generate= and count-clones=");
}

static int tune(int argc, char **argv) {
  struct tuning *tuning = fs_allocate(1, sizeof *tuning);
  struct fs_tree *tree = &tuning->experiment.tree;
  read_arguments(tuning, argc, argv);
  fs_open_experiment(&tuning->experiment);
  if (tree->clean)
    fs_tree_clean(tree);
  /* Once the rest is up to date, only the missing program is linked at our budgets. */
  build(tree, NULL);
  save_originals(tuning);
  fs_each_string (budget, tuning->budgets.items)
    enter_budget(&tuning->experiment, budget);
  build(tree, NULL); /* for any copy that the build installs where we cannot put it back */
  recommend(&tuning->experiment);
  return EXIT_SUCCESS;
}

const struct fs_command fs_tune_command = {
    "tune", "[OPTION...] [FLAG...] -- BENCHMARK...",
    "Measure speed against size at several budgets",
    "  --program FILE       The linked file; by default the benchmark's first word, as in ./app\n"
    "  --budgets LIST       Budgets to try beside `off` (" DEFAULT_BUDGETS ")\n" FS_EXPERIMENT_HELP
    "\n"
    "The options are those of a link, which `funcspec --help` lists. No output is compared unless\n"
    "--compare names it.\n"
    "\n"
    "  funcspec tune -- ./app input.dat\n"
    "  funcspec tune --build 'ninja -C out' --program out/app -- sh bench.sh\n",
    tune};
