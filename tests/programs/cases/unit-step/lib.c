/* The step is an argument and the index a size_t, so the trip count is unknown and the loop is not
 * vectorized. */
#include <stddef.h>
__attribute__((noinline)) void mix(float *track, const float *voice, size_t first, size_t end,
                                   size_t step, float gain) {
  for (size_t i = first; i < end; i += step)
    track[i] = track[i] * 0.5f + voice[i] * gain;
}
