#include "plugin/wrappers/link_line.h"

#include "lto/options.h"
#include "plugin/support/process.h"
#include "plugin/wrappers/feature_test.h"

#include <string.h>

struct cursor {
  const char *const *items;
  size_t count, at;
};

/* Linkers take a long option with one dash or two. */
static const char *after_option(const char *argument, const char *name) {
  const char *bare = fs_after(argument, "-");
  return bare ? fs_after(bare + (*bare == '-'), name) : NULL;
}

static bool is_flag(const char *argument, const char *name) {
  return fs_equal(after_option(argument, name), "");
}

/* The value of `-NAME=VALUE` or `-NAME VALUE`, with the cursor on its word; or null. */
static const char *take_value(struct cursor *cursor, const char *name) {
  const char *rest = after_option(cursor->items[cursor->at], name);
  if (rest && *rest == '=')
    return rest + 1;
  return rest && !*rest && cursor->at + 1 < cursor->count ? cursor->items[++cursor->at] : NULL;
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
static bool take_option(struct fs_link_line *line, struct cursor *cursor) {
  const char *argument = cursor->items[cursor->at], *value;
  if (is_flag(argument, "lto-pass")) {
    cursor->at += fs_equal(cursor->items[cursor->at + 1], "funcspec");
    take_lto_pass(line, "funcspec");
    return false;
  }
  if ((value = take_value(cursor, "lto-pass"))) {
    take_lto_pass(line, value);
    return false;
  }
  if ((value = take_value(cursor, "funcspec"))) {
    if (*value) /* an empty one only makes sure that no other linker takes the line */
      fs_append(&line->options, value);
    return false;
  }
  if ((value = take_value(cursor, "plugin-opt"))) {
    if (!fs_options_knows(value))
      return true;
    fs_append(&line->options, value);
    return false;
  }
  if ((value = take_value(cursor, "plugin"))) {
    line->from_gcc |= fs_after(fs_base_name(value), "liblto_plugin") != NULL;
    return !is_our_plugin(value) && !fs_after(fs_base_name(value), "LLVMgold");
  }
  if ((value = take_value(cursor, "load-pass-plugin")))
    return !is_our_plugin(value);
  if ((value = take_value(cursor, "mllvm"))) {
    const char *words = after_option(value, "funcspec-lto=");
    if (words)
      fs_append(&line->lld_words, words);
    return !words && !is_our_plugin(after_option(value, "load="));
  }
  if ((value = take_value(cursor, "output")) || (value = take_value(cursor, "o")))
    line->output = value;
  else if ((value = take_value(cursor, "m")))
    line->emulation = value;
  else if (fs_after(argument, "-melf") || fs_after(argument, "-marmelf") ||
           fs_after(argument, "-maarch64"))
    line->emulation = argument + strlen("-m");
  else if (is_flag(argument, "r") || is_flag(argument, "relocatable"))
    line->relocatable = true;
  else if (is_flag(argument, "version") || is_flag(argument, "help") ||
           (cursor->count == 1 && (is_flag(argument, "v") || is_flag(argument, "V"))))
    line->probe = true;
  return true;
}

struct fs_link_line fs_link_line_parse(const struct fs_strings *arguments) {
  struct fs_link_line line = {.output = "a.out"};
  struct cursor cursor = {arguments->items, arguments->count, 0};
  /* Plain `lld` is told which linker to be; we always run ld.lld. */
  if (cursor.count >= 2 && fs_equal(cursor.items[0], "-flavor"))
    cursor.at = 2;
  for (; cursor.at < cursor.count; cursor.at++) {
    size_t first = cursor.at;
    if (take_option(&line, &cursor))
      for (size_t i = first; i <= cursor.at; i++)
        fs_append(&line.rest, cursor.items[i]);
  }
  line.probe |= fs_is_feature_test(line.output, &line.rest);
  return line;
}
