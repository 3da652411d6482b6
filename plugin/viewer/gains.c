#include "plugin/viewer/gains.h"

#include "plugin/support/run_log.h"
#include "plugin/viewer/feedback.h"

#include <math.h>

/* Percent of the run: less than the first is lost in the noise of a timing. */
static const double little_gain = 2, least_shown = 0.01, most_shown = 99;

static const char *percent_text(double percent) {
  return percent > 0 && percent < least_shown ? fs_sprintf("<%g%%", least_shown)
                                              : fs_sprintf("%.2g%%", percent);
}

static const char *cycles_text(double cycles) {
  return fs_rounded(cycles);
}

/* What a report's gains rest on decides how they are put. */
enum { GUESSED, PROFILED, RUN_UNKNOWN };
static const struct wording {
  const char *title, *unit, *before, *after;
  const char *(*text)(double number);
} wordings[] = {
    [GUESSED] = {"Guessed gain", "percent of the run", "a guessed", "of the run", percent_text},
    [PROFILED] = {"Gain", "percent of the run", "an estimated", "of the profiled run",
                  percent_text},
    [RUN_UNKNOWN] = {"Gain", "estimated cycles", "an estimated", "cycles", cycles_text}};

static const struct wording *wording_of(const json_t *report) {
  if (fs_json_number(report, "run_cycles") <= 0)
    return &wordings[RUN_UNKNOWN];
  return &wordings[json_is_true(json_object_get(report, "profiled")) ? PROFILED : GUESSED];
}

static bool is_guessed(const json_t *report) {
  return wording_of(report) == &wordings[GUESSED];
}

double fs_gain_number(const json_t *report, double cycles) {
  double run_cycles = fs_json_number(report, "run_cycles");
  return fmax(run_cycles > 0 ? fmin(100 * cycles / run_cycles, most_shown) : cycles, 0);
}

const char *fs_gain_text(const json_t *report, double cycles) {
  return wording_of(report)->text(fs_gain_number(report, cycles));
}

const char *fs_gain_phrase(const json_t *report, double cycles) {
  const struct wording *wording = wording_of(report);
  return fs_sprintf("%s %s %s saved", wording->before, fs_gain_text(report, cycles),
                    wording->after);
}

const char *fs_gain_title(const json_t *report) {
  return wording_of(report)->title;
}

const char *fs_gain_unit(const json_t *report) {
  return wording_of(report)->unit;
}

static bool has_clone_without_gain(const json_t *report) {
  size_t i;
  const json_t *clone;
  json_array_foreach (json_object_get(report, "clones"), i, clone)
    if (fs_json_number(clone, "saved_cycles") <= 0)
      return true;
  return false;
}

struct fs_strings fs_gain_notes(const json_t *report) {
  struct fs_strings notes = {0};
  bool cloned = json_array_size(json_object_get(report, "clones")) > 0;
  bool little = fs_json_number(report, "run_cycles") > 0 &&
                fs_gain_number(report, fs_json_number(report, "saved_cycles")) < little_gain;
  fs_note_measured_gain(&notes, report);
  if (is_guessed(report) && cloned)
    fs_append(&notes, "Gains are guesses: with no profile, a link cannot know which code runs, or "
                      "for how long.");
  if (little && !json_object_get(report, "measured"))
    fs_append(&notes, is_guessed(report)
                          ? "Little is expected of this link. `funcspec train` measures the "
                            "program, and may find more."
                          : "Little is expected of this link, going by its profile.");
  if (has_clone_without_gain(report))
    fs_append(&notes, "A clone marked - saves no time itself. It passes constants on to other "
                      "clones, replaces a larger original, or was asked for.");
  return notes;
}
