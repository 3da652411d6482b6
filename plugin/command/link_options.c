#include "plugin/command/commands.h"

/* Builds change directory, but the user meant the one where they typed the command. */
static void anchor(const char *key, const char *path) {
  if (path && *path != '/')
    fs_append_options(fs_option_word(fs_sprintf("%s=%s", key, fs_absolute(path))));
}

/* Only a link's first use= counts, so this one is anchored in front. */
static void anchor_training(const char *directory) {
  const char *others = fs_sprintf("%s", getenv("FUNCSPEC_OPTIONS"));
  setenv("FUNCSPEC_OPTIONS", fs_option_word(fs_sprintf("use=%s", directory)), 1);
  fs_append_options(others);
  /* In its depend mode, ccache never asks a wrapper what the training changes. */
  setenv("CCACHE_DISABLE", "1", 1);
}

const struct fs_options *fs_export_options(const char *const *words) {
  struct fs_options *options = fs_environment_options();
  fs_each_string (word, words) {
    word = fs_after(word, "--") ? word + 2 : word;
    fs_with_words(options, FS_LIST(word));
    fs_append_options(fs_option_word(word));
  }
  anchor("report", options->report);
  anchor("profile-generate", options->profile_generate);
  anchor("profile-use", options->profile_use);
  anchor("count-clones", options->count_clones);
  if (options->use)
    anchor_training(options->use);
  return options;
}
