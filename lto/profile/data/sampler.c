/* Finds a probe's frequent tuples in fixed space and almost no time.
 *
 * Samples grow sparser as visits mount, at irregular gaps so that no period in the program can
 * hide a value, and each is credited with its whole gap. Tables follow Space-Saving (Metwally,
 * Agrawal and El Abbadi): a newcomer takes over the smallest row, so whatever has more than an even
 * share of the weight stays. One noisy column, a length say, would make every tuple rare. So each
 * column has a table too. Once that is full, all but its common values enter tuples as "other". */
#include "lto/profile/data/recording.h"

enum {
  VISITS_PER_GAP = 16, /* a gap is at most this fraction of the visits so far */
  LONGEST_GAP = 2048,  /* visits: a sample's few hundred instructions then vanish among them */
  COMMON_SHARE = 8     /* a value with this fraction of the visits is common */
};

static uint64_t next_gap(uint64_t visits) {
  uint64_t random = visits * 0x9e3779b97f4a7c15;
  random = (random ^ random >> 32) * 0xd6e8feb86659fd93 >> 32;
  uint64_t longest = visits / VISITS_PER_GAP + 1;
  return 1 + (random * (longest < LONGEST_GAP ? longest : LONGEST_GAP) >> 32);
}

static bool has_key(const uint64_t *row, const uint64_t *key, size_t key_words) {
  for (size_t i = 0; i < key_words; i++)
    if (row[FS_ROW_KEY + i] != key[i])
      return false;
  return true;
}

static uint64_t *tally(uint64_t *table, const uint64_t *end, const uint64_t *key, size_t key_words,
                       uint64_t weight) {
  uint64_t *smallest = table;
  for (uint64_t *row = table; row < end && smallest[FS_ROW_COUNT]; row += FS_ROW_KEY + key_words) {
    if (has_key(row, key, key_words)) {
      row[FS_ROW_COUNT] += weight;
      return row;
    }
    if (row[FS_ROW_COUNT] < smallest[FS_ROW_COUNT])
      smallest = row;
  }
  smallest[FS_ROW_INHERITED] = smallest[FS_ROW_COUNT];
  smallest[FS_ROW_COUNT] += weight;
  for (size_t i = 0; i < key_words; i++)
    smallest[FS_ROW_KEY + i] = key[i];
  return smallest;
}

static struct fs_sampled_column *columns_of(struct fs_sampler *sampler, size_t width) {
  return (struct fs_sampled_column *)(sampler->tuples + fs_tuple_words(width));
}

static bool has_piece(const struct fs_sampled_column *column, uint64_t value) {
  for (size_t i = 0; i < FS_MOST_COLUMN_PIECES; i++)
    if (value && column->pieces[i] == value)
      return true;
  return false;
}

/* Makes the column's pieces "other" in every tuple, and starts its own table again. */
static void erase_pieces(struct fs_sampler *sampler, size_t width, size_t index) {
  struct fs_sampled_column *column = &columns_of(sampler, width)[index];
  for (size_t at = 0; at < fs_tuple_words(width); at += FS_ROW_KEY + 1 + width) {
    uint64_t *key = sampler->tuples + at + FS_ROW_KEY;
    if (has_piece(column, key[1 + index])) {
      key[0] |= 1U << index;
      key[1 + index] = 0;
    }
  }
  for (size_t i = 0; i < FS_MOST_COLUMN_PIECES; i++)
    column->pieces[i] = 0;
  for (size_t i = 0; i < FS_COLUMN_WORDS; i++)
    column->table[i] = 0;
  column->previous = 0;
}

static bool admit_piece(struct fs_sampler *sampler, size_t width, size_t index, uint64_t value) {
  struct fs_sampled_column *column = &columns_of(sampler, width)[index];
  uint64_t count = column->piece_count;
  if (count > FS_MOST_COLUMN_PIECES || has_piece(column, value))
    return count <= FS_MOST_COLUMN_PIECES;
  column->piece_count = count + 1;
  if (count < FS_MOST_COLUMN_PIECES)
    column->pieces[count] = value;
  else
    erase_pieces(sampler, width, index);
  return count < FS_MOST_COLUMN_PIECES;
}

/* Counts the value in its column. One that repeats may have begun a new phase of the program, so it
 * is common before it has its share. */
static bool is_common(struct fs_sampled_column *column, uint64_t value, uint64_t gap,
                      uint64_t visits) {
  const uint64_t *end = column->table + FS_COLUMN_WORDS, *last = end - (FS_ROW_KEY + 1);
  const uint64_t *row = tally(column->table, end, &value, 1, gap);
  bool repeats = value == column->previous;
  column->previous = value;
  return repeats || !last[FS_ROW_COUNT] ||
         row[FS_ROW_COUNT] - row[FS_ROW_INHERITED] >= visits / COMMON_SHARE;
}

void fs_sampler_take(struct fs_sampler *sampler, size_t width, const uint64_t *values,
                     const enum fs_risk *risks) {
  uint64_t gap = next_gap(sampler->credited), key[1 + FS_PROBE_WIDTH];
  sampler->countdown = (int64_t)gap - 1;
  sampler->credited += gap;

  key[0] = 0;
  for (size_t i = 0; i < width; i++) {
    bool kept = risks[i] != FS_WITHHELD &&
                (risks[i] != FS_PIECE || admit_piece(sampler, width, i, values[i])) &&
                is_common(&columns_of(sampler, width)[i], values[i], gap, sampler->credited);
    key[0] |= (uint64_t)!kept << i;
    key[1 + i] = kept ? values[i] : 0;
  }
  uint64_t *end = sampler->tuples + fs_tuple_words(width);
  sampler->latest_row =
      (uint64_t)(tally(sampler->tuples, end, key, 1 + width, gap) - sampler->tuples);
}
