/* cmocka, and seeded input for the parsers: strings made of the pieces that they care about. */
#ifndef FUNCSPEC_TESTS_DRIVER_FUZZ_H
#define FUNCSPEC_TESTS_DRIVER_FUZZ_H

#include "plugin/support/support.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline size_t random_below(size_t bound) {
  static unsigned short state[3] = {1, 2, 3};
  return (size_t)nrand48(state) % bound;
}

#define RANDOM_ITEM(array) (array)[random_below(FS_COUNT(array))]

/* Up to `most` pieces, of which one in eight is any byte. */
static inline char *random_text(const char *const *pieces, size_t count, size_t most) {
  struct fs_text text;
  fs_text_open(&text);
  for (size_t left = random_below(most + 1); left; left--) {
    if (random_below(8))
      fputs(pieces[random_below(count)], text.out);
    else
      fputc(1 + (int)random_below(255), text.out);
  }
  return fs_text_close(&text);
}

#define RANDOM_TEXT(pieces, most) random_text(pieces, FS_COUNT(pieces), most)

#endif
