/* What each clone really gains. One build holds more clones than the budget allows, each with a
 * switch. The workload runs on it with one clone on and off, while the others stay on. A clone that
 * only carries constants down gets the gain of those that it calls, since they go off with it. */
#include "plugin/train/training.h"

#include "plugin/measure/tuning.h"
#include "plugin/viewer/view.h"

#include <math.h>
#include <string.h>

/* Shares are of the workload's cost with no clone. */
struct clone_gain {
  const json_t *clone; /* its entry in a report; links that have the same symbol share one gain */
  double estimate;     /* a share, with its part of the clones that it calls */
  double links_share;  /* of those links in the workload, by estimate */
  bool known;          /* false if no runs were left for it, or the noise hid it */
  bool repeated;       /* it is being measured again, so a recursion must stop here */
  struct fs_gain saved;
};

typedef fs_vec(struct clone_gain) gain_list; /* by falling estimate */

static const char *symbol_of(const json_t *clone) {
  return fs_json_text(clone, "symbol");
}

static struct clone_gain *find_symbol(gain_list gains, const char *symbol) {
  fs_each (gain, gains)
    if (fs_equal(symbol_of(gain->clone), symbol))
      return gain;
  return NULL;
}

static struct clone_gain *find_gain(gain_list gains, const json_t *clone) {
  return find_symbol(gains, symbol_of(clone));
}

/* A clone's switch also turns off what it calls. Reports list callers first. */
static void credit_callers(gain_list gains) {
  for (size_t at = gains.count; at-- > 0;) {
    const struct clone_gain *gain = &gains.at[at];
    const json_t *callers = json_object_get(gain->clone, "callers");
    fs_each_item (symbol, callers) {
      struct clone_gain *caller = find_symbol(gains, json_string_value(symbol));
      if (caller && caller < gain)
        caller->estimate += gain->estimate / (double)json_array_size(callers);
    }
  }
}

static int by_falling_estimate(const void *left, const void *right) {
  const struct clone_gain *a = left, *b = right;
  return a->estimate != b->estimate ? fs_order(b->estimate, a->estimate)
                                    : strcmp(symbol_of(a->clone), symbol_of(b->clone));
}

static gain_list list_clones(json_t *reports) {
  double all_cycles = 0;
  fs_each_report (report, reports)
    all_cycles += fs_json_number(report, "run_cycles");
  gain_list gains = {0};
  fs_each_report (report, reports)
    fs_each_entry (clone, report, "clones") {
      if (fs_is_shortcut(clone))
        continue;
      if (!find_gain(gains, clone))
        fs_add(gains, {.clone = clone});
      struct clone_gain *gain = find_gain(gains, clone);
      gain->clone = clone;
      gain->estimate += fs_json_number(clone, "saved_cycles") / fmax(all_cycles, 1);
      gain->links_share += fmax(fs_json_number(report, "run_cycles"), 1) / fmax(all_cycles, 1);
    }
  credit_callers(gains);
  fs_sort(gains, by_falling_estimate);
  return gains;
}

/* ---- Measuring ---- */

struct bench {
  const struct fs_comparison *comparison;
  struct fs_variant with, without; /* they differ only in the clone that is being measured */
  size_t most_rounds, runs_left;
  double plain_cost; /* with every clone off */
};

static bool is_counted(const struct bench *bench) {
  return fs_is_counted(bench->comparison->workload);
}

static bool has_failed(const struct bench *bench) {
  return bench->with.fault || bench->without.fault;
}

static void run(struct bench *bench, struct fs_variant *variant) {
  if (!has_failed(bench))
    variant->timings.costs[variant->timings.rounds++] = fs_run_variant(bench->comparison, variant);
  bench->runs_left -= bench->runs_left > 0;
}

static bool is_clear(struct fs_gain gain) {
  return gain.low > 0 || gain.high < 0 || gain.low == gain.high;
}

/* A count repeats, so that of `with` is kept from one clone to the next. */
static struct fs_gain count_difference(struct bench *bench) {
  if (!bench->with.timings.rounds)
    run(bench, &bench->with);
  bench->without.timings.rounds = 0;
  run(bench, &bench->without);
  double saved = 1 - *bench->with.timings.costs / *bench->without.timings.costs;
  saved = fabs(saved) < FS_COUNT_NOISE ? 0 : saved;
  return (struct fs_gain){saved, saved, saved};
}

/* The rounds double until the sign is clear, and the interval allows for each of those looks. */
static struct fs_gain time_difference(struct bench *bench) {
  struct fs_variant *pair[] = {&bench->with, &bench->without};
  size_t rounds = (size_t)fmin((double)bench->most_rounds, (double)bench->runs_left / 2);
  pair[0]->timings.rounds = pair[1]->timings.rounds = 0;
  struct fs_gain gain = {0, -INFINITY, INFINITY};
  for (size_t round = 1, look = FS_LEAST_CLONE_ROUNDS; round <= rounds && !is_clear(gain);
       round++) {
    run(bench, pair[round % 2]);
    run(bench, pair[1 - round % 2]);
    if (!has_failed(bench) && (round == look || round == rounds)) {
      gain = fs_compare(&bench->without.timings, &bench->with.timings, FS_CLONE_LOOKS);
      look *= 2;
    }
  }
  return gain;
}

static bool has_runs(const struct bench *bench) {
  return !has_failed(bench) &&
         bench->runs_left >= (is_counted(bench) ? 1 : 2 * FS_LEAST_CLONE_ROUNDS);
}

static bool is_useless(const struct clone_gain *gain) {
  return gain->known && gain->saved.high <= 0;
}

static bool falls_short(const struct clone_gain *gain) {
  return is_useless(gain) || (gain->known && gain->saved.high < gain->estimate / 2);
}

static bool same_function(const struct clone_gain *a, const struct clone_gain *b) {
  return fs_equal(fs_json_text(a->clone, "function"), fs_json_text(b->clone, "function"));
}

/* A useless clone stays off. Of two that can each do the other's work, one then shows the gain. */
static void measure_clone(struct bench *bench, struct clone_gain *gain) {
  if (!fs_set_switch(&bench->without.files, symbol_of(gain->clone), false))
    return; /* the linker has dropped the code */
  struct fs_gain saved = is_counted(bench) ? count_difference(bench) : time_difference(bench);
  if (has_failed(bench))
    return;
  double scale = fs_median(&bench->without.timings) / bench->plain_cost;
  gain->saved = (struct fs_gain){saved.median * scale, saved.low * scale, saved.high * scale};
  gain->known = is_clear(saved) || gain->saved.high < gain->estimate;
  if (is_useless(gain)) {
    fs_set_switch(&bench->with.files, symbol_of(gain->clone), false);
    *bench->with.timings.costs = *bench->without.timings.costs;
  } else {
    fs_set_switch(&bench->without.files, symbol_of(gain->clone), true);
  }
}

/* With the clones that lead to it, if it fell short of its estimate. */
static void measure_again(struct bench *bench, gain_list gains, struct clone_gain *gain) {
  if (!gain || gain->repeated || !has_runs(bench) || is_useless(gain) || !falls_short(gain))
    return;
  gain->repeated = true;
  measure_clone(bench, gain);
  fs_each_entry (caller, gain->clone, "callers")
    measure_again(bench, gains, find_symbol(gains, json_string_value(caller)));
  gain->repeated = false;
}

/* These runs also warm the machine up. */
static void measure_plain_cost(struct bench *bench) {
  enum { TIMED_RUNS = 3 };
  fs_set_switch(&bench->without.files, NULL, false);
  for (int i = 0; i < (is_counted(bench) ? 1 : TIMED_RUNS); i++)
    run(bench, &bench->without);
  bench->plain_cost = fs_median(&bench->without.timings);
  fs_set_switch(&bench->without.files, NULL, true);
}

static void measure_all(struct bench *bench, gain_list gains) {
  measure_plain_cost(bench);
  for (struct clone_gain *gain = gains.at; gain < gains.at + gains.count && has_runs(bench);
       gain++) {
    fs_show_progress("Measuring clones", (size_t)(gain - gains.at), gains.count);
    measure_clone(bench, gain);
    /* Now that it is off, an earlier one for which it stood in can show its whole gain. */
    for (struct clone_gain *earlier = gains.at; earlier < gain && is_useless(gain); earlier++)
      if (same_function(earlier, gain))
        measure_again(bench, gains, earlier);
  }
  fs_show_progress("Measuring clones", gains.count, gains.count);
}

static struct fs_variant copy_build(const struct fs_tree *tree, size_t most_rounds) {
  return (struct fs_variant){"the build with switches", fs_tree_snapshot(tree),
                             .timings = {.costs = fs_allocate(most_rounds, sizeof(double))}};
}

/* Builds the candidate with switches and measures its clones. No such file is left in the tree. If
 * that build does not work, there is a warning and no gain is known. */
static gain_list measure_gains(struct fs_training *training, const struct fs_candidate *candidate) {
  struct fs_experiment *experiment = &training->experiment;
  size_t rounds = experiment->comparison.most_rounds;
  struct bench bench = {&experiment->comparison, .most_rounds = rounds ? rounds : FS_USUAL_ROUNDS};
  bench.runs_left =
      is_counted(&bench) ? FS_MOST_CLONE_COUNTS : FS_CLONE_RUNS_PER_ROUND * bench.most_rounds;
  gain_list gains = {0};
  if (!is_counted(&bench) && bench.most_rounds < FS_LEAST_CLONE_ROUNDS)
    return gains;

  fprintf(stderr, "Building %s with a switch for each clone\n", candidate->variant->name);
  const char *fault =
      fs_build_recipe(training, candidate->objects, &candidate->recipe, "switch-clones");
  if (!fault)
    gains = list_clones(fs_read_reports(training));
  if (gains.count && !(fault = fs_check_outputs(&experiment->workload))) {
    bench.with = copy_build(&experiment->tree, bench.most_rounds);
    bench.without = copy_build(&experiment->tree, bench.most_rounds);
    measure_all(&bench, gains);
  }
  if (fault)
    fs_warn("no clone is measured: with switches, %s", fault);
  fs_tree_remove_instrumented(&experiment->tree);
  return fault || has_failed(&bench) ? (gain_list){0} : gains;
}

/* ---- Passing them on ---- */

/* Whether the reports have just these clones, and none fell short of its estimate. */
static bool gains_agree(gain_list gains, json_t *reports) {
  gain_list made = list_clones(reports);
  bool agree = made.count == gains.count;
  fs_each (gain, gains)
    agree = agree && find_gain(made, gain->clone) && !falls_short(gain);
  return agree;
}

/* A gain= line for each one that is known, or "". Where the runs show only that the estimate is too
 * high, it is lowered as far as they prove. */
static const char *gain_options(gain_list gains) {
  const char *lines = "";
  fs_each (gain, gains) {
    double share = is_clear(gain->saved) ? gain->saved.median : gain->saved.high;
    if (gain->known)
      lines = fs_with_option(lines, fs_sprintf("gain=%s:%.4g%%", symbol_of(gain->clone),
                                               100 * share / gain->links_share));
  }
  return lines;
}

/* Whether a clone that the build lacks may have taken this one's calls while it was measured. */
static bool was_overshadowed(const struct clone_gain *gain, gain_list gains, gain_list made) {
  fs_each (other, gains)
    if (!is_useless(other) && !find_gain(made, other->clone) && same_function(other, gain))
      return gain->saved.high == 0;
  return false;
}

/* Gives each clone of the reports its gain, as `measured`, if that is known. */
static void add_gains(json_t *reports, gain_list gains) {
  gain_list made = list_clones(reports);
  fs_each_report (report, reports)
    fs_each_entry (clone, report, "clones") {
      const struct clone_gain *gain = find_gain(gains, clone);
      if (gain && gain->known && !was_overshadowed(gain, gains, made))
        json_object_set_new(clone, "measured",
                            json_pack("{sf sf sf}", "saved", gain->saved.median, "low",
                                      gain->saved.low, "high", gain->saved.high));
    }
}

static void print_gains(FILE *out, const struct fs_workload *workload, gain_list gains) {
  fprintf(out, "\n%9s %26s  Clone\n", "Estimate", "Measured");
  size_t unknown = 0;
  fs_each (gain, gains)
    if (gain->known)
      fprintf(out, "%8.1f%% %26s  %s: %s\n", 100 * fmax(gain->estimate, 0),
              fs_format_gain(workload, gain->saved), fs_printable(fs_entry_name(gain->clone)),
              fs_printable(fs_entry_constants(gain->clone)));
    else
      unknown++;
  if (unknown)
    fprintf(out, "%9s %26s  %zu clone%s, for noise or for lack of runs\n", "", "not measured",
            unknown, fs_plural((int64_t)unknown));
}

/* ---- The second stage ---- */

/* If no clone has won, one that loses may have hidden the gain of the others. */
static const struct fs_candidate *candidate_to_measure(const struct fs_training *training,
                                                       const struct fs_candidate *winner) {
  if (winner->variant->clones)
    return winner;
  for (size_t i = 0; i < training->count; i++) {
    const struct fs_variant *variant = training->candidates[i].variant;
    if (!variant->fault && fs_matches(variant->name, "?(pgo+)profile"))
      return &training->candidates[i];
  }
  return NULL;
}

struct fs_candidate *fs_refine(struct fs_training *training, struct fs_candidate *winner,
                               FILE *out) {
  const struct fs_candidate *measured = candidate_to_measure(training, winner);
  gain_list gains = measured ? measure_gains(training, measured) : (gain_list){0};
  if (!gains.count)
    return winner;
  print_gains(out, &training->experiment.workload, gains);
  add_gains(measured->reports, gains);
  const char *options = gain_options(gains);
  if (!*options || gains_agree(gains, measured->reports))
    return winner;

  struct fs_candidate *refined = fs_vary_candidate(training, measured, "measured", options);
  struct fs_variant *variant = refined->variant;
  if (variant->same_as)
    fprintf(out, "These gains give the same code as %s.\n", variant->same_as->name);
  if (variant->same_as || variant->fault) {
    training->count--;
    return winner;
  }
  add_gains(refined->reports, gains);
  struct fs_comparison *comparison = &training->experiment.comparison;
  fputc('\n', out);
  fs_print_confirmation(out, comparison, winner->variant);
  const struct fs_variant *best = fs_challenge(comparison, winner->variant, variant);
  fs_print_table(out, comparison, "Final");
  return fs_candidate_of(training, best);
}
