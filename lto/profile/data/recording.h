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

#include "lto/profile/data/sampler.h"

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

/* Gives a probe of an outline its total and its tuples, as plain numbers. False if memory ran out.
 */
bool fs_read_sampler(struct fs_profile *profile, struct fs_probe_record *probe,
                     const struct fs_sampler *sampler);

#endif
