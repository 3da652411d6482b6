#include "plugin/measure/race.h"

#include "plugin/measure/step.h"
#include "plugin/measure/tuning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_NAME_WIDTH = 12 };

struct fs_entrant *fs_race_enter(struct fs_race *race, struct fs_entrant entrant) {
  struct fs_entrant **all = (struct fs_entrant **)fs_allocate(race->count + 1, sizeof *all);
  for (size_t i = 0; i < race->count; i++) {
    all[i] = race->entrants[i];
    if (!entrant.twin && !entrant.fault && !all[i]->fault &&
        fs_same_files(&all[i]->files, &entrant.files))
      entrant.twin = all[i];
  }
  race->entrants = all;
  all[race->count] = fs_allocate(1, sizeof entrant);
  *all[race->count] = entrant;
  return all[race->count++];
}

static bool runs(const struct fs_entrant *entrant) {
  return !entrant->twin && !entrant->fault;
}

static double measure_once(const struct fs_race *race, const struct fs_entrant *entrant) {
  if (!fs_put_in_place(&entrant->files))
    exit(EXIT_FAILURE);
  return fs_measure(&race->meter, &race->workload, entrant->what);
}

/* A count repeats, so it is taken once and stands for every round. */
static void count_instructions(struct fs_race *race, struct fs_entrant **field, size_t count) {
  race->rounds = FS_USUAL_ROUNDS;
  for (size_t i = 0; i < count; i++) {
    fs_show_progress("Counting", i, count);
    double instructions = measure_once(race, field[i]);
    field[i]->costs = fs_allocate(race->rounds, sizeof(double));
    for (size_t round = 0; round < race->rounds; round++)
      field[i]->costs[round] = instructions;
  }
  fs_show_progress("Counting", count, count);
}

/* A first round warms the caches and is dropped. The order rotates, so no entrant always leads. */
static void time_rounds(struct fs_race *race, struct fs_entrant **field, size_t count) {
  double round_seconds = 0;
  for (size_t i = 0; i < count; i++) {
    fs_show_progress("Warming up", i, count);
    round_seconds += measure_once(race, field[i]);
  }
  if (!race->rounds)
    race->rounds =
        (size_t)fmax(FS_USUAL_ROUNDS, fmin(FS_FREE_SECONDS / round_seconds, FS_MOST_FREE_ROUNDS));
  for (size_t i = 0; i < count; i++)
    field[i]->costs = fs_allocate(race->rounds, sizeof(double));
  size_t total = race->rounds * count;
  for (size_t run = 0; run < total; run++) {
    fs_show_progress("Timing", run, total);
    size_t round = run / count;
    struct fs_entrant *entrant = field[(run + round + 1) % count];
    entrant->costs[round] = measure_once(race, entrant);
  }
  fs_show_progress("Timing", total, total);
}

void fs_race_run(struct fs_race *race) {
  struct fs_entrant **field = (struct fs_entrant **)fs_allocate(race->count, sizeof *field);
  size_t count = 0;
  for (size_t i = 0; i < race->count; i++)
    if (runs(race->entrants[i]))
      field[count++] = race->entrants[i];
  if (count < 2)
    return;
  race->measured = count;
  (fs_is_clock(&race->meter) ? time_rounds : count_instructions)(race, field, count);
}

struct fs_gain fs_race_gain(const struct fs_race *race, const struct fs_entrant *entrant) {
  return fs_compare(race->entrants[0]->costs, entrant->costs, race->rounds, race->measured - 1);
}

/* Those that may be chosen, in the form that a verdict takes. */
struct contenders {
  const struct fs_entrant **entrants;
  const double **costs;
  int64_t *code_bytes;
  size_t count;
};

static struct contenders contenders_of(const struct fs_race *race) {
  struct contenders all = {
      (const struct fs_entrant **)fs_allocate(race->count, sizeof *all.entrants),
      (const double **)fs_allocate(race->count, sizeof *all.costs),
      fs_allocate(race->count, sizeof *all.code_bytes), 0};
  for (size_t i = 0; i < race->count; i++) {
    const struct fs_entrant *entrant = race->entrants[i];
    if (!runs(entrant) || entrant->guest)
      continue;
    all.entrants[all.count] = entrant;
    all.costs[all.count] = entrant->costs;
    all.code_bytes[all.count++] = entrant->code_bytes;
  }
  return all;
}

const struct fs_entrant *fs_race_recommend(const struct fs_race *race) {
  struct contenders all = contenders_of(race);
  return all.entrants[fs_recommend(all.costs, all.count, race->rounds)];
}

const struct fs_entrant *fs_race_choose(const struct fs_race *race) {
  struct contenders all = contenders_of(race);
  return all.entrants[fs_choose(all.costs, all.code_bytes, all.count, race->rounds)];
}

const char *fs_race_unit(const struct fs_race *race) {
  return fs_is_clock(&race->meter) ? "time" : "instructions";
}

const char *fs_race_interval(const struct fs_race *race, struct fs_gain gain) {
  if (!fs_is_clock(&race->meter))
    return "";
  return isfinite(gain.low) ? fs_sprintf(" (%.1f%% to %.1f%%)", 100 * gain.low, 100 * gain.high)
                            : " (too few runs to tell)";
}

static void print_result(FILE *out, const struct fs_race *race, const struct fs_entrant *entrant) {
  if (entrant->fault) {
    fprintf(out, " %14s  left out: %s", "", entrant->fault);
  } else if (entrant->twin) {
    fprintf(out, " %14s  the same file%s as %s", "", fs_plural((int64_t)entrant->files.count),
            entrant->twin->name);
  } else if (entrant->costs) {
    double cost = fs_median(entrant->costs, race->rounds);
    fprintf(out, " %14s",
            fs_is_clock(&race->meter) ? fs_sprintf("%.4f", cost) : fs_grouped((int64_t)cost));
    struct fs_gain gain = fs_race_gain(race, entrant);
    if (entrant != race->entrants[0])
      fprintf(out, "  %.1f%%%s", 100 * gain.median, fs_race_interval(race, gain));
  }
}

void fs_race_print(FILE *out, const struct fs_race *race, const char *heading) {
  bool timed = fs_is_clock(&race->meter);
  int width = LEAST_NAME_WIDTH;
  for (size_t i = 0; i < race->count; i++)
    width = (int)fmax(width, (double)strlen(race->entrants[i]->name));
  fprintf(out, "%-*s %6s %11s %9s %14s  %s\n", width, heading, "Clones", "Code bytes", "Growth",
          timed ? "Seconds" : "Instructions", timed ? "Time saved (95% interval)" : "Saved");
  for (size_t i = 0; i < race->count; i++) {
    const struct fs_entrant *entrant = race->entrants[i];
    bool built = entrant->files.count;
    fprintf(out, "%-*s %6s %11s %9s", width, entrant->name,
            entrant->guest ? "-" : fs_grouped(entrant->clones),
            built ? fs_grouped(entrant->code_bytes) : "-",
            built ? fs_grouped(entrant->code_bytes - race->entrants[0]->code_bytes) : "-");
    print_result(out, race, entrant);
    fputc('\n', out);
  }
}
