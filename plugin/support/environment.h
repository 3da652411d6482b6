/* The environment in which a build that knows nothing of us finds the wrappers in the place of its
 * compilers and linkers. */
#ifndef FUNCSPEC_SUPPORT_ENVIRONMENT_H
#define FUNCSPEC_SUPPORT_ENVIRONMENT_H

/* The directory in which the build was started. */
#define FS_BUILD_ROOT "FUNCSPEC_BUILD_ROOT"

/* Makes this process's environment that of a build under `funcspec run`, logging to `log`. */
void fs_enter_build_environment(const char *log);

#endif
