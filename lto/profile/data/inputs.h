/* Telling a program's settings from its data. A setting, such as a number of channels, is the same
 * for the next input, and is worth a clone. The height of an image is not. */
#ifndef FUNCSPEC_PROFILE_INPUTS_H
#define FUNCSPEC_PROFILE_INPUTS_H

#include "lto/profile/data/profile.h"

/* Whether it is the kind of number that people choose: small, a power of two, or a mask. */
bool fs_looks_like_setting(int64_t number);

/* As fs_profile_merge, for profiles in normal form that were each recorded on another input. A
 * number that one input alone gave, at a probe that others reached too, becomes "other". If it
 * looks like a setting it keeps a part of its count. */
const char *fs_profile_merge_inputs(struct fs_profile *into, struct fs_profile *inputs,
                                    size_t count);

#endif
