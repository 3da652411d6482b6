#include "lto/profile/data/bare.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

/* ---- The kernel ---- */

#define READ 0, 63
#define WRITE 1, 64
#define CLOSE 3, 57
#define MMAP 9, 222
#define MUNMAP 11, 215
#define MADVISE 28, 233
#define FCNTL 72, 25
#define FTRUNCATE 77, 46
#define GETCWD 79, 17
#define OPENAT 257, 56
#define UNLINKAT 263, 35
#define READLINKAT 267, 78
#define RENAMEAT2 316, 276
#define STATX 332, 291

long fs_kernel(long x86_number, long generic_number, long a, long b, long c, long d, long e,
               long f) __asm__(FS_KERNEL_SYMBOL);

static long call_kernel(long x86_number, long generic_number, const long *with) {
  enum { LAST_ERROR = 4095 };
  long result =
      fs_kernel(x86_number, generic_number, with[0], with[1], with[2], with[3], with[4], with[5]);
  if (result >= 0 || result < -LAST_ERROR)
    return result;
  errno = (int)-result;
  return -1;
}
#define CALL(numbers, ...) call_kernel(numbers, (const long[FS_KERNEL_ARGUMENTS]){__VA_ARGS__})

int *__errno_location(void) { // NOLINT(bugprone-reserved-identifier)
  static int number;
  return &number;
}

void abort(void) {
  __builtin_trap();
}

/* ---- Memory ---- */

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
  return (void *)CALL(MMAP, (long)address, (long)size, protection, flags, file, offset);
}

int madvise(void *address, size_t size, int advice) {
  return (int)CALL(MADVISE, (long)address, (long)size, advice);
}

/* Blocks are cut from chunks, each after a word with its size, and are never used again. The chunks
 * go back when the last block is freed, as it is before a library is unloaded. */
static struct chunk {
  struct chunk *next;
  size_t size, used;
} *chunks;
static size_t live_blocks;

void *malloc(size_t size) {
  enum { CHUNK_BYTES = 1 << 18 };
  size_t room = (size / sizeof size + 2) * sizeof size;
  if (!chunks || chunks->size - chunks->used < room) {
    struct chunk *chunk =
        mmap(NULL, room + CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
      return NULL;
    *chunk = (struct chunk){chunks, room + CHUNK_BYTES, sizeof *chunk};
    chunks = chunk;
  }
  size_t *block = (size_t *)((char *)chunks + chunks->used);
  chunks->used += room;
  live_blocks++;
  *block = size;
  return block + 1;
}

void *calloc(size_t count, size_t size) {
  return malloc(count * size);
}

void free(void *block) {
  if (!block || --live_blocks)
    return;
  for (struct chunk *chunk; (chunk = chunks);) {
    chunks = chunk->next;
    CALL(MUNMAP, (long)chunk, (long)chunk->size);
  }
}

void *realloc(void *block, size_t size) {
  char *moved = malloc(size);
  if (!moved || !block)
    return moved;
  for (size_t i = 0; i < size && i < ((size_t *)block)[-1]; i++)
    moved[i] = ((char *)block)[i];
  free(block);
  return moved;
}

/* ---- Strings and sorting ---- */

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

int strcmp(const char *a, const char *b) {
  while (*a && *a == *b)
    a++, b++;
  return (unsigned char)*a - (unsigned char)*b;
}

int bcmp(const void *a, const void *b, size_t size) {
  while (size && ((const char *)a)[size - 1] == ((const char *)b)[size - 1])
    size--;
  return size != 0;
}

static void swap(char *a, char *b, size_t size) {
  for (size_t i = 0; i < size; i++) {
    char kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  }
}

/* Heapsort, which needs no memory and no stack. */
void qsort(void *list, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  char *items = list;
  for (size_t unheaped = count / 2; count > 1;) {
    if (unheaped)
      unheaped--;
    else
      swap(items, items + --count * size, size);
    for (size_t at = unheaped, child; (child = 2 * at + 1) < count; at = child) {
      child += child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0;
      if (compare(items + at * size, items + child * size) >= 0)
        break;
      swap(items + at * size, items + child * size, size);
    }
  }
}

/* ---- Files ---- */

struct stream {
  int descriptor;
  bool failed;
};

/* To read, or to append. */
FILE *fopen(const char *path, const char *mode) {
  struct stream *stream = calloc(1, sizeof *stream);
  int flags = O_CLOEXEC | (*mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND);
  if (stream && (stream->descriptor = (int)CALL(OPENAT, AT_FDCWD, (long)path, flags, 0666)) >= 0)
    return (FILE *)stream;
  free(stream);
  return NULL;
}

int fileno(FILE *file) {
  return ((struct stream *)file)->descriptor;
}

int ferror(FILE *file) {
  return ((struct stream *)file)->failed;
}

int fflush(FILE *file) {
  return ferror(file);
}

int fclose(FILE *file) {
  int result = (int)CALL(CLOSE, fileno(file));
  free(file);
  return result;
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
  return CALL(WRITE, descriptor, (long)bytes, (long)size);
}

static size_t transfer(FILE *file, bool writing, const char *bytes, size_t size) {
  size_t done = 0;
  for (long step = 1; done < size && step && !ferror(file); done += step > 0 ? (size_t)step : 0) {
    step = writing ? write(fileno(file), bytes + done, size - done)
                   : CALL(READ, fileno(file), (long)(bytes + done), (long)(size - done));
    ((struct stream *)file)->failed = step < 0 && errno != EINTR;
  }
  return done;
}

size_t fread(void *bytes, size_t size, size_t count, FILE *file) {
  return transfer(file, false, bytes, size * count) / size;
}

size_t fwrite(const void *bytes, size_t size, size_t count, FILE *file) {
  return transfer(file, true, bytes, size * count) / size;
}

int ftruncate(int descriptor, off_t size) {
  return (int)CALL(FTRUNCATE, descriptor, size);
}

/* Only F_LOCK. */
int lockf(int descriptor, int command, off_t size) {
  (void)command;
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_CUR, .l_len = size};
  return (int)CALL(FCNTL, descriptor, F_SETLKW, (long)&lock);
}

int statx(int directory, const char *path, int flags, unsigned mask, struct statx *status) {
  return (int)CALL(STATX, directory, (long)path, flags, mask, (long)status);
}

int rename(const char *from, const char *to) {
  return (int)CALL(RENAMEAT2, AT_FDCWD, (long)from, AT_FDCWD, (long)to);
}

int remove(const char *path) {
  return (int)CALL(UNLINKAT, AT_FDCWD, (long)path);
}

/* Both of these always allocate the result. */

char *getcwd(char *result, size_t size) {
  result = malloc(size = PATH_MAX);
  if (result && CALL(GETCWD, (long)result, (long)size) > 0)
    return result;
  free(result);
  return NULL;
}

static bool read_name(long descriptor, char *name) {
  char link[] = "/proc/self/fd/\0_________", *end = link + strlen(link);
  for (long rest = descriptor; rest >= 10; rest /= 10)
    end++;
  end[1] = 0;
  for (long rest = descriptor; *end != '/'; rest /= 10)
    *end-- = (char)('0' + rest % 10);
  return CALL(READLINKAT, AT_FDCWD, (long)link, (long)name, PATH_MAX) > 0;
}

static bool was_replaced(long descriptor, const char *path) {
  struct statx held, named;
  return !statx((int)descriptor, "", AT_EMPTY_PATH, STATX_INO, &held) &&
         !statx(AT_FDCWD, path, 0, STATX_INO, &named) && held.stx_ino != named.stx_ino;
}

/* If another writer replaces the file meanwhile, the kernel calls it "NAME (deleted)". */
char *realpath(const char *path, char *result) {
  for (bool stale = true; stale;) {
    long descriptor = CALL(OPENAT, AT_FDCWD, (long)path, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
      return NULL;
    result = calloc(1, PATH_MAX + 1);
    bool known = result && read_name(descriptor, result);
    stale = known && was_replaced(descriptor, path);
    CALL(CLOSE, descriptor);
    if (known && !stale)
      return result;
    free(result);
  }
  return NULL;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
