/* What a probe remembers while the program runs. Instrumented code only counts down; when the
 * count passes zero it calls the run-time with its values.
 *
 * Samplers lie in the profile's file, so a change of this layout is a new version of the format. */
#ifndef FUNCSPEC_PROFILE_SAMPLER_H
#define FUNCSPEC_PROFILE_SAMPLER_H

#include "lto/profile/data/secrets.h"

/* All zero at first. A table of tuples follows it, and then a struct fs_sampled_column for each
 * column. */
struct fs_sampler {
  int64_t countdown;
  uint64_t credited;   /* visits so far, and those still to be counted down */
  uint64_t latest_row; /* which got the credit for those */
  uint64_t tuples[];
};

/* A row of a table is a count, the part of it that was inherited from the keys that had the row
 * before, and a key. A tuple's key is a mask of the columns that are "other", and then its values.
 */
enum { FS_ROW_COUNT, FS_ROW_INHERITED, FS_ROW_KEY };

enum { FS_COLUMN_ROWS = 12, FS_COLUMN_WORDS = FS_COLUMN_ROWS * (FS_ROW_KEY + 1) };

struct fs_sampled_column {
  uint64_t piece_count; /* past FS_MOST_COLUMN_PIECES once the column has given them up */
  uint64_t pieces[FS_MOST_COLUMN_PIECES];
  uint64_t previous; /* the value in the sample before */
  uint64_t table[FS_COLUMN_WORDS];
};

static inline size_t fs_tuple_words(size_t width) {
  return FS_PROBE_TUPLES * (FS_ROW_KEY + 1 + width);
}

static inline size_t fs_sampler_words(size_t width) {
  return fs_tuple_words(width) +
         (sizeof(struct fs_sampler) + width * sizeof(struct fs_sampled_column)) / sizeof(uint64_t);
}

/* Takes a sample. A value that is FS_WITHHELD enters as "other", and is stored nowhere. */
void fs_sampler_take(struct fs_sampler *sampler, size_t width, const uint64_t *values,
                     const enum fs_risk *risks);

#endif
