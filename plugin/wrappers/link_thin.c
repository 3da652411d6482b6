#include "plugin/wrappers/wrappers.h"

#include "lto/traits.h"

/* lld's flags, and the words that stand for them; a null word drops the flag. lld must not keep a
 * cache of its own, because its keys know nothing of the plan. */
static const struct {
  const char *flag, *word;
} moved[] = {{"thinlto-cache-dir", "cache-dir"},
             {"thinlto-cache-policy", "cache-policy"},
             {"thinlto-jobs", "jobs"},
             {"thinlto-distributor", "distributor"},
             {"thinlto-distributor-arg", "distributor-arg"},
             {"thinlto-remote-compiler", NULL},
             {"thinlto-remote-compiler-arg", NULL},
             {"thinlto-remote-compiler-prepend-arg", NULL}};

/* What only lld's own backends can do, after the dashes and any `plugin-opt=`. */
#define UNSUPPORTED                                                                                \
  "@(thinlto-@(index-only|emit-|single-module)|lto-emit-|emit-@(llvm|asm)|save-temps|"             \
  "?(lto-)cs-profile|lto-@(newpm-passes|aa-pipeline|basic-block|CGO)|load-pass-plugin)*"

static const char *bare(const char *argument) {
  if (*argument != '-')
    return "";
  argument += 1 + (argument[1] == '-');
  return fs_after(argument, "plugin-opt=") ? fs_after(argument, "plugin-opt=") : argument;
}

static bool is_supported(const struct fs_link_line *line) {
  fs_each_string (argument, line->rest.items)
    if (fs_matches(bare(argument), UNSUPPORTED))
      return false;
  return FUNCSPEC_LLD_DISTRIBUTES && !line->relocatable;
}

static bool move_flag(const char *const **at, struct fs_strings *words) {
  for (size_t i = 0; i < FS_COUNT(moved); i++) {
    const char *value = fs_take_value(bare(**at), at, moved[i].flag);
    if (value && *value && moved[i].word)
      fs_append(words, fs_sprintf("%s=%s", moved[i].word, value));
    if (value)
      return true;
  }
  return false;
}

/* What bears on the code, and is not among the arguments that lld gives a distributor. */
static void copy_flag(const char *const *at, struct fs_strings *words) {
  const char *flag = bare(*at), *value;
  if (fs_equal(flag, "shared") || fs_equal(flag, "Bshareable"))
    fs_append(words, "shared");
  else if (fs_equal(flag, "export-dynamic") || fs_equal(flag, "E"))
    fs_append(words, "export-dynamic");
  else if (fs_equal(flag, "disable-verify") || fs_after(flag, "dwo_dir=") || *flag == '-' ||
           fs_equal(flag, "opt-remarks-with-hotness"))
    fs_append(words, flag);
  else if (fs_after(flag, "mcpu="))
    fs_append(words, fs_sprintf("-%s", flag));
  else if ((value = fs_take_value(flag, &at, "mllvm")))
    fs_append(words, value);
  fs_each_string (name, FS_LIST("opt-remarks-filename", "opt-remarks-passes", "opt-remarks-format",
                                "opt-remarks-hotness-threshold"))
    if ((value = fs_take_value(flag, &at, name)))
      fs_append(words, fs_sprintf("%s=%s", name, value));
}

/* Passes the thread and cache options on to lld. They may have come as -plugin-opt, which lld would
 * have read itself. */
static void give_back(struct fs_link_line *line, const struct fs_options *options) {
  if (options->jobs >= 0)
    fs_append(&line->rest, options->jobs ? fs_sprintf("--thinlto-jobs=%d", options->jobs)
                                         : "--thinlto-jobs=all");
  if (options->cache_directory)
    fs_append(&line->rest, fs_sprintf("--thinlto-cache-dir=%s", options->cache_directory));
  if (options->cache_policy)
    fs_append(&line->rest, fs_sprintf("--thinlto-cache-policy=%s", options->cache_policy));
}

static void distribute(struct fs_link_line *line) {
  struct fs_strings words = {0}, rest = {0};
  fs_append(&words, "lld");
  fs_append(&words, fs_sprintf("traits=%u", fs_pack_traits(fs_traits_of(line->rest.items))));
  for (const char *const *at = line->rest.items; *at; at++)
    if (!move_flag(&at, &words)) {
      copy_flag(at, &words);
      fs_append(&rest, *at);
    }
  fs_append_all(&words, line->options.items);
  fs_append_all(&words, FS_LIST("--", "lld"));

  const char *backend = fs_installed("bin/funcspec-backend");
  fs_append_all(&rest, FS_LIST(fs_sprintf("--thinlto-distributor=%s", backend),
                               fs_sprintf("--thinlto-remote-compiler=%s", backend)));
  for (size_t i = 0; i < words.count; i++)
    fs_append(&rest, fs_sprintf("--thinlto-distributor-arg=%s", words.items[i]));
  line->rest = rest;
}

void fs_link_thin(struct fs_link_line *line, const struct fs_options *options) {
  if (line->rest.count && is_supported(line))
    distribute(line);
  else
    give_back(line, options);
}
