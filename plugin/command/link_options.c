#include "plugin/command/link_options.h"

#include "plugin/support/process.h"
#include "plugin/support/support.h"

#include <stdlib.h>

static const char *quoted(const char *word) {
  struct fs_text text;
  fs_text_open(&text);
  fs_options_write_word(text.out, word);
  return fs_text_close(&text);
}

/* Builds change directory, but the user meant the one where they typed the command. */
static void anchor(const char *key, const char *path) {
  if (path && *path != '/')
    fs_append_options(quoted(fs_sprintf("%s=%s", key, fs_absolute(path))));
}

/* Only a link's first use= counts, so this one is anchored in front. */
static void anchor_training(const char *directory) {
  const char *others = fs_sprintf("%s", getenv("FUNCSPEC_OPTIONS"));
  setenv("FUNCSPEC_OPTIONS", quoted(fs_sprintf("use=%s", directory)), 1);
  fs_append_options(others);
  /* In its depend mode, ccache never asks a wrapper what the training changes. */
  setenv("CCACHE_DISABLE", "1", 1);
}

void fs_export_options(const char *const *words, size_t count, struct fs_options *options) {
  fs_options_init(options);
  bool ok = fs_options_read_environment(options, &fs_terminal);
  for (size_t i = 0; ok && i < count; i++) {
    const char *word = fs_after(words[i], "--") ? words[i] + 2 : words[i];
    ok = fs_options_set(options, word, &fs_terminal);
    fs_append_options(quoted(word));
  }
  if (!ok) {
    fs_options_free(options);
    exit(EXIT_FAILURE);
  }
  anchor("report", options->report);
  anchor("profile-generate", options->profile_generate);
  anchor("profile-use", options->profile_use);
  anchor("count-clones", options->count_clones);
  if (options->use)
    anchor_training(options->use);
}
