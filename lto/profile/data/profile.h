/* A profile in memory, and its file. The plugin and the commands share this code, so it needs
 * nothing but libc. docs/profiles.md specifies the format.
 *
 * A function that can fail returns null, or else the reason, as words that may follow a path. */
#ifndef FUNCSPEC_PROFILE_PROFILE_H
#define FUNCSPEC_PROFILE_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FS_PROFILE_VERSION = 1,   /* a header and a body */
  FS_RECORDING_VERSION = 2, /* the same, followed by the recordings that programs count in */
  FS_PROFILE_VERSION_AT = 8,
  FS_PROFILE_LENGTH_AT = 12,
  FS_PROFILE_CHECKSUM_AT = 20,
  FS_PROFILE_HEADER_BYTES = 28,
  FS_PROBE_WIDTH = 16, /* most values in a tuple */
  FS_PROBE_TUPLES = 32 /* most tuples that a probe keeps */
};

/* Names a function or a constant in a way that outlives a relink. */
struct fs_identity {
  const char *name;
  uint64_t hash;
};

/* These two are stored as their numbers. */
enum fs_seen_kind { FS_SEEN_OTHER, FS_SEEN_NUMBER, FS_SEEN_ADDRESS };
enum fs_column_kind { FS_COLUMN_INTEGER, FS_COLUMN_FLOAT, FS_COLUMN_POINTER };

struct fs_seen_value {
  enum fs_seen_kind kind;
  uint64_t number; /* the value's bits, or an offset from the symbol */
  struct fs_identity symbol;
};

struct fs_seen_tuple {
  uint64_t count;
  size_t width;
  struct fs_seen_value *values;
};

struct fs_column {
  uint64_t key; /* names the value within its function */
  const char *label;
  enum fs_column_kind kind;
  unsigned bits;
};

struct fs_probe_record {
  uint64_t key;
  uint64_t total; /* times reached, whatever the values */
  size_t width, tuple_count;
  struct fs_column *columns;
  struct fs_seen_tuple *tuples;
};

struct fs_function_record {
  struct fs_identity identity;
  size_t counter_count, probe_count;
  uint64_t *counters; /* entries, then the edges that counters.c chooses */
  struct fs_probe_record *probes;
};

/* All zero is the empty profile. */
struct fs_profile {
  size_t function_count;
  struct fs_function_record *functions;
  struct fs_profile_block *blocks; /* all of its memory */
};

#define FS_PROFILE_MAGIC "\211FSPROF\n"

/* In an instrumented file, this text stands before the absolute path that it writes to. */
#define FS_INSTRUMENTED_MARK "funcspec counts go to "

/* In a file of count-clones=, a probe's label is one of these and then a clone's symbol. */
#define FS_ENTRIES_LABEL "entries of "
#define FS_GUARD_LABEL "guard of "

#define FS_PROFILE_NO_MEMORY "out of memory"
#define FS_PROFILE_CUT_SHORT "the profile is damaged: it is cut short"
#define FS_PROFILE_MALFORMED "the profile is damaged: a record is malformed"

/* Zeroed memory that lasts as long as the profile, or null. */
void *fs_profile_allocate(struct fs_profile *profile, size_t count, size_t item_bytes);
void fs_profile_free(struct fs_profile *profile);

int fs_identity_order(const struct fs_identity *a, const struct fs_identity *b);
bool fs_record_ran(const struct fs_function_record *function);

/* Adds `from` to `into`, and leaves it empty. The sum is in normal form: functions by identity,
 * probes by key, tuples by falling count, and none of them twice. */
const char *fs_profile_merge(struct fs_profile *into, struct fs_profile *from);

/* Both keep the order of the records, and neither handles recordings. The caller frees `*bytes`,
 * and frees the profile even after a failure. */
const char *fs_profile_encode(const struct fs_profile *profile, unsigned char **bytes,
                              size_t *size);
const char *fs_profile_decode(struct fs_profile *profile, const unsigned char *bytes, size_t size);
/* Judges a file by its first FS_PROFILE_HEADER_BYTES, or all of it if it has fewer. */
const char *fs_profile_check_header(const unsigned char *bytes, size_t size);
/* The bytes of a file before its recordings. The header must have been checked. */
size_t fs_profile_settled_bytes(const unsigned char *bytes, size_t size);
/* Reads a little-endian number. */
uint64_t fs_profile_number(const unsigned char *at, int bytes);
uint64_t fs_profile_checksum(const unsigned char *bytes, size_t size);

/* Adds the file to `profile`, with all that programs have counted in it so far. */
const char *fs_profile_read(struct fs_profile *profile, const char *path);

/* Replaces the file in one step. One that is not a profile, or that a running program counts in, is
 * left alone. An old file keeps its permissions, and a new one gets `mode` less the umask. */
const char *fs_profile_write(const struct fs_profile *profile, const char *path, unsigned mode);

/* ---- inputs.c ----
 * Telling a program's settings from its data. A setting, such as a number of channels, is the same
 * for the next input, and is worth a clone. The height of an image is not. */

/* Whether it is the kind of number that people choose: small, a power of two, or a mask. */
bool fs_looks_like_setting(int64_t number);

/* As fs_profile_merge, for profiles in normal form that were each recorded on another input. A
 * number that one input alone gave, at a probe that others reached too, becomes "other". If it
 * looks like a setting it keeps a part of its count. */
const char *fs_profile_merge_inputs(struct fs_profile *into, struct fs_profile *inputs,
                                    size_t count);

#endif
