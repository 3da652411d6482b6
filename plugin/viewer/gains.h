/* How a report's gains are put to a reader. The engine's cycles mean nothing alone, so a gain is
 * shown as a share of the run, and called a guess unless a profile measured the run. */
#ifndef FUNCSPEC_VIEWER_GAINS_H
#define FUNCSPEC_VIEWER_GAINS_H

#include "plugin/support/support.h"

#include <jansson.h>

/* The cycles in the unit that the reader sees: percent of the run, or cycles if the report does not
 * know the run's length. */
double fs_gain_number(const json_t *report, double cycles);
/* `3.1%` or `5.4M`. */
const char *fs_gain_text(const json_t *report, double cycles);
/* `a guessed 3.1% of the run saved`. */
const char *fs_gain_phrase(const json_t *report, double cycles);
/* A heading for gains: `Guessed gain` or `Gain`. */
const char *fs_gain_title(const json_t *report);
const char *fs_gain_unit(const json_t *report);
/* Sentences on how far the gains can be trusted, and what to do if they are small. */
struct fs_strings fs_gain_notes(const json_t *report);

#endif
