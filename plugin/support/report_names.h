/* One `report=FILE` for a build of many links. The first link writes FILE, so a build of one link
 * behaves as asked. Each later link writes a name of its own beside it, and when the build ends the
 * first one's report is renamed to match, so the result does not depend on who came first. */
#ifndef FUNCSPEC_SUPPORT_REPORT_NAMES_H
#define FUNCSPEC_SUPPORT_REPORT_NAMES_H

#include <jansson.h>

/* The path that the link of `output` should write instead of `report`. */
const char *fs_report_claim(const char *log, const char *report, const char *output);

/* Renames as above. Returns a pattern for the renamed reports, or null if there were none. */
const char *fs_report_settle(const json_t *events);

#endif
