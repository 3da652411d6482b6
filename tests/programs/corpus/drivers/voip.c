/* speexdsp as a telephone uses it: 48 kHz capture is resampled to 16 kHz, its echo is cancelled,
 * and the result goes to a 44.1 kHz card.  usage: voip < 16-bit PCM */
#include "common.h"
#include "speex/speex_echo.h"
#include "speex/speex_resampler.h"

enum { FRAME = 160, TAIL = 1280 };

int main(void) {
  int error, rate = 16000;
  SpeexResamplerState *down =
      speex_resampler_init(1, 48000, 16000, SPEEX_RESAMPLER_QUALITY_VOIP, &error);
  SpeexResamplerState *up =
      speex_resampler_init(1, 16000, 44100, SPEEX_RESAMPLER_QUALITY_VOIP, &error);
  SpeexEchoState *echo = speex_echo_state_init(FRAME, TAIL);
  spx_int16_t capture[3 * FRAME], far[FRAME], near[FRAME] = {0}, clean[FRAME], card[3 * FRAME];
  uint32_t seed = 1;
  uint64_t h = 0;

  if (!down || !up)
    die(speex_resampler_strerror(error));
  speex_echo_ctl(echo, SPEEX_ECHO_SET_SAMPLING_RATE, &rate);
  while (fread(capture, sizeof capture, 1, stdin) == 1) {
    spx_uint32_t taken = 3 * FRAME, given = FRAME;
    speex_resampler_process_int(down, 0, capture, &taken, far, &given);
    for (int i = 0; i < FRAME; i++)
      near[i] = (spx_int16_t)(near[i] / 4 + far[i] / 2 + (int)(rnd(&seed) % 64));
    speex_echo_cancellation(echo, near, far, clean);
    taken = FRAME;
    given = 3 * FRAME;
    speex_resampler_process_int(up, 0, clean, &taken, card, &given);
    h = checksum(h, card, given * sizeof *card);
  }
  report("voip", h);
  speex_echo_state_destroy(echo);
  speex_resampler_destroy(down);
  speex_resampler_destroy(up);
  return 0;
}
