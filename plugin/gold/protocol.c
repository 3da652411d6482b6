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
#include "plugin/gold/merge.h"
#include "plugin/gold/objects.h"
#include "plugin/gold/resolve.h"
#include "plugin/link/command_line.h"
#include "plugin/link/outputs.h"
#include "plugin/link/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct claim {
  struct claim *next;
  void *handle;
  struct fs_input *input;
  bool linked; /* false for an archive member that was not needed after all */
  size_t count;
  struct fs_symbol *symbols;
  struct ld_plugin_symbol *declared; /* the linker keeps this pointer */
};

static struct {
  ld_plugin_message message;
  ld_plugin_add_symbols add_symbols;
  ld_plugin_get_symbols get_symbols;
  ld_plugin_add_input_file add_input_file;
  ld_plugin_set_extra_library_path set_library_path;
  bool is_mold;

  struct fs_settings settings;
  struct fs_renames renames;
  struct claim *claims, **last_claim;
  enum fs_skip why_no_bitcode;
} linker = {.settings = FS_DEFAULT_SETTINGS,
            .last_claim = &linker.claims,
            .why_no_bitcode = FS_SKIP_NO_BITCODE};

/* An error is fatal: a linker that went on would bury it under undefined symbols. */
static void emit(void *context, enum fs_severity severity, const char *message) {
  (void)context;
  if (severity == FS_ERROR) {
    fs_objects_remove_temporary();
    fs_lto_remove_temporary();
  }
  linker.message(severity == FS_ERROR ? LDPL_FATAL : LDPL_WARNING, FS_MESSAGE_PREFIX "%s", message);
}

static const struct fs_sink sink = {emit, NULL};

static void remark(const char *message) {
  linker.message(LDPL_INFO, "%s", message);
}

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory)
    abort();
  return memory;
}

static bool succeeded(enum ld_plugin_status status, const char *request, const char *subject) {
  if (status != LDPS_OK)
    fs_say(&sink, FS_ERROR, "the linker failed to %s %s", request, subject);
  return status == LDPS_OK;
}

/* --- claim_file --- */

static bool claim_bitcode(void *handle, struct fs_input *input) {
  struct claim *claim = allocate(1, sizeof *claim);
  *claim = (struct claim){.handle = handle, .input = input};
  *linker.last_claim = claim;
  linker.last_claim = &claim->next;

  /* A linker wraps only undefined references, and merging would define them. */
  const struct fs_operands *wraps = &linker.renames.wraps;
  if (!fs_input_redirect(input, wraps->items, wraps->count, FS_WRAP_PREFIX, &sink))
    return false;

  claim->count = fs_input_symbol_count(input);
  claim->symbols = allocate(claim->count, sizeof *claim->symbols);
  claim->declared = allocate(claim->count, sizeof *claim->declared);
  for (size_t i = 0; i < claim->count; i++) {
    struct fs_symbol symbol = claim->symbols[i] = fs_input_symbol(input, i);
    claim->declared[i] = (struct ld_plugin_symbol){.name = (char *)symbol.name,
                                                   .def = (char)symbol.kind,
                                                   .visibility = (int)symbol.visibility,
                                                   .size = symbol.common_bytes,
                                                   .comdat_key = (char *)symbol.comdat};
  }
  return succeeded(linker.add_symbols(handle, (int)claim->count, claim->declared),
                   "take the symbols of", fs_input_name(input));
}

static enum ld_plugin_status claim_file(const struct ld_plugin_input_file *file, int *claimed) {
  struct fs_input *input = fs_input_open(file, &sink);
  if (!input)
    return LDPS_ERR;
  enum fs_input_kind kind = fs_input_kind(input);
  *claimed = kind == FS_INPUT_BITCODE;
  if (*claimed)
    return claim_bitcode(file->handle, input) ? LDPS_OK : LDPS_ERR;

  if (kind == FS_INPUT_GCC_FAT || kind == FS_INPUT_GCC_SLIM)
    linker.why_no_bitcode = FS_SKIP_GCC_LTO;
  if (kind == FS_INPUT_GCC_SLIM)
    fs_say(&sink, FS_ERROR,
           "%s is an LTO object of GCC, which LLVM cannot read; compile it with clang -flto, or "
           "with gcc -ffat-lto-objects",
           fs_input_name(input));
  fs_input_free(input);
  return kind == FS_INPUT_GCC_SLIM ? LDPS_ERR : LDPS_OK;
}

/* --- all_symbols_read --- */

static bool fetch_verdicts(size_t *symbol_count, size_t *input_count) {
  for (struct claim *claim = linker.claims; claim; claim = claim->next) {
    enum ld_plugin_status status =
        linker.get_symbols(claim->handle, (int)claim->count, claim->declared);
    if (status == LDPS_NO_SYMS)
      continue;
    if (!succeeded(status, "resolve the symbols of", fs_input_name(claim->input)))
      return false;
    claim->linked = true;
    *symbol_count += claim->count;
    ++*input_count;
  }
  return true;
}

/* The resolutions of all linked inputs, end to end. */
static struct fs_resolution *resolve(size_t symbol_count) {
  struct fs_resolution *resolutions = allocate(symbol_count, sizeof *resolutions);
  struct fs_mention *mentions = allocate(symbol_count, sizeof *mentions);
  size_t next = 0;
  for (const struct claim *claim = linker.claims; claim; claim = claim->next)
    for (size_t i = 0; claim->linked && i < claim->count; i++, next++)
      mentions[next] =
          (struct fs_mention){claim->symbols[i], claim->declared[i].resolution, &resolutions[next]};
  fs_resolve(mentions, symbol_count, &linker.renames, linker.settings.output_kind);
  free(mentions);
  return resolutions;
}

static bool add_inputs(struct fs_lto *lto, size_t symbol_count) {
  struct fs_resolution *resolutions = resolve(symbol_count), *next = resolutions;
  bool good = true;
  for (const struct claim *claim = linker.claims; good && claim; claim = claim->next)
    if (claim->linked) {
      good = fs_lto_add(lto, claim->input, next);
      next += claim->count;
    }
  free(resolutions);
  return good;
}

static enum fs_shape choose_shape(const struct fs_options *options) {
  struct fs_arena arena = {0};
  fs_vec(struct fs_input *) inputs = {0};
  fs_vec(struct fs_linked_file) files = {0};
  int64_t total = -1;
  for (const struct claim *claim = linker.claims; claim; claim = claim->next) {
    if (!claim->linked)
      continue;
    fs_push(&arena, inputs, claim->input);
    fs_push(&arena, files, fs_input_file(claim->input));
    int64_t own = fs_input_thin_instructions(claim->input, options->thin == FS_THIN_AUTO);
    if (own >= 0)
      total = own + (total < 0 ? 0 : total);
  }
  fs_warn_of_untrained(files.at, files.count, options, &sink);
  /* The search for a conflict reads every module, so it is made only before a merge. */
  bool merging = total >= 0 && !fs_settings_split(&linker.settings, options, total);
  const char *conflict = merging ? fs_find_merge_conflict(&arena, inputs.at, inputs.count) : NULL;
  enum fs_shape shape = fs_settings_shape(&linker.settings, options, total, conflict, &sink);
  fs_arena_free(&arena);
  return shape;
}

static bool deliver(unsigned index, const char *bytes, size_t size) {
  const char *path = fs_object_write(&linker.settings, index, bytes, size, &sink);
  return path &&
         (linker.settings.emit_assembly || succeeded(linker.add_input_file(path), "add", path));
}

static enum ld_plugin_status all_symbols_read(void) {
  const struct fs_settings *settings = &linker.settings;
  size_t symbol_count = 0, input_count = 0;
  if (!fetch_verdicts(&symbol_count, &input_count))
    return LDPS_ERR;
  if (input_count == 0) {
    fs_session_skip(linker.why_no_bitcode, &sink);
    return LDPS_OK;
  }

  bool instead_of_link = settings->emit_bitcode || settings->emit_assembly || settings->no_output;
  const struct fs_options *options = fs_session_options(&sink);
  struct fs_lto *lto = fs_lto_new(settings, options, choose_shape(options), &sink);
  bool good = lto && add_inputs(lto, symbol_count) && fs_lto_compile(lto, deliver);
  fs_lto_free(lto);
  /* mold has mapped the objects by now, and never calls cleanup when its link fails. */
  if (linker.is_mold)
    fs_objects_remove_temporary();
  if (good && instead_of_link)
    exit(EXIT_SUCCESS); /* the protocol has no way to say that the work is done */
  if (good && settings->library_path)
    good = succeeded(linker.set_library_path(settings->library_path), "search",
                     settings->library_path);
  return good ? LDPS_OK : LDPS_ERR;
}

static enum ld_plugin_status cleanup(void) {
  fs_objects_remove_temporary();
  while (linker.claims) {
    struct claim *claim = linker.claims;
    linker.claims = claim->next;
    fs_input_free(claim->input);
    free(claim->symbols);
    free(claim->declared);
    free(claim);
  }
  return LDPS_OK;
}

/* --- onload --- */

/* The values of `-NAME=VALUE` and `-NAME VALUE`, with one dash or two. */
static struct fs_operands operands_of(const char *name, const char *const *arguments,
                                      size_t count) {
  struct fs_operands operands = {allocate(count, sizeof *operands.items), 0};
  size_t length = strlen(name);
  for (size_t i = 1; i < count; i++) {
    const char *option = arguments[i] + (strncmp(arguments[i], "--", 2) == 0);
    if (strncmp(option, name, length) != 0)
      continue;
    if (option[length] == '=')
      operands.items[operands.count++] = option + length + 1;
    else if (!option[length] && i + 1 < count)
      operands.items[operands.count++] = arguments[++i];
  }
  return operands;
}

static bool read_command_line(void) {
  const char *const *arguments = fs_command_line(&sink);
  if (!arguments)
    return false;
  size_t count = 0;
  for (; arguments[count]; count++)
    if (strcmp(basename(arguments[count]), "LLVMgold.so") == 0)
      linker.why_no_bitcode = FS_SKIP_LLVMGOLD;
  linker.settings.traits = fs_traits_of(arguments);
  linker.renames.wraps = operands_of("-wrap", arguments, count);
  linker.renames.defsyms = operands_of("-defsym", arguments, count);
  return true;
}

static bool read_options(const struct ld_plugin_tv *vector, size_t length) {
  struct fs_options *options = fs_session_options(&sink);
  const char **llvm_words = allocate(length, sizeof *llvm_words);
  size_t llvm_count = 0;
  bool good = options != NULL;
  for (size_t i = 0; good && i < length; i++) {
    if (vector[i].tv_tag != LDPT_OPTION)
      continue;
    const char *word = vector[i].tv_u.tv_string;
    if (*word == '-')
      llvm_words[llvm_count++] = word;
    else
      good = fs_settings_take(&linker.settings, options, word, &sink);
  }
  good = good && fs_spares_inputs(&linker.settings, options, &sink) &&
         fs_lto_set_llvm_options(llvm_words, llvm_count, &sink);
  free((void *)llvm_words);
  return good;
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
  size_t length = 0;
  for (; vector[length].tv_tag != LDPT_NULL; length++)
    take_entry(&vector[length]);
  fs_session_set_output(linker.settings.output);
  fs_lto_start(&sink, remark);
  return read_command_line() && read_options(vector, length) ? LDPS_OK : LDPS_ERR;
}
