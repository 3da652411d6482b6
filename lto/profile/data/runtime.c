/* The part of an instrumented program that keeps the counts and adds them to the file at exit.
 * Each executable and shared library has its own private copy.
 *
 * It is compiled to bitcode once and then given the target of each link. So it may pass no struct
 * by value, define no variadic function, and use nothing of libc that differs between 64-bit
 * little-endian Linux targets. What it calls of libc must be in bare.c, except for
 * pthread_atfork, secure_getenv and strerror, which need libc's own state. */
#include "lto/profile/data/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct slab {
  const void *owner; /* its thread's pointer */
  struct slab *next;
  uint64_t words[];
};
_Static_assert(sizeof(struct slab) == FS_SLAB_HEADER_WORDS * sizeof(uint64_t), "see runtime.h");

extern const struct fs_runtime_plan plan __asm__(FS_PLAN_SYMBOL);
struct slab *fs_attach(_Atomic(struct slab *) *entry, const void *thread) __asm__(FS_ATTACH_SYMBOL);
void fs_sample(struct fs_sampler *sampler, uint64_t width,
               uint64_t pointers) __asm__(FS_SAMPLE_SYMBOL);

static _Atomic(struct slab *) slabs;
static atomic_size_t sorted_landmarks;
static char *chosen_path;

static void complain(const char *const *parts) {
  for (; *parts; parts++)
    (void)!write(STDERR_FILENO, *parts, strlen(*parts));
}
#define COMPLAIN(...) complain((const char *const[]){"funcspec: error: ", __VA_ARGS__, "\n", NULL})

static struct slab *new_slab(const void *thread) {
  struct slab *slab =
      mmap(NULL, plan.slab_bytes, PROT_READ | PROT_WRITE, (int)plan.map_flags, -1, 0);
  if (slab == MAP_FAILED && slabs) /* two threads in one slab lose counts, and no more */
    return slabs;
  if (slab == MAP_FAILED) {
    COMPLAIN("no memory for the profile's counters");
    abort();
  }
  slab->owner = thread;
  slab->next = slabs;
  while (!atomic_compare_exchange_weak(&slabs, &slab->next, slab))
    continue;
  return slab;
}

/* A function calls this if the table's entry for its thread is not that thread's slab, perhaps in a
 * signal handler or inside malloc. A slab outlives its thread, and passes to the next one with the
 * same pointer. */
struct slab *fs_attach(_Atomic(struct slab *) *entry, const void *thread) {
  struct slab *slab = slabs;
  while (slab && slab->owner != thread)
    slab = slab->next;
  return *entry = slab ? slab : new_slab(thread);
}

/* The number of landmarks at or below an address. A pointer mostly stays between the same two. */
static size_t landmarks_below(uint64_t address, size_t guess) {
  size_t low = 0, high = sorted_landmarks;
  if (guess <= high && (!guess || plan.landmarks[guess - 1].address <= address) &&
      (guess == high || address < plan.landmarks[guess].address))
    return guess;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (plan.landmarks[middle].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Rewrites an address as a landmark's number, from 1, above an offset. Null stays 0. */
static bool locate(uint64_t *value, uint64_t *latest) {
  size_t low = *latest = landmarks_below(*value, *latest);
  if (!low)
    return !*value;
  uint64_t offset = *value - plan.landmarks[low - 1].address;
  *value = low << 32 | offset;
  return offset < plan.landmarks[low - 1].bytes && offset <= UINT32_MAX;
}

void fs_sample(struct fs_sampler *sampler, uint64_t width, uint64_t pointers) {
  uint64_t others = 0;
  for (size_t i = 0; i < width; i++)
    if (pointers >> i & 1 && !locate(&sampler->values[i], &sampler->landmarks[i]))
      others |= 1U << i;
  fs_sampler_take(sampler, width, others);
}

static void name_address(struct fs_seen_value *value) {
  uint64_t landmark = value->number >> 32;
  if (landmark > plan.landmark_count) /* a signal handler cut into the sample */
    *value = (struct fs_seen_value){.kind = FS_SEEN_OTHER};
  else if (landmark)
    *value = (struct fs_seen_value){FS_SEEN_ADDRESS, (uint32_t)value->number,
                                    plan.landmarks[landmark - 1].identity};
}

static bool collect_probe(struct fs_profile *profile, struct fs_probe_record *probe,
                          const struct slab *first, size_t word) {
  size_t room = 0;
  for (const struct slab *slab = first; slab; slab = slab->next)
    room += FS_PROBE_TUPLES;
  probe->tuples = fs_profile_allocate(profile, room, sizeof *probe->tuples);
  if (!probe->tuples)
    return false;
  for (const struct slab *slab = first; slab; slab = slab->next)
    if (!fs_sampler_report((const struct fs_sampler *)&slab->words[word], profile, probe))
      return false;
  for (size_t column = 0; column < probe->width; column++)
    for (size_t i = 0; probe->columns[column].kind == FS_COLUMN_POINTER && i < probe->tuple_count;
         i++)
      name_address(&probe->tuples[i].values[column]);
  return true;
}

static const char *collect(struct fs_profile *profile) {
  const struct slab *first = slabs;
  const char *error = fs_profile_decode(profile, plan.outline, plan.outline_bytes);
  size_t word = 0;
  for (size_t i = 0; !error && i < profile->function_count; i++) {
    struct fs_function_record *function = &profile->functions[i];
    for (size_t counter = 0; counter < function->counter_count; counter++, word++)
      for (const struct slab *slab = first; slab; slab = slab->next)
        function->counters[counter] += slab->words[word];
    bool ran = fs_record_ran(function);
    size_t reached = 0;
    for (size_t at = 0; at < function->probe_count; at++) {
      struct fs_probe_record probe = function->probes[at];
      if (ran && !collect_probe(profile, &probe, first, word))
        return FS_PROFILE_NO_MEMORY;
      word += fs_sampler_words(probe.width);
      if (probe.total)
        function->probes[reached++] = probe;
    }
    function->probe_count = reached;
  }
  return error;
}

/* What was counted before a fork is the parent's to write. */
static void forget_parent(void) {
  for (struct slab *slab = slabs; slab; slab = slab->next) {
    struct slab header = *slab;
    madvise(slab, plan.slab_bytes, MADV_DONTNEED);
    *slab = header;
  }
}

static int by_address(const void *left, const void *right) {
  const struct fs_landmark *a = left, *b = right;
  return a->address != b->address ? (a->address > b->address) - (a->address < b->address)
                                  : fs_identity_order(&a->identity, &b->identity);
}

/* The path is settled now, before the program can change its directory or its environment. */
static void choose_path(void) {
  const char *given = secure_getenv("FUNCSPEC_PROFILE");
  if (!given || !*given)
    return;
  char *directory = *given == '/' ? NULL : getcwd(NULL, 0);
  chosen_path = fs_profile_join(directory ? directory : "", directory ? "/" : "", given);
  free(directory);
}

/* Priority 1 is before the program's own constructors and after its destructors. */
__attribute__((constructor(1))) static void start(void) {
  int program_errno = errno;
  choose_path();
  for (size_t list = 0, gathered = 0; list < plan.list_count; list++)
    for (size_t i = 0; i < plan.lists[list].count; i++)
      plan.landmarks[gathered++] = plan.lists[list].at[i];
  qsort(plan.landmarks, plan.landmark_count, sizeof *plan.landmarks, by_address);
  sorted_landmarks = plan.landmark_count;
  pthread_atfork(NULL, NULL, forget_parent);
  errno = program_errno;
}

__attribute__((destructor(1))) static void finish(void) {
  const char *path = chosen_path ? chosen_path : plan.marked_path + strlen(FS_INSTRUMENTED_MARK);
  struct fs_profile counted = {0}, sum = {0};
  const char *error = collect(&counted);
  if (!error)
    error = fs_profile_merge(&sum, &counted);
  if (!error)
    error = fs_profile_write(&sum, path, FS_PROFILE_ADD);
  if (error)
    COMPLAIN("cannot add this run to ", path, ": ", error);
  fs_profile_free(&counted);
  fs_profile_free(&sum);
  free(chosen_path);
}
