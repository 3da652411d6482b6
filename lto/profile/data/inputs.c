#include "lto/profile/data/profile.h"

#include "lto/profile/data/tuning.h"

#include <stdlib.h>

bool fs_looks_like_setting(int64_t number) {
  uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
  return size <= FS_LARGEST_SETTING || !(size & (size - 1)) || !(size & (size + 1));
}

struct inputs {
  struct fs_profile *all, *own;
  size_t count;
};

static int by_identity(const void *left, const void *right) {
  const struct fs_function_record *a = left, *b = right;
  return fs_identity_order(&a->identity, &b->identity);
}

static const struct fs_probe_record *same_probe(const struct fs_profile *profile,
                                                const struct fs_function_record *function,
                                                const struct fs_probe_record *probe) {
  const struct fs_function_record *found =
      profile->function_count ? bsearch(function, profile->functions, profile->function_count,
                                        sizeof *function, by_identity)
                              : NULL;
  for (size_t i = 0; found && i < found->probe_count; i++)
    if (found->probes[i].key == probe->key && found->probes[i].width == probe->width)
      return &found->probes[i];
  return NULL;
}

static bool has_number(const struct fs_probe_record *probe, size_t column, uint64_t number) {
  for (size_t i = 0; i < probe->tuple_count; i++)
    if (probe->tuples[i].values[column].kind == FS_SEEN_NUMBER &&
        probe->tuples[i].values[column].number == number)
      return true;
  return false;
}

/* `peers` are the same probe in the other inputs that reached it. */
static bool is_lone(const struct fs_probe_record *const *peers, const struct fs_probe_record *probe,
                    const struct fs_seen_tuple *tuple, size_t column) {
  bool lone = *peers && tuple->values[column].kind == FS_SEEN_NUMBER &&
              probe->columns[column].kind != FS_COLUMN_POINTER;
  for (; lone && *peers; peers++)
    lone = !has_number(*peers, column, tuple->values[column].number);
  return lone;
}

static bool holds_setting(const struct fs_column *column, struct fs_seen_value value) {
  uint64_t sign = (uint64_t)1 << (column->bits - 1);
  return column->kind == FS_COLUMN_INTEGER &&
         fs_looks_like_setting((int64_t)((value.number ^ sign) - sign));
}

/* Each tuple is split in two, of which the second has lost its lone settings as well. Where they
 * come out equal, merging joins them again. */
static bool distrust_probe(struct fs_profile *profile, struct fs_probe_record *probe,
                           const struct fs_probe_record *const *peers) {
  size_t count = probe->tuple_count, width = probe->width;
  struct fs_seen_tuple *tuples = fs_profile_allocate(profile, 2 * count, sizeof *tuples);
  struct fs_seen_value *values = fs_profile_allocate(profile, count * width, sizeof *values);
  if (!tuples || !values)
    return false;
  for (size_t i = 0; i < count; i++) {
    struct fs_seen_tuple *narrow = &tuples[2 * i], *broad = narrow + 1;
    *narrow = probe->tuples[i];
    *broad =
        (struct fs_seen_tuple){narrow->count / FS_LONE_SETTING_DIVISOR, width, values + i * width};
    narrow->count -= broad->count;
    for (size_t column = 0; column < width; column++) {
      if (!is_lone(peers, probe, narrow, column))
        broad->values[column] = narrow->values[column];
      else if (!holds_setting(&probe->columns[column], narrow->values[column]))
        narrow->values[column] = (struct fs_seen_value){.kind = FS_SEEN_OTHER};
    }
  }
  probe->tuples = tuples;
  probe->tuple_count = 2 * count;
  return true;
}

/* It removes only numbers that no other input has, so the order of the inputs does not matter. */
static bool distrust_input(struct inputs inputs) {
  const struct fs_probe_record **peers =
      (const struct fs_probe_record **)fs_profile_allocate(inputs.own, inputs.count, sizeof *peers);
  for (size_t i = 0; peers && i < inputs.own->function_count; i++) {
    struct fs_function_record *function = &inputs.own->functions[i];
    for (size_t at = 0; at < function->probe_count; at++) {
      size_t found = 0;
      for (const struct fs_profile *other = inputs.all; other < inputs.all + inputs.count; other++)
        if (other != inputs.own &&
            (peers[found] = same_probe(other, function, &function->probes[at])))
          found++;
      peers[found] = NULL;
      if (found && !distrust_probe(inputs.own, &function->probes[at], peers))
        return false;
    }
  }
  return peers;
}

const char *fs_profile_merge_inputs(struct fs_profile *into, struct fs_profile *inputs,
                                    size_t count) {
  const char *error = NULL;
  for (size_t i = 0; !error && i < count; i++)
    error =
        distrust_input((struct inputs){inputs, &inputs[i], count}) ? NULL : FS_PROFILE_NO_MEMORY;
  for (size_t i = 0; !error && i < count; i++)
    error = fs_profile_merge(into, &inputs[i]);
  return error;
}
