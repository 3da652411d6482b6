/* Wrappers of malloc, and pools. The value sets take each call to one for an object of its own, or
 * the fields of all the program's objects would run together. */
#ifndef FUNCSPEC_HINTS_ALLOCATORS_H
#define FUNCSPEC_HINTS_ALLOCATORS_H

#include "lto/ir/body.h"

/* Whether the function seems to return new memory, without storing anything in it. */
bool fs_only_allocates(const struct fs_body *body, struct fs_arena *arena);

#endif
