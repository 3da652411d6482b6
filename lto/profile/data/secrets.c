#include "lto/profile/data/secrets.h"

#include "lto/profile/data/tuning.h"

enum {
  LARGEST_PIECE = 4096,
  MOST_TUPLE_PIECES = 3,  /* such as a width, a height and a divisor */
  MOST_TUPLE_NUMBERS = 10 /* simple ones and pieces together */
};

static uint64_t magnitude(const struct fs_value_type *type, uint64_t number) {
  uint64_t sign = (uint64_t)1 << (type->bits - 1);
  return number & sign ? 2 * sign - number : number;
}

/* The float's significant digits, as an odd integer: 3 for 0.75 and for 6. */
static uint64_t significand(const struct fs_value_type *type, uint64_t number) {
  uint64_t leading_one = (uint64_t)1 << (type->bits <= 32 ? 23 : 52);
  uint64_t digits = leading_one | (number & (leading_one - 1));
  while (!(digits & 1))
    digits >>= 1;
  return digits;
}

enum fs_risk fs_risk_of(const struct fs_value_type *type, uint64_t number) {
  uint64_t size =
      type->kind == FS_COLUMN_FLOAT ? significand(type, number) : magnitude(type, number);
  if (size <= 1)
    return FS_HARMLESS;
  if (size <= FS_LARGEST_SETTING || !(size & (size - 1)) || !(size & (size + 1)))
    return FS_SIMPLE;
  return size <= LARGEST_PIECE || type->kind == FS_COLUMN_POINTER ? FS_PIECE : FS_WITHHELD;
}

uint64_t fs_literal_key(const struct fs_value_type *type, uint64_t number) {
  if (type->kind == FS_COLUMN_POINTER || fs_risk_of(type, number) < FS_PIECE)
    return 0;
  uint64_t key = type->kind == FS_COLUMN_FLOAT ? number : magnitude(type, number);
  return key > UINT8_MAX ? key : 0;
}

void fs_limit_tuple(size_t width, const struct fs_value_type *types, const uint64_t *numbers,
                    enum fs_risk *risks) {
  size_t pieces = 0, simple = 0, smallest = 0;
  for (size_t i = 0; i < width; i++) {
    simple += risks[i] == FS_SIMPLE;
    if (risks[i] == FS_PIECE && (!pieces++ || numbers[i] < numbers[smallest]))
      smallest = i;
  }
  for (size_t i = 0; i < width; i++) {
    /* Keys and text are read as bytes. Of too many pieces, the smallest is likeliest a setting. */
    bool suspect = types[i].bits <= 8 || (pieces > MOST_TUPLE_PIECES && i != smallest);
    if ((risks[i] == FS_PIECE && suspect) ||
        (risks[i] != FS_HARMLESS && simple + pieces > MOST_TUPLE_NUMBERS))
      risks[i] = FS_WITHHELD;
  }
}
