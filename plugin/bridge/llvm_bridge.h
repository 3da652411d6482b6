/* What `funcspec` needs from LLVM and its C API lacks: archives, symbol flags and demangling. */
#ifndef FUNCSPEC_BRIDGE_LLVM_BRIDGE_H
#define FUNCSPEC_BRIDGE_LLVM_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Strings that these functions return come from malloc. */

struct fs_bytes {
  const char *data;
  size_t size;
};

/* Visits each member of an archive, or else the file itself with a null name. Returns an error
 * message, or null. */
char *fs_each_member(const char *path,
                     void (*visit)(void *context, const char *name, struct fs_bytes bytes),
                     void *context);

bool fs_is_bitcode(struct fs_bytes bytes);
/* Whether a link would take bitcode from this file of machine code. */
bool fs_is_fat_object(struct fs_bytes bytes);

/* Only `section` must be set. */
struct fs_native_visitor {
  void (*header)(void *context, const char *architecture, bool relocatable);
  void (*section)(void *context, const char *name, uint64_t size_bytes, bool executable);
  void (*global)(void *context, const char *name, bool defined, bool weak);
  void *context;
};

/* Describes a file of machine code. Returns an error message, or null. */
char *fs_read_native(struct fs_bytes bytes, const struct fs_native_visitor *visitor);

char *fs_llvm_demangle(const char *symbol);

#ifdef __cplusplus
}
#endif
#endif
