/* `funcspec train`: builds the program in several ways, measures them on the user's workload, and
 * keeps the best, both in the tree and as a directory from which use= builds it again. */
#include "plugin/command/commands.h"
#include "plugin/train/training.h"

#include <string.h>

#define DEFAULT_DIRECTORY "funcspec-training"

struct request {
  struct fs_training training;
  const char *directory;
  enum { WHOLE, PREPARE = 'P', RESUME = 'R', REFRESH = 'F' } mode;
  const char *candidates; /* the directory of --prepare or --resume */
};

/* These say where things go on this machine, and so are not kept with the result. */
static bool is_local(const struct fs_options *options) {
  return options->report || options->dump || options->cache_directory || options->cache_policy ||
         options->distributor || options->distributor_arguments.count;
}

static void refuse_own_options(const struct fs_options *options) {
  if (options->use || options->profile_generate || options->profile_use || options->count_clones ||
      options->switch_clones)
    fs_usage_error("train sets use=, profile-generate=, profile-use=, count-clones= and "
                   "switch-clones= itself; leave them out, here and in FUNCSPEC_OPTIONS");
}

static void add_option(struct fs_training *training, struct fs_strings *local, const char *word) {
  if (!strchr(word, '=') && !fs_options_knows(word))
    fs_usage_error("'%s' is no option; put `--` before the workload", word);
  if (strchr(word, '\n'))
    fs_usage_error("an option cannot hold a line break");
  const struct fs_options *options = fs_with_words(fs_default_options(), FS_LIST(word));
  refuse_own_options(options);
  if (is_local(options))
    fs_append(local, word);
  else
    training->lines = fs_with_option(training->lines, word);
}

static void set_mode(struct request *request, int flag) {
  if (request->mode != WHOLE)
    fs_usage_error("give only one of --prepare, --resume and --refresh");
  request->mode = flag;
  request->candidates = optarg;
}

static void read_arguments(struct request *request, int argc, char **argv) {
  static const struct option flags[] = {{"pgo", no_argument, NULL, 'p'},
                                        {"output", required_argument, NULL, 'o'},
                                        {"prepare", required_argument, NULL, PREPARE},
                                        {"resume", required_argument, NULL, RESUME},
                                        {"refresh", no_argument, NULL, REFRESH},
                                        FS_EXPERIMENT_FLAGS,
                                        {0}};
  struct fs_training *training = &request->training;
  struct fs_strings local = {0}, *compared = &training->experiment.workload.compared;
  for (int flag; (flag = fs_next_flag(argc, argv, "-:o:", flags)) != -1;) {
    if (flag == FS_PLAIN_WORD)
      add_option(training, &local, optarg);
    else if (flag == 'p')
      training->pgo = true;
    else if (flag == 'o')
      request->directory = optarg;
    else if (flag == PREPARE || flag == RESUME || flag == REFRESH)
      set_mode(request, flag);
    else
      fs_take_experiment_flag(&training->experiment, flag);
  }
  fs_end_experiment_flags(&training->experiment, argv + optind);
  if (!training->experiment.no_compare && !compared->count)
    fs_append(compared, FS_STANDARD_OUTPUT);
  refuse_own_options(fs_export_options(local.items));
}

static void prepare(struct request *request) {
  struct fs_training *training = &request->training;
  fs_make_candidates(training);
  fs_save_candidates(training, request->candidates);
  fs_print_cost(&training->experiment.tree);
  printf("The candidates wait in %s. To measure them, repeat the command with --resume for "
         "--prepare.\n",
         request->candidates);
}

static int train(int argc, char **argv) {
  struct request *request = fs_allocate(1, sizeof *request);
  struct fs_training *training = &request->training;
  request->directory = DEFAULT_DIRECTORY;
  training->lines = "";
  read_arguments(request, argc, argv);
  fs_check_training_directory(request->directory);
  if (request->mode == PREPARE)
    fs_check_prepared_directory(request->candidates);

  fs_open_experiment(&training->experiment);
  switch (request->mode) {
  case WHOLE:
    fs_make_candidates(training);
    fs_keep_best(training, request->directory);
    break;
  case PREPARE:
    prepare(request);
    break;
  case RESUME:
    fs_load_candidates(training, request->candidates);
    fs_keep_best(training, request->directory);
    break;
  case REFRESH:
    fs_refresh_candidate(training, request->directory);
    fs_keep_refreshed(training, request->directory);
    break;
  }
  return EXIT_SUCCESS;
}

const struct fs_command fs_train_command = {
    "train", "[OPTION...] [FLAG...] -- WORKLOAD...",
    "Build in several ways, measure each, and keep the fastest",
    FS_EXPERIMENT_HELP
    "  --pgo                Use clang's own PGO too, which compiles everything twice more\n"
    "  --prepare DIR        Only build, and leave the candidates in DIR\n"
    "  --resume DIR         Measure those, once the machine is quiet\n"
    "  --refresh            Only record new profiles for the candidate that was kept\n"
    "  -o, --output DIR     Where the result is kept (" DEFAULT_DIRECTORY ")\n"
    "\n"
    "The options are those of a link, which `funcspec --help` lists. Standard output is compared\n"
    "unless a flag says otherwise. --clean is needed unless the tree starts clean.\n"
    "\n"
    "  funcspec train --pgo --build make --clean 'make clean' -- ./app input.dat\n"
    "  funcspec run use=" DEFAULT_DIRECTORY " -- make\n",
    train};
