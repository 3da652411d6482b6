/* The engine takes local linkage to mean that it sees every use, and a prevailing definition to be
 * the one that runs. Both follow from the answers given here. Some facts belong to a name and not
 * to one input's symbol, so the symbols of a name are answered together. */
#include "plugin/gold/lto.h"

#include <string.h>

typedef fs_vec(struct fs_symbol *) namesakes; /* in link order */

/* The linker gives such a section __start_ and __stop_ symbols, through which code reaches
 * contents that nothing names. */
static bool is_c_identifier(const char *section) {
  static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return *section > '9' && !section[strspn(section, allowed)];
}

/* After LTO the linker binds __real_f to f, and any new reference to f to __wrap_f. */
static bool is_wrap_target(const char *name, fs_words wraps) {
  size_t prefix = strlen(FS_WRAP_PREFIX);
  const char *wrapped = strncmp(name, FS_WRAP_PREFIX, prefix) == 0 ? name + prefix : name;
  fs_each (wrap, wraps)
    if (strcmp(*wrap, name) == 0 || strcmp(*wrap, wrapped) == 0)
      return true;
  return false;
}

/* bfd calls a definition prevailing even when --defsym is about to replace it. */
static bool is_redefined(const char *name, fs_words defsyms) {
  fs_each (defsym, defsyms) {
    size_t length = strcspn(*defsym, "= ");
    if (strncmp(*defsym, name, length) == 0 && !name[length])
      return true;
  }
  return false;
}

static bool prevails(const struct ld_plugin_symbol *symbol) {
  if (symbol->def == LDPK_UNDEF || symbol->def == LDPK_WEAKUNDEF)
    return false;
  return symbol->resolution == LDPR_PREVAILING_DEF ||
         symbol->resolution == LDPR_PREVAILING_DEF_IRONLY ||
         symbol->resolution == LDPR_PREVAILING_DEF_IRONLY_EXP;
}

/* gold and bfd let a native common symbol win over a larger one in bitcode. Emitting
 * ours as well lets the linker merge the two, as it does for native objects. */
static void keep_lost_common(namesakes group) {
  fs_each (symbol, group) {
    const struct ld_plugin_symbol *declared = (*symbol)->declared;
    if (declared->def == LDPK_COMMON && (declared->resolution == LDPR_RESOLVED_EXEC ||
                                         declared->resolution == LDPR_PREEMPTED_REG)) {
      (*symbol)->resolution.prevailing = (*symbol)->resolution.visible_outside = true;
      return;
    }
  }
}

/* Full LTO gives the prevailing common symbol the largest size, but ThinLTO emits it as it is. */
static void prefer_largest_common(namesakes group) {
  struct fs_symbol *winner = NULL, *largest = group.at[0];
  fs_each (symbol, group) {
    if ((*symbol)->declared->def == LDPK_COMMON && (*symbol)->resolution.prevailing)
      winner = *symbol;
    if ((*symbol)->declared->size > largest->declared->size)
      largest = *symbol;
  }
  if (!winner || winner->declared->size == largest->declared->size)
    return;
  largest->resolution = winner->resolution;
  winner->resolution.prevailing = false;
}

static void resolve_name(namesakes group, fs_words wraps, fs_words defsyms,
                         enum ld_plugin_output_file_type output_kind) {
  const char *name = group.at[0]->declared->name;
  bool omittable = true;
  bool preemptible = output_kind == LDPO_DYN || output_kind == LDPO_REL;
  fs_each (symbol, group) {
    omittable &= (*symbol)->omittable;
    preemptible &= (*symbol)->declared->visibility == LDPV_DEFAULT;
  }
  bool used_later = output_kind == LDPO_REL || is_wrap_target(name, wraps);
  bool redefined = is_redefined(name, defsyms);

  fs_each (symbol, group) {
    int verdict = (*symbol)->declared->resolution;
    bool exported = verdict == LDPR_PREVAILING_DEF_IRONLY_EXP;
    (*symbol)->resolution = (struct fs_resolution){
        .prevailing = prevails((*symbol)->declared),
        .final = !preemptible && verdict != LDPR_UNDEF && verdict != LDPR_RESOLVED_DYN,
        .visible_outside = used_later || verdict == LDPR_PREVAILING_DEF ||
                           (exported && !omittable) || is_c_identifier((*symbol)->section),
        .exported = exported,
        .redefined = redefined,
    };
  }
  keep_lost_common(group);
  prefer_largest_common(group);
}

void fs_resolve(fs_inputs inputs, fs_words wraps, fs_words defsyms,
                enum ld_plugin_output_file_type output_kind) {
  fs_scratch(arena);
  struct fs_table names = {0};
  fs_vec(namesakes) groups = {0};
  fs_each (input, inputs)
    for (size_t i = 0; i < (*input)->symbol_count; i++) {
      const char *name = (*input)->declared[i].name;
      fs_id id = fs_intern(&arena, &names, name, strlen(name));
      while (groups.count <= id)
        fs_push(&arena, groups, {0});
      fs_push(&arena, groups.at[id], &(*input)->symbols[i]);
    }
  fs_each (group, groups)
    resolve_name(*group, wraps, defsyms, output_kind);
}
