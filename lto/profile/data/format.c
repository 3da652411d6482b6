/* A profile as bytes: a fixed header, then records made of LEB128 numbers. The checksum catches
 * accidents; the decoder still trusts nothing, since anyone can compute one. */
#include "lto/profile/data/profile.h"

#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = sizeof FS_PROFILE_MAGIC - 1 };

static const char malformed[] = FS_PROFILE_MALFORMED;

uint64_t fs_profile_checksum(const unsigned char *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ bytes[i]) * 0x100000001b3;
  return hash;
}

/* With no buffer it only counts. */
struct writer {
  unsigned char *buffer;
  size_t size;
};

static void put_byte(struct writer *out, uint64_t byte) {
  if (out->buffer)
    out->buffer[out->size] = (unsigned char)byte;
  out->size++;
}

static void put_fixed(struct writer *out, uint64_t number, int bytes) {
  for (int i = 0; i < bytes; i++)
    put_byte(out, number >> 8 * i);
}

static void put_number(struct writer *out, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    put_byte(out, number | 0x80);
  put_byte(out, number);
}

static void put_characters(struct writer *out, const char *text) {
  for (; *text; text++)
    put_byte(out, (unsigned char)*text);
}

static void put_text(struct writer *out, const char *text) {
  put_number(out, strlen(text));
  put_characters(out, text);
}

static void put_identity(struct writer *out, const struct fs_identity *identity) {
  put_text(out, identity->name);
  put_number(out, identity->hash);
}

static void put_value(struct writer *out, const struct fs_seen_value *value) {
  put_number(out, value->kind);
  if (value->kind == FS_SEEN_ADDRESS)
    put_identity(out, &value->symbol);
  if (value->kind != FS_SEEN_OTHER)
    put_number(out, value->number);
}

static void put_probe(struct writer *out, const struct fs_probe_record *probe) {
  put_number(out, probe->key);
  put_number(out, probe->total);
  put_number(out, probe->width);
  for (size_t i = 0; i < probe->width; i++) {
    put_number(out, probe->columns[i].key);
    put_text(out, probe->columns[i].label);
    put_number(out, probe->columns[i].kind);
    put_number(out, probe->columns[i].bits);
  }
  put_number(out, probe->tuple_count);
  for (size_t i = 0; i < probe->tuple_count; i++) {
    put_number(out, probe->tuples[i].count);
    for (size_t column = 0; column < probe->width; column++)
      put_value(out, &probe->tuples[i].values[column]);
  }
}

static void put_body(struct writer *out, const struct fs_profile *profile) {
  put_number(out, profile->function_count);
  for (size_t i = 0; i < profile->function_count; i++) {
    const struct fs_function_record *function = &profile->functions[i];
    put_identity(out, &function->identity);
    put_number(out, function->counter_count);
    for (size_t counter = 0; counter < function->counter_count; counter++)
      put_number(out, function->counters[counter]);
    put_number(out, function->probe_count);
    for (size_t probe = 0; probe < function->probe_count; probe++)
      put_probe(out, &function->probes[probe]);
  }
}

const char *fs_profile_encode(const struct fs_profile *profile, unsigned char **bytes,
                              size_t *size) {
  struct writer measure = {0};
  put_body(&measure, profile);
  *size = FS_PROFILE_HEADER_BYTES + measure.size;
  *bytes = malloc(*size);
  if (!*bytes)
    return FS_PROFILE_NO_MEMORY;

  struct writer header = {*bytes, 0}, body = {*bytes + FS_PROFILE_HEADER_BYTES, 0};
  put_body(&body, profile);
  put_characters(&header, FS_PROFILE_MAGIC);
  put_fixed(&header, FS_PROFILE_VERSION, 4);
  put_fixed(&header, body.size, 8);
  put_fixed(&header, fs_profile_checksum(body.buffer, body.size), 8);
  return NULL;
}

/* After its first error it yields zeros and empty lists, so callers need not check each step. */
struct reader {
  const unsigned char *at, *end;
  struct fs_profile *profile;
  const char *error;
};

static uint64_t fail(struct reader *in, const char *error) {
  if (!in->error)
    in->error = error;
  return 0;
}

static uint64_t get_number(struct reader *in, uint64_t most) {
  uint64_t number = 0;
  for (int shift = 0; !in->error && in->at < in->end && shift < 64; shift += 7) {
    uint64_t byte = *in->at++, bits = byte & 0x7f;
    if (bits << shift >> shift != bits)
      break;
    number |= bits << shift;
    if (byte < 0x80)
      return number <= most ? number : fail(in, malformed);
  }
  return fail(in, malformed);
}

/* Every item takes a byte at least, which keeps memory in proportion to the file. */
static size_t get_length(struct reader *in, uint64_t most) {
  uint64_t length = get_number(in, most);
  return length <= (uint64_t)(in->end - in->at) ? length : fail(in, malformed);
}

static void *allocate(struct reader *in, size_t count, size_t item_bytes) {
  void *items = count && !in->error ? fs_profile_allocate(in->profile, count, item_bytes) : NULL;
  if (count && !items)
    fail(in, FS_PROFILE_NO_MEMORY);
  return items;
}

static void *get_list(struct reader *in, size_t *count, uint64_t most, size_t item_bytes) {
  size_t length = get_length(in, most);
  void *items = allocate(in, length, item_bytes);
  *count = items ? length : 0;
  return items;
}

static const char *get_text(struct reader *in) {
  size_t length = get_length(in, UINT64_MAX);
  char *text = allocate(in, length + 1, 1);
  if (!text)
    return "";
  memcpy(text, in->at, length);
  in->at += length;
  if (strlen(text) != length)
    fail(in, malformed);
  return text;
}

static void get_identity(struct reader *in, struct fs_identity *identity) {
  identity->name = get_text(in);
  identity->hash = get_number(in, UINT64_MAX);
}

static void get_value(struct reader *in, const struct fs_column *column,
                      struct fs_seen_value *value) {
  value->kind =
      get_number(in, column->kind == FS_COLUMN_POINTER ? FS_SEEN_ADDRESS : FS_SEEN_NUMBER);
  if (value->kind == FS_SEEN_ADDRESS)
    get_identity(in, &value->symbol);
  if (value->kind != FS_SEEN_OTHER)
    value->number = get_number(in, UINT64_MAX >> (64 - column->bits));
}

static void get_probe(struct reader *in, struct fs_probe_record *probe) {
  probe->key = get_number(in, UINT64_MAX);
  probe->total = get_number(in, UINT64_MAX);
  probe->columns = get_list(in, &probe->width, FS_PROBE_WIDTH, sizeof *probe->columns);
  if (!probe->width)
    fail(in, malformed);
  for (size_t i = 0; i < probe->width; i++) {
    probe->columns[i].key = get_number(in, UINT64_MAX);
    probe->columns[i].label = get_text(in);
    probe->columns[i].kind = get_number(in, FS_COLUMN_POINTER);
    probe->columns[i].bits = get_number(in, 64);
    if (!probe->columns[i].bits)
      fail(in, malformed);
  }
  probe->tuples = get_list(in, &probe->tuple_count, FS_PROBE_TUPLES, sizeof *probe->tuples);
  for (size_t i = 0; i < probe->tuple_count; i++) {
    struct fs_seen_tuple *tuple = &probe->tuples[i];
    tuple->count = get_number(in, probe->total);
    tuple->width = probe->width;
    tuple->values = allocate(in, probe->width, sizeof *tuple->values);
    for (size_t column = 0; tuple->values && column < probe->width; column++)
      get_value(in, &probe->columns[column], &tuple->values[column]);
  }
}

static void get_function(struct reader *in, struct fs_function_record *function) {
  get_identity(in, &function->identity);
  function->counters = get_list(in, &function->counter_count, UINT64_MAX, sizeof(uint64_t));
  if (!function->counter_count)
    fail(in, malformed);
  for (size_t i = 0; i < function->counter_count; i++)
    function->counters[i] = get_number(in, UINT64_MAX);
  function->probes = get_list(in, &function->probe_count, UINT64_MAX, sizeof *function->probes);
  for (size_t i = 0; i < function->probe_count; i++)
    get_probe(in, &function->probes[i]);
}

uint64_t fs_profile_number(const unsigned char *at, int bytes) {
  uint64_t number = 0;
  while (bytes--)
    number = number << 8 | at[bytes];
  return number;
}

static bool begins_with(const unsigned char *bytes, size_t size, const char *start) {
  return size >= MAGIC_BYTES && memcmp(bytes, start, MAGIC_BYTES) == 0;
}

const char *fs_profile_check_header(const unsigned char *bytes, size_t size) {
  if (!size)
    return "not a funcspec profile: the file is empty";
  if (begins_with(bytes, size, "\377lprofi\201") || begins_with(bytes, size, "\201rforpl\377"))
    return "not a funcspec profile: it is clang's, for -fprofile-use";
  if (begins_with(bytes, size, "\211FSPROF\r"))
    return "the profile is damaged: its line ends were converted; in git, mark it `-text`";
  if (!begins_with(bytes, size, FS_PROFILE_MAGIC))
    return "not a funcspec profile";
  if (size < FS_PROFILE_HEADER_BYTES)
    return FS_PROFILE_CUT_SHORT;
  uint64_t version = fs_profile_number(bytes + FS_PROFILE_VERSION_AT, 4);
  if (version != FS_PROFILE_VERSION && version != FS_RECORDING_VERSION)
    return "the profile's format version is not 1 or 2, the ones that this release reads";
  return NULL;
}

size_t fs_profile_settled_bytes(const unsigned char *bytes, size_t size) {
  uint64_t length = fs_profile_number(bytes + FS_PROFILE_LENGTH_AT, 8);
  bool recordings = fs_profile_number(bytes + FS_PROFILE_VERSION_AT, 4) == FS_RECORDING_VERSION;
  return recordings && length < size - FS_PROFILE_HEADER_BYTES ? FS_PROFILE_HEADER_BYTES + length
                                                               : size;
}

const char *fs_profile_decode(struct fs_profile *profile, const unsigned char *bytes, size_t size) {
  const char *error = fs_profile_check_header(bytes, size);
  if (error)
    return error;
  struct reader in = {bytes + FS_PROFILE_HEADER_BYTES, bytes + size, profile, NULL};
  uint64_t length = size - FS_PROFILE_HEADER_BYTES,
           promised = fs_profile_number(bytes + FS_PROFILE_LENGTH_AT, 8);
  if (length != promised)
    return length < promised ? FS_PROFILE_CUT_SHORT
                             : "the profile is damaged: bytes follow its end";
  if (fs_profile_checksum(in.at, length) != fs_profile_number(bytes + FS_PROFILE_CHECKSUM_AT, 8))
    return "the profile is damaged: its checksum is wrong";

  profile->functions =
      get_list(&in, &profile->function_count, UINT64_MAX, sizeof *profile->functions);
  for (size_t i = 0; i < profile->function_count; i++)
    get_function(&in, &profile->functions[i]);
  if (in.at != in.end)
    fail(&in, malformed);
  return in.error;
}
