/* llvm::lto::LTO, for C. LLVM's own C API cannot do this job: it cannot be told that a definition
 * lost to another. Each function that takes a sink returns false or null after an error. */
#ifndef FUNCSPEC_LTO_H
#define FUNCSPEC_LTO_H

#include "plugin/link/config.h"
#include "plugin/link/untrained.h"

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* --- Inputs --- */

enum fs_input_kind { FS_INPUT_NATIVE, FS_INPUT_BITCODE, FS_INPUT_GCC_FAT, FS_INPUT_GCC_SLIM };

/* Strings live as long as the input. */
struct fs_symbol {
  const char *name;
  const char *comdat;  /* null outside a group that the linker deduplicates */
  const char *section; /* empty unless the source names one */
  enum ld_plugin_symbol_kind kind;
  enum ld_plugin_symbol_visibility visibility;
  uint64_t common_bytes;
  bool omittable; /* every user has its own copy, and none compares addresses */
};

struct fs_input;

struct fs_input *fs_input_open(const struct ld_plugin_input_file *file, const struct fs_sink *sink);
void fs_input_free(struct fs_input *input);
enum fs_input_kind fs_input_kind(const struct fs_input *input);
const char *fs_input_name(const struct fs_input *input);

/* The rest is for bitcode only. */
/* The input's bitcode, and its name for a message. An archive's member is named by its source. */
struct fs_linked_file fs_input_file(struct fs_input *input);
size_t fs_input_symbol_count(const struct fs_input *input);
struct fs_symbol fs_input_symbol(struct fs_input *input, size_t index);

/* The instructions of a ThinLTO input, or 0 unless `count` is set. Negative for any other input. */
int64_t fs_input_thin_instructions(const struct fs_input *input, bool count);

/* Calls `look` on each of the input's modules, which lasts only for that call. */
void fs_input_inspect(const struct fs_input *input,
                      void (*look)(void *context, LLVMModuleRef module, bool thin), void *context);

/* Makes each reference to an undefined symbol among `names` refer to `prefix` + name. */
bool fs_input_redirect(struct fs_input *input, const char *const *names, size_t count,
                       const char *prefix, const struct fs_sink *sink);

/* --- The program --- */

/* The fields of llvm::lto::SymbolResolution. */
struct fs_resolution {
  bool prevailing, final, visible_outside, exported, redefined;
};

struct fs_lto;

struct fs_lto *fs_lto_new(const struct fs_settings *settings, const struct fs_options *options,
                          enum fs_shape shape, const struct fs_sink *sink);
void fs_lto_free(struct fs_lto *lto);

/* Before an exit that skips fs_lto_free. */
void fs_lto_remove_temporary(void);

/* Takes one resolution for each symbol. The input must outlive `lto`. */
bool fs_lto_add(struct fs_lto *lto, struct fs_input *input,
                const struct fs_resolution *resolutions);

/* Optimizes and compiles, then hands over each object file, in a fixed order. */
bool fs_lto_compile(struct fs_lto *lto,
                    bool (*deliver)(unsigned index, const char *bytes, size_t size));

#ifdef __cplusplus
}
#endif
#endif
