#include "plugin/command/commands.h"

#include <strings.h>

enum { MAX_ROUNDS = 1000 };

static size_t read_rounds(const char *text) {
  char *end;
  long rounds = strtol(text, &end, 10);
  if (*end || rounds < 1 || rounds > MAX_ROUNDS)
    fs_usage_error("--runs takes a number from 1 to %d, not '%s'", MAX_ROUNDS, text);
  return (size_t)rounds;
}

static enum fs_measure read_measure(const char *text) {
  static const char *const names[] = {[FS_TIME] = "time",
                                      [FS_CPU] = "cpu",
                                      [FS_INSTRUCTIONS] = "instructions",
                                      [FS_WEIGHTED] = "weighted"};
  for (size_t i = 0; i < FS_COUNT(names); i++)
    if (!strcasecmp(text, names[i]))
      return (enum fs_measure)i;
  fs_usage_error("--measure takes time, cpu, weighted or instructions, not '%s'", text);
}

static void set_once(const char **command, const char *flag) {
  if (*command)
    fs_usage_error("%s can be given only once; join the commands with &&", flag);
  *command = optarg;
}

void fs_take_experiment_flag(struct fs_experiment *experiment, int flag) {
  struct fs_workload *workload = &experiment->workload;
  if (flag == 'b')
    experiment->tree.build = optarg;
  else if (flag == 'c')
    experiment->tree.clean = optarg;
  else if (flag == 'w')
    fs_add(workload->commands, fs_in_shell(optarg));
  else if (flag == 's')
    set_once(&workload->start, "--start");
  else if (flag == 'S')
    set_once(&workload->stop, "--stop");
  else if (flag == 'C')
    fs_append(&workload->compared, optarg);
  else if (flag == 'n')
    experiment->no_compare = true;
  else if (flag == 'a')
    fs_append(&experiment->against, optarg);
  else if (flag == 'r')
    experiment->comparison.most_rounds = read_rounds(optarg);
  else if (workload->score || (experiment->has_measure && flag != 'm'))
    fs_usage_error("give only one of --measure, --maximize and --minimize");
  else if ((experiment->has_measure = flag == 'm'))
    workload->measure = read_measure(optarg);
  else
    workload->score = fs_new_score(optarg, flag == '>');
}

void fs_end_experiment_flags(struct fs_experiment *experiment, char **words) {
  struct fs_workload *workload = &experiment->workload;
  if (*words)
    fs_add(workload->commands, (const char *const *)words);
  if (!workload->commands.count)
    fs_usage_error("no workload to measure");
  if (experiment->no_compare && workload->compared.count)
    fs_usage_error("--compare and --no-compare cannot both be given");
  if (workload->score)
    workload->measure = FS_SCORE;
}
