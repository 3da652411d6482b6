/* Opus: encodes and decodes wide-band speech, then stereo music.  usage: talk < 16-bit PCM */
#include "common.h"
#include "opus.h"

enum { MOST_SAMPLES = 2 * 960, FRAMES = 40 };

static uint64_t pass(OpusEncoder *encoder, OpusDecoder *decoder, int frame, int channels) {
  opus_int16 pcm[MOST_SAMPLES];
  unsigned char packet[1500];
  uint64_t h = 0;
  if (!encoder || !decoder)
    die("cannot start the codec");
  for (int i = 0; i < FRAMES && fread(pcm, sizeof *pcm * channels * frame, 1, stdin) == 1; i++) {
    int bytes = opus_encode(encoder, pcm, frame, packet, sizeof packet);
    if (bytes < 0 || opus_decode(decoder, packet, bytes, pcm, frame, 0) != frame)
      die("the codec failed");
    h = checksum(h, pcm, sizeof *pcm * channels * frame);
  }
  return h;
}

int main(void) {
  OpusEncoder *speech = opus_encoder_create(16000, 1, OPUS_APPLICATION_VOIP, NULL);
  OpusEncoder *music = opus_encoder_create(48000, 2, OPUS_APPLICATION_AUDIO, NULL);
  report("speech", pass(speech, opus_decoder_create(16000, 1, NULL), 320, 1));
  report("music", pass(music, opus_decoder_create(48000, 2, NULL), 960, 2));
}
