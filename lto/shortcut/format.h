/* A constant format of printf's, as straight code. It covers text, %c, %s, and %d, %i, %u, %x and
 * %X of an int or a word, with a constant width and the flag `-` or `0`. No locale changes those.
 */
#ifndef FUNCSPEC_SHORTCUT_FORMAT_H
#define FUNCSPEC_SHORTCUT_FORMAT_H

#include "lto/shortcut/fast_path.h"
#include "lto/shortcut/tuning.h"

struct fs_piece {
  char conversion;    /* or 0 for text */
  char flag;          /* or 0 */
  unsigned width;     /* of a conversion's field, or of the text */
  size_t offset;      /* of the text in the format */
  LLVMValueRef value; /* the argument, or the format */

  /* From fs_measure_format. */
  LLVMValueRef own_bytes, bytes; /* without padding or a sign, and with them */
  LLVMValueRef magnitude, sign;  /* the sign is its length, 0 or 1 */
};

struct fs_format {
  struct fs_piece at[FS_MOST_FORMAT_PIECES];
  unsigned count;
};

/* ---- format.c ---- */

/* False unless the call's format is constant and covered, and its arguments match. */
bool fs_parse_format(const struct fs_fast_path *path, struct fs_format *format);

/* ---- conversions.c ---- */

/* Returns the length of the output. It stores nothing. */
LLVMValueRef fs_measure_format(const struct fs_fast_path *path, struct fs_format *format);
/* Writes a measured format, and returns the end of the output. */
LLVMValueRef fs_write_format(const struct fs_fast_path *path, const struct fs_format *format,
                             LLVMValueRef at);

#endif
