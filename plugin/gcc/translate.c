#include "plugin/gcc/translate.h"

#include "plugin/gcc/profile.h"
#include "plugin/support/response.h"
#include "plugin/support/run_log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *name_of(enum fs_compiler compiler) {
  return compiler == FS_FOR_FLANG ? "flang" : "clang";
}

static void append_words(struct fs_strings *list, const char *words, const char *flag) {
  if (fs_ends_with(words, "="))
    fs_append(list, fs_sprintf("%s%s", words, strchr(flag, '=') + 1));
  else
    fs_response_split(words, list);
}

void fs_translate_flag(struct fs_translation *translation, const char *flag) {
  const struct fs_flag_rule *rule = fs_rule_for_flag(flag, translation->compiler);
  switch (rule->action) {
  case FS_FLAG_KEEP: {
    const char *kept = fs_translate_profile_flag(flag);
    if (kept)
      fs_append(&translation->words, kept);
    else
      fs_append(&translation->dropped, fs_sprintf("%s (no counts were written)", flag));
    break;
  }
  case FS_FLAG_REPLACE:
    append_words(&translation->words, rule->text, flag);
    break;
  case FS_FLAG_DEFAULT:
    append_words(&translation->defaults, rule->text, flag);
    break;
  case FS_FLAG_DROP:
    fs_append(&translation->dropped, flag);
    break;
  case FS_FLAG_REFUSE:
    fs_die(
        "%s has nothing like GCC's '%s': %s; build without the flag, or build this file with GCC",
        name_of(translation->compiler), flag, rule->text);
  }
}

/* Whoever first makes a file of the flag's name beside the log is the one to speak. */
static bool is_news(const char *flag) {
  const char *log = getenv(FS_RUN_LOG);
  if (!log)
    return true;
  const char *mark = fs_sprintf("%s.dropped-%" PRIx64, log, fs_hash(flag, strlen(flag)));
  int file = open(mark, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (file >= 0)
    close(file);
  return file >= 0 || errno != EEXIST;
}

void fs_note_dropped_flags(const struct fs_translation *translation) {
  const char *flags = "";
  for (size_t i = 0; i < translation->dropped.count; i++)
    if (is_news(translation->dropped.items[i]))
      flags = fs_sprintf("%s %s", flags, translation->dropped.items[i]);
  if (*flags)
    fprintf(stderr, "funcspec: note: %s goes without GCC's%s\n", name_of(translation->compiler),
            flags);
}
