/* How a report's gains are put into words. */
#include "plugin/viewer/view.h"

#include <math.h>

/* Percent of the run: less than the first is lost in the noise of a timing. */
static const double little_gain = 2, least_shown = 0.01, most_shown = 99;

static const struct fs_wording guessed = {"Guessed gain", "percent of the run", "a guessed",
                                          "of the run"};
static const struct fs_wording profiled = {"Gain", "percent of the run", "an estimated",
                                           "of the profiled run"};
static const struct fs_wording in_cycles = {"Gain", "estimated cycles", "an estimated", "cycles"};

const struct fs_wording *fs_wording_of(const json_t *report) {
  if (fs_json_number(report, "run_cycles") <= 0)
    return &in_cycles;
  return json_is_true(json_object_get(report, "profiled")) ? &profiled : &guessed;
}

double fs_gain_number(const json_t *report, const json_t *entry) {
  double run_cycles = fs_json_number(report, "run_cycles"),
         cycles = fs_json_number(entry, "saved_cycles");
  return fmax(run_cycles > 0 ? fmin(100 * cycles / run_cycles, most_shown) : cycles, 0);
}

const char *fs_gain_text(const json_t *report, const json_t *entry) {
  double number = fs_gain_number(report, entry);
  if (fs_wording_of(report) == &in_cycles)
    return fs_rounded(number);
  return number > 0 && number < least_shown ? fs_sprintf("<%g%%", least_shown)
                                            : fs_sprintf("%.2g%%", number);
}

const char *fs_gain_phrase(const json_t *report, const json_t *entry) {
  const struct fs_wording *wording = fs_wording_of(report);
  return fs_sprintf("%s %s %s saved", wording->before, fs_gain_text(report, entry), wording->after);
}

/* What `funcspec train` measured, beside the estimate. */
static const char *measured_note(const json_t *report, const json_t *measured, bool cloned) {
  const char *unit = fs_json_text(measured, "unit");
  const char *interval =
      !fs_ends_with(unit, "instructions") && json_object_get(measured, "low")
          ? fs_sprintf(" (%.1f%% to %.1f%%)", 100 * fs_json_number(measured, "low"),
                       100 * fs_json_number(measured, "high"))
          : "";
  const char *estimate =
      fs_sprintf(" The estimate for this link's clones is %s.", fs_gain_text(report, report));
  return fs_sprintf("Measured: the whole build%s saves %.1f%%%s of the %s.%s",
                    json_is_true(json_object_get(measured, "pgo")) ? ", with clang's PGO," : "",
                    100 * fs_json_number(measured, "saved"), interval,
                    fs_equal(unit, "score") ? "cost, by the workload's score" : unit,
                    cloned ? estimate : "");
}

const char *const *fs_report_notes(const json_t *report) {
  struct fs_strings notes = {0};
  const json_t *measured = json_object_get(report, "measured");
  const struct fs_wording *wording = fs_wording_of(report);
  bool cloned = false, some_save_nothing = false;
  fs_each_entry (clone, report, "clones") {
    cloned = true;
    some_save_nothing |= fs_json_number(clone, "saved_cycles") <= 0;
  }
  if (json_is_object(measured))
    fs_append(&notes, measured_note(report, measured, cloned));
  if (wording == &guessed && cloned)
    fs_append(&notes, "Gains are guesses: with no profile, a link cannot know which code runs, or "
                      "for how long.");
  if (wording != &in_cycles && fs_gain_number(report, report) < little_gain && !measured)
    fs_append(&notes, wording == &guessed
                          ? "Little is expected of this link. `funcspec train` measures the "
                            "program, and may find more."
                          : "Little is expected of this link, going by its profile.");
  if (some_save_nothing)
    fs_append(&notes, "A clone marked - saves no time itself. It passes constants on to other "
                      "clones, replaces a larger original, or was asked for.");
  if (json_array_size(json_object_get(report, "changed")))
    fs_append(
        &notes,
        fs_sprintf("%.0f%% of the profile's counts still match. Changed since it was made: %s",
                   floor(100 * fs_json_number(report, "matching_share")),
                   fs_entry_symbols(report, "changed")));
  return notes.items;
}
