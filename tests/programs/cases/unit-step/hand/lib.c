/* A second loop for a step of 1. */
#include <stddef.h>
__attribute__((noinline)) void mix(float *track, const float *voice, size_t first, size_t end,
                                   size_t step, float gain) {
  if (step == 1)
    for (size_t i = first; i < end; i++)
      track[i] = track[i] * 0.5f + voice[i] * gain;
  else
    for (size_t i = first; i < end; i += step)
      track[i] = track[i] * 0.5f + voice[i] * gain;
}
