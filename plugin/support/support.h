/* What every driver program needs: messages, strings and files. These programs are short-lived and
 * own their process, so they exit on errors, and memory from here lasts until they do. */
#ifndef FUNCSPEC_SUPPORT_SUPPORT_H
#define FUNCSPEC_SUPPORT_SUPPORT_H

#include "lto/sink.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define FS_COUNT(array) (sizeof(array) / sizeof *(array))
#define FS_PRINTF __attribute__((format(printf, 1, 2)))

/* Prints each message as `funcspec: error: ...` or `funcspec: warning: ...`. */
extern const struct fs_sink fs_terminal;
#define fs_warn(...) fs_say(&fs_terminal, FS_WARNING, __VA_ARGS__)
#define fs_error(...) fs_say(&fs_terminal, FS_ERROR, __VA_ARGS__)
_Noreturn void fs_die(const char *format, ...) FS_PRINTF;

/* Takes over a block from malloc, and dies if it is null. */
void *fs_keep(void *block) __attribute__((returns_nonnull));
void *fs_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *fs_sprintf(const char *format, ...) FS_PRINTF;

/* What follows `prefix` in `text`, or null. */
const char *fs_after(const char *text, const char *prefix);
bool fs_equal(const char *a, const char *b);
bool fs_ends_with(const char *text, const char *suffix);
/* The pattern is a shell's, with the extensions of ksh. */
bool fs_matches(const char *text, const char *pattern);
const char *fs_without_bom(const char *text);
uint64_t fs_hash(const char *data, size_t size);
/* The same hash, of data that comes in parts. */
#define FS_EMPTY_HASH UINT64_C(0xcbf29ce484222325)
uint64_t fs_hash_more(uint64_t hash, const char *data, size_t size);
const char *fs_plural(int64_t count);
/* The text, quoted as one word of a shell command. */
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
  size_t count, capacity;
};
void fs_append(struct fs_strings *list, const char *item);
void fs_append_all(struct fs_strings *list, const char *const *items);
#define FS_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *fs_base_name(const char *path);
char *fs_absolute(const char *path);
bool fs_is_directory(const char *path);
/* Null, with errno set, on failure. The text ends in a zero byte. */
char *fs_read_file(const char *path);
/* For scratch files. owned.h has the ways to write where the user has files. */
void fs_write_file(const char *path, const char *text);

/* A new file with no name, so that no exit leaves it behind. Children can open the path. */
const char *fs_scratch_file(void);

#endif
