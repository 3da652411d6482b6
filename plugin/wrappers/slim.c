#include "plugin/wrappers/slim.h"

#include "plugin/support/owned.h"
#include "plugin/support/process.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define THIN_ARMAG "!<thin>\n"

struct bytes {
  const char *data;
  uint64_t size;
};

/* Empty unless it lies wholly within. */
static struct bytes part(struct bytes whole, uint64_t at, uint64_t size) {
  bool within = whole.data && at <= whole.size && size <= whole.size - at;
  return within ? (struct bytes){whole.data + at, size} : (struct bytes){0};
}

static bool has_at(struct bytes whole, uint64_t at, const char *text, size_t size) {
  const char *data = part(whole, at, size).data;
  return data && !memcmp(data, text, size);
}

static struct bytes map(const char *path) {
  struct stat status;
  int file = stat(path, &status) || !S_ISREG(status.st_mode) ? -1 : open(path, O_RDONLY);
  if (file < 0)
    return (struct bytes){0};
  void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return data == MAP_FAILED ? (struct bytes){0} : (struct bytes){data, (uint64_t)status.st_size};
}

/* --- objects --- */

static uint64_t number(struct bytes elf, uint64_t at, size_t width) {
  struct bytes field = part(elf, at, width);
  uint64_t value = 0;
  for (size_t i = 0; i < field.size; i++)
    value = value << 8 |
            (unsigned char)field.data[elf.data[EI_DATA] == ELFDATA2MSB ? i : width - 1 - i];
  return value;
}

#define FIELD_OF(elf, at, type, field)                                                             \
  number(elf, (at) + offsetof(type, field), sizeof((type){0}.field))
#define FIELD(elf, at, type, field)                                                                \
  ((elf).data[EI_CLASS] == ELFCLASS64 ? FIELD_OF(elf, at, Elf64_##type, field)                     \
                                      : FIELD_OF(elf, at, Elf32_##type, field))

static struct bytes section_at(struct bytes elf, uint64_t header) {
  return part(elf, FIELD(elf, header, Shdr, sh_offset), FIELD(elf, header, Shdr, sh_size));
}

/* Empty unless this is a fat object. */
static struct bytes bitcode_of(struct bytes elf) {
  static const char name[] = ".llvm.lto";
  if (elf.size < sizeof(Elf64_Ehdr) || !has_at(elf, 0, ELFMAG, SELFMAG) ||
      FIELD(elf, 0, Ehdr, e_type) != ET_REL)
    return (struct bytes){0};
  uint64_t table = FIELD(elf, 0, Ehdr, e_shoff), step = FIELD(elf, 0, Ehdr, e_shentsize);
  uint64_t count = FIELD(elf, 0, Ehdr, e_shnum), names_index = FIELD(elf, 0, Ehdr, e_shstrndx);
  /* What does not fit in the file's header is in that of section 0. */
  if (!count)
    count = FIELD(elf, table, Shdr, sh_size);
  if (names_index == SHN_XINDEX)
    names_index = FIELD(elf, table, Shdr, sh_link);
  struct bytes names = section_at(elf, table + names_index * step);
  for (uint64_t i = 0; i < count && i < elf.size; i++)
    if (has_at(names, FIELD(elf, table + i * step, Shdr, sh_name), name, sizeof name))
      return section_at(elf, table + i * step);
  return (struct bytes){0};
}

/* --- archives --- */

static uint64_t decimal(const char *field, size_t width) {
  return strtoull(fs_sprintf("%.*s", (int)width, field), NULL, 10);
}

/* A thin archive names a member's file by an offset into its table of names. */
static struct bytes map_member(const char *archive, struct bytes names, uint64_t at) {
  struct bytes rest = part(names, at, names.size - at);
  const char *end = rest.data ? memmem(rest.data, rest.size, "/\n", 2) : NULL;
  if (!end)
    return (struct bytes){0};
  int folder = *rest.data == '/' ? 0 : (int)(fs_base_name(archive) - archive);
  return map(fs_sprintf("%.*s%.*s", folder, archive, (int)(end - rest.data), rest.data));
}

/* Writes the members without the index, which mold does not read. Returns whether any was fat. */
static bool write_members(const char *path, struct bytes archive, FILE *out) {
  bool thin = has_at(archive, 0, THIN_ARMAG, SARMAG), any_fat = false;
  struct bytes names = {0};
  for (uint64_t at = SARMAG; at < archive.size; at += at % 2) {
    const struct ar_hdr *header = (const void *)part(archive, at, sizeof *header).data;
    if (!header || !memcmp(header->ar_name, "#1/", 3)) /* BSD's names are part of the member */
      return false;
    bool is_names = !memcmp(header->ar_name, "//", 2);
    bool is_index = !memcmp(header->ar_name, "/ ", 2) || !memcmp(header->ar_name, "/SYM64/", 7);
    bool outside = thin && !is_names && !is_index;
    at += sizeof *header;
    struct bytes member =
        outside ? map_member(path, names, decimal(header->ar_name + 1, sizeof header->ar_name - 1))
                : part(archive, at, decimal(header->ar_size, sizeof header->ar_size));
    if (!member.data)
      return false;
    at += outside ? 0 : member.size;
    if (is_names)
      names = member;
    struct bytes bitcode = bitcode_of(member);
    if (bitcode.data) {
      member = bitcode;
      any_fat = true;
    }
    if (out && !is_index) {
      fwrite(header, offsetof(struct ar_hdr, ar_size), 1, out);
      fprintf(out, "%-10zu" ARFMAG, (size_t)member.size);
      fwrite(member.data, 1, member.size, out);
      fputs(member.size % 2 ? "\n" : "", out);
    }
  }
  return any_fat;
}

/* --- the command line --- */

/* A copy keeps its name where it can, for --exclude-libs and for messages. */
static const char *name_copy(const char *path) {
  static const char *directory;
  if (!directory)
    directory = fs_scratch_directory();
  const char *copy = fs_sprintf("%s/%s", directory, fs_base_name(path));
  for (int n = 2; !access(copy, F_OK); n++)
    copy = fs_sprintf("%s/%d-%s", directory, n, fs_base_name(path));
  return copy;
}

/* Null if the file needs none. */
static const char *slim_copy(const char *path) {
  struct bytes file = map(path), bitcode = bitcode_of(file);
  bool archive = has_at(file, 0, ARMAG, SARMAG) || has_at(file, 0, THIN_ARMAG, SARMAG);
  if (archive ? !write_members(path, file, NULL) : !bitcode.data)
    return NULL;
  const char *copy = name_copy(path);
  FILE *out = fopen(copy, "we");
  if (out && archive) {
    fputs(ARMAG, out);
    write_members(path, file, out);
  } else if (out) {
    fwrite(bitcode.data, 1, bitcode.size, out);
  }
  if (!out || ferror(out) || fclose(out))
    fs_die("cannot write '%s': %s", copy, strerror(errno));
  return copy;
}

static const char *find_library(const struct fs_strings *arguments, const char *name,
                                bool only_static) {
  for (const char *const *at = arguments->items; *at; at++) {
    const char *folder = fs_equal(*at, "-L") ? at[1] : fs_after(*at, "-L");
    if (!folder)
      continue;
    const char *shared = fs_sprintf("%s/lib%s.so", folder, name);
    const char *plain = *name == ':' ? fs_sprintf("%s/%s", folder, name + 1)
                                     : fs_sprintf("%s/lib%s.a", folder, name);
    if (!only_static && !access(shared, F_OK))
      return shared;
    if (!access(plain, F_OK))
      return plain;
  }
  return "";
}

/* The state is a stack of bits, and the lowest says whether -l takes only archives. */
static uint64_t next_state(uint64_t state, const char *argument) {
  const char *flag = *argument == '-' ? argument + strspn(argument, "-") : "";
  if (fs_equal(flag, "static") || fs_equal(flag, "Bstatic") || fs_equal(flag, "dn"))
    return state | 1;
  if (fs_equal(flag, "Bdynamic") || fs_equal(flag, "dy"))
    return state & ~(uint64_t)1;
  if (fs_equal(flag, "push-state"))
    return state << 1 | (state & 1);
  return fs_equal(flag, "pop-state") ? state >> 1 : state;
}

void fs_slim_inputs(struct fs_strings *arguments) {
  struct fs_strings edited = {0};
  uint64_t state = 0;
  for (size_t i = 0; i < arguments->count; i++) {
    const char *argument = arguments->items[i], *next = arguments->items[i + 1];
    if (fs_equal(argument, "-r") || fs_equal(argument, "--relocatable"))
      return; /* mold would leave the bitcode out */
    state = next_state(state, argument);
    bool library_follows = fs_equal(argument, "-l") && next;
    const char *library = library_follows ? next : fs_after(argument, "-l");
    const char *path = library ? find_library(arguments, library, state & 1) : argument;
    bool is_output = i && (fs_equal(arguments->items[i - 1], "-o") ||
                           fs_equal(arguments->items[i - 1], "--output"));
    const char *copy = is_output ? NULL : slim_copy(path);
    fs_append(&edited, copy ? copy : argument);
    i += copy && library_follows;
  }
  *arguments = edited;
}
