/* Build systems compile and link hundreds of small programs to learn about the toolchain. Some read
 * any message as a failure, and some look into the object. So these get no LTO and no word of ours.
 */
#ifndef FUNCSPEC_WRAPPERS_FEATURE_TEST_H
#define FUNCSPEC_WRAPPERS_FEATURE_TEST_H

#include "plugin/support/support.h"

/* Takes the output and the arguments of a compiler or a linker. */
bool fs_is_feature_test(const char *output, const struct fs_strings *arguments);

#endif
