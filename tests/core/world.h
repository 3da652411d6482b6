/* Seeded random programs, reduced to what the core sees. The real proposer finds their candidates.
 */
#ifndef FUNCSPEC_TESTS_CORE_WORLD_H
#define FUNCSPEC_TESTS_CORE_WORLD_H

#include "lto/core/propose.h"

enum family { CHAINS, RECURSION, SHARED, REMOVABLE, GUARDS, MIXED, FAMILY_COUNT };
extern const char *const family_names[FAMILY_COUNT];

enum { SLOTS = 2, VALUES = 4, MOST_UNITS = 16 };

struct argument {
  enum { UNKNOWN, LITERAL, PASSED, STEPPED } kind; /* the last two, from the caller's same slot */
  fs_id literal;
};

struct call {
  fs_id callee;
  double frequency;
  struct argument arguments[SLOTS];
  fs_id only_for; /* the value of slot 0 without which the call is dead, or FS_NONE */
};

struct function {
  fs_vec(struct call) calls;
  fs_sites guard; /* what its guard asks of a region */
  fs_id host;     /* of a region */
  double saved_cycles[SLOTS][VALUES], kept_share[SLOTS][VALUES];
};

struct world {
  struct fs_graph *graph;
  struct fs_proposer proposer;
  struct function functions[MOST_UNITS]; /* by unit */
  uint64_t seed;
};

/* Release it with free_graph. */
struct world *new_world(enum family family, uint64_t seed);

#endif
