#include "plugin/link/session.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NAMED = 10 };
#define BITCODE_START "BC\xC0\xDE\x35\x14"
#define MENTIONS(bytes, size, text) (memmem(bytes, size, text, strlen(text)) != NULL)

/* Bitcode stores the names of its module flags as plain bytes, so nothing needs to be parsed. */
bool fs_fits_training(const char *bitcode, size_t size, const struct fs_options *options) {
  if (!options->use)
    return true;
  fs_scratch(arena);
  bool has_pgo = !access(fs_format(&arena, "%s/" FS_TRAINED_CLANG_PROFILE, options->use), F_OK);
  bool defers = LLVM_VERSION_MAJOR >= 22 && fs_cpus_to_defer_for(options); /* no older one can */
  return MENTIONS(bitcode, size, FS_DEFERRAL_FLAG) == defers &&
         (!has_pgo || MENTIONS(bitcode, size, "ProfileSummary"));
}

void fs_warn_of_untrained(fs_words names, const struct fs_options *options,
                          const struct fs_sink *sink) {
  if (!names.count)
    return;
  fs_scratch(arena);
  const char *list = names.at[0];
  for (size_t i = 1; i < fs_min(names.count, MOST_NAMED); i++)
    list = fs_format(&arena, "%s, %s", list, names.at[i]);
  if (names.count > MOST_NAMED)
    list = fs_format(&arena, "%s and %u more", list, names.count - MOST_NAMED);
  struct fs_sink advice = fs_advice_sink(sink);
  fs_say(&advice, FS_WARNING,
         "%s %s compiled without the training in %s, so this is not the build that was measured; "
         "compile again under `funcspec run use=DIRECTORY`",
         list, names.count == 1 ? "was" : "were", options->use);
}

void fs_warn_of_untrained_arguments(const char *const *arguments, const struct fs_options *options,
                                    const struct fs_sink *sink) {
  fs_scratch(arena);
  fs_words untrained = {0};
  for (; options->use && *arguments; arguments++) {
    struct stat status;
    LLVMMemoryBufferRef buffer;
    char *error;
    if (stat(*arguments, &status) || !S_ISREG(status.st_mode))
      continue;
    if (LLVMCreateMemoryBufferWithContentsOfFile(*arguments, &buffer, &error)) {
      LLVMDisposeMessage(error); /* the linker reports it */
      continue;
    }
    const char *bytes = LLVMGetBufferStart(buffer);
    size_t size = LLVMGetBufferSize(buffer);
    if (MENTIONS(bytes, size, BITCODE_START) && !fs_fits_training(bytes, size, options))
      fs_push(&arena, untrained, *arguments);
    LLVMDisposeMemoryBuffer(buffer);
  }
  fs_warn_of_untrained(untrained, options, sink);
}
