/* Finds a probe's frequent tuples in fixed space and almost no time.
 *
 * Samples grow sparser as visits mount, at irregular gaps so that no period in the program can
 * hide a value, and each is credited with its whole gap. Tables follow Space-Saving (Metwally,
 * Agrawal and El Abbadi): a newcomer takes over the smallest row, so whatever has more than an even
 * share of the weight stays. One noisy column, a length say, would make every tuple rare. So each
 * column has a table too. Once that is full, all but its common values enter tuples as "other". */
#include "lto/profile/data/sampler.h"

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

static uint64_t own_count(const uint64_t *row) {
  return row[FS_ROW_COUNT] - row[FS_ROW_INHERITED];
}

void fs_sampler_take(struct fs_sampler *sampler, size_t width, uint64_t others) {
  uint64_t gap = next_gap(sampler->credited), key[1 + FS_PROBE_WIDTH];
  sampler->countdown = (int64_t)gap - 1;
  sampler->credited += gap;

  uint64_t *columns = sampler->tables + fs_tuple_words(width), *table = columns;
  for (size_t i = 0; i < width; i++, table += FS_COLUMN_WORDS) {
    if (!(others >> i & 1)) {
      const uint64_t *end = table + FS_COLUMN_WORDS, *last = end - (FS_ROW_KEY + 1);
      const uint64_t *row = tally(table, end, &sampler->values[i], 1, gap);
      /* A value that repeats may have begun a new phase, and not have its share yet. */
      if (last[FS_ROW_COUNT] && own_count(row) < sampler->credited / COMMON_SHARE &&
          sampler->values[i] != sampler->previous[i])
        others |= 1U << i;
      sampler->previous[i] = sampler->values[i];
    }
    key[1 + i] = others >> i & 1 ? 0 : sampler->values[i];
  }
  key[0] = others;
  sampler->latest_row =
      (uint64_t)(tally(sampler->tables, columns, key, 1 + width, gap) - sampler->tables);
}

static uint64_t less(uint64_t count, uint64_t part) {
  return count > part ? count - part : 0;
}

/* The sampler's thread may still be running, so nothing here counts on its fields agreeing. */
bool fs_sampler_report(const struct fs_sampler *sampler, struct fs_profile *profile,
                       struct fs_probe_record *probe) {
  size_t width = probe->width;
  int64_t countdown = sampler->countdown;
  uint64_t unspent = countdown > 0 ? (uint64_t)countdown : 0;
  uint64_t unclaimed = less(sampler->credited, unspent);
  probe->total += unclaimed;

  for (size_t at = 0; at < fs_tuple_words(width); at += FS_ROW_KEY + 1 + width) {
    const uint64_t *row = sampler->tables + at, *key = row + FS_ROW_KEY;
    uint64_t count = less(own_count(row), at == sampler->latest_row ? unspent : 0);
    count -= less(count, unclaimed);
    if (!count)
      continue;
    unclaimed -= count;
    struct fs_seen_value *values = fs_profile_allocate(profile, width, sizeof *values);
    if (!values)
      return false;
    for (size_t i = 0; i < width; i++)
      if (!(key[0] >> i & 1))
        values[i] = (struct fs_seen_value){.kind = FS_SEEN_NUMBER, .number = key[1 + i]};
    probe->tuples[probe->tuple_count++] = (struct fs_seen_tuple){count, width, values};
  }
  return true;
}
