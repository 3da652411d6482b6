#include "plugin/support/support.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_message(void *context, enum fs_severity severity, const char *message) {
  (void)context;
  fflush(stdout);
  fprintf(stderr, "funcspec: %s: %s\n", severity == FS_ERROR ? "error" : "warning", message);
}

const struct fs_sink fs_terminal = {print_message, NULL};

void *fs_keep(void *block) {
  /* Reachable to the end, so that a leak checker reports only what was really lost. */
  static struct kept {
    struct kept *next;
    void *block;
  } *volatile all;
  struct kept *kept = malloc(sizeof *kept);
  if (!block || !kept) {
    print_message(NULL, FS_ERROR, "out of memory");
    exit(EXIT_FAILURE);
  }
  *kept = (struct kept){all, block};
  all = kept;
  return block;
}

void *fs_allocate(size_t count, size_t size) {
  return fs_keep(calloc(count ? count : 1, size));
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments) {
  char *text;
  return fs_keep(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *fs_sprintf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = format_list(format, arguments);
  va_end(arguments);
  return text;
}

void fs_die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(NULL, FS_ERROR, format_list(format, arguments));
  va_end(arguments);
  exit(EXIT_FAILURE);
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

uint64_t fs_hash(const char *data, size_t size) {
  return fs_hash_more(FS_EMPTY_HASH, data, size);
}

uint64_t fs_hash_more(uint64_t hash, const char *data, size_t size) {
  for (size_t i = 0; i < size; i++) /* FNV-1a */
    hash = (hash ^ (unsigned char)data[i]) * 0x100000001b3;
  return hash;
}

const char *fs_plural(int64_t count) {
  return count == 1 ? "" : "s";
}

const char *fs_shell_word(const char *text) {
  if (fs_matches(text, "+([-+=/.,:@_a-zA-Z0-9])"))
    return text;
  struct fs_text word;
  fs_text_open(&word);
  for (; *text; text++)
    fputs(*text == '\'' ? "'\\''" : (char[]){*text, 0}, word.out);
  return fs_sprintf("'%s'", fs_text_close(&word));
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
  if (list->count + 1 >= list->capacity) {
    list->capacity = 2 * list->capacity + 16;
    const char **items = (const char **)fs_allocate(list->capacity, sizeof *items);
    for (size_t i = 0; i < list->count; i++)
      items[i] = list->items[i];
    list->items = items;
  }
  list->items[list->count++] = item;
  list->items[list->count] = NULL;
}

void fs_append_all(struct fs_strings *list, const char *const *items) {
  while (items && *items)
    fs_append(list, *items++);
}

const char *fs_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *fs_absolute(const char *path) {
  if (*path == '/')
    return fs_sprintf("%s", path);
  char *directory = getcwd(NULL, 0);
  if (!directory)
    fs_die("cannot find the current directory: %s", strerror(errno));
  fs_keep(directory);
  return fs_sprintf("%s/%s", directory, fs_after(path, "./") ? path + 2 : path);
}

bool fs_is_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *fs_read_file(const char *path) {
  FILE *in = fopen(path, "re");
  if (!in)
    return NULL;
  char *text = NULL;
  size_t capacity = 0;
  ssize_t length = getdelim(&text, &capacity, 0, in);
  int error = ferror(in) ? errno : 0;
  fclose(in);
  if (length >= 0)
    return fs_keep(text);
  free(text);
  char *empty = error ? NULL : fs_allocate(1, 1);
  errno = error;
  return empty;
}

void fs_write_file(const char *path, const char *text) {
  FILE *out = fopen(path, "we");
  if (!out || fputs(text, out) < 0 || fclose(out))
    fs_die("cannot write '%s': %s", path, strerror(errno));
}

const char *fs_scratch_file(void) {
  int file = memfd_create("funcspec", 0);
  if (file < 0)
    fs_die("cannot make a scratch file: %s", strerror(errno));
  return fs_sprintf("/proc/self/fd/%d", file);
}
