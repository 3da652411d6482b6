/* ThinLTO under lld, which reaches the engine only through a distributor. */
#ifndef FUNCSPEC_WRAPPERS_LINK_THIN_H
#define FUNCSPEC_WRAPPERS_LINK_THIN_H

#include "plugin/wrappers/link_line.h"

/* Makes funcspec-backend lld's distributor, and gives it the ThinLTO flags that were lld's. A line
 * that asks for what only lld's own backends can do is left to them, and the plugin warns. */
void fs_link_thin(struct fs_link_line *line);

#endif
