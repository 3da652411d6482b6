/* What instrumented code and the run-time agree on.
 *
 * Each thread counts in a slab of its own, so counts are exact without atomic instructions. A slab
 * is an array of words: a header, and then for each function of the outline, in order, its
 * counters and its probes' samplers. The header's first word is the thread pointer of its owner.
 *
 * A function finds its slab in a table, by a hash of that pointer. A thread-local variable would do
 * harm in a shared library: the fast kind can make dlopen fail, and the other calls malloc. */
#ifndef FUNCSPEC_PROFILE_RUNTIME_H
#define FUNCSPEC_PROFILE_RUNTIME_H

#include "lto/profile/data/sampler.h"

enum { FS_SLAB_HEADER_WORDS = 2, FS_SLAB_TABLE_BITS = 12 };

/* The names that the two sides share while they are linked. No C identifier can clash. */
#define FS_PLAN_SYMBOL "funcspec.profile.plan"
#define FS_ATTACH_SYMBOL "funcspec.profile.attach"
#define FS_SAMPLE_SYMBOL "funcspec.profile.sample"

/* Something whose address a probe can recognize. */
struct fs_landmark {
  uintptr_t address;
  uint64_t bytes;
  struct fs_identity identity;
};

struct fs_landmarks {
  const struct fs_landmark *at;
  uint64_t count;
};

struct fs_runtime_plan {
  const char *marked_path;      /* after FS_INSTRUMENTED_MARK */
  const unsigned char *outline; /* an encoded profile in which nothing has run */
  uint64_t outline_bytes;
  struct fs_landmark *landmarks;
  uint64_t landmark_count;
  uint64_t slab_bytes;
  uint64_t map_flags; /* MAP_PRIVATE | MAP_ANONYMOUS on this target */
  /* Those of a split link's modules, which are gathered into `landmarks` at the start. */
  const struct fs_landmarks *lists;
  uint64_t list_count;
};

#endif
