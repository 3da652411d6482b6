#include "plugin/measure/comparison.h"

#include <math.h>

static const struct {
  const char *unit, *cost_title, *gain_title;
} words[] = {
    [FS_TIME] = {"time", "Seconds", "Time saved (95% interval)"},
    [FS_CPU] = {"time", "CPU seconds", "Time saved (95% interval)"},
    [FS_INSTRUCTIONS] = {"instructions", "Instructions", "Saved"},
    [FS_WEIGHTED] = {"weighted instructions", "Weighted", "Saved"},
    [FS_SCORE] = {"score", "Score", "Better by (95% interval)"},
};

const char *fs_unit_of(const struct fs_workload *workload) {
  return words[workload->measure].unit;
}

static bool maximizes(const struct fs_workload *workload) {
  return workload->score && workload->score->maximize;
}

/* The cost of a score to maximize is its inverse, so saving half of the cost doubles the score. */
static double percent(const struct fs_workload *workload, double saved) {
  return 100 * (maximizes(workload) ? 1 / (1 - saved) - 1 : saved);
}

const char *fs_format_gain(const struct fs_workload *workload, struct fs_gain gain) {
  const char *median = fs_sprintf("%.1f%%", percent(workload, gain.median));
  if (fs_is_counted(workload))
    return median;
  if (!isfinite(gain.low))
    return fs_sprintf("%s (too few runs to tell)", median);
  return fs_sprintf("%s (%.1f%% to %.1f%%)", median, percent(workload, gain.low),
                    percent(workload, gain.high));
}

static const char *cost_text(const struct fs_workload *workload, double cost) {
  if (fs_is_counted(workload))
    return fs_grouped((int64_t)cost);
  return fs_sprintf(workload->score ? "%.6g" : "%.4f", maximizes(workload) ? 1 / cost : cost);
}

static bool has_timings(const struct fs_variant *variant) {
  return variant && !variant->fault && variant->timings.rounds;
}

/* Against the base, and against the peer. "" where there is none. */
static const char *gain_cell(const struct fs_comparison *comparison, const struct fs_variant *base,
                             const struct fs_variant *variant) {
  if (!has_timings(base) || !has_timings(variant) || variant == base ||
      variant == fs_base_of(comparison))
    return "";
  return fs_format_gain(comparison->workload, fs_gain_over(comparison, base, variant));
}

static const char *verdict_cell(const struct fs_comparison *comparison,
                                const struct fs_variant *variant) {
  if (variant->fault)
    return fs_sprintf("left out: %s", variant->fault);
  if (variant->same_as)
    return fs_sprintf("the same file%s as %s", fs_plural(variant->files.count),
                      variant->same_as->name);
  return gain_cell(comparison, fs_base_of(comparison), variant);
}

void fs_print_table(FILE *out, const struct fs_comparison *comparison, const char *heading) {
  const struct fs_workload *workload = comparison->workload;
  const struct fs_variant *base = fs_base_of(comparison), *peer = comparison->peer;
  struct fs_grid grid =
      fs_new_grid(NULL, "tnnnntt",
                  FS_LIST(heading, "Clones", "Code bytes", "Growth",
                          words[workload->measure].cost_title, words[workload->measure].gain_title,
                          peer ? fs_sprintf("Against %s", peer->name) : ""));
  fs_each_variant (variant, comparison) {
    int64_t bytes = variant->timings.code_bytes;
    bool built = variant->files.count;
    fs_add_row(
        &grid,
        FS_LIST(variant->name, variant->only_shown ? "-" : fs_grouped(variant->clones),
                built ? fs_grouped(bytes) : "-",
                built ? fs_grouped(bytes - base->timings.code_bytes) : "-",
                has_timings(variant) ? cost_text(workload, fs_median(&variant->timings)) : "",
                verdict_cell(comparison, variant), gain_cell(comparison, peer, variant)));
  }
  fs_print_grid(out, &grid);
}

static const char *gain_phrase(const struct fs_workload *workload, struct fs_gain gain) {
  const char *text = fs_format_gain(workload, gain);
  if (!fs_is_faster(gain))
    return fs_sprintf("is not shown to be faster, at %s", text);
  if (workload->score)
    return fs_sprintf("%s the score by %s", maximizes(workload) ? "raises" : "lowers", text);
  return fs_sprintf("saves %s of the %s%s", text, workload->measure == FS_CPU ? "CPU " : "",
                    fs_unit_of(workload));
}

const char *fs_describe_merit(const struct fs_comparison *comparison,
                              const struct fs_variant *variant) {
  const struct fs_variant *base = fs_base_of(comparison);
  struct fs_gain gain = fs_gain_over(comparison, base, variant);
  int64_t growth = variant->timings.code_bytes - base->timings.code_bytes;
  const char *size =
      fs_sprintf("%s %s bytes of code", growth < 0 ? "removes" : "adds", fs_grouped(llabs(growth)));
  if (fs_is_faster(gain))
    return fs_sprintf("%s and %s", gain_phrase(comparison->workload, gain), size);
  return fs_sprintf("%s and ties with %s in speed", size, base->name);
}

static void print_compared(FILE *out, const struct fs_outputs *outputs) {
  if (!outputs->each.count) {
    fputs("No output was compared, only that the workload succeeds.\n", out);
    return;
  }
  int64_t bytes = 0;
  fputs("Outputs compared:", out);
  fs_each (output, outputs->each) {
    fprintf(out, "%s %s (%s byte%s)", output == outputs->each.at ? "" : ",",
            fs_output_title(output), fs_grouped(output->bytes), fs_plural(output->bytes));
    bytes += output->bytes;
  }
  fputs(bytes ? ".\n" : ". That proves little: name what the workload writes with --compare.\n",
        out);
}

void fs_print_confirmation(FILE *out, const struct fs_comparison *comparison,
                           const struct fs_variant *kept) {
  if (comparison->first_choice)
    fprintf(out, "%zu fresh rounds of %s against %s gave %s, which %s that choice.\n",
            comparison->fresh_rounds, comparison->first_choice->name, comparison->runner_up->name,
            fs_format_gain(comparison->workload, comparison->confirmation),
            kept == comparison->first_choice ? "confirmed" : "overturned");
}

void fs_print_evidence(FILE *out, const struct fs_comparison *comparison,
                       const struct fs_variant *kept) {
  const struct fs_workload *workload = comparison->workload;
  if (*gain_cell(comparison, comparison->peer, kept))
    fprintf(out, "Against %s, it %s.\n", comparison->peer->name,
            gain_phrase(workload, fs_gain_over(comparison, comparison->peer, kept)));
  fs_print_confirmation(out, comparison, kept);
  print_compared(out, &workload->expected);
}
