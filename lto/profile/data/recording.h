/* A recording is the part of a profile's file that one thread counts in, through a shared mapping.
 * So the counts are in the file at every moment, however the process ends.
 *
 * After the file's body come 8 bytes with the offset at which the last whole recording ends. Each
 * recording starts on a page of any size. It is a header, the counts, and then their outline.
 *
 * An outline is an encoded profile in which nothing has run. The counts are, for each of its
 * functions in turn, the counters and then a sampler for each probe. A record whose first counter
 * is FS_OUTLINE_SYMBOL has no counts: it names a symbol. A sampler holds an address as the symbol's
 * number, counted from 1, above a 32-bit offset. */
#ifndef FUNCSPEC_PROFILE_RECORDING_H
#define FUNCSPEC_PROFILE_RECORDING_H

#include "lto/profile/data/secrets.h"

/* What a probe remembers while the program runs. Instrumented code only counts down; when the
 * count passes zero it calls the run-time with its values.
 *
 * Samplers lie in the profile's file, so a change of this layout is a new version of the format. */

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

enum { FS_PAGE_BYTES = 1 << 16, FS_OUTLINE_SYMBOL = 1 };

struct fs_recording {
  uint64_t outline_hash; /* the checksum in the outline's header */
  uint64_t count_words, outline_bytes;
};

static inline uint64_t fs_page_end(uint64_t offset) {
  return (offset + FS_PAGE_BYTES - 1) & -(uint64_t)FS_PAGE_BYTES;
}

/* From the start of a recording. */
static inline uint64_t fs_outline_offset(const struct fs_recording *recording) {
  return sizeof *recording + recording->count_words * sizeof(uint64_t);
}

/* Adds the recordings of a whole file, whose body ends at `body_end`. */
const char *fs_read_recordings(struct fs_profile *profile, const unsigned char *bytes, size_t size,
                               size_t body_end);

/* Gives an outline's probe its total and its tuples, as plain numbers. False if memory ran out. */
bool fs_read_sampler(struct fs_profile *profile, struct fs_probe_record *probe,
                     const struct fs_sampler *sampler);

#endif
