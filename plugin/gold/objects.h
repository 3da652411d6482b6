/* The object files that LTO produces, which a linker accepts only by name. */
#ifndef FUNCSPEC_OBJECTS_H
#define FUNCSPEC_OBJECTS_H

#include "plugin/link/settings.h"

/* Returns the path, or null after an error. The file is temporary unless the settings name it. */
const char *fs_object_write(const struct fs_settings *settings, unsigned index, const char *bytes,
                            size_t size, const struct fs_sink *sink);

void fs_objects_remove_temporary(void);

#endif
