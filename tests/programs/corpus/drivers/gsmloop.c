/* libgsm: encodes speech and decodes it again.  usage: gsmloop < 16-bit PCM */
#include "common.h"
#include "gsm.h"

int main(void) {
  gsm encoder = gsm_create(), decoder = gsm_create();
  gsm_signal pcm[160];
  gsm_frame frame;
  uint64_t h = 0;

  if (!encoder || !decoder)
    die("out of memory");
  while (fread(pcm, sizeof pcm, 1, stdin) == 1) {
    gsm_encode(encoder, pcm, frame);
    if (gsm_decode(decoder, frame, pcm))
      die("bad frame");
    h = checksum(checksum(h, frame, sizeof frame), pcm, sizeof pcm);
  }
  report("gsm", h);
  gsm_destroy(encoder);
  gsm_destroy(decoder);
  return 0;
}
