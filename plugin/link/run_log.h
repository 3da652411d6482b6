/* What each link tells `funcspec run`: one line of JSON, appended to the file that
 * FUNCSPEC_RUN_LOG names. Without that variable nothing is written. */
#ifndef FUNCSPEC_RUN_LOG_H
#define FUNCSPEC_RUN_LOG_H

#include "lto/funcspec.h"

#ifdef __cplusplus
extern "C" {
#endif

void fs_log_link(const char *output, const struct fs_outcome *outcome, const struct fs_sink *sink);
void fs_log_skipped(const char *output, const char *reason, const char *detail,
                    const struct fs_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
