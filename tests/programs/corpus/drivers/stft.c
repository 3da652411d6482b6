/* A spectral noise gate on kissfft: 1024-point real FFT, gate, inverse FFT.
 * usage: stft < 16-bit PCM > 16-bit PCM */
#include "common.h"
#include "kiss_fftr.h"

enum { N = 1024 };

int main(void) {
  kiss_fftr_cfg forward = kiss_fftr_alloc(N, 0, NULL, NULL);
  kiss_fftr_cfg inverse = kiss_fftr_alloc(N, 1, NULL, NULL);
  int16_t pcm[N];
  float frame[N];
  kiss_fft_cpx bins[N / 2 + 1];

  if (!forward || !inverse)
    die("out of memory");
  while (fread(pcm, sizeof *pcm, N, stdin) == N) {
    for (int i = 0; i < N; i++)
      frame[i] = pcm[i];
    kiss_fftr(forward, frame, bins);
    for (int i = 0; i <= N / 2; i++)
      if (bins[i].r * bins[i].r + bins[i].i * bins[i].i < 4e6f)
        bins[i].r = bins[i].i = 0;
    kiss_fftri(inverse, bins, frame);
    for (int i = 0; i < N; i++)
      pcm[i] = (int16_t)(frame[i] / N);
    fwrite(pcm, sizeof *pcm, N, stdout);
  }
  return 0;
}
