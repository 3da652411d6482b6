/* What every command and wrapper needs: messages, memory, strings and JSON. These programs are
 * short-lived and own their process, so they exit on errors, and memory from here lasts until they
 * do. */
#ifndef FUNCSPEC_SUPPORT_SUPPORT_H
#define FUNCSPEC_SUPPORT_SUPPORT_H

#include "lto/core/base.h"
#include "lto/sink.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#define FS_COUNT(array) (sizeof(array) / sizeof *(array))

/* Prints each message as `funcspec: error: ...` or `funcspec: warning: ...`. */
extern const struct fs_sink fs_terminal;
#define fs_warn(...) fs_say(&fs_terminal, FS_WARNING, __VA_ARGS__)
#define fs_error(...) fs_say(&fs_terminal, FS_ERROR, __VA_ARGS__)
#define fs_die(...) (fs_error(__VA_ARGS__), exit(EXIT_FAILURE))

extern struct fs_arena fs_memory;
#define fs_allocate(count, size) fs_alloc(&fs_memory, (count) * (size))
#define fs_sprintf(...) fs_format(&fs_memory, __VA_ARGS__)
#define fs_add(vec, ...) fs_push(&fs_memory, vec, __VA_ARGS__)
/* Takes over a block from malloc or a JSON value, and dies if it is null. */
void *fs_keep(void *block) __attribute__((returns_nonnull));

/* ---- Strings ---- */

/* What follows `prefix` in `text`, or null. */
const char *fs_after(const char *text, const char *prefix);
bool fs_equal(const char *a, const char *b);
bool fs_ends_with(const char *text, const char *suffix);
/* The pattern is a shell's, with the extensions of ksh. */
bool fs_matches(const char *text, const char *pattern);
const char *fs_without_bom(const char *text);
/* Continues a hash that began as FS_EMPTY_DIGEST. Training directories store these. */
uint64_t fs_digest(uint64_t digest, const char *data, size_t size);
#define FS_EMPTY_DIGEST UINT64_C(0xcbf29ce484222325)
/* The text, with each of the `special` characters printed by `format`. */
char *fs_escaped(const char *text, const char *special, const char *format);
/* The text with each control character replaced, so that it cannot steer a terminal. */
const char *fs_printable(const char *text);
const char *fs_plural(int64_t count);
/* The text as one word of a shell command: in quotes, or in them only where it needs them. */
const char *fs_shell_quoted(const char *text);
const char *fs_shell_word(const char *text);
char *fs_grouped(int64_t number); /* 12,345 */
char *fs_rounded(double number);  /* 12.3M */

/* A string built by writing to `out`. */
struct fs_text {
  FILE *out;
  char *data;
  size_t size;
};
void fs_text_open(struct fs_text *text);
char *fs_text_close(struct fs_text *text);

/* A list that always ends in a null pointer once it has an item, as exec wants. */
struct fs_strings {
  const char **items;
  uint32_t count, capacity;
};
void fs_append(struct fs_strings *list, const char *item);
void fs_append_all(struct fs_strings *list, const char *const *items);
#define FS_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `list` ends in a null pointer, or is null. */
#define fs_each_string(item, list)                                                                 \
  for (const char *const *at_ = (list), *(item); at_ && ((item) = *at_); at_++)
/* The pieces between separators, empty ones too. A null text has none. */
const char *const *fs_split(const char *text, const char *separators);
/* The words, each quoted unless `quote` is null, and followed by `end`. */
char *fs_join(const char *const *words, const char *(*quote)(const char *word), const char *end);

/* ---- Tables ---- */

struct fs_grid {
  const char *title;
  /* A letter for each column: `n` for numbers, `t` for text, `l` for a list that may be cut short,
   * and `-` for text that is too long for a terminal. */
  const char *kinds;
  size_t width, height;
  struct fs_strings cells; /* the headings, and then `height` rows */
};
struct fs_grid fs_new_grid(const char *title, const char *kinds, const char *const *headings);
void fs_add_row(struct fs_grid *grid, const char *const *cells);
/* For a terminal. A column with no contents is left out. With a title, the rows are indented. */
void fs_print_grid(FILE *out, const struct fs_grid *grid);

/* ---- JSON ---- */

/* A member of an object, or "" or 0 where it has none of that type. */
const char *fs_json_text(const json_t *object, const char *key);
int64_t fs_json_count(const json_t *object, const char *key);
double fs_json_number(const json_t *object, const char *key);

/* An object serves as a map or a set of paths, whose keys may hold any bytes. */
json_t *fs_new_map(void);
void fs_put(json_t *map, const char *key, const char *text);
void fs_add_key(json_t *set, const char *key);

#define fs_each_key(key, object)                                                                   \
  for (const char *(key) = json_object_iter_key(json_object_iter(object)); (key);                  \
       (key) = json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key))))
/* The inner loop only declares `item`. A `break` leaves `more_` set, which ends the outer one. */
#define fs_each_item(item, array)                                                                  \
  for (size_t at_ = 0, more_ = 1; more_ && at_ < json_array_size(array); at_++, more_ = !more_)    \
    for (json_t * (item) = json_array_get(array, at_); more_; more_ = 0)
#define fs_each_entry(entry, object, list) fs_each_item (entry, json_object_get(object, list))
/* A copy of an array of objects, by falling value of a member. Ties keep their order. */
json_t *fs_sorted_by(const json_t *array, const char *key);

#endif
