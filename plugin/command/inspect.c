/* `funcspec inspect`: says what each input of a link is, and so whether the plugin can see into
 * it. Bitcode is read through LLVM's LTO C API, as a linker would read it. */
#include "plugin/bridge/llvm_bridge.h"
#include "plugin/command/commands.h"
#include "plugin/support/support.h"
#include "plugin/viewer/names.h"

#include <llvm-c/lto.h>
#include <stdlib.h>
#include <string.h>

struct object {
  const char *kind, *target;
  bool linked, gcc_lto, stale_bitcode;
  size_t defined, undefined;
  struct fs_strings symbols; /* one line each */
};

struct inspection {
  const char *path;
  bool list_symbols, failed;
  size_t objects, opaque;
};

static void note_header(void *context, const char *architecture, bool relocatable) {
  struct object *object = context;
  object->target = fs_sprintf("%s", architecture);
  object->linked = !relocatable;
}

static void note_section(void *context, const char *name, uint64_t size_bytes, bool executable) {
  (void)size_bytes, (void)executable;
  ((struct object *)context)->gcc_lto |= fs_after(name, ".gnu.lto_") != NULL;
  ((struct object *)context)->stale_bitcode |= fs_equal(name, ".llvm.lto");
}

static void note_global(void *context, const char *name, bool defined, bool weak) {
  struct object *object = context;
  ++*(defined ? &object->defined : &object->undefined);
  const char *state = !defined ? "undefined" : weak ? "weak" : "defined";
  fs_append(&object->symbols, fs_sprintf("%-9s %s", state, fs_printable(fs_demangle(name))));
}

/* Each reader returns an error message, or null. */

static const char *read_bitcode(struct fs_bytes bytes, struct object *object) {
  lto_module_t module = lto_module_create_in_local_context(bytes.data, bytes.size, "");
  if (!module)
    return fs_sprintf("bitcode that is damaged, or newer than LLVM " FUNCSPEC_LLVM_MAJOR ": %s",
                      lto_get_error_message());
  object->kind = !fs_is_bitcode(bytes)           ? "fat (LLVM bitcode and machine code)"
                 : lto_module_is_thinlto(module) ? "thin LTO bitcode"
                                                 : "full LTO bitcode";
  object->target = fs_printable(lto_module_get_target_triple(module));
  for (unsigned i = 0; i < lto_module_get_num_symbols(module); i++) {
    unsigned attributes = lto_module_get_symbol_attribute(module, i);
    unsigned definition = attributes & LTO_SYMBOL_DEFINITION_MASK;
    if ((attributes & LTO_SYMBOL_SCOPE_MASK) != LTO_SYMBOL_SCOPE_INTERNAL)
      note_global(object, lto_module_get_symbol_name(module, i),
                  definition != LTO_SYMBOL_DEFINITION_UNDEFINED &&
                      definition != LTO_SYMBOL_DEFINITION_WEAKUNDEF,
                  definition == LTO_SYMBOL_DEFINITION_WEAK);
  }
  lto_module_dispose(module);
  return NULL;
}

static const char *read_native(struct fs_bytes bytes, struct object *object) {
  char *error = fs_read_native(
      bytes, &(struct fs_native_visitor){note_header, note_section, note_global, object});
  object->kind = object->gcc_lto         ? "GCC's LTO"
                 : object->linked        ? "native, already linked"
                 : object->stale_bitcode ? "native, edited since its bitcode was written"
                                         : "native";
  return error ? fs_keep(error) : NULL;
}

static void refuse(struct inspection *inspection, const char *name, const char *error) {
  fs_error("%s: %s", fs_printable(name), fs_printable(error));
  inspection->failed = true;
}

static void inspect_object(void *context, const char *member, struct fs_bytes bytes) {
  struct inspection *inspection = context;
  const char *name = member ? fs_sprintf("%s(%s)", inspection->path, member) : inspection->path;
  struct object object = {0};
  bool bitcode = fs_is_bitcode(bytes) || fs_is_fat_object(bytes);
  const char *error = (bitcode ? read_bitcode : read_native)(bytes, &object);
  inspection->objects++;
  if (error) {
    refuse(inspection, name, error);
    return;
  }
  inspection->opaque += !bitcode && !object.linked;
  printf("%s: %s, %s", fs_printable(name), object.kind, object.target);
  /* GCC keeps the real symbols in a format of its own. */
  if (!object.gcc_lto)
    printf(", %zu defined and %zu undefined symbols", object.defined, object.undefined);
  putchar('\n');
  for (size_t i = 0; inspection->list_symbols && !object.gcc_lto && i < object.symbols.count; i++)
    printf("  %s\n", object.symbols.items[i]);
}

static int inspect(int argc, char **argv) {
  static const struct option flags[] = {{"symbols", no_argument, NULL, 's'}, {0}};
  struct inspection inspection = {0};
  while (fs_next_flag(argc, argv, ":s", flags) != -1)
    inspection.list_symbols = true;
  if (optind == argc)
    fs_usage_error("no file to inspect");
  for (int i = optind; i < argc; i++) {
    inspection.path = argv[i];
    size_t before = inspection.objects;
    char *error = fs_each_member(argv[i], inspect_object, &inspection);
    if (error)
      refuse(&inspection, argv[i], fs_keep(error));
    else if (inspection.objects == before)
      printf("%s: empty archive\n", fs_printable(argv[i]));
  }
  if (inspection.opaque)
    printf("The plugin cannot see into %zu of these; compile with funcspec-cc or clang -flto.\n",
           inspection.opaque);
  return inspection.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct fs_command fs_inspect_command = {
    "inspect", "[--symbols] FILE...", "Say what objects and archives hold",
    "Each object is full, thin or fat LLVM bitcode, which the plugin can specialize, or native\n"
    "code or GCC's LTO, which it cannot.\n"
    "\n"
    "  -s, --symbols  List the global symbols too\n",
    inspect};
