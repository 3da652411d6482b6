/* Feedback: what a program linked with count-clones=FILE counted, put into its report. */
#ifndef FUNCSPEC_VIEWER_COUNTS_H
#define FUNCSPEC_VIEWER_COUNTS_H

#include <jansson.h>
#include <stdbool.h>

/* Adds a file's counts to the object `counts`. Dies if it cannot be read. */
void fs_read_counts(json_t *counts, const char *path);

/* Gives each clone `counted_entries` and, behind a guard, `guard_visits`. Returns whether any of
 * the clones ran or was tested for. */
bool fs_add_counts(json_t *report, const json_t *counts);

/* Reads and adds the counts for an array of reports. Warns if none of their clones was counted. */
void fs_apply_counts(json_t *reports, const char *path);

/* A clone's cycles saved, by its estimate for one entry and the entries that were counted. */
double fs_counted_gain(const json_t *clone);

#endif
