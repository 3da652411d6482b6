/* GCC's two passes: build with -fprofile-generate, run, and build with -fprofile-use. LLVM's
 * compilers have both flags, but want the counts merged in between, and one directory for them all
 * where GCC keeps a file beside each object. */
#ifndef FUNCSPEC_GCC_PROFILE_H
#define FUNCSPEC_GCC_PROFILE_H

/* Translates one of these flags, and returns any other as it is. Returns null for -fprofile-use
 * when there are no counts, since GCC then compiles without them. */
const char *fs_translate_profile_flag(const char *flag);

#endif
