/* What a split link decides with no IR loaded. It goes by a summary of each optimized module: one
 * block of plain data with no pointers, which has a header, then symbols, fields, uses and names.
 */
#ifndef FUNCSPEC_SPLIT_SUMMARY_H
#define FUNCSPEC_SPLIT_SUMMARY_H

#include "lto/funcspec.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { FS_SUMMARY_VERSION = 5 };

enum fs_symbol_flag {
  FS_IS_FUNCTION = 1 << 0,
  FS_IS_DEFINED = 1 << 1,
  FS_IS_LOCAL = 1 << 2,
  FS_IS_CONSTANT = 1 << 3,
  FS_IS_FINAL = 1 << 4,    /* no other file's definition can take its place at run time */
  FS_IS_HIDDEN = 1 << 5,   /* or protected */
  FS_IS_PORTABLE = 1 << 6, /* its definition means the same in another module */
  FS_IS_IN_ASSEMBLY = 1 << 7,
  FS_IS_REQUESTED = 1 << 8,   /* an annotation asks for clones of it */
  FS_IS_ANNOTATIONS = 1 << 9, /* it is llvm.global.annotations */
  FS_IS_COUNTED = 1 << 10,    /* a profile gives its entries */
  FS_IS_ALIAS = 1 << 11,      /* of a variable, or of a function whose address matters */
  FS_HAS_ASSEMBLY = 1 << 12,
  FS_RUNS_EARLY = 1 << 13,   /* before a thread can have counters, as an ifunc's resolver does */
  FS_HAS_SHORTCUT = 1 << 14, /* one of its calls of the library could take a shortcut */
};

struct fs_summary_symbol {
  uint32_t name; /* an offset into the names */
  uint32_t flags;
  uint32_t size; /* a function's instructions, or a variable's bytes */
  uint32_t size_cost;
  uint32_t first_use, end_use, first_field, end_field;
  uint32_t wanted_parameters; /* a bit each; the last stands for all the rest */
  float profit;               /* per entry, the instructions run that a constant could cheapen */
  float work;                 /* per entry, all the instructions run */
  float cpu_share;            /* of those, the part that another CPU could speed up */
  float entries;
  uint32_t shape; /* the hash from fs_hash_shape in legal/linker.c */
  /* The function's identity in a profile. `counter_count` is 0 unless it can be instrumented. */
  uint32_t stable_name, counter_count;
  uint64_t hash, counters_hash, address_bytes;
};

/* One symbol naming another. */
struct fs_summary_use {
  uint32_t symbol;
  uint32_t is_call;
  uint32_t constants, forwarded; /* a bit for each argument that is constant, or is passed on */
  float frequency;
};

/* A member of a struct type or of a global variable, by a hash of its name and offset. */
struct fs_summary_field {
  uint32_t key;
  enum { FS_FIELD_WANTED, FS_FIELD_SET, FS_FIELD_FORWARDED } how;
};

struct fs_summary_header {
  uint32_t version, field_count, use_count, symbol_count, name_bytes;
  uint32_t first_word; /* the names from here on are the words of its assembly */
  uint32_t settings;   /* a hash: code moves only between modules that agree on it */
  uint32_t unused;     /* it keeps the symbols aligned */
};

struct fs_summary {
  struct fs_summary_header header;
  const struct fs_summary_field *fields;
  const struct fs_summary_use *uses;
  const struct fs_summary_symbol *symbols;
  const char *names;
};

/* Every global of the module must have a name. */
const char *fs_summary_write(struct fs_arena *arena, LLVMModuleRef module,
                             LLVMTargetMachineRef machine, size_t *size);

/* Points into `bytes`, which must be aligned. Returns false if they are no summary of this
 * version. */
bool fs_summary_read(const char *bytes, size_t size, struct fs_summary *summary);

/* ---- Profiles ---- */

/* A profile as the summaries see it: which record is whose. A symbol is known by the identity that
 * it has in its own module, where it was instrumented. Symbols are numbered across all modules. */

struct fs_records;
struct fs_placing;

/* Reads the link's profile and warns if the code has changed. Null if the link uses none. Errors go
 * to its sink. The summaries must outlive the records. */
struct fs_records *fs_find_records(const struct fs_link *link, const struct fs_summary *summaries,
                                   uint32_t count);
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

/* ---- The slice ---- */

/* The definitions, of bounded size together, that the engine will see. */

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
