/* What instrumented code, the link and the run-time agree on.
 *
 * Each thread counts in a slab of its own, so counts are exact without atomic instructions. A
 * function finds its slab in a table, by a hash of the thread pointer. A thread-local variable
 * would do harm in a shared library: the fast kind can make dlopen fail, and the other calls
 * malloc. */
#ifndef FUNCSPEC_PROFILE_RUNTIME_H
#define FUNCSPEC_PROFILE_RUNTIME_H

#include "lto/profile/data/recording.h"

/* The names that the two sides share while they are linked. No C identifier can clash. */
#define FS_SYMBOL_PREFIX "funcspec.profile."
#define FS_PLAN_SYMBOL FS_SYMBOL_PREFIX "plan"
#define FS_THREADS_SYMBOL FS_SYMBOL_PREFIX "threads"
#define FS_ATTACH_SYMBOL FS_SYMBOL_PREFIX "attach"
#define FS_SAMPLE_SYMBOL FS_SYMBOL_PREFIX "sample"
#define FS_KERNEL_SYMBOL FS_SYMBOL_PREFIX "kernel"

/* A slab straddles two mappings. Its first fields end a private page, which `fork` gives to the
 * child as zeros. The rest is a recording in the profile's file. */
struct fs_slab {
  uint64_t owner;                  /* a thread pointer, or FS_FIRST_THREAD */
  uint64_t values[FS_PROBE_WIDTH]; /* of the sample that is being taken; they may be secret */
  struct fs_recording recording;
  uint64_t counts[];
};

/* Stands for the thread pointer until the run-time's constructor has run. Before that there may be
 * none: libc calls a program's own memcpy while it sets up the first thread. */
enum { FS_FIRST_THREAD = 1, FS_SLAB_TABLE_BITS = 12 };

struct fs_threads {
  uint64_t nobody; /* always 0: the owner of an empty entry of the table */
  _Atomic uint64_t have_pointers;
  _Atomic(struct fs_slab *) slabs[1 << FS_SLAB_TABLE_BITS];
};

/* A constant for each probe. */
struct fs_probe_shape {
  uint8_t width;
  uint8_t keeps_all; /* profile-values=all */
  struct fs_value_type types[];
};

/* What a probe can recognize: the extents of a module's functions and constants, in the order of
 * the outline's symbols, and its literals, each of extent 1. */
enum fs_known { FS_KNOWN_SYMBOLS, FS_KNOWN_LITERALS, FS_KNOWN_KINDS };
struct fs_extent {
  uint64_t start, size;
};
struct fs_extents {
  const struct fs_extent *at;
  uint64_t count;
};

/* The run-time's system calls. kernel.c has their numbers on each processor, in this order. */
enum fs_system_call {
  FS_SYS_WRITE,
  FS_SYS_CLOSE,
  FS_SYS_LSEEK,
  FS_SYS_MMAP,
  FS_SYS_PREAD,
  FS_SYS_PWRITE,
  FS_SYS_MREMAP,
  FS_SYS_MADVISE,
  FS_SYS_FCNTL,
  FS_SYS_FTRUNCATE,
  FS_SYS_GETCWD,
  FS_SYS_OPENAT,
  FS_SYS_FALLOCATE,
  FS_SYS_PRLIMIT,
  FS_SYS_PRCTL,
  FS_SYS_SIGPROCMASK,
  FS_SYS_ARCH_PRCTL, /* 0 except on x86-64 */
  FS_SYSTEM_CALLS
};
enum { FS_KERNEL_ARGUMENTS = 6 };

/* What differs between the targets' kernels. */
struct fs_kernel_numbers {
  uint64_t o_creat, map_anonymous, sig_setmask, sigset_bytes, calls[FS_SYSTEM_CALLS];
};

struct fs_runtime_plan {
  const char *marked_path; /* after FS_INSTRUMENTED_MARK */
  const unsigned char *outline;
  struct fs_recording recording;
  const struct fs_extents (*modules)[FS_KNOWN_KINDS]; /* a split link has several */
  uint64_t module_count;
  struct fs_kernel_numbers kernel;
};

#endif
