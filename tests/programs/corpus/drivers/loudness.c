/* libebur128: the loudness and true peak of stereo music.  usage: loudness < 16-bit PCM */
#include "common.h"
#include "ebur128.h"

enum { FRAMES = 1024, CHANNELS = 2 };

int main(void) {
  ebur128_state *meter = ebur128_init(CHANNELS, 48000, EBUR128_MODE_I | EBUR128_MODE_TRUE_PEAK);
  short pcm[FRAMES * CHANNELS];
  double loudness, peak;
  if (!meter)
    die("cannot start the meter");
  while (fread(pcm, sizeof pcm, 1, stdin) == 1)
    ebur128_add_frames_short(meter, pcm, FRAMES);
  ebur128_loudness_global(meter, &loudness);
  ebur128_true_peak(meter, 0, &peak);
  printf("%.6f LUFS, peak %.6f\n", loudness, peak);
  ebur128_destroy(&meter);
}
