/* A seeded generator, the same on every machine. */
#ifndef FUNCSPEC_TESTS_PROFILE_RANDOM_H
#define FUNCSPEC_TESTS_PROFILE_RANDOM_H

#include <stdint.h>

static inline uint64_t random_below(uint64_t *state, uint64_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (*state >> 33) % bound;
}

#endif
