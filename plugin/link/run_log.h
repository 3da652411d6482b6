/* How the links of a build talk to the `funcspec run` above them: each appends lines of JSON to the
 * file that FUNCSPEC_RUN_LOG names. Without that variable nothing is written. The plugin writes the
 * events `link` and `skipped`, and the wrappers `skipped`, `probe`, `report`, `object` and
 * `output`. */
#ifndef FUNCSPEC_LINK_RUN_LOG_H
#define FUNCSPEC_LINK_RUN_LOG_H

#include "lto/sink.h"

#include <jansson.h>

#define FS_RUN_LOG "FUNCSPEC_RUN_LOG"

/* Takes over the event. A log that cannot be written draws only a warning, since a build may
 * outlive the run that started it. */
void fs_log(json_t *event, const struct fs_sink *sink);
void fs_log_skipped(const char *output, const char *reason, const char *detail,
                    const struct fs_sink *sink);

#endif
