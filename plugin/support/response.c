#include "plugin/support/process.h"

#include <string.h>

#define SPACES " \t\r\n\f\v"

/* Real builds nest two deep; more than this is a file that names itself. */
enum { MAX_DEPTH = 32 };

void fs_response_split(const char *text, struct fs_strings *words) {
  text = fs_without_bom(text);
  char *to = fs_allocate(strlen(text) + 1, 1);
  while (*(text += strspn(text, SPACES))) {
    fs_append(words, to);
    for (char quote = 0; *text && (quote || !strchr(SPACES, *text)); text++) {
      if (*text == '\\' && text[1])
        *to++ = *++text;
      else if (*text == quote)
        quote = 0;
      else if (!quote && (*text == '"' || *text == '\''))
        quote = *text;
      else
        *to++ = *text;
    }
    *to++ = 0;
  }
}

static const char *quoted(const char *word) {
  return fs_sprintf("\"%s\"", fs_escaped(word, "\"\\", "\\%c"));
}

char *fs_response_join(const char *const *words) {
  return fs_join(words, quoted, "\n");
}

static bool expand(const char *const *arguments, struct fs_strings *expanded, int depth) {
  bool found = false;
  for (; arguments && *arguments; arguments++) {
    /* As in the tools themselves, an `@` that names no file is an ordinary word. */
    const char *text = **arguments == '@' ? fs_read_file(*arguments + 1) : NULL;
    if (!text) {
      fs_append(expanded, *arguments);
      continue;
    }
    if (depth == MAX_DEPTH)
      fs_die("response file '%s' includes itself, or is nested more than %d deep", *arguments + 1,
             MAX_DEPTH);
    struct fs_strings words = {0};
    fs_response_split(text, &words);
    expand(words.items, expanded, depth + 1);
    found = true;
  }
  return found;
}

bool fs_response_expand(const char *const *arguments, struct fs_strings *expanded) {
  return expand(arguments, expanded, 0);
}

/* LLVM skips an empty word in a file, so that one stays an argument, between two files. */
const char *const *fs_response_pack(const char *const *command) {
  struct fs_strings packed = {0};
  fs_append(&packed, *command++);
  while (*command) {
    struct fs_strings words = {0};
    while (*command && **command)
      fs_append(&words, *command++);
    if (words.count) {
      const char *file = fs_scratch_file();
      fs_write_file(file, fs_response_join(words.items));
      fs_append(&packed, fs_sprintf("@%s", file));
    } else {
      fs_append(&packed, *command++);
    }
  }
  return packed.items;
}
