/* The linker plugin protocol of gold, bfd and mold.
 *
 *   onload            The linker lists its services, its output and the -plugin-opt words.
 *   claim_file        It offers each input. We claim bitcode, and declare its symbols.
 *   all_symbols_read  It has chosen a definition for every name. We ask for those verdicts, compile
 *                     the claimed files as one program, and add the resulting objects to the link.
 *   cleanup           The output is written.
 *
 * mold loads a plugin only when it meets an LTO object, and once it knows which archive members
 * it needs it starts over in a new process. So nothing is said or written before
 * all_symbols_read, except errors. No callback has a context, hence the one global. */
#include "plugin/gold/lto.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
  ld_plugin_message message;
  ld_plugin_add_symbols add_symbols;
  ld_plugin_get_symbols get_symbols;
  ld_plugin_add_input_file add_input_file;
  ld_plugin_set_extra_library_path set_library_path;
  bool is_mold;

  struct fs_settings settings;
  struct fs_arena arena; /* never freed: a linker may keep our paths until it exits */
  fs_words wraps, defsyms, temporary_objects;
  fs_inputs claims;
  enum fs_skip why_no_bitcode;
} linker = {.settings = FS_DEFAULT_SETTINGS, .why_no_bitcode = FS_SKIP_NO_BITCODE};

static void remove_temporary_objects(void) {
  while (linker.temporary_objects.count)
    unlink(fs_pop(linker.temporary_objects));
}

/* An error is fatal: a linker that went on would bury it under undefined symbols. */
static void emit(void *context, enum fs_severity severity, const char *message) {
  (void)context;
  if (severity == FS_ERROR) {
    remove_temporary_objects();
    fs_lto_remove_temporary();
  }
  linker.message(severity == FS_ERROR ? LDPL_FATAL : LDPL_WARNING, FS_MESSAGE_PREFIX "%s", message);
}

static const struct fs_sink sink = {emit, NULL};

static void remark(const char *message) {
  linker.message(LDPL_INFO, "%s", message);
}

static bool succeeded(enum ld_plugin_status status, const char *request, const char *subject) {
  if (status != LDPS_OK)
    fs_say(&sink, FS_ERROR, "the linker failed to %s %s", request, subject);
  return status == LDPS_OK;
}

/* --- claim_file --- */

static enum ld_plugin_status claim_file(const struct ld_plugin_input_file *file, int *claimed) {
  struct fs_input *input = fs_input_open(file, linker.wraps, &sink);
  if (!input)
    return LDPS_ERR;
  enum fs_input_kind kind = input->kind;
  *claimed = kind == FS_INPUT_BITCODE;
  if (*claimed) {
    fs_push(&linker.arena, linker.claims, input);
    enum ld_plugin_status status =
        linker.add_symbols(file->handle, (int)input->symbol_count, input->declared);
    return succeeded(status, "take the symbols of", input->name) ? LDPS_OK : LDPS_ERR;
  }

  if (kind == FS_INPUT_GCC_FAT || kind == FS_INPUT_GCC_SLIM)
    linker.why_no_bitcode = FS_SKIP_GCC_LTO;
  if (kind == FS_INPUT_GCC_SLIM)
    fs_say(&sink, FS_ERROR,
           "%s is an LTO object of GCC, which LLVM cannot read; compile it with clang -flto, or "
           "with gcc -ffat-lto-objects",
           input->name);
  fs_input_free(input);
  return kind == FS_INPUT_GCC_SLIM ? LDPS_ERR : LDPS_OK;
}

/* --- all_symbols_read --- */

/* An archive's member may not be needed after all, and is then left out. */
static bool fetch_verdicts(fs_inputs *linked) {
  fs_each (claim, linker.claims) {
    struct fs_input *input = *claim;
    enum ld_plugin_status status =
        linker.get_symbols(input->handle, (int)input->symbol_count, input->declared);
    if (status == LDPS_NO_SYMS)
      continue;
    if (!succeeded(status, "resolve the symbols of", input->name))
      return false;
    fs_push(&linker.arena, *linked, input);
  }
  return true;
}

static enum fs_shape choose_shape(fs_inputs inputs, const struct fs_options *options) {
  fs_scratch(arena);
  fs_words untrained = {0};
  int64_t total = -1;
  fs_each (input, inputs) {
    if (!fs_fits_training((*input)->bytes, (*input)->size, options))
      fs_push(&arena, untrained, (*input)->title);
    int64_t own = fs_input_thin_instructions(*input, options->thin == FS_THIN_AUTO);
    if (own >= 0)
      total = own + (total < 0 ? 0 : total);
  }
  fs_warn_of_untrained(untrained, options, &sink);
  /* The search for a conflict reads every module, so it is made only before a merge. */
  bool merging = total >= 0 && !fs_settings_split(&linker.settings, options, total);
  const char *conflict = merging ? fs_find_merge_conflict(&arena, inputs) : NULL;
  return fs_settings_shape(&linker.settings, options, total, conflict, &sink);
}

/* A linker accepts objects only by name. Unless the settings give one, the file is temporary, and
 * ends in .o because linker scripts match on that. */
static FILE *open_object(unsigned index, char **path, bool *temporary) {
  const struct fs_settings *settings = &linker.settings;
  const char *stem = settings->emit_assembly ? settings->output : settings->object_path;
  *temporary = !stem && !settings->save_temps;
  if (!*temporary) { /* with no digits of precision, 0 prints as nothing */
    *path = fs_format(&linker.arena, "%s%s%.0u", stem ? stem : settings->output,
                      stem ? "" : ".lto.o", index);
    return fopen(*path, "wb");
  }
  const char *directory = getenv("TMPDIR");
  *path = fs_format(&linker.arena, "%s/funcspec-lto-XXXXXX.o",
                    directory && *directory ? directory : P_tmpdir);
  int descriptor = mkstemps(*path, (int)strlen(".o"));
  if (descriptor < 0)
    return NULL;
  fs_push(&linker.arena, linker.temporary_objects, *path);
  return fdopen(descriptor, "wb");
}

static bool deliver(unsigned index, const char *bytes, size_t size) {
  char *path;
  bool temporary;
  FILE *file = open_object(index, &path, &temporary);
  bool complete = file && fwrite(bytes, 1, size, file) == size;
  if (file && !fclose(file) && complete)
    return linker.settings.emit_assembly || succeeded(linker.add_input_file(path), "add", path);
  fs_say(&sink, FS_ERROR, "cannot write %s: %s%s", path, strerror(errno),
         temporary ? "; set TMPDIR to a writable directory with room" : "");
  return false;
}

static enum ld_plugin_status all_symbols_read(void) {
  const struct fs_settings *settings = &linker.settings;
  fs_inputs inputs = {0};
  if (!fetch_verdicts(&inputs))
    return LDPS_ERR;
  if (!inputs.count) {
    fs_session_skip(linker.why_no_bitcode, &sink);
    return LDPS_OK;
  }

  bool instead_of_link = settings->emit_bitcode || settings->emit_assembly || settings->no_output;
  const struct fs_options *options = fs_session_options(&sink);
  struct fs_lto *lto = fs_lto_new(settings, options, choose_shape(inputs, options), &sink);
  fs_resolve(inputs, linker.wraps, linker.defsyms, settings->output_kind);
  bool good = lto != NULL;
  fs_each (input, inputs)
    good = good && fs_lto_add(lto, *input);
  good = good && fs_lto_compile(lto, deliver);
  fs_lto_free(lto);
  /* mold has mapped the objects by now, and never calls cleanup when its link fails. */
  if (linker.is_mold)
    remove_temporary_objects();
  if (good && instead_of_link)
    exit(EXIT_SUCCESS); /* the protocol has no way to say that the work is done */
  if (good && settings->library_path)
    good = succeeded(linker.set_library_path(settings->library_path), "search",
                     settings->library_path);
  return good ? LDPS_OK : LDPS_ERR;
}

static enum ld_plugin_status cleanup(void) {
  remove_temporary_objects();
  while (linker.claims.count)
    fs_input_free(fs_pop(linker.claims));
  return LDPS_OK;
}

/* --- onload --- */

/* The values of `-NAME=VALUE` and `-NAME VALUE`, with one dash or two. */
static fs_words operands_of(const char *name, const char *const *arguments) {
  fs_words operands = {0};
  size_t length = strlen(name);
  for (; *arguments; arguments++) {
    const char *option = *arguments + (strncmp(*arguments, "--", 2) == 0);
    if (strncmp(option, name, length) != 0)
      continue;
    if (option[length] == '=')
      fs_push(&linker.arena, operands, option + length + 1);
    else if (!option[length] && arguments[1])
      fs_push(&linker.arena, operands, *++arguments);
  }
  return operands;
}

static bool read_command_line(void) {
  const char *const *arguments = fs_command_line(&sink);
  if (!arguments)
    return false;
  for (size_t i = 0; arguments[i]; i++)
    if (strcmp(basename(arguments[i]), "LLVMgold.so") == 0)
      linker.why_no_bitcode = FS_SKIP_LLVMGOLD;
  linker.settings.traits = fs_traits_of(arguments);
  linker.wraps = operands_of("-wrap", arguments);
  linker.defsyms = operands_of("-defsym", arguments);
  return true;
}

static bool read_options(const struct ld_plugin_tv *entry) {
  struct fs_options *options = fs_session_options(&sink);
  fs_words llvm_words = {0};
  bool good = options != NULL;
  for (; good && entry->tv_tag != LDPT_NULL; entry++) {
    if (entry->tv_tag != LDPT_OPTION)
      continue;
    const char *word = entry->tv_u.tv_string;
    if (*word == '-')
      fs_push(&linker.arena, llvm_words, word);
    else
      good = fs_settings_take(&linker.settings, options, word, &sink);
  }
  return good && fs_spares_inputs(&linker.settings, options, &sink) &&
         fs_lto_set_llvm_options(llvm_words.at, llvm_words.count, &sink);
}

static void take_entry(const struct ld_plugin_tv *entry) {
  switch (entry->tv_tag) {
  case LDPT_MESSAGE:
    linker.message = entry->tv_u.tv_message;
    break;
  case LDPT_OUTPUT_NAME:
    linker.settings.output = entry->tv_u.tv_string;
    break;
  case LDPT_LINKER_OUTPUT:
    linker.settings.output_kind = entry->tv_u.tv_val;
    break;
  case LDPT_REGISTER_CLAIM_FILE_HOOK:
    entry->tv_u.tv_register_claim_file(claim_file);
    break;
  case LDPT_REGISTER_ALL_SYMBOLS_READ_HOOK:
    entry->tv_u.tv_register_all_symbols_read(all_symbols_read);
    break;
  case LDPT_REGISTER_CLEANUP_HOOK:
    entry->tv_u.tv_register_cleanup(cleanup);
    break;
  case LDPT_ADD_SYMBOLS:
    linker.add_symbols = entry->tv_u.tv_add_symbols;
    break;
  case LDPT_GET_SYMBOLS_V2:
  case LDPT_GET_SYMBOLS_V3: /* can say that a file is not in the link; bfd 2.40 lacks it */
    if (!linker.get_symbols || entry->tv_tag == LDPT_GET_SYMBOLS_V3)
      linker.get_symbols = entry->tv_u.tv_get_symbols;
    break;
  case LDPT_ADD_INPUT_FILE:
    linker.add_input_file = entry->tv_u.tv_add_input_file;
    break;
  case LDPT_SET_EXTRA_LIBRARY_PATH:
    linker.set_library_path = entry->tv_u.tv_set_extra_library_path;
    break;
  case LDPT_GET_API_VERSION: {
    const char *name = "", *version;
    entry->tv_u.tv_get_api_version("funcspec-lto", FUNCSPEC_VERSION, LAPI_V0, LAPI_V0, &name,
                                   &version);
    linker.is_mold = strcmp(name, "mold") == 0;
    break;
  }
  default:
    break;
  }
}

__attribute__((visibility("default"))) enum ld_plugin_status onload(struct ld_plugin_tv *vector) {
  for (const struct ld_plugin_tv *entry = vector; entry->tv_tag != LDPT_NULL; entry++)
    take_entry(entry);
  fs_session_set_output(linker.settings.output);
  fs_lto_start(&sink, remark);
  return read_command_line() && read_options(vector) ? LDPS_OK : LDPS_ERR;
}
