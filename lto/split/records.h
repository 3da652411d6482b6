/* A profile as the summaries see it: which record is whose, before any IR is loaded. A symbol is
 * known by the identity that it has in its own module, where it was instrumented. Symbols are
 * numbered across all modules, in order. */
#ifndef FUNCSPEC_SPLIT_RECORDS_H
#define FUNCSPEC_SPLIT_RECORDS_H

#include "lto/split/summary.h"

#ifdef __cplusplus
extern "C" {
#endif

struct fs_records;
struct fs_placing;

/* Reads the link's profile and warns if the code has changed. `*records` is null if the link uses
 * none. False after an error. The summaries must outlive the records. */
bool fs_find_records(const struct fs_link *link, const struct fs_summary *summaries, uint32_t count,
                     struct fs_records **records);
void fs_records_free(struct fs_records *records);

/* What the recorded runs did in one function. */
struct fs_activity {
  double entries;
  double work;          /* instructions run, roughly */
  bool saw_values;      /* some probe kept a constant */
  const uint32_t *seen; /* the symbols whose addresses the probes kept */
  uint32_t seen_count;
};
/* Null if the profile does not know the symbol, or if `records` is null. */
const struct fs_activity *fs_activity_of(const struct fs_records *records, uint32_t symbol);

/* The records that belong to this link, encoded: a plan depends on no others. */
const char *fs_records_bytes(const struct fs_records *records, size_t *size);

/* Gives the engine the profile in the terms of a slice. There is a placing for each symbol. */
void fs_lend_records(struct fs_records *records, const struct fs_placing *placings,
                     LLVMModuleRef slice, struct fs_rest *rest);

/* The absolute path that profile-generate names for this link. */
const char *fs_recording_path(struct fs_arena *arena, const struct fs_link *link);

#ifdef __cplusplus
}
#endif
#endif
