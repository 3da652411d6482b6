// SoundTouch: plays stereo music faster and at a lower pitch.  usage: tempo < 16-bit PCM
#include "SoundTouch.h"
#include "common.h"

int main() {
  constexpr unsigned frames = 1024, channels = 2;
  soundtouch::SoundTouch player;
  int16_t pcm[frames * channels];
  float samples[frames * channels];
  uint64_t h = 0;

  player.setSampleRate(44100);
  player.setChannels(channels);
  player.setTempo(1.15);
  player.setPitchSemiTones(-2);
  while (fread(pcm, sizeof pcm, 1, stdin) == 1) {
    for (unsigned i = 0; i < frames * channels; i++)
      samples[i] = pcm[i] / 32768.0f;
    player.putSamples(samples, frames);
    while (unsigned count = player.receiveSamples(samples, frames))
      h = checksum(h, samples, count * channels * sizeof *samples);
  }
  report("tempo", h);
}
