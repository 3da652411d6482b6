/* Which of a program's values may be written down. A profile is shared and committed, and its
 * values become constants in reports and binaries. So by default it holds only numbers that are too
 * simple to be a key, and too few of them to spell one.
 *
 * The run-time applies these rules before a value reaches the file. A link applies them again,
 * since its profile may have been recorded without them. */
#ifndef FUNCSPEC_PROFILE_SECRETS_H
#define FUNCSPEC_PROFILE_SECRETS_H

#include "lto/profile/data/profile.h"

enum fs_risk {
  FS_HARMLESS, /* 0, 1, -1, a symbol's address, or a literal of the program */
  FS_SIMPLE,   /* up to 16, a power of two, or a mask */
  FS_PIECE,    /* up to 4,096: no key by itself, but perhaps a piece of one */
  FS_WITHHELD
};

/* A column that sees more different pieces than this is reading data, and keeps none of them. */
enum { FS_MOST_COLUMN_PIECES = 4 };

/* The type of a probe's values. */
struct fs_value_type {
  uint8_t kind; /* an enum fs_column_kind */
  uint8_t bits;
};

/* For a pointer, `number` is its offset from a symbol. This does not know the literals. */
enum fs_risk fs_risk_of(const struct fs_value_type *type, uint64_t number);

/* What to look for among the program's literals, or 0 if being one proves nothing: a large program
 * spells out every byte somewhere. */
uint64_t fs_literal_key(const struct fs_value_type *type, uint64_t number);

/* Raises `risks` to FS_WITHHELD for the values that say too much when they are seen together. */
void fs_limit_tuple(size_t width, const struct fs_value_type *types, const uint64_t *numbers,
                    enum fs_risk *risks);

#endif
