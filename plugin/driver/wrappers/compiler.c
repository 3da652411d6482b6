/* funcspec-cc, funcspec-c++ and funcspec-fc: the compiler of the plugin's own LLVM, with -flto and
 * ld.funcspec. They stand in for `cc` in builds that know nothing of us, so whatever they add must
 * be harmless to a call that only compiles, preprocesses or asks for a version. */
#include "plugin/driver/support/process.h"
#include "plugin/driver/support/response.h"
#include "plugin/driver/wrappers/training.h"

#include <string.h>

#define USE_OUR_LINKER "-fuse-ld=funcspec"

/* A linker that the build asks for is still used, but behind ld.funcspec. The choice goes in the
 * environment because any -Wl argument turns `cc -v` into a link. */
static const char *redirect_linker(const char *argument, const char *linker) {
  static const char *const known[] = {"gold", "bfd", "lld", "mold"};
  const char *name = fs_base_name(linker);
  if (fs_after(name, "ld."))
    name += strlen("ld.");
  for (size_t i = 0; i < FS_COUNT(known); i++) {
    const char *version = fs_after(name, known[i]);
    if (version && (!*version || *version == '-')) {
      fs_append_options(fs_sprintf("linker=%s", known[i]));
      return USE_OUR_LINKER;
    }
  }
  if (!*name || fs_equal(name, "ld"))
    return USE_OUR_LINKER;
  if (!fs_equal(name, "funcspec"))
    fs_warn("'%s' links without the plugin; use gold, bfd, lld or mold", argument);
  return argument;
}

static const char *translate(const char *argument) {
  const char *value;
  if ((value = fs_after(argument, "-fuse-ld=")) || (value = fs_after(argument, "--ld-path=")))
    return redirect_linker(argument, value);
  /* GCC's count of LTO jobs, which clang refuses. */
  if ((value = fs_after(argument, "-flto=")) && *value && !value[strspn(value, "0123456789")])
    return "-flto";
  return argument;
}

static bool has(const struct fs_strings *arguments, const char *flag) {
  for (size_t i = 0; i < arguments->count; i++)
    if (fs_equal(arguments->items[i], flag) &&
        !(i && fs_equal(arguments->items[i - 1], "-Xlinker")))
      return true;
  return false;
}

/* An unused flag is a warning, and so an error under -Werror. clang can be told to overlook ours;
 * flang gets only those that it will use. */
static void add_our_flags(struct fs_strings *command, const struct fs_strings *arguments) {
  if (!fs_equal(FUNCSPEC_COMPILER, FS_FLANG))
    fs_append_all(command, FS_LIST("--start-no-unused-arguments", "-flto", USE_OUR_LINKER,
                                   "--end-no-unused-arguments"));
  else if (!has(arguments, "-E") && !has(arguments, "-fsyntax-only"))
    fs_append_all(command, FS_LIST("-flto", has(arguments, "-c") ? NULL : USE_OUR_LINKER));
}

int main(int argc, char **argv) {
  struct fs_strings arguments = {0}, command = {0};
  bool packed = argc > 1 && fs_response_expand((const char *const *)argv + 1, &arguments);
  fs_append(&command, fs_llvm_tool(FUNCSPEC_COMPILER));

  /* Ours come first, so that the build's -fno-lto or -flto=thin wins. */
  bool internal = argc > 1 && (fs_after(argv[1], "-cc1") || fs_equal(argv[1], "-fc1"));
  bool wants_assembly = has(&arguments, "-S"); /* with -flto it would get LLVM's IR */
  if (!internal && !wants_assembly)
    add_our_flags(&command, &arguments);
  for (size_t i = 0; i < arguments.count; i++)
    fs_append(&command, translate(arguments.items[i]));
  fs_add_training_flags(&command);

  /* Searched before PATH and /usr/bin, which may hold another copy of ld.funcspec, or none. */
  fs_prepend_path("COMPILER_PATH", fs_installed("bin"));
  fs_exec(packed ? fs_response_pack(command.items) : command.items);
}
