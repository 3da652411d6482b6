/* A unit is what a stock link compiles to one object: a ThinLTO module, or all the full-LTO input
 * together. Each unit's facts are compared with those of the units before it. */
#include "plugin/gold/lto.h"

#include "lto/ir/values.h"
#include "lto/split/portable.h"

#include <string.h>

struct unit {
  const char *input; /* its first; null until there is one */
  uint64_t flags, versions;
  uint64_t assembly; /* a hash of what it has at file scope, or 0 */
  bool has_words, includes_file, binds_helper;
};

struct name {
  fs_id unit, other_unit; /* that mention it; the second may be FS_NONE */
  bool bound, local, in_assembly;
};

struct survey {
  struct fs_arena *arena;
  const char *input;
  fs_vec(struct unit) units; /* the full-LTO input is the first */
  struct fs_table table;
  fs_vec(struct name) names;
};

static struct name *mention(struct survey *survey, fs_id unit, const char *text, size_t length) {
  fs_id id = fs_intern(survey->arena, &survey->table, text, length);
  if (id == survey->names.count)
    fs_push(survey->arena, survey->names, {.unit = unit, .other_unit = FS_NONE});
  struct name *name = &survey->names.at[id];
  if (name->unit != unit)
    name->other_unit = unit;
  return name;
}

static void mention_globals(struct survey *survey, fs_id unit, LLVMValueRef first,
                            LLVMValueRef (*next)(LLVMValueRef)) {
  for (LLVMValueRef global = first; global; global = next(global)) {
    const char *name = fs_assembly_name(global);
    if (LLVMGetLinkage(global) == LLVMPrivateLinkage)
      name = fs_format(survey->arena, ".L%s", name);
    mention(survey, unit, name, strlen(name))->local |= fs_is_local(global);
  }
}

static uint64_t hash_if_any(const char *text, size_t length) {
  return length ? fs_hash(0, text, length) : 0;
}

static void survey_module(void *context, LLVMModuleRef module, bool thin) {
  struct survey *survey = context;
  fs_id id = thin ? survey->units.count : 0;
  if (thin)
    fs_push(survey->arena, survey->units, {0});
  fs_scratch(scratch);
  struct fs_assembly assembly = fs_scan_assembly(&scratch, module);
  struct unit *unit = &survey->units.at[id];
  size_t length;
  const char *text = LLVMGetModuleInlineAsm(module, &length);
  uint64_t flags = fs_hash_module_flags(module);
  /* If the full-LTO modules differ among themselves, no ThinLTO module is like them all. */
  unit->flags = unit->input && unit->flags != flags ? 0 : flags;
  unit->input = unit->input ? unit->input : survey->input;
  unit->assembly += hash_if_any(text, length);
  unit->versions += hash_if_any(assembly.import_versions, strlen(assembly.import_versions));
  unit->has_words |= assembly.words.keys.count > 0;
  unit->includes_file |= assembly.includes_file;
  unit->binds_helper |= fs_binds_helper(&assembly);

  for (fs_id word = 0; word < assembly.words.keys.count; word++) {
    struct fs_key key = assembly.words.keys.at[word];
    struct name *name = mention(survey, id, key.data, key.bytes);
    name->in_assembly = true;
    name->bound |= fs_assembly_binds_word(&assembly, word);
  }
  mention_globals(survey, id, LLVMGetFirstFunction(module), LLVMGetNextFunction);
  mention_globals(survey, id, LLVMGetFirstGlobal(module), LLVMGetNextGlobal);
  mention_globals(survey, id, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias);
  mention_globals(survey, id, LLVMGetFirstGlobalIFunc(module), LLVMGetNextGlobalIFunc);
}

/* Assembly at file scope is joined end to end, so one unit's could leave the next in the wrong
 * section or syntax. */
static const char *difference(const struct unit *a, const struct unit *b) {
  if (a->flags != b->flags)
    return "were compiled with different code generation flags";
  if (a->versions != b->versions)
    return "ask for different symbol versions";
  if (a->assembly && b->assembly && a->assembly != b->assembly)
    return "both have assembly at file scope";
  if (a->binds_helper || b->binds_helper || (a->includes_file && b->has_words) ||
      (b->includes_file && a->has_words))
    return "would share what the assembly of one defines";
  return NULL;
}

static const char *compare_units(const struct survey *survey) {
  fs_each (unit, survey->units)
    for (const struct unit *earlier = survey->units.at; earlier < unit; earlier++)
      if (earlier->input && difference(earlier, unit))
        return fs_format(survey->arena, "%s and %s %s", earlier->input, unit->input,
                         difference(earlier, unit));
  return NULL;
}

/* A merge renames one of two symbols with the same name, but not in assembly. */
static const char *compare_names(const struct survey *survey) {
  for (fs_id id = 0; id < survey->names.count; id++) {
    const struct name *name = &survey->names.at[id];
    struct fs_key key = survey->table.keys.at[id];
    if (name->other_unit == FS_NONE || !(name->bound || (name->local && name->in_assembly)))
      continue;
    const char *text = fs_format(survey->arena, "%.*s", (int)key.bytes, (const char *)key.data);
    return fs_format(survey->arena, "'%s' means different things to the assembly of %s and %s",
                     text + (*text == ' '), survey->units.at[name->unit].input,
                     survey->units.at[name->other_unit].input);
  }
  return NULL;
}

const char *fs_find_merge_conflict(struct fs_arena *arena, fs_inputs inputs) {
  struct survey survey = {.arena = arena};
  fs_push(arena, survey.units, {0});
  fs_each (input, inputs) {
    survey.input = (*input)->name;
    fs_input_inspect(*input, survey_module, &survey);
  }
  const char *conflict = compare_names(&survey);
  return conflict ? conflict : compare_units(&survey);
}
