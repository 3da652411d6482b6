/* All that the run-time uses from outside itself: the plan, and system calls.
 *
 * It calls nothing of libc. A program may have no libc, may not have started it yet, or may define
 * or wrap its functions: with an allocator that has a small arena, a mock that fails outside its
 * test, or instrumented code that would enter the run-time again.
 *
 * It is compiled to bitcode once and then given the target of each link. So it may pass no struct
 * by value, define no variadic function, and use only constants that all 64-bit little-endian Linux
 * targets share. */
#ifndef FUNCSPEC_PROFILE_SYSTEM_H
#define FUNCSPEC_PROFILE_SYSTEM_H

#include "lto/profile/data/runtime.h"

#include <sys/mman.h>

extern const struct fs_runtime_plan plan __asm__(FS_PLAN_SYMBOL);

/* The link defines it. A failure gives the negative of an errno. */
long fs_kernel(long number, long a, long b, long c, long d, long e,
               long f) __asm__(FS_KERNEL_SYMBOL);

#define CALL_WITH(name, a, b, c, d, e, f, ...)                                                     \
  fs_kernel((long)plan.kernel.calls[FS_SYS_##name], (long)(a), (long)(b), (long)(c), (long)(d),    \
            (long)(e), (long)(f))
#define CALL(...) CALL_WITH(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* Zeroed memory, or null. It replaces what is at `address`, unless that is null. */
static inline void *map_zeros(void *address, uint64_t bytes) {
  long mapped = CALL(MMAP, address, bytes, PROT_READ | PROT_WRITE,
                     plan.kernel.map_anonymous | MAP_PRIVATE | (address ? MAP_FIXED : 0), -1);
  return mapped < 0 ? NULL : (void *)mapped; // NOLINT(performance-no-int-to-ptr)
}

/* In whole pages, of which the file has all. An emulator cannot share a part of one. */
static inline uint64_t mapped_bytes(void) {
  return fs_page_end(fs_outline_offset(&plan.recording));
}

/* Maps at `address` a recording of the profile's file that no other thread is using, and keeps it
 * until it is unmapped or the process ends. Returns null, or why it could not; `address` may then
 * have no mapping. */
const char *fs_claim_recording(struct fs_recording *address);

/* Says on standard error why the counts are lost. */
void fs_complain(const char *reason);

#endif
