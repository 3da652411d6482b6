#include "plugin/command/race_flags.h"

#include "plugin/command/commands.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_ROUNDS = 1000 };

static size_t read_rounds(const char *text) {
  char *end;
  long rounds = strtol(text, &end, 10);
  if (*end || rounds < 1 || rounds > MAX_ROUNDS)
    fs_usage_error("--runs takes a number from 1 to %d, not '%s'", MAX_ROUNDS, text);
  return (size_t)rounds;
}

void fs_take_race_flag(struct fs_race *race, int flag) {
  if (flag == 'r')
    race->rounds = read_rounds(optarg);
  else if (!strcasecmp(optarg, "instructions"))
    race->meter = fs_instruction_meter();
  else if (!strcasecmp(optarg, "time"))
    race->meter.tool = FS_CLOCK;
  else if (!strcasecmp(optarg, "cpu"))
    race->meter.tool = FS_CPU_CLOCK;
  else
    fs_usage_error("--measure takes time, cpu or instructions, not '%s'", optarg);
}
