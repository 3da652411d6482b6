/* The `objcopy` of `funcspec run`. objcopy edits only the machine code of a fat object, so the
 * bitcode is then stale. A link finds that out for most edits (fat/fat.cpp). This runs the real
 * objcopy and has it leave the bitcode out, which is right for all. */
#include "plugin/support/process.h"

int main(int argc, char **argv) {
  const char *name = fs_base_name(argv[0]);
  const char *real = fs_find_shadowed(getenv("PATH"), name);
  if (!real)
    fs_die("cannot find %s; install binutils", name);
  struct fs_strings command = {0};
  fs_append(&command, real);
  if (argc > 1)
    fs_append(&command, "--remove-section=.llvm.lto");
  fs_append_all(&command, (const char *const *)argv + 1);
  fs_exec(command.items);
}
