#include "plugin/link/session.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NAMED = 10 };

/* Bitcode stores the names of its module flags as plain bytes, so nothing needs to be parsed. */
static bool mentions(const struct fs_linked_file *file, const char *text) {
  return memmem(file->bytes, file->size, text, strlen(text));
}

void fs_warn_of_untrained(const struct fs_linked_file *files, size_t count,
                          const struct fs_options *options, const struct fs_sink *sink) {
  if (!options->use)
    return;
  fs_scratch(arena);
  bool has_pgo = !access(fs_format(&arena, "%s/" FS_TRAINED_CLANG_PROFILE, options->use), F_OK);
  bool defers = LLVM_VERSION_MAJOR >= 22 && fs_cpus_to_defer_for(options); /* no older one can */
  const char *names = "";
  size_t untrained = 0;
  for (size_t i = 0; i < count; i++) {
    if (mentions(&files[i], FS_DEFERRAL_FLAG) == defers &&
        (!has_pgo || mentions(&files[i], "ProfileSummary")))
      continue;
    if (untrained++ < MOST_NAMED)
      names = fs_format(&arena, "%s%s%s", names, *names ? ", " : "", files[i].name);
  }
  if (untrained > MOST_NAMED)
    names = fs_format(&arena, "%s and %zu more", names, untrained - MOST_NAMED);
  struct fs_sink advice = fs_advice_sink(sink);
  if (untrained)
    fs_say(&advice, FS_WARNING,
           "%s %s compiled without the training in %s, so this is not the build that was measured; "
           "compile again under `funcspec run use=DIRECTORY`",
           names, untrained == 1 ? "was" : "were", options->use);
}

void fs_warn_of_untrained_arguments(const char *const *arguments, const struct fs_options *options,
                                    const struct fs_sink *sink) {
  static const char bitcode_start[] = "BC\xC0\xDE\x35\x14";
  fs_scratch(arena);
  fs_vec(LLVMMemoryBufferRef) buffers = {0};
  fs_vec(struct fs_linked_file) files = {0};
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
    struct fs_linked_file file = {*arguments, LLVMGetBufferStart(buffer),
                                  LLVMGetBufferSize(buffer)};
    fs_push(&arena, buffers, buffer);
    if (mentions(&file, bitcode_start))
      fs_push(&arena, files, file);
  }
  fs_warn_of_untrained(files.at, files.count, options, sink);
  fs_each (buffer, buffers)
    LLVMDisposeMemoryBuffer(*buffer);
}
