/* `funcspec inspect`: says what each input of a link is, and so whether the plugin can see into
 * it.  */
#include "plugin/bridge/bridge.h"
#include "plugin/command/commands.h"
#include "plugin/viewer/view.h"

struct inspection {
  const char *path;
  bool list_symbols, failed;
  size_t objects, opaque;
};

static const char *kind_of(const struct fs_object *object) {
  return object->fat            ? "fat (LLVM bitcode and machine code)"
         : object->thin         ? "thin LTO bitcode"
         : object->bitcode      ? "full LTO bitcode"
         : object->has_gcc_lto  ? "GCC's LTO"
         : object->linked       ? "native, already linked"
         : object->has_llvm_lto ? "native, edited since its bitcode was written"
                                : "native";
}

static void print_symbols(const struct fs_object *object, bool list) {
  const struct fs_global *end = object->globals + object->global_count;
  size_t defined = 0;
  for (const struct fs_global *global = object->globals; global < end; global++)
    defined += global->defined;
  printf(", %zu defined and %zu undefined symbols", defined, object->global_count - defined);
  for (const struct fs_global *global = object->globals; list && global < end; global++)
    printf("\n  %-9s %s",
           !global->defined ? "undefined"
           : global->weak   ? "weak"
                            : "defined",
           fs_printable(fs_demangle(global->name)));
}

static void inspect_object(void *context, const struct fs_object *object) {
  struct inspection *inspection = context;
  const char *name = fs_printable(
      object->member ? fs_sprintf("%s(%s)", inspection->path, object->member) : inspection->path);
  inspection->objects++;
  if (object->error) {
    fs_error("%s: %s%s", name,
             object->bitcode ? "bitcode that is damaged, or newer than LLVM " FUNCSPEC_LLVM_MAJOR
                               ": "
                             : "",
             fs_printable(object->error));
    inspection->failed = true;
    return;
  }
  inspection->opaque += !object->bitcode && !object->linked;
  printf("%s: %s, %s", name, kind_of(object), fs_printable(object->target));
  if (!object->has_gcc_lto) /* GCC keeps the real symbols in a format of its own */
    print_symbols(object, inspection->list_symbols);
  putchar('\n');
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
    fs_each_object(argv[i], inspect_object, &inspection);
    if (inspection.objects == before)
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
