/* What a split link knows of one optimized module without loading it. The summary is one block of
 * plain data with no pointers: a header, then its symbols, fields, uses and names. */
#ifndef FUNCSPEC_SPLIT_SUMMARY_H
#define FUNCSPEC_SPLIT_SUMMARY_H

#include "lto/funcspec.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { FS_SUMMARY_VERSION = 4 };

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
  FS_RUNS_EARLY = 1 << 13, /* before a thread can have counters, as an ifunc's resolver does */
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

/* Every global of the module must have a name. Free the result with free(). */
char *fs_summary_write(LLVMModuleRef module, LLVMTargetMachineRef machine, size_t *size);

/* Points into `bytes`, which must be aligned. Returns false if they are no summary of this
 * version. */
bool fs_summary_read(const char *bytes, size_t size, struct fs_summary *summary);

#ifdef __cplusplus
}
#endif
#endif
