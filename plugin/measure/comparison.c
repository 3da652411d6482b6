#include "plugin/measure/comparison.h"

#include "plugin/measure/tuning.h"

#include <math.h>

struct fs_variant *fs_add_variant(struct fs_comparison *comparison, struct fs_variant variant) {
  fs_each_variant (earlier, comparison)
    if (!variant.same_as && !variant.fault && !earlier->fault &&
        fs_same_files(&earlier->files, &variant.files))
      variant.same_as = earlier;
  struct fs_variant *added = fs_copy(&fs_memory, &variant, sizeof variant);
  fs_add(comparison->variants, added);
  return added;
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
  const fs_snapshot *files = &variant->files;
  fs_put_in_place(files, comparison->built);
  struct fs_strings places = {0};
  fs_each (file, *files)
    fs_append(&places, file->place);
  fs_watch watch = fs_begin_watch(places.items);
  double cost;
  variant->fault = fs_measure(comparison->workload, &cost);
  bool opened = fs_end_watch(watch);
  if (variant->fault) {
    fputs(fs_step_output(), stderr);
    if (variant == fs_base_of(comparison))
      fs_die("on `%s`, %s", variant->name, variant->fault);
    fs_warn("`%s` is left out: %s", variant->name, variant->fault);
    return cost;
  }
  if (!opened)
    fs_die("the workload did not run '%s', so it cannot tell the builds apart; does it run a copy?",
           files->at->place);
  for (size_t i = 0; i < places.count; i++)
    if (watch.at[i].changed && *fs_file_stamp(places.items[i]) &&
        fs_file_digest(places.items[i]) != files->at[i].digest)
      fs_die("the workload replaced '%s', so it did not run the build of `%s`; leave all building "
             "to --build",
             places.items[i], variant->name);
  return cost;
}

/* ---- Rounds ---- */

/* A count repeats, so it is taken once and stands for every round. */
static void count_each(struct fs_comparison *comparison) {
  for (size_t i = 0; i < comparison->variants.count; i++) {
    fs_show_progress("Counting", i, comparison->variants.count);
    struct fs_variant *variant = comparison->variants.at[i];
    if (!is_measured(variant) || variant->timings.rounds)
      continue;
    double count = fs_run_variant(comparison, variant);
    variant->timings.costs = fs_allocate(FS_USUAL_ROUNDS, sizeof count);
    while (variant->timings.rounds < FS_USUAL_ROUNDS)
      variant->timings.costs[variant->timings.rounds++] = count;
  }
  fs_show_progress("Counting", comparison->variants.count, comparison->variants.count);
}

static void warm_up(struct fs_comparison *comparison) {
  double began = fs_wall_seconds();
  for (size_t i = 0; i < comparison->variants.count; i++) {
    fs_show_progress("Warming up", i, comparison->variants.count);
    if (is_measured(comparison->variants.at[i]))
      fs_run_variant(comparison, comparison->variants.at[i]);
  }
  double free_rounds = fmin(FS_FREE_SECONDS / (fs_wall_seconds() - began), FS_MOST_FREE_ROUNDS);
  if (!comparison->most_rounds)
    comparison->most_rounds = (size_t)fmax(FS_USUAL_ROUNDS, free_rounds);
}

/* Marks those that are surely slower than another, and returns how many can still win. Each look is
 * one more chance of a false alarm, so the intervals are widened for all the looks. */
static size_t retire_beaten(const struct fs_comparison *comparison) {
  size_t looks = comparison->most_rounds / FS_ROUNDS_PER_LOOK, left = 0;
  fs_each_variant (variant, comparison) {
    if (!may_be_chosen(variant))
      continue;
    fs_each_variant (other, comparison)
      variant->beaten |=
          may_be_chosen(other) && !other->beaten &&
          fs_compare(&other->timings, &variant->timings, (comparison->measured - 1) * looks).high <
              -FS_LAYOUT_NOISE;
    left += !variant->beaten;
  }
  return left;
}

/* The base and the peer run to the end, since the others are compared with them. */
static bool is_timed(const struct fs_comparison *comparison, const struct fs_variant *variant) {
  return is_measured(variant) &&
         (!variant->beaten || variant == fs_base_of(comparison) || variant == comparison->peer);
}

/* The order rotates, so that no variant always leads. */
static void time_rounds(struct fs_comparison *comparison, const char *phase) {
  size_t rounds = comparison->most_rounds;
  fs_each_variant (variant, comparison)
    variant->timings.costs = fs_allocate(rounds, sizeof(double));
  for (size_t round = 1; round <= rounds; round++) {
    fs_show_progress(phase, round - 1, rounds);
    fs_vec(struct fs_variant *) timed = {0};
    fs_each_variant (variant, comparison)
      if (is_timed(comparison, variant))
        fs_add(timed, variant);
    for (size_t i = 0; i < timed.count; i++) {
      struct fs_variant *variant = timed.at[(round + i) % timed.count];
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
  fs_vec(struct fs_variant *) variants = {0};
  fs_vec(const struct fs_timings *) rows = {0};
  fs_each_variant (variant, comparison)
    /* A variant that was retired early has too few rounds to win, but it may come second. */
    if (!rows.count ||
        (may_be_chosen(variant) && variant != except && (except || !variant->beaten))) {
      fs_add(variants, variant);
      fs_add(rows, &variant->timings);
    }
  size_t chosen = fs_choose(rows.at, rows.count, comparison->measured - 1);
  return chosen < variants.count ? variants.at[chosen] : fs_base_of(comparison);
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
      .variants = {(struct fs_variant *[]){&fresh[0], &fresh[1]}, FS_COUNT(fresh), FS_COUNT(fresh)},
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
  fs_each_variant (variant, comparison)
    measured += is_measured(variant);
  if (measured < 2)
    return fs_base_of(comparison);
  comparison->measured = measured;
  if (fs_is_counted(comparison->workload)) {
    count_each(comparison);
    return choose(comparison, NULL);
  }
  warm_up(comparison);
  time_rounds(comparison, "Timing");
  struct fs_variant *winner = choose(comparison, NULL);
  return winner == fs_base_of(comparison) ? winner : confirm(comparison, winner);
}

const struct fs_variant *fs_challenge(struct fs_comparison *comparison, struct fs_variant *winner,
                                      struct fs_variant *challenger) {
  if (winner->timings.must_pay) /* it has paid, and the challenger has the same price */
    winner->timings.must_pay = challenger->timings.must_pay = false;
  size_t count = 0;
  fs_each_variant (variant, comparison) {
    if (count && variant != comparison->peer && variant != winner && variant != challenger)
      continue;
    comparison->variants.at[count++] = variant;
    variant->beaten = false;
    if (!fs_is_counted(comparison->workload))
      variant->timings.rounds = 0;
  }
  comparison->variants.count = count;
  comparison->first_choice = comparison->runner_up = NULL;
  return fs_compare_variants(comparison);
}
