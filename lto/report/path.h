/* Where a link's report goes. */
#ifndef FUNCSPEC_REPORT_PATH_H
#define FUNCSPEC_REPORT_PATH_H

#include "lto/core/base.h"

/* `pattern` is the value of report=, and `output` the file being linked, or null. A pattern that
 * ends in a slash is a directory, which this makes. */
const char *fs_report_path(struct fs_arena *arena, const char *pattern, const char *output);

#endif
