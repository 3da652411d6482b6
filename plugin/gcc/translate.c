
#include "plugin/gcc/rules.h"
#include "plugin/support/build.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>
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

struct fs_translation fs_translation_for(enum fs_compiler compiler, const char *target) {
  struct utsname running;
  if (!*target && !uname(&running))
    target = fs_sprintf("%s-linux-gnu", running.machine);
  struct fs_translation translation = {.compiler = compiler};
  fs_append(&translation.line, fs_sprintf("--target=%s", target));
  return translation;
}

/* As in GCC's manual. Each part yields to the build's own flags: most because they come later, and
 * the macros because they must not be defined twice. */
static void harden(const struct fs_strings *line, struct fs_strings *defaults) {
  fs_append_all(defaults, FS_LIST("-ftrivial-auto-var-init=zero", "-fstack-protector-strong",
                                  "-fstack-clash-protection", "-Wl,-z,relro,-z,now"));
  if (fs_flag_in_force(line, "--target=@(x86_64|i?86)-*linux*"))
    fs_append(defaults, "-fcf-protection=full");
  if (!fs_flag_in_force(line, "*_GLIBCXX_ASSERTIONS*"))
    fs_append(defaults, "-D_GLIBCXX_ASSERTIONS");
  if (!fs_flag_in_force(line, "*_FORTIFY_SOURCE*") && fs_flag_in_force(line, "-O!(0)"))
    fs_append(defaults, "-D_FORTIFY_SOURCE=3");
}

static enum fs_flag_action action_for(const struct fs_translation *translation, const char *flag) {
  const struct fs_flag_rule *rule =
      fs_rule_for_flag(flag, translation->compiler, &translation->line);
  return rule ? rule->action : FS_FLAG_KEEP;
}

static void keep(struct fs_translation *translation, const char *flag) {
  const char *kept = fs_translate_profile_flag(flag);
  if (kept)
    fs_append(&translation->words, kept);
  else
    fs_append(&translation->dropped, fs_sprintf("%s (no counts were written)", flag));
}

void fs_translate_flag(struct fs_translation *translation, size_t at) {
  const struct fs_strings *line = &translation->line;
  const char *flag = line->items[at], *later = fs_overriding_flag(line, at);
  const struct fs_flag_rule *rule = fs_rule_for_flag(flag, translation->compiler, line);
  enum fs_flag_action action = rule ? rule->action : FS_FLAG_KEEP;
  /* The later of two flags wins. LLVM's compiler can see to that only if it gets both. */
  if (later && (action != FS_FLAG_KEEP || action_for(translation, later) != FS_FLAG_KEEP))
    return;
  switch (action) {
  case FS_FLAG_KEEP:
    keep(translation, flag);
    break;
  case FS_FLAG_REPLACE:
    append_words(&translation->words, rule->text, flag);
    break;
  case FS_FLAG_DEFAULT:
    append_words(&translation->defaults, rule->text, flag);
    break;
  case FS_FLAG_HARDEN:
    harden(line, &translation->defaults);
    break;
  case FS_FLAG_DROP:
    fs_append(&translation->dropped, flag);
    break;
  case FS_FLAG_WARN:
    fs_append(&translation->lacking, flag);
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
  const char *mark = fs_sprintf("%s.dropped-%" PRIx64, log, fs_hash(0, flag, strlen(flag)));
  int file = open(mark, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (file >= 0)
    close(file);
  return file >= 0 || errno != EEXIST;
}

void fs_tell_of_lost_flags(const struct fs_translation *translation) {
  const char *flags = "";
  for (size_t i = 0; i < translation->lacking.count; i++)
    flags = fs_sprintf("%s %s", flags, translation->lacking.items[i]);
  if (*flags)
    fs_warn("this code is not hardened: %s lacks GCC's%s", name_of(translation->compiler), flags);

  flags = "";
  for (size_t i = 0; i < translation->dropped.count; i++)
    if (is_news(translation->dropped.items[i]))
      flags = fs_sprintf("%s %s", flags, translation->dropped.items[i]);
  if (*flags)
    fprintf(stderr, "funcspec: note: %s goes without GCC's%s\n", name_of(translation->compiler),
            flags);
}
