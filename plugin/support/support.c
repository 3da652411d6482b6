#include "plugin/support/support.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static void print_message(void *context, enum fs_severity severity, const char *message) {
  (void)context;
  fflush(stdout);
  fprintf(stderr, "funcspec: %s: %s\n", severity == FS_ERROR ? "error" : "warning", message);
}

const struct fs_sink fs_terminal = {print_message, NULL};

struct fs_arena fs_memory;

/* It stays reachable to the end, so that a leak checker reports only what was really lost. */
void *fs_keep(void *block) {
  static fs_vec(void *) kept;
  if (!block)
    fs_die("out of memory");
  fs_add(kept, block);
  return block;
}

const char *fs_after(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) ? NULL : text + length;
}

bool fs_equal(const char *a, const char *b) {
  return a && b && strcmp(a, b) == 0;
}

bool fs_ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), tail = strlen(suffix);
  return length >= tail && fs_equal(text + length - tail, suffix);
}

bool fs_matches(const char *text, const char *pattern) {
  return !fnmatch(pattern, text, FNM_EXTMATCH);
}

const char *fs_without_bom(const char *text) {
  const char *rest = fs_after(text, "\xEF\xBB\xBF");
  return rest ? rest : text;
}

uint64_t fs_digest(uint64_t digest, const char *data, size_t size) {
  for (size_t i = 0; i < size; i++) /* FNV-1a */
    digest = (digest ^ (unsigned char)data[i]) * 0x100000001b3;
  return digest;
}

const char *fs_printable(const char *text) {
  char *copy = fs_sprintf("%s", text);
  for (char *c = copy; *c; c++)
    if (iscntrl((unsigned char)*c))
      *c = '?';
  return copy;
}

const char *fs_plural(int64_t count) {
  return count == 1 ? "" : "s";
}

char *fs_escaped(const char *text, const char *special, const char *format) {
  struct fs_text escaped;
  fs_text_open(&escaped);
  for (; *text; text++)
    fprintf(escaped.out, strchr(special, *text) ? format : "%c", *text);
  return fs_text_close(&escaped);
}

const char *fs_shell_quoted(const char *text) {
  return fs_sprintf("'%s'", fs_escaped(text, "'", "'\\%c'"));
}

const char *fs_shell_word(const char *text) {
  return fs_matches(text, "+([-+=/.,:@_a-zA-Z0-9])") ? text : fs_shell_quoted(text);
}

char *fs_grouped(int64_t number) {
  if (number > -1000 && number < 1000)
    return fs_sprintf("%" PRId64, number);
  return fs_sprintf("%s,%03d", fs_grouped(number / 1000), abs((int)(number % 1000)));
}

char *fs_rounded(double number) {
  static const char *const suffixes[] = {"", "K", "M", "G", "T"};
  double scaled = number;
  for (size_t i = 0; i < FS_COUNT(suffixes); i++) {
    if (fabs(scaled) < 999.5)
      return fs_sprintf("%.3g%s", scaled, suffixes[i]);
    scaled /= 1000;
  }
  return fs_sprintf("%.3g", number);
}

void fs_text_open(struct fs_text *text) {
  text->out = open_memstream(&text->data, &text->size);
  if (!text->out)
    fs_die("out of memory");
}

char *fs_text_close(struct fs_text *text) {
  return fs_keep(fclose(text->out) ? NULL : text->data);
}

void fs_append(struct fs_strings *list, const char *item) {
  while (list->count + 1 >= list->capacity) /* new memory is zero, so the list ends in a null */
    list->items =
        (const char **)fs_grow(&fs_memory, (void *)list->items, &list->capacity, sizeof item);
  list->items[list->count++] = item;
}

void fs_append_all(struct fs_strings *list, const char *const *items) {
  while (items && *items)
    fs_append(list, *items++);
}

const char *const *fs_split(const char *text, const char *separators) {
  struct fs_strings pieces = {0};
  for (char *rest = text ? fs_sprintf("%s", text) : NULL; rest;)
    fs_append(&pieces, strsep(&rest, separators));
  return pieces.items;
}

char *fs_join(const char *const *words, const char *(*quote)(const char *word), const char *end) {
  struct fs_text text;
  fs_text_open(&text);
  fs_each_string (word, words)
    fprintf(text.out, "%s%s", quote ? quote(word) : word, end);
  return fs_text_close(&text);
}

const char *fs_json_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

double fs_json_number(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

int64_t fs_json_count(const json_t *object, const char *key) {
  /* No real count comes near the bound, which keeps sums of them from overflowing. */
  const double bound = 0x1p40, number = fs_json_number(object, key);
  return (int64_t)(number > bound ? bound : number < -bound ? -bound : number);
}

json_t *fs_new_map(void) {
  return fs_keep(json_object());
}

void fs_put(json_t *map, const char *key, const char *text) {
  json_object_set_new_nocheck(map, key, json_string_nocheck(text));
}

void fs_add_key(json_t *set, const char *key) {
  json_object_set_new_nocheck(set, key, json_true());
}

json_t *fs_sorted_by(const json_t *array, const char *key) {
  fs_ranking ranks = {0};
  fs_each_item (item, array)
    fs_add(ranks, {fs_json_number(item, key), ranks.count});
  fs_sort(ranks, fs_by_rank);
  json_t *sorted = fs_keep(json_array());
  fs_each (rank, ranks)
    json_array_append(sorted, json_array_get(array, rank->id));
  return sorted;
}
