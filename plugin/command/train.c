/* `funcspec train`: builds the program in several ways, measures them on the user's workload, and
 * keeps the best, both in the tree and as a directory from which use= builds it again. */
#include "plugin/command/commands.h"
#include "plugin/command/link_options.h"
#include "plugin/command/race_flags.h"
#include "plugin/support/owned.h"
#include "plugin/support/process.h"
#include "plugin/support/run_log.h"
#include "plugin/train/candidates.h"
#include "plugin/train/prepared.h"
#include "plugin/viewer/counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_DIRECTORY "funcspec-training"

struct request {
  struct fs_training training;
  const char *directory;
  const char *prepare, *resume; /* directories of candidates, or null */
  struct fs_strings against;
};

/* ---- Arguments ---- */

static void add_command(struct fs_workload *workload, const char *const *words) {
  struct fs_strings command = {0};
  fs_append_all(&command, words);
  workload->commands[workload->count++] = command.items;
}

/* These say where things go on this machine, and so are not kept with the result. */
static bool is_local(const struct fs_options *options) {
  return options->report || options->dump || options->cache_directory || options->cache_policy ||
         options->distributor || options->distributor_arguments.count;
}

static void refuse_own_options(const struct fs_options *options) {
  if (options->use || options->profile_generate || options->profile_use || options->count_clones)
    fs_usage_error("train sets use=, profile-generate=, profile-use= and count-clones= itself; "
                   "leave them out, here and in FUNCSPEC_OPTIONS");
}

static void add_option(struct fs_training *training, struct fs_strings *local, const char *word) {
  if (!strchr(word, '=') && !fs_options_knows(word))
    fs_usage_error("'%s' is no option; put `--` before the workload", word);
  if (strchr(word, '\n'))
    fs_usage_error("an option cannot hold a line break");
  struct fs_options options;
  fs_options_init(&options);
  if (!fs_options_set(&options, word, &fs_terminal))
    exit(EXIT_FAILURE);
  refuse_own_options(&options);
  fs_append(is_local(&options) ? local : &training->options, word);
  fs_options_free(&options);
}

static void export_options(const struct fs_strings *local) {
  struct fs_options options;
  fs_export_options(local->items, local->count, &options);
  refuse_own_options(&options);
  fs_options_free(&options);
}

static void read_arguments(struct request *request, int argc, char **argv) {
  enum { OPTION_WORD = 1 }; /* what getopt returns for a word that is no flag */
  static const struct option flags[] = {{"build", required_argument, NULL, 'b'},
                                        {"clean", required_argument, NULL, 'c'},
                                        {"run", required_argument, NULL, 'w'},
                                        {"pgo", no_argument, NULL, 'p'},
                                        {"output", required_argument, NULL, 'o'},
                                        {"compare", required_argument, NULL, 'C'},
                                        {"no-compare", no_argument, NULL, 'n'},
                                        {"against", required_argument, NULL, 'a'},
                                        {"prepare", required_argument, NULL, 'P'},
                                        {"resume", required_argument, NULL, 'R'},
                                        FS_RACE_FLAGS,
                                        {0}};
  struct fs_training *training = &request->training;
  struct fs_workload *workload = &training->race.workload;
  workload->commands = (const char *const **)fs_allocate((size_t)argc, sizeof *workload->commands);
  struct fs_strings local = {0};
  bool waived = false;
  for (int flag; (flag = fs_next_flag(argc, argv, "-:o:", flags)) != -1;) {
    if (flag == OPTION_WORD)
      add_option(training, &local, optarg);
    else if (flag == 'b')
      training->tree.build = optarg;
    else if (flag == 'c')
      training->tree.clean = optarg;
    else if (flag == 'w')
      add_command(workload, FS_LIST("/bin/sh", "-c", optarg));
    else if (flag == 'p')
      training->pgo = true;
    else if (flag == 'o')
      request->directory = optarg;
    else if (flag == 'C')
      fs_append(&training->outputs.compared, optarg);
    else if (flag == 'n')
      waived = true;
    else if (flag == 'a')
      fs_append(&request->against, optarg);
    else if (flag == 'P')
      request->prepare = optarg;
    else if (flag == 'R')
      request->resume = optarg;
    else
      fs_take_race_flag(&training->race, flag);
  }
  if (optind < argc)
    add_command(workload, (const char *const *)argv + optind);
  if (!workload->count)
    fs_usage_error("no workload to train on");
  if (request->prepare && request->resume)
    fs_usage_error("--prepare and --resume cannot both be given");
  if (waived && training->outputs.compared.count)
    fs_usage_error("--compare and --no-compare cannot both be given");
  if (!waived && !training->outputs.compared.count)
    fs_append(&training->outputs.compared, "-");
  training->outputs.workload = workload;
  training->tree.program = workload->commands[workload->count - 1][0];
  export_options(&local);
}

/* ---- The user's present build ---- */

static bool is_library(const char *path) {
  return strstr(fs_base_name(path), ".so");
}

/* A file takes the place of its namesakes or, if it has none, of the one link of its kind. */
static const char *link_to_replace(const struct fs_tree *tree, const char *given) {
  const char *of_its_kind = NULL;
  bool alone = true;
  for (size_t i = 0; i < tree->ran.count; i++) {
    const char *path = tree->ran.items[i], *link = fs_json_text(tree->linked, path);
    if (fs_equal(fs_base_name(path), fs_base_name(given)))
      return link;
    if (is_library(path) != is_library(given))
      continue;
    alone &= !of_its_kind || fs_equal(of_its_kind, link);
    of_its_kind = link;
  }
  return alone ? of_its_kind : NULL;
}

static void enter_present_build(struct fs_training *training, const struct fs_snapshot *given) {
  const struct fs_snapshot *plain = &training->candidates[0].entrant->files;
  struct fs_snapshot files = {fs_allocate(plain->count, sizeof *files.files), plain->count};
  memcpy(files.files, plain->files, plain->count * sizeof *files.files);
  struct fs_entrant entrant = {"against", "the workload, on the build of --against,", files,
                               .guest = true};
  for (const struct fs_saved_file *file = given->files; file < given->files + given->count;
       file++) {
    const char *link = link_to_replace(&training->tree, file->place);
    if (!link)
      entrant.fault = fs_sprintf("give '%s' the name of the file that it replaces", file->place);
    for (size_t i = 0; i < files.count; i++)
      if (fs_equal(link, fs_json_text(training->tree.linked, plain->files[i].place))) {
        files.files[i] = *file;
        files.files[i].place = plain->files[i].place;
      }
  }
  entrant.code_bytes = fs_tree_code_bytes(&training->tree, &files);
  if (!fs_put_in_place(&files))
    exit(EXIT_FAILURE);
  if (!entrant.fault)
    entrant.fault = fs_check_outputs(&training->outputs);
  fs_race_enter(&training->race, entrant);
}

/* ---- The result ---- */

static const char *conclusion(const struct request *request, const struct fs_entrant *kept) {
  const struct fs_race *race = &request->training.race;
  const char *where = fs_sprintf("`funcspec run use=%s` builds it again", request->directory);
  if (kept == race->entrants[0])
    return fs_sprintf("Kept off, which saves no %s and adds no bytes, since no candidate %s; %s.",
                      fs_race_unit(race),
                      kept->costs ? "beats it beyond the noise" : "that works differs from it",
                      where);
  struct fs_gain gain = fs_race_gain(race, kept);
  int64_t growth = kept->code_bytes - race->entrants[0]->code_bytes;
  return fs_sprintf("Kept %s, which saves %.1f%%%s of the %s and %s %s bytes of code; %s.",
                    kept->name, 100 * gain.median, fs_race_interval(race, gain), fs_race_unit(race),
                    growth < 0 ? "removes" : "adds", fs_grouped(llabs(growth)), where);
}

static const char *summarize(const struct request *request, const struct fs_entrant *kept) {
  struct fs_text text;
  fs_text_open(&text);
  fs_race_print(text.out, &request->training.race, "Candidate");
  fprintf(text.out, "\n%s\n", conclusion(request, kept));
  return fs_text_close(&text);
}

static json_t *finite_or_null(double number) {
  return isfinite(number) ? json_real(number) : NULL;
}

static void add_feedback(const struct fs_training *training, const struct fs_candidate *kept) {
  struct fs_gain gain = kept == training->candidates ? (struct fs_gain){0, -INFINITY, INFINITY}
                                                     : fs_race_gain(&training->race, kept->entrant);
  const char *name;
  json_t *report;
  json_object_foreach (kept->reports, name, report) {
    if (kept->counts)
      fs_add_counts(report, kept->counts);
    json_object_set_new(report, "measured",
                        json_pack("{ss sb ss sf so* so*}", "candidate", kept->entrant->name, "pgo",
                                  kept->recipe.clang_profile != NULL, "unit",
                                  fs_race_unit(&training->race), "saved", gain.median, "low",
                                  finite_or_null(gain.low), "high", finite_or_null(gain.high)));
  }
}

/* The tree is left as a build from the directory leaves it, which also tests the directory. */
static void build_from_directory(struct request *request, const struct fs_candidate *kept) {
  struct fs_tree *tree = &request->training.tree;
  fprintf(stderr, "Building %s from %s\n", kept->entrant->name, request->directory);
  tree->fallback = &kept->entrant->files;
  fs_tree_retire_all(tree);
  fs_tree_build(tree, fs_objects_of(&kept->recipe), fs_absolute(request->directory),
                &(struct fs_strings){0});
  for (size_t i = 0; i < tree->fallback->count; i++) {
    const struct fs_saved_file *file = &tree->fallback->files[i];
    if (!json_object_get(tree->expected, file->place) ||
        fs_file_digest(file->place) == file->digest)
      continue;
    const char *fault = fs_check_outputs(&request->training.outputs);
    if (fault)
      fs_die("in the last build, %s", fault);
    fs_warn("'%s' is not byte for byte the file that was measured; does the build record its time?",
            file->place);
    break;
  }
  tree->finished = true;
}

static int prepare(struct request *request) {
  struct fs_training *training = &request->training;
  training->tree.store = fs_claim_store(request->prepare);
  fs_tree_open(&training->tree);
  fs_tree_clean(&training->tree);
  fs_make_candidates(training);
  fs_save_candidates(training);
  training->tree.finished = true;
  printf("The candidates wait in %s. To measure them, repeat the command with --resume for "
         "--prepare.\n",
         request->prepare);
  return EXIT_SUCCESS;
}

static int train(int argc, char **argv) {
  struct request *request = fs_allocate(1, sizeof *request);
  struct fs_training *training = &request->training;
  request->directory = DEFAULT_DIRECTORY;
  training->tree.build = "make";
  read_arguments(request, argc, argv);
  fs_claim_directory(request->directory);
  if (request->prepare)
    return prepare(request);
  /* Before the tree is cleaned, since they may be a part of it. */
  struct fs_snapshot present = fs_take_snapshot(fs_scratch_directory(), &request->against);

  fs_tree_open(&training->tree);
  if (request->resume) {
    fs_load_candidates(training, request->resume);
  } else {
    fs_tree_clean(&training->tree);
    fs_make_candidates(training);
  }
  if (present.count)
    enter_present_build(training, &present);
  fs_race_run(&training->race);

  const struct fs_entrant *best = fs_race_choose(&training->race);
  const struct fs_candidate *kept = training->candidates;
  while (kept->entrant != best)
    kept++;
  const char *summary = summarize(request, best);
  add_feedback(training, kept);
  fs_write_recipe(request->directory, &kept->recipe);
  fs_write_findings(request->directory, summary, kept->reports);
  build_from_directory(request, kept);
  fputs(summary, stdout);
  return EXIT_SUCCESS;
}

const struct fs_command fs_train_command = {
    "train", "[OPTION...] [FLAG...] -- WORKLOAD...",
    "Build in several ways, measure each, and keep the fastest",
    "  --build COMMAND      The shell command that builds the program (make)\n"
    "  --clean COMMAND      One that removes what it built; needed unless the tree is clean\n"
    "  --run COMMAND        A shell command to add to the workload; may be repeated\n"
    "  --pgo                Also try clang's own PGO, which compiles everything again\n"
    "  --compare FILE       Check this output of the workload, and not what it prints (`-`)\n"
    "  --no-compare         Check only that the workload succeeds\n"
    "  --against PROGRAM    Also measure this build, say GCC's\n" FS_RACE_HELP
    "  --prepare DIR        Only build, and leave the candidates in DIR\n"
    "  --resume DIR         Measure those, once the machine is quiet\n"
    "  -o, --output DIR     Where the result is kept (" DEFAULT_DIRECTORY ")\n"
    "\n"
    "The options are those of a link, which `funcspec --help` lists.\n"
    "\n"
    "  funcspec train --pgo --build make --clean 'make clean' -- ./app input.dat\n"
    "  funcspec run use=" DEFAULT_DIRECTORY " -- make\n",
    train};
