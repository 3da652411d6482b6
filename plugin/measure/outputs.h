/* Hashes of what one run of a workload prints and writes, to compare with another run's. */
#ifndef FUNCSPEC_MEASURE_OUTPUTS_H
#define FUNCSPEC_MEASURE_OUTPUTS_H

#include "plugin/support/support.h"

#include <jansson.h>

#define FS_STANDARD_OUTPUT "-"

struct fs_output {
  const char *name; /* a file, a directory or FS_STANDARD_OUTPUT */
  uint64_t digest;
  int64_t bytes;
  bool written;
  const char *unreadable; /* a file that could not be hashed, or null */
};

struct fs_outputs {
  struct fs_output *each;
  size_t count;
  json_t *stamps; /* of the files before the run: what an earlier run left is no part of this one */
};

struct fs_outputs fs_begin_outputs(const struct fs_strings *names);
void fs_add_printed(struct fs_outputs *outputs, const char *data, size_t size);
/* Adds the files that the run has written so far. */
void fs_add_written(struct fs_outputs *outputs);
/* Returns a fault that shows without another run to compare with, or null. */
const char *fs_end_outputs(struct fs_outputs *outputs);

/* `standard output`, or the name in quotes. */
const char *fs_output_title(const struct fs_output *output);
/* The first that differs between two runs, or null. */
const struct fs_output *fs_first_difference(const struct fs_outputs *a, const struct fs_outputs *b);

#endif
