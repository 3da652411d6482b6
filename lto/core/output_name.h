/* The name of the file being linked, which `%o` stands for in an option. `%h` is a hash of its
 * directory, since outputs may share a name. A null `output` is the linker's default. */
#ifndef FUNCSPEC_CORE_OUTPUT_NAME_H
#define FUNCSPEC_CORE_OUTPUT_NAME_H

#include "lto/core/base.h"

const char *fs_output_name(const char *output); /* without its directory */
/* Its real path, or "" if there is none. */
const char *fs_output_directory(struct fs_arena *arena, const char *output);
const char *fs_with_output_name(struct fs_arena *arena, const char *pattern, const char *output);

#endif
