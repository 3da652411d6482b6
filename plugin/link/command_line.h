/* The plugin interfaces leave out things that we depend on: of the linkers only gold lists the
 * symbols of --wrap, and none tells of --defsym or --icf. The command line has them. */
#ifndef FUNCSPEC_LINK_COMMAND_LINE_H
#define FUNCSPEC_LINK_COMMAND_LINE_H

#include "lto/sink.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The linker's arguments, with response files expanded and a null at the end. Null after an error.
 */
const char *const *fs_command_line(const struct fs_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
