/* A loop that wider vectors speed up, and whose result a fused multiply-add would change. */
__attribute__((noinline)) void mix(float *restrict out, const float *restrict in, float gain,
                                   int count) {
  for (int i = 0; i < count; i++)
    out[i] = out[i] * gain + in[i] * in[i];
}
