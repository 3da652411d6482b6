/* What `funcspec` needs from LLVM and its C API lacks. */
#ifndef FUNCSPEC_BRIDGE_BRIDGE_H
#define FUNCSPEC_BRIDGE_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fs_global {
  const char *name;
  bool defined, weak;
};

/* A file of bitcode or machine code, or a member of an archive. */
struct fs_object {
  const char *member; /* null outside an archive */
  const char *error;  /* why it cannot be read, or null */
  const char *target;
  bool bitcode;   /* a link would take bitcode from it */
  bool thin, fat; /* that is for ThinLTO, or lies beside machine code */
  bool linked, has_llvm_lto, has_gcc_lto;
  int64_t code_bytes; /* of its executable sections */
  const struct fs_global *globals;
  size_t global_count;
};

/* Visits each member of an archive, or else the file itself. Strings last for the visit. */
void fs_each_object(const char *path, void (*visit)(void *context, const struct fs_object *object),
                    void *context);

/* The result is from malloc. */
char *fs_llvm_demangle(const char *symbol);

/* In continuous mode, which keeps the counts of a process that is killed, clang's run-time never
 * writes the targets of indirect calls. llvm-profdata then takes the file to be cut short. This
 * appends an empty list for each place that should have one. False if the file is not such a one,
 * or cannot be written. */
bool fs_complete_continuous_profile(const char *path);

#ifdef __cplusplus
}
#endif
#endif
