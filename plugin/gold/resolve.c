/* The engine takes local linkage to mean that it sees every use, and a prevailing definition to be
 * the one that runs. Both follow from the answers given here. Some facts belong to a name and not
 * to one input's mention of it, so mentions are answered in groups. */
#include "plugin/gold/resolve.h"

#include <stdlib.h>
#include <string.h>

static int by_name_then_link_order(const void *left, const void *right) {
  const struct fs_mention *a = left, *b = right;
  int order = strcmp(a->symbol.name, b->symbol.name);
  return order ? order : (a->resolution > b->resolution) - (a->resolution < b->resolution);
}

/* The linker gives such a section __start_ and __stop_ symbols, through which code reaches
 * contents that nothing names. */
static bool is_c_identifier(const char *section) {
  static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return *section > '9' && !section[strspn(section, allowed)];
}

/* After LTO the linker binds __real_f to f, and any new reference to f to __wrap_f. */
static bool is_wrap_target(const char *name, const struct fs_operands *wraps) {
  size_t prefix = strlen(FS_WRAP_PREFIX);
  const char *wrapped = strncmp(name, FS_WRAP_PREFIX, prefix) == 0 ? name + prefix : name;
  for (size_t i = 0; i < wraps->count; i++)
    if (strcmp(wraps->items[i], name) == 0 || strcmp(wraps->items[i], wrapped) == 0)
      return true;
  return false;
}

/* bfd calls a definition prevailing even when --defsym is about to replace it. */
static bool is_redefined(const char *name, const struct fs_operands *defsyms) {
  for (size_t i = 0; i < defsyms->count; i++) {
    size_t length = strcspn(defsyms->items[i], "= ");
    if (strncmp(defsyms->items[i], name, length) == 0 && !name[length])
      return true;
  }
  return false;
}

static bool prevails(const struct fs_mention *mention) {
  if (mention->symbol.kind == LDPK_UNDEF || mention->symbol.kind == LDPK_WEAKUNDEF)
    return false;
  return mention->verdict == LDPR_PREVAILING_DEF ||
         mention->verdict == LDPR_PREVAILING_DEF_IRONLY ||
         mention->verdict == LDPR_PREVAILING_DEF_IRONLY_EXP;
}

/* gold and bfd let a native common symbol win over a larger one in bitcode. Emitting
 * ours as well lets the linker merge the two, as it does for native objects. */
static void keep_lost_common(struct fs_mention *group, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (group[i].symbol.kind == LDPK_COMMON &&
        (group[i].verdict == LDPR_RESOLVED_EXEC || group[i].verdict == LDPR_PREEMPTED_REG)) {
      group[i].resolution->prevailing = group[i].resolution->visible_outside = true;
      return;
    }
}

/* Full LTO gives the prevailing common symbol the largest size, but ThinLTO emits it as it is. */
static void prefer_largest_common(struct fs_mention *group, size_t count) {
  struct fs_mention *winner = NULL, *largest = group;
  for (struct fs_mention *mention = group; mention < group + count; mention++) {
    if (mention->symbol.kind == LDPK_COMMON && mention->resolution->prevailing)
      winner = mention;
    if (mention->symbol.common_bytes > largest->symbol.common_bytes)
      largest = mention;
  }
  if (!winner || winner->symbol.common_bytes == largest->symbol.common_bytes)
    return;
  *largest->resolution = *winner->resolution;
  winner->resolution->prevailing = false;
}

static void resolve_name(struct fs_mention *group, size_t count, const struct fs_renames *renames,
                         enum ld_plugin_output_file_type output_kind) {
  bool omittable = true;
  bool preemptible = output_kind == LDPO_DYN || output_kind == LDPO_REL;
  for (size_t i = 0; i < count; i++) {
    omittable &= group[i].symbol.omittable;
    preemptible &= group[i].symbol.visibility == LDPV_DEFAULT;
  }
  bool used_later = output_kind == LDPO_REL || is_wrap_target(group->symbol.name, &renames->wraps);
  bool redefined = is_redefined(group->symbol.name, &renames->defsyms);

  for (struct fs_mention *mention = group; mention < group + count; mention++) {
    enum ld_plugin_symbol_resolution verdict = mention->verdict;
    bool exported = verdict == LDPR_PREVAILING_DEF_IRONLY_EXP;
    *mention->resolution = (struct fs_resolution){
        .prevailing = prevails(mention),
        .final = !preemptible && verdict != LDPR_UNDEF && verdict != LDPR_RESOLVED_DYN,
        .visible_outside = used_later || verdict == LDPR_PREVAILING_DEF ||
                           (exported && !omittable) || is_c_identifier(mention->symbol.section),
        .exported = exported,
        .redefined = redefined,
    };
  }
  keep_lost_common(group, count);
  prefer_largest_common(group, count);
}

void fs_resolve(struct fs_mention *mentions, size_t count, const struct fs_renames *renames,
                enum ld_plugin_output_file_type output_kind) {
  qsort(mentions, count, sizeof *mentions, by_name_then_link_order);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && strcmp(mentions[end].symbol.name, mentions[first].symbol.name) == 0)
      end++;
    resolve_name(mentions + first, end - first, renames, output_kind);
  }
}
