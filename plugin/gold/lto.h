/* llvm::lto::LTO, for C. LLVM's own C API cannot do this job: it cannot be told that a definition
 * lost to another. Each function that takes a sink returns false or null after an error. */
#ifndef FUNCSPEC_LTO_H
#define FUNCSPEC_LTO_H

#include "plugin/link/session.h"

#ifdef __cplusplus
extern "C" {
#endif

/* --- Inputs --- */

enum fs_input_kind { FS_INPUT_NATIVE, FS_INPUT_BITCODE, FS_INPUT_GCC_FAT, FS_INPUT_GCC_SLIM };

/* The fields of llvm::lto::SymbolResolution. */
struct fs_resolution {
  bool prevailing, final, visible_outside, exported, redefined;
};

struct fs_symbol {
  struct ld_plugin_symbol *declared; /* what the linker is told, and its verdict */
  const char *section;               /* empty unless the source names one */
  bool omittable;                    /* every user has its own copy, and none compares addresses */
  struct fs_resolution resolution;
};

struct fs_input {
  const char *name;
  enum fs_input_kind kind;
  /* The rest is for bitcode only. */
  const char *title; /* as `name`, but an archive's member is named by its source */
  const char *bytes;
  size_t size;
  struct fs_symbol *symbols;
  struct ld_plugin_symbol *declared; /* the same symbols, as the linker takes them */
  size_t symbol_count;
  void *handle; /* the linker's */
};
typedef fs_vec(struct fs_input *) fs_inputs;

#define FS_WRAP_PREFIX "__wrap_"

/* A linker wraps only undefined references, and merging would define them. So each such reference
 * to one of the `wraps` is renamed here. */
struct fs_input *fs_input_open(const struct ld_plugin_input_file *file, fs_words wraps,
                               const struct fs_sink *sink);
void fs_input_free(struct fs_input *input);

/* The instructions of a ThinLTO input, or 0 unless `count` is set. Negative for any other input. */
int64_t fs_input_thin_instructions(const struct fs_input *input, bool count);

/* Calls `look` on each of the input's modules, which lasts only for that call. */
void fs_input_inspect(const struct fs_input *input,
                      void (*look)(void *context, LLVMModuleRef module, bool thin), void *context);

/* --- Decisions, which are in C --- */

/* From the linker's verdict on each symbol to its `resolution`: what LLVM may assume of it. `wraps`
 * has the NAME of each --wrap, and `defsyms` the NAME=EXPRESSION of each --defsym. */
void fs_resolve(fs_inputs inputs, fs_words wraps, fs_words defsyms,
                enum ld_plugin_output_file_type output_kind);

/* Says why merging the inputs could change the program, or returns null. A stock link compiles each
 * ThinLTO module to an object of its own, so its flags and its assembly reach no other. In one
 * module they would reach all. */
const char *fs_find_merge_conflict(struct fs_arena *arena, fs_inputs inputs);

/* --- The program --- */

struct fs_lto;

struct fs_lto *fs_lto_new(const struct fs_settings *settings, const struct fs_options *options,
                          enum fs_shape shape, const struct fs_sink *sink);
void fs_lto_free(struct fs_lto *lto);

/* Before an exit that skips fs_lto_free. */
void fs_lto_remove_temporary(void);

/* The input must be resolved, and must outlive `lto`. */
bool fs_lto_add(struct fs_lto *lto, struct fs_input *claimed);

/* Optimizes and compiles, then hands over each object file, in a fixed order. */
bool fs_lto_compile(struct fs_lto *lto,
                    bool (*deliver)(unsigned index, const char *bytes, size_t size));

#ifdef __cplusplus
}
#endif
#endif
