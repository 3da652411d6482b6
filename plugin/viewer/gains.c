#include "plugin/viewer/gains.h"

#include "plugin/support/run_log.h"
#include "plugin/viewer/feedback.h"

#include <math.h>

/* Percent of the run: less than the first is lost in the noise of a timing. */
static const double little_gain = 2, least_shown = 0.01, most_shown = 99;

bool fs_has_shares(const json_t *report) {
  return json_object_get(report, "run_cycles");
}

static bool is_guessed(const json_t *report) {
  return fs_has_shares(report) && !json_is_true(json_object_get(report, "profiled"));
}

double fs_gain_number(const json_t *report, double cycles) {
  if (!fs_has_shares(report))
    return cycles;
  double share = cycles / fmax(fs_json_number(report, "run_cycles"), 1);
  return fmax(fmin(100 * share, most_shown), 0);
}

const char *fs_gain_text(const json_t *report, double cycles) {
  double number = fmax(fs_gain_number(report, cycles), 0);
  if (!fs_has_shares(report))
    return fs_rounded(number);
  if (number > 0 && number < least_shown)
    return fs_sprintf("<%g%%", least_shown);
  return fs_sprintf("%.2g%%", number);
}

const char *fs_gain_phrase(const json_t *report, double cycles) {
  const char *gain = fs_gain_text(report, cycles);
  if (!fs_has_shares(report))
    return fs_sprintf("an estimated %s cycles saved", gain);
  return is_guessed(report) ? fs_sprintf("a guessed %s of the run saved", gain)
                            : fs_sprintf("an estimated %s of the profiled run saved", gain);
}

const char *fs_gain_title(const json_t *report) {
  return is_guessed(report) ? "Guessed gain" : "Gain";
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
