#include "plugin/viewer/order.h"

#include "plugin/support/run_log.h"
#include "plugin/support/support.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum role { INSTALLED, PROGRAM, AUXILIARY };

/* A word is a run of letters, and a capital after a small letter starts a new one. */
static size_t word_length(const char *text) {
  size_t length = 0;
  while (isalpha((unsigned char)text[length]) && !(length && isupper((unsigned char)text[length]) &&
                                                   islower((unsigned char)text[length - 1])))
    length++;
  return length;
}

/* Whether a word of the text is one of `words`, or its plural. */
static bool has_word(const char *text, const char *const *words) {
  for (size_t length; *text; text += length ? length : 1) {
    length = word_length(text);
    for (const char *const *word = words; *word; word++) {
      size_t stem = strlen(*word);
      if ((length == stem || (length == stem + 1 && text[stem] == 's')) &&
          !strncasecmp(text, *word, stem))
        return true;
    }
  }
  return false;
}

/* Only the name and its folder count: the whole build may lie under a folder named `test`. */
static enum role role_of(const char *output) {
  const char *name = fs_base_name(output), *folder = name - (name > output);
  while (folder > output && folder[-1] != '/')
    folder--;
  if (has_word(folder, FS_LIST("test", "unittest", "conftest", "check", "bench", "benchmark",
                               "example", "demo", "fuzz", "fuzzer", "gen", "generator")))
    return AUXILIARY;
  bool shared = fs_ends_with(name, ".so") || strstr(name, ".so.");
  return shared || fs_after(folder, "bin/") || fs_after(folder, "lib/") ? INSTALLED : PROGRAM;
}

struct ranked {
  json_t *report;
  enum role role;
  int64_t bytes;
  size_t index;
};

static int by_importance(const void *left, const void *right) {
  const struct ranked *a = left, *b = right;
  if (a->role != b->role)
    return a->role < b->role ? -1 : 1;
  if (a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  return a->index < b->index ? -1 : 1;
}

void fs_order_reports(json_t *reports) {
  size_t count = json_array_size(reports), i;
  struct ranked *ranks = fs_allocate(count, sizeof *ranks);
  json_t *report;
  json_array_foreach (reports, i, report)
    ranks[i] = (struct ranked){json_incref(report), role_of(fs_json_text(report, "output")),
                               fs_json_count(report, "code_bytes"), i};
  qsort(ranks, count, sizeof *ranks, by_importance);
  for (i = 0; i < count; i++)
    json_array_set_new(reports, i, ranks[i].report);
}
