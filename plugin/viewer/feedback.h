/* What a workload showed of a link, as a reader sees it: the counts that counts.h puts into a
 * report, and the gain that `funcspec train` measured. */
#ifndef FUNCSPEC_VIEWER_FEEDBACK_H
#define FUNCSPEC_VIEWER_FEEDBACK_H

#include "plugin/viewer/view.h"

/* The clones, by falling entries. The table is empty unless they were counted. */
struct fs_table fs_use_table(const json_t *report);
/* Adds a sentence with the measured gain beside the estimate, if the report has one. */
void fs_note_measured_gain(struct fs_strings *notes, const json_t *report);

#endif
