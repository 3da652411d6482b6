/* The part of a generated executable that link-time optimization cannot see. */
#include "support.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

enum { DEADLOCK_SECONDS = 60 };

volatile u32 zero;
static int running_seed;
static u32 observed; /* a checksum of what native code has seen */
static u8 *secret;
static size_t secret_size;

int start_program(int seed) {
  running_seed = seed;
  pid_t child = fork();
  if (child == 0) {
    alarm(DEADLOCK_SECONDS);
    return 1;
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    abort();
  if (status)
    dprintf(STDOUT_FILENO, "%d ended by %s\n", seed,
            WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an error");
  return 0;
}

void end_program(u32 checksum) {
  dprintf(STDOUT_FILENO, "%d %08x %08x\n", running_seed, checksum, observed);
  exit(0);
}

u32 digest(const u32 array[ARRAY_LENGTH]) {
  u32 sum = 0;
  for (int i = 0; i < ARRAY_LENGTH; i++)
    sum = sum * 33 + array[i];
  return sum;
}

u32 touch(void *buffer, size_t size, u32 value) {
  u8 *bytes = buffer;
  bytes[0] = (u8)value;
  bytes[size - 1] = (u8)(value >> 8);
  return bytes[0] + 3u * bytes[size - 1];
}

void *new_secret(size_t size) {
  secret_size = size;
  return secret = memset(malloc(size), 1, size);
}

static __thread unsigned errors_before;
static __thread int concealing;

u32 conceal(u32 value) {
  if (!concealing++)
    errors_before = VALGRIND_COUNT_ERRORS;
  VALGRIND_MAKE_MEM_UNDEFINED(&value, sizeof value);
  return value;
}

u32 reveal(u32 value) {
  observed += concealing && VALGRIND_COUNT_ERRORS != errors_before;
  concealing = 0;
  VALGRIND_MAKE_MEM_DEFINED(&value, sizeof value);
  return value;
}

/* Every link has --wrap=free. */
void __real_free(void *block);
void __wrap_free(void *block) {
  if (block && block == secret) {
    for (size_t i = 0; i < secret_size; i++)
      observed += secret[i];
    secret = NULL;
  }
  __real_free(block);
}
