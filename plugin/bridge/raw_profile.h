/* The raw counts of clang's PGO. */
#ifndef FUNCSPEC_BRIDGE_RAW_PROFILE_H
#define FUNCSPEC_BRIDGE_RAW_PROFILE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In continuous mode, which keeps the counts of a process that is killed, clang's run-time never
 * writes the targets of indirect calls. llvm-profdata then takes the file to be cut short. This
 * appends an empty list for each place that should have one. False if the file is not such a one,
 * or cannot be written. */
bool fs_complete_continuous_profile(const char *path);

#ifdef __cplusplus
}
#endif
#endif
