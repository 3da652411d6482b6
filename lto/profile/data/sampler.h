/* What a probe remembers while the program runs. Instrumented code only counts down; when the
 * count passes zero it stores its values and calls the sampler. */
#ifndef FUNCSPEC_PROFILE_SAMPLER_H
#define FUNCSPEC_PROFILE_SAMPLER_H

#include "lto/profile/data/profile.h"

/* All zero at first. Its tables follow it: one of tuples, then one for each column. */
struct fs_sampler {
  int64_t countdown;
  uint64_t values[FS_PROBE_WIDTH];
  uint64_t previous[FS_PROBE_WIDTH];  /* those of the sample before */
  uint64_t landmarks[FS_PROBE_WIDTH]; /* for the run-time: where it last found each address */
  uint64_t credited;                  /* visits so far, and those still to be counted down */
  uint64_t latest_row;                /* which got the credit for those */
  uint64_t tables[];
};

/* A row is a count, the part of it inherited from the row's earlier tenants, and a key. A tuple's
 * key is a mask of the columns that are "other", and then its values. */
enum { FS_ROW_COUNT, FS_ROW_INHERITED, FS_ROW_KEY };

enum { FS_COLUMN_ROWS = 12, FS_COLUMN_WORDS = FS_COLUMN_ROWS * (FS_ROW_KEY + 1) };

static inline size_t fs_tuple_words(size_t width) {
  return FS_PROBE_TUPLES * (FS_ROW_KEY + 1 + width);
}

static inline size_t fs_sampler_words(size_t width) {
  return sizeof(struct fs_sampler) / sizeof(uint64_t) + fs_tuple_words(width) +
         width * FS_COLUMN_WORDS;
}

/* Takes a sample of `values`. A set bit in `others` says that a column holds nothing of use. */
void fs_sampler_take(struct fs_sampler *sampler, size_t width, uint64_t others);

/* Adds the visits to the probe's total, and appends up to FS_PROBE_TUPLES tuples of plain numbers,
 * for which there must be room. False if memory ran out. */
bool fs_sampler_report(const struct fs_sampler *sampler, struct fs_profile *profile,
                       struct fs_probe_record *probe);

#endif
