/* A link may write files beside its output: a report, remarks, a profile. A slip on the command
 * line must not let one of them replace an input. */
#ifndef FUNCSPEC_LINK_OUTPUTS_H
#define FUNCSPEC_LINK_OUTPUTS_H

#include "plugin/link/settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns false after an error that names the option and the file. */
bool fs_spares_inputs(const struct fs_settings *settings, const struct fs_options *options,
                      const struct fs_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
