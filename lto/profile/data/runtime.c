/* The part of an instrumented program that gives each thread its slab, and takes the samples. Each
 * executable and shared library has its own private copy. system.h says what it may use. */
#include "lto/profile/data/system.h"

#include <stdatomic.h>

struct fs_threads threads __asm__(FS_THREADS_SYMBOL);
struct fs_slab *fs_attach(_Atomic(struct fs_slab *) *entry,
                          uint64_t thread) __asm__(FS_ATTACH_SYMBOL);
void fs_sample(struct fs_slab *slab, struct fs_sampler *sampler,
               const struct fs_probe_shape *shape) __asm__(FS_SAMPLE_SYMBOL);

/* ---- Slabs ---- */

/* A thread's mapping has three parts: a page with this header, the page in which its slab begins,
 * and the recording. It outlives the thread, and is reused by the next one with the same thread
 * pointer. */
struct thread_memory {
  struct thread_memory *next;
  uint64_t thread;
  bool in_file;
};

static _Atomic(struct thread_memory *) memories;
enum { RECORDING_OFFSET = 2 * FS_PAGE_BYTES };

static struct fs_slab *slab_of(struct thread_memory *memory) {
  return (struct fs_slab *)((char *)memory + RECORDING_OFFSET -
                            offsetof(struct fs_slab, recording));
}

static struct thread_memory *add_memory(uint64_t thread) {
  struct thread_memory *memory = map_zeros(NULL, RECORDING_OFFSET + mapped_bytes());
  if (!memory && memories) /* two threads in one slab lose counts, and no more */
    return memories;
  if (!memory) {
    fs_complain(FS_PROFILE_NO_MEMORY);
    __builtin_trap();
  }
  CALL(MADVISE, (char *)memory + FS_PAGE_BYTES, FS_PAGE_BYTES, MADV_WIPEONFORK);
  memory->thread = thread;
  memory->next = memories;
  while (!atomic_compare_exchange_weak(&memories, &memory->next, memory))
    continue;
  return memory;
}

/* A process that has dropped its privileges can no longer open the file. Its threads then share a
 * recording that is mapped already, and so does its child. */
static void map_recording(struct thread_memory *memory) {
  static atomic_flag complained;
  struct fs_recording *address = &slab_of(memory)->recording;
  uint64_t bytes = mapped_bytes();
  const char *error = fs_claim_recording(address);
  memory->in_file |= !error;
  for (struct thread_memory *other = memories; other && !memory->in_file; other = other->next)
    memory->in_file = other->in_file && CALL(MREMAP, &slab_of(other)->recording, 0, bytes,
                                             MREMAP_MAYMOVE | MREMAP_FIXED, address) > 0;
  if (memory->in_file)
    return;
  map_zeros(address, bytes);
  if (!atomic_flag_test_and_set(&complained))
    fs_complain(error);
}

/* A slab has no owner when it is new, and in the child of a fork. Its address never changes, since
 * the functions that are running hold it. The owner is set first, for the sake of a signal handler.
 */
static struct thread_memory *memory_of(uint64_t thread) {
  struct thread_memory *memory = memories;
  while (memory && memory->thread != thread)
    memory = memory->next;
  if (!memory)
    memory = add_memory(thread);
  if (!slab_of(memory)->owner) {
    slab_of(memory)->owner = thread;
    map_recording(memory);
  }
  return memory;
}

/* A function calls this if the table's entry for its thread is not that thread's slab. */
struct fs_slab *fs_attach(_Atomic(struct fs_slab *) *entry, uint64_t thread) {
  return *entry = slab_of(memory_of(thread));
}

/* ---- Symbols and literals ---- */

struct row {
  uint64_t start, size, number;
};

/* The extents of all modules, by their start. */
static struct table {
  struct row *rows;
  atomic_size_t count;
} tables[FS_KNOWN_KINDS];

static bool precedes(const struct row *a, const struct row *b) {
  return a->start != b->start ? a->start < b->start : a->number < b->number;
}

static void swap(struct row *a, struct row *b) {
  struct row kept = *a;
  *a = *b;
  *b = kept;
}

/* Heapsort, which needs no memory and no stack. */
static void sort(struct row *rows, size_t count) {
  for (size_t unheaped = count / 2; count > 1;) {
    if (unheaped)
      unheaped--;
    else
      swap(rows, rows + --count);
    for (size_t at = unheaped, child; (child = 2 * at + 1) < count; at = child) {
      child += child + 1 < count && precedes(rows + child, rows + child + 1);
      if (!precedes(rows + at, rows + child))
        break;
      swap(rows + at, rows + child);
    }
  }
}

static void build_table(enum fs_known kind) {
  size_t count = 0;
  for (size_t module = 0; module < plan.module_count; module++)
    count += plan.modules[module][kind].count;
  struct row *rows = count ? map_zeros(NULL, count * sizeof *rows) : NULL;
  if (!rows)
    return;
  for (size_t module = 0, filled = 0; module < plan.module_count; module++)
    for (size_t i = 0; i < plan.modules[module][kind].count; i++, filled++) {
      const struct fs_extent *extent = &plan.modules[module][kind].at[i];
      rows[filled] = (struct row){extent->start, extent->size, filled + 1};
    }
  sort(rows, count);
  tables[kind].rows = rows;
  tables[kind].count = count;
}

/* The extent that holds `value`, or null. */
static const struct row *look_up(enum fs_known kind, uint64_t value) {
  size_t low = 0, high = tables[kind].count;
  const struct row *rows = tables[kind].rows;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (rows[middle].start <= value)
      low = middle + 1;
    else
      high = middle;
  }
  return low && value - rows[low - 1].start < rows[low - 1].size ? &rows[low - 1] : NULL;
}

/* ---- Samples ---- */

/* Rewrites an address as recording.h says. Null stays 0. */
static bool locate(uint64_t *value) {
  const struct row *symbol = look_up(FS_KNOWN_SYMBOLS, *value);
  if (!symbol || *value - symbol->start > UINT32_MAX)
    return !*value;
  *value = symbol->number << 32 | (*value - symbol->start);
  return true;
}

static enum fs_risk risk_of(const struct fs_value_type *type, uint64_t value) {
  uint64_t literal = fs_literal_key(type, value);
  if (literal && look_up(FS_KNOWN_LITERALS, literal))
    return FS_HARMLESS;
  return fs_risk_of(type, type->kind == FS_COLUMN_POINTER ? (uint32_t)value : value);
}

/* The values are copied, since a signal handler may take a sample of its own meanwhile. */
void fs_sample(struct fs_slab *slab, struct fs_sampler *sampler,
               const struct fs_probe_shape *shape) {
  uint64_t values[FS_PROBE_WIDTH];
  enum fs_risk risks[FS_PROBE_WIDTH];
  for (size_t i = 0; i < shape->width; i++) {
    values[i] = slab->values[i];
    if (shape->types[i].kind == FS_COLUMN_POINTER && !locate(&values[i]))
      risks[i] = FS_WITHHELD;
    else
      risks[i] = shape->keeps_all ? FS_HARMLESS : risk_of(&shape->types[i], values[i]);
  }
  fs_limit_tuple(shape->width, shape->types, values, risks);
  fs_sampler_take(sampler, shape->width, values, risks);
}

/* ---- Starting and ending ---- */

/* On x86-64, reading it faults if the program has no libc to set it. */
static bool has_thread_pointer(void) {
  enum { ARCH_GET_FS = 0x1003 };
  uint64_t base = 1;
  if (plan.kernel.calls[FS_SYS_ARCH_PRCTL])
    CALL(ARCH_PRCTL, ARCH_GET_FS, &base);
  return base && __builtin_thread_pointer();
}

/* Priority 1 is before the program's own constructors and after its destructors. */
__attribute__((constructor(1))) static void start(void) {
  struct thread_memory *first = memory_of(FS_FIRST_THREAD);
  build_table(FS_KNOWN_SYMBOLS);
  build_table(FS_KNOWN_LITERALS);
  if (has_thread_pointer()) {
    slab_of(first)->owner = first->thread = (uint64_t)__builtin_thread_pointer();
    threads.have_pointers = true;
  }
}

/* A library that is unloaded gives up its recordings. Other threads may still be counting at exit,
 * so memory takes their place. */
__attribute__((destructor(1))) static void finish(void) {
  for (struct thread_memory *memory = memories; memory; memory = memory->next)
    map_zeros(&slab_of(memory)->recording, mapped_bytes());
}
