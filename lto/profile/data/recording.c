/* Turns recordings into records. Their threads may still be running, or may have been killed in the
 * middle of a sample, so nothing here relies on a sampler's fields agreeing. */
#include "lto/profile/data/recording.h"

static uint64_t less(uint64_t count, uint64_t part) {
  return count > part ? count - part : 0;
}

bool fs_read_sampler(struct fs_profile *profile, struct fs_probe_record *probe,
                     const struct fs_sampler *sampler) {
  size_t width = probe->width;
  uint64_t unspent = sampler->countdown > 0 ? (uint64_t)sampler->countdown : 0;
  uint64_t unclaimed = probe->total = less(sampler->credited, unspent);
  probe->tuple_count = 0;
  if (unclaimed &&
      !(probe->tuples = fs_profile_allocate(profile, FS_PROBE_TUPLES, sizeof *probe->tuples)))
    return false;

  for (size_t at = 0; unclaimed && at < fs_tuple_words(width); at += FS_ROW_KEY + 1 + width) {
    const uint64_t *row = sampler->tuples + at, *key = row + FS_ROW_KEY;
    uint64_t count = less(less(row[FS_ROW_COUNT], row[FS_ROW_INHERITED]),
                          at == sampler->latest_row ? unspent : 0);
    count -= less(count, unclaimed);
    if (!count)
      continue;
    unclaimed -= count;
    struct fs_seen_value *values = fs_profile_allocate(profile, width, sizeof *values);
    if (!values)
      return false;
    for (size_t i = 0; i < width; i++)
      if (!(key[0] >> i & 1))
        values[i] = (struct fs_seen_value){.kind = FS_SEEN_NUMBER, .number = key[1 + i]};
    probe->tuples[probe->tuple_count++] = (struct fs_seen_tuple){count, width, values};
  }
  return true;
}

/* The work on one recording. */
struct reader {
  struct fs_profile outline;
  struct fs_identity *symbols;
  size_t symbol_count;
  const uint64_t *next, *end; /* the counts that are left */
};

static bool separate_symbols(struct reader *in) {
  struct fs_function_record *records = in->outline.functions;
  size_t count = in->outline.function_count;
  in->symbols = fs_profile_allocate(&in->outline, count, sizeof *in->symbols);
  in->outline.function_count = 0;
  for (size_t i = 0; in->symbols && i < count; i++)
    if (records[i].counters[0] == FS_OUTLINE_SYMBOL)
      in->symbols[in->symbol_count++] = records[i].identity;
    else
      records[in->outline.function_count++] = records[i];
  return in->symbols;
}

static struct fs_seen_value interpret(const struct reader *in, const struct fs_column *column,
                                      struct fs_seen_value value) {
  uint64_t symbol = column->kind == FS_COLUMN_POINTER ? value.number >> 32 : 0;
  if (symbol > in->symbol_count || value.number >> (column->bits - 1) > 1)
    return (struct fs_seen_value){.kind = FS_SEEN_OTHER};
  return symbol ? (struct fs_seen_value){FS_SEEN_ADDRESS, (uint32_t)value.number,
                                         in->symbols[symbol - 1]}
                : value;
}

/* Null if the counts are fewer than the outline says. */
static const uint64_t *take_words(struct reader *in, size_t count) {
  if (count > (size_t)(in->end - in->next))
    return NULL;
  in->next += count;
  return in->next - count;
}

/* Probes that were never reached are left out. */
static const char *read_function(struct reader *in, struct fs_function_record *function) {
  const uint64_t *words = take_words(in, function->counter_count);
  for (size_t i = 0; words && i < function->counter_count; i++)
    function->counters[i] = words[i];
  size_t reached = 0;
  for (size_t at = 0; words && at < function->probe_count; at++) {
    struct fs_probe_record probe = function->probes[at];
    if (!(words = take_words(in, fs_sampler_words(probe.width))))
      break;
    if (!fs_read_sampler(&in->outline, &probe, (const struct fs_sampler *)words))
      return FS_PROFILE_NO_MEMORY;
    for (size_t i = 0; i < probe.tuple_count; i++)
      for (size_t column = 0; column < probe.width; column++)
        probe.tuples[i].values[column] =
            interpret(in, &probe.columns[column], probe.tuples[i].values[column]);
    if (probe.total)
      function->probes[reached++] = probe;
  }
  function->probe_count = reached;
  return words ? NULL : FS_PROFILE_MALFORMED;
}

static const char *read_recording(struct fs_profile *profile,
                                  const struct fs_recording *recording) {
  struct reader in = {.next = (const uint64_t *)(recording + 1)};
  in.end = in.next + recording->count_words;
  const char *error =
      fs_profile_decode(&in.outline, (const unsigned char *)in.end, recording->outline_bytes);
  if (!error && !separate_symbols(&in))
    error = FS_PROFILE_NO_MEMORY;
  for (size_t i = 0; !error && i < in.outline.function_count; i++)
    error = read_function(&in, &in.outline.functions[i]);
  if (!error)
    error = in.next == in.end ? fs_profile_merge(profile, &in.outline) : FS_PROFILE_MALFORMED;
  fs_profile_free(&in.outline);
  return error;
}

const char *fs_read_recordings(struct fs_profile *profile, const unsigned char *bytes, size_t size,
                               size_t body_end) {
  if (size == body_end)
    return NULL;
  uint64_t at = body_end + sizeof(uint64_t);
  uint64_t end = at <= size ? fs_profile_number(bytes + body_end, sizeof(uint64_t)) : at;
  const char *error = end <= size ? NULL : FS_PROFILE_CUT_SHORT;
  while (!error && (at = fs_page_end(at)) < end) {
    const struct fs_recording *recording = (const struct fs_recording *)(bytes + at);
    uint64_t room = end - at;
    if (room < sizeof *recording || recording->count_words > room ||
        recording->outline_bytes > room ||
        fs_outline_offset(recording) + recording->outline_bytes > room)
      return FS_PROFILE_MALFORMED;
    error = read_recording(profile, recording);
    at += fs_outline_offset(recording) + recording->outline_bytes;
  }
  return error;
}
