/* libFLAC: encodes CD audio at the default level, decoding it again to verify.
 * usage: flacpack < 16-bit stereo PCM */
#include "FLAC/stream_encoder.h"
#include "common.h"

enum { FRAMES = 1024, CHANNELS = 2 };

static FLAC__StreamEncoderWriteStatus absorb(const FLAC__StreamEncoder *encoder,
                                             const FLAC__byte bytes[], size_t count,
                                             uint32_t samples, uint32_t frame, void *digest) {
  (void)encoder, (void)samples, (void)frame;
  *(uint64_t *)digest = checksum(*(uint64_t *)digest, bytes, count);
  return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

int main(void) {
  FLAC__StreamEncoder *encoder = FLAC__stream_encoder_new();
  int16_t pcm[FRAMES * CHANNELS];
  FLAC__int32 samples[FRAMES * CHANNELS];
  uint64_t h = 0;

  if (!encoder)
    die("out of memory");
  FLAC__stream_encoder_set_verify(encoder, true);
  FLAC__stream_encoder_set_compression_level(encoder, 5);
  FLAC__stream_encoder_set_channels(encoder, CHANNELS);
  FLAC__stream_encoder_set_bits_per_sample(encoder, 16);
  FLAC__stream_encoder_set_sample_rate(encoder, 44100);
  if (FLAC__stream_encoder_init_stream(encoder, absorb, NULL, NULL, NULL, &h))
    die("cannot start the encoder");
  while (fread(pcm, sizeof pcm, 1, stdin) == 1) {
    for (int i = 0; i < FRAMES * CHANNELS; i++)
      samples[i] = pcm[i];
    if (!FLAC__stream_encoder_process_interleaved(encoder, samples, FRAMES))
      die("encoding failed");
  }
  if (!FLAC__stream_encoder_finish(encoder))
    die("verification failed");
  report("flac", h);
  FLAC__stream_encoder_delete(encoder);
  return 0;
}
