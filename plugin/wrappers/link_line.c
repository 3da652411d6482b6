#include "plugin/wrappers/wrappers.h"

#include <string.h>

/* Linkers take a long option with one dash or two. */
static const char *without_dashes(const char *argument) {
  return *argument == '-' ? argument + 1 + (argument[1] == '-') : "";
}

const char *fs_take_value(const char *flag, const char *const **at, const char *name) {
  const char *rest = fs_after(flag, name);
  if (rest && *rest == '=')
    return rest + 1;
  return rest && !*rest && (*at)[1] ? *++*at : NULL;
}

static bool is_our_plugin(const char *path) {
  return path && fs_equal(fs_base_name(path), FS_PLUGIN_NAME);
}

static void take_lto_pass(struct fs_link_line *line, const char *name) {
  if (!fs_equal(name, "funcspec"))
    line->unknown_pass = name;
  fs_append(&line->options, "linker=lld");
}

/* Reads one option, and returns whether the real linker should get it. */
static bool take_option(struct fs_link_line *line, const char *const **at) {
  const char *flag = without_dashes(**at), *value;
  if (fs_equal(flag, "lto-pass")) {
    *at += fs_equal((*at)[1], "funcspec");
    take_lto_pass(line, "funcspec");
    return false;
  }
  if ((value = fs_take_value(flag, at, "lto-pass"))) {
    take_lto_pass(line, value);
    return false;
  }
  if ((value = fs_take_value(flag, at, "funcspec"))) {
    if (*value) /* an empty one only makes sure that no other linker takes the line */
      fs_append(&line->options, value);
    return false;
  }
  if ((value = fs_take_value(flag, at, "plugin-opt"))) {
    if (!fs_options_knows(value))
      return true;
    fs_append(&line->options, value);
    return false;
  }
  if ((value = fs_take_value(flag, at, "plugin"))) {
    line->from_gcc |= fs_after(fs_base_name(value), "liblto_plugin") != NULL;
    return !is_our_plugin(value) && !fs_after(fs_base_name(value), "LLVMgold");
  }
  if ((value = fs_take_value(flag, at, "load-pass-plugin")))
    return !is_our_plugin(value);
  if ((value = fs_take_value(flag, at, "mllvm"))) {
    const char *words = fs_after(without_dashes(value), "funcspec-lto=");
    if (words)
      fs_append(&line->lld_words, words);
    return !words && !is_our_plugin(fs_after(without_dashes(value), "load="));
  }
  if ((value = fs_take_value(flag, at, "output")) || (value = fs_take_value(flag, at, "o")))
    line->output = value;
  else if ((value = fs_take_value(flag, at, "m")))
    line->emulation = value;
  else if (fs_matches(**at, "-m@(elf|armelf|aarch64)*"))
    line->emulation = flag + strlen("m");
  line->relocatable |= fs_matches(flag, "@(r|relocatable)");
  line->probe |= fs_matches(flag, "@(version|help)");
  return true;
}

struct fs_link_line fs_link_line_parse(const struct fs_strings *arguments) {
  struct fs_link_line line = {.output = "a.out"};
  /* Plain `lld` is told which linker to be; we always run ld.lld. */
  bool has_flavor = arguments->count >= 2 && fs_equal(arguments->items[0], "-flavor");
  for (const char *const *at = has_flavor ? arguments->items + 2 : arguments->items; at && *at;
       at++) {
    const char *const *first = at;
    if (take_option(&line, &at))
      while (first <= at)
        fs_append(&line.rest, *first++);
  }
  line.probe |=
      arguments->count == 1 && line.rest.items && fs_matches(*line.rest.items, "-?(-)[vV]");
  line.probe |= fs_is_feature_test(line.output, &line.rest);
  return line;
}
