#include "plugin/gold/untrained.h"

#include "lto/core/base.h"
#include "plugin/link/advice.h"

#include <llvm/Config/llvm-config.h>
#include <unistd.h>

enum { MOST_NAMED = 10 };

void fs_warn_of_untrained(struct fs_input *const *inputs, size_t count,
                          const struct fs_options *options, const struct fs_sink *sink) {
  if (!options->use)
    return;
  struct fs_arena arena = {0};
  bool has_pgo = !access(fs_format(&arena, "%s/" FS_TRAINED_CLANG_PROFILE, options->use), F_OK);
  bool defers = LLVM_VERSION_MAJOR >= 22 && fs_cpus_to_defer_for(options); /* no older one can */
  const char *names = "";
  size_t untrained = 0;
  for (size_t i = 0; i < count; i++) {
    if (fs_input_mentions(inputs[i], FS_DEFERRAL_FLAG) == defers &&
        (!has_pgo || fs_input_mentions(inputs[i], "ProfileSummary")))
      continue;
    if (untrained++ < MOST_NAMED)
      names = fs_format(&arena, "%s%s%s", names, *names ? ", " : "", fs_input_title(inputs[i]));
  }
  if (untrained > MOST_NAMED)
    names = fs_format(&arena, "%s and %zu more", names, untrained - MOST_NAMED);
  struct fs_sink advice = fs_advice_sink(sink);
  if (untrained)
    fs_say(&advice, FS_WARNING,
           "%s %s compiled without the training in %s, so this is not the build that was measured; "
           "compile again under `funcspec run use=DIRECTORY`",
           names, untrained == 1 ? "was" : "were", options->use);
  fs_arena_free(&arena);
}
