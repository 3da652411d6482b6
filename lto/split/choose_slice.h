/* The whole program as its summaries show it, and the choice of a slice: the definitions, of
 * bounded size together, that the engine will see. No IR is loaded here. */
#ifndef FUNCSPEC_SPLIT_CHOOSE_SLICE_H
#define FUNCSPEC_SPLIT_CHOOSE_SLICE_H

#include "lto/split/records.h"

#ifdef __cplusplus
extern "C" {
#endif

struct fs_split_terms {
  struct fs_traits traits;
  int64_t most_instructions; /* in the slice */
  bool executable;           /* the output is no library */
  bool exports_all;          /* it offers its symbols of default visibility to other files */
  /* Whether anything but the modules names a symbol. Null where the linker does not say. */
  bool (*is_visible)(const void *context, const char *name);
  const void *context;
  const struct fs_records *records; /* null without a profile */
  bool for_cpus;                    /* the link may clone for CPUs */
};

/* One symbol of one module. */
struct fs_placing {
  const char *name;
  const char *slice_name; /* its name in the slice: a local one is renamed if it is ambiguous */
  bool in_slice;
  bool in_link; /* a module of the link defines it */
  bool direct;  /* a declaration of what another module defines, and no other file can replace */
  bool sealed;  /* only the slice names it, so it may count as local there, and be removed */
  bool early;   /* it may run before its thread can have counters */
  struct fs_outside outside;
};

struct fs_choice {
  const struct fs_placing *placings; /* for each symbol of each summary */
  const fs_id *firsts;               /* where each module's begin */
  double counted_share;   /* of the work that a profile has counted, the part in the slice; or 0 */
  int64_t rest_size_cost; /* of the functions that are not in the slice */
};

/* The summaries must outlive the choice. */
struct fs_choice fs_choose_slice(struct fs_arena *arena, const struct fs_summary *summaries,
                                 uint32_t count, struct fs_split_terms terms);

#ifdef __cplusplus
}
#endif
#endif
