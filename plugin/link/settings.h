/* How to compile the merged program: what the linker says of its output, and the `-plugin-opt`
 * words that compilers write for LLVMgold.so, whose place this plugin takes. */
#ifndef FUNCSPEC_SETTINGS_H
#define FUNCSPEC_SETTINGS_H

#include "lto/options.h"
#include "lto/traits.h"

#include <plugin-api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef fs_vec(const char *) fs_words;

/* Strings belong to the linker, and are null when not given. */
struct fs_settings {
  const char *output;
  enum ld_plugin_output_file_type output_kind;
  bool for_lld; /* the objects are for lld, whose defaults differ */
  struct fs_traits traits;

  unsigned level, partitions;
  const char *cpu, *triple, *dwo_directory, *library_path;
  const char *sample_profile, *context_profile;
  bool context_instrument, whole_program_visibility, no_verify;

  const char *remarks_file, *remarks_passes, *remarks_format, *remarks_threshold;
  bool remarks_hotness;
  const char *statistics_file, *trace_file;
  unsigned trace_microseconds;
  bool debug_passes;

  const char *object_path;
  bool save_temps, emit_bitcode, emit_assembly, no_output;
};

#define FS_DEFAULT_SETTINGS                                                                        \
  {.output = "a.out", .level = 2, .partitions = 1, .trace_microseconds = 500}

extern const struct fs_settings fs_default_settings; /* for C++, which lacks the syntax */

/* Takes a word that is not one of LLVM's own `-` options. Returns false after an error. */
bool fs_settings_take(struct fs_settings *settings, struct fs_options *options, const char *word,
                      const struct fs_sink *sink);

enum fs_shape {
  FS_ONE_MODULE,
  FS_PARTITIONED, /* merged, and cut up again for code generation */
  FS_SPLIT,
};

bool fs_is_executable(const struct fs_settings *settings);

/* Whether the link is split even if its input could be merged. `thin_instructions` is negative if
 * no input is for ThinLTO. */
bool fs_settings_split(const struct fs_settings *settings, const struct fs_options *options,
                       int64_t thin_instructions);

/* `conflict` says why the input cannot be merged, or is null. Warns if the shape is not the one
 * that was asked for. */
enum fs_shape fs_settings_shape(const struct fs_settings *settings,
                                const struct fs_options *options, int64_t thin_instructions,
                                const char *conflict, const struct fs_sink *sink);

/* Prepares LLVM. Its remarks go to `remark`, and its other messages to the sink, which must stay
 * valid. */
void fs_lto_start(const struct fs_sink *sink, void (*remark)(const char *message));
bool fs_lto_set_llvm_options(const char *const *words, size_t count, const struct fs_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
