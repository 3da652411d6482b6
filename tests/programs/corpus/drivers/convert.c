/* libsamplerate: stereo from 44.1 to 48 kHz by the sinc converter, and 5.1 surround down to
 * 32 kHz by the linear one.  usage: convert < 16-bit PCM */
#include "common.h"
#include "samplerate.h"

enum { FRAMES = 512, MOST_CHANNELS = 6 };

static uint64_t convert(SRC_STATE *state, const float *in, double ratio, uint64_t h) {
  static float out[2 * FRAMES * MOST_CHANNELS];
  SRC_DATA data = {.data_in = in, .input_frames = FRAMES, .src_ratio = ratio};
  data.data_out = out;
  data.output_frames = 2 * FRAMES;
  if (src_process(state, &data))
    die("conversion failed");
  return checksum(h, out, data.output_frames_gen * src_get_channels(state) * sizeof *out);
}

int main(void) {
  int error;
  SRC_STATE *stereo = src_new(SRC_SINC_FASTEST, 2, &error);
  SRC_STATE *surround = src_new(SRC_LINEAR, 6, &error);
  short pcm[FRAMES * MOST_CHANNELS];
  float samples[FRAMES * MOST_CHANNELS];
  uint64_t h = 0;

  if (!stereo || !surround)
    die(src_strerror(error));
  while (fread(pcm, sizeof pcm, 1, stdin) == 1) {
    src_short_to_float_array(pcm, samples, FRAMES * MOST_CHANNELS);
    for (int part = 0; part < 3; part++) {
      h = convert(stereo, samples + part * FRAMES * 2, 48000.0 / 44100, h);
      h = convert(surround, samples, 32000.0 / 48000, h);
    }
  }
  report("convert", h);
  src_delete(stereo);
  src_delete(surround);
  return 0;
}
