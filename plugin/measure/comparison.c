#include "plugin/measure/comparison.h"

#include "plugin/measure/step.h"
#include "plugin/measure/tuning.h"

#include <math.h>

struct fs_variant *fs_add_variant(struct fs_comparison *comparison, struct fs_variant variant) {
  struct fs_variant **all = (struct fs_variant **)fs_allocate(comparison->count + 1, sizeof *all);
  for (size_t i = 0; i < comparison->count; i++) {
    all[i] = comparison->variants[i];
    if (!variant.same_as && !variant.fault && !all[i]->fault &&
        fs_same_files(&all[i]->files, &variant.files))
      variant.same_as = all[i];
  }
  comparison->variants = all;
  all[comparison->count] = fs_allocate(1, sizeof variant);
  *all[comparison->count] = variant;
  return all[comparison->count++];
}

static bool is_measured(const struct fs_variant *variant) {
  return !variant->same_as && !variant->fault;
}

static bool may_be_chosen(const struct fs_variant *variant) {
  return is_measured(variant) && !variant->only_shown;
}

struct fs_gain fs_gain_over(const struct fs_comparison *comparison, const struct fs_variant *base,
                            const struct fs_variant *variant) {
  return fs_compare(&base->timings, &variant->timings, comparison->measured - 1);
}

/* ---- One run ---- */

double fs_run_variant(const struct fs_comparison *comparison, struct fs_variant *variant) {
  const struct fs_snapshot *files = &variant->files;
  fs_put_in_place(files, comparison->built);
  struct fs_strings places = {0}, stamps = {0};
  for (size_t i = 0; i < files->count; i++) {
    fs_append(&places, files->files[i].place);
    fs_append(&stamps, fs_file_stamp(files->files[i].place));
  }
  struct fs_watch watch = fs_begin_watch(&places);
  double cost;
  variant->fault = fs_measure(comparison->workload, &cost);
  bool opened = fs_end_watch(watch).count;
  if (variant->fault) {
    fputs(fs_step_output(), stderr);
    if (variant == comparison->variants[0])
      fs_die("on `%s`, %s", variant->name, variant->fault);
    fs_warn("`%s` is left out: %s", variant->name, variant->fault);
    return cost;
  }
  if (!opened)
    fs_die("the workload did not run '%s', so it cannot tell the builds apart; does it run a copy?",
           files->files->place);
  for (size_t i = 0; i < places.count; i++) {
    const char *stamp = fs_file_stamp(places.items[i]);
    if (*stamp && !fs_equal(stamp, stamps.items[i]) &&
        fs_file_digest(places.items[i]) != files->files[i].digest)
      fs_die("the workload replaced '%s', so it did not run the build of `%s`; leave all building "
             "to --build",
             places.items[i], variant->name);
  }
  return cost;
}

/* ---- Rounds ---- */

/* A count repeats, so it is taken once and stands for every round. */
static void count_each(struct fs_comparison *comparison) {
  for (size_t i = 0; i < comparison->count; i++) {
    fs_show_progress("Counting", i, comparison->count);
    struct fs_variant *variant = comparison->variants[i];
    if (!is_measured(variant) || variant->timings.rounds)
      continue;
    double count = fs_run_variant(comparison, variant);
    variant->timings.costs = fs_allocate(FS_USUAL_ROUNDS, sizeof count);
    while (variant->timings.rounds < FS_USUAL_ROUNDS)
      variant->timings.costs[variant->timings.rounds++] = count;
  }
  fs_show_progress("Counting", comparison->count, comparison->count);
}

static void warm_up(struct fs_comparison *comparison) {
  double began = fs_wall_seconds();
  for (size_t i = 0; i < comparison->count; i++) {
    fs_show_progress("Warming up", i, comparison->count);
    if (is_measured(comparison->variants[i]))
      fs_run_variant(comparison, comparison->variants[i]);
  }
  double free_rounds = fmin(FS_FREE_SECONDS / (fs_wall_seconds() - began), FS_MOST_FREE_ROUNDS);
  if (!comparison->most_rounds)
    comparison->most_rounds = (size_t)fmax(FS_USUAL_ROUNDS, free_rounds);
}

/* Marks those that are surely slower than another, and returns how many can still win. Each look is
 * one more chance of a false alarm, so the intervals are widened for all the looks. */
static size_t retire_beaten(const struct fs_comparison *comparison) {
  size_t looks = comparison->most_rounds / FS_ROUNDS_PER_LOOK, left = 0;
  struct fs_variant **first = comparison->variants, **end = first + comparison->count;
  for (struct fs_variant **variant = first; variant < end; variant++) {
    if (!may_be_chosen(*variant))
      continue;
    for (struct fs_variant **other = first; other < end; other++)
      (*variant)->beaten |=
          may_be_chosen(*other) && !(*other)->beaten &&
          fs_compare(&(*other)->timings, &(*variant)->timings, (comparison->measured - 1) * looks)
                  .high < -FS_LAYOUT_NOISE;
    left += !(*variant)->beaten;
  }
  return left;
}

/* The base and the peer run to the end, since the others are compared with them. */
static bool is_timed(const struct fs_comparison *comparison, const struct fs_variant *variant) {
  return is_measured(variant) &&
         (!variant->beaten || variant == comparison->variants[0] || variant == comparison->peer);
}

/* The order rotates, so that no variant always leads. */
static void time_rounds(struct fs_comparison *comparison, const char *phase) {
  size_t count = comparison->count, rounds = comparison->most_rounds;
  struct fs_variant **order = (struct fs_variant **)fs_allocate(count, sizeof *order);
  for (size_t i = 0; i < count; i++)
    comparison->variants[i]->timings.costs = fs_allocate(rounds, sizeof(double));
  for (size_t round = 1; round <= rounds; round++) {
    fs_show_progress(phase, round - 1, rounds);
    size_t timed = 0;
    for (size_t i = 0; i < count; i++)
      if (is_timed(comparison, comparison->variants[i]))
        order[timed++] = comparison->variants[i];
    for (size_t i = 0; i < timed; i++) {
      struct fs_variant *variant = order[(round + i) % timed];
      variant->timings.costs[variant->timings.rounds++] = fs_run_variant(comparison, variant);
    }
    if (round % FS_ROUNDS_PER_LOOK == 0 && retire_beaten(comparison) < 2)
      break;
  }
  fs_show_progress(phase, rounds, rounds);
}

/* ---- The choice ---- */

static struct fs_variant *choose(const struct fs_comparison *comparison,
                                 const struct fs_variant *except) {
  struct fs_variant **variants =
      (struct fs_variant **)fs_allocate(comparison->count, sizeof *variants);
  const struct fs_timings **rows =
      (const struct fs_timings **)fs_allocate(comparison->count, sizeof *rows);
  size_t count = 0;
  for (size_t i = 0; i < comparison->count; i++) {
    struct fs_variant *variant = comparison->variants[i];
    /* One that was retired early has too few rounds to win by, but it may come second. */
    if (i == 0 || (may_be_chosen(variant) && variant != except && (except || !variant->beaten))) {
      variants[count] = variant;
      rows[count++] = &variant->timings;
    }
  }
  return variants[fs_choose(rows, count, comparison->measured - 1)];
}

/* The best of several medians is partly luck, which fresh runs do not share. */
static const struct fs_variant *confirm(struct fs_comparison *comparison,
                                        struct fs_variant *winner) {
  struct fs_variant *runner_up = choose(comparison, winner), fresh[] = {*runner_up, *winner};
  for (size_t i = 0; i < FS_COUNT(fresh); i++) {
    fresh[i].timings.rounds = 0;
    fresh[i].beaten = false;
  }
  struct fs_comparison duel = {
      .workload = comparison->workload,
      .built = comparison->built,
      .most_rounds = (size_t)fmin((double)comparison->most_rounds, 2 * FS_USUAL_ROUNDS),
      .variants = (struct fs_variant *[]){&fresh[0], &fresh[1]},
      .count = FS_COUNT(fresh),
      .measured = FS_COUNT(fresh)};
  time_rounds(&duel, fs_sprintf("Confirming %s against %s", winner->name, runner_up->name));
  if ((winner->fault = fresh[1].fault))
    return runner_up;
  comparison->first_choice = winner;
  comparison->runner_up = runner_up;
  comparison->confirmation = fs_gain_over(&duel, &fresh[0], &fresh[1]);
  comparison->fresh_rounds = fresh[1].timings.rounds;
  return fs_is_confirmed(&fresh[1].timings, &fresh[0].timings) ? winner : runner_up;
}

const struct fs_variant *fs_compare_variants(struct fs_comparison *comparison) {
  size_t measured = 0;
  for (size_t i = 0; i < comparison->count; i++)
    measured += is_measured(comparison->variants[i]);
  if (measured < 2)
    return comparison->variants[0];
  comparison->measured = measured;
  if (fs_is_counted(comparison->workload)) {
    count_each(comparison);
    return choose(comparison, NULL);
  }
  warm_up(comparison);
  time_rounds(comparison, "Timing");
  struct fs_variant *winner = choose(comparison, NULL);
  return winner == comparison->variants[0] ? winner : confirm(comparison, winner);
}

const struct fs_variant *fs_challenge(struct fs_comparison *comparison, struct fs_variant *winner,
                                      struct fs_variant *challenger) {
  if (winner->timings.must_pay) /* it has paid, and the challenger has the same price */
    winner->timings.must_pay = challenger->timings.must_pay = false;
  size_t count = 0;
  for (size_t i = 0; i < comparison->count; i++) {
    struct fs_variant *variant = comparison->variants[i];
    if (i && variant != comparison->peer && variant != winner && variant != challenger)
      continue;
    comparison->variants[count++] = variant;
    variant->beaten = false;
    if (!fs_is_counted(comparison->workload))
      variant->timings.rounds = 0;
  }
  comparison->count = count;
  comparison->first_choice = comparison->runner_up = NULL;
  return fs_compare_variants(comparison);
}
