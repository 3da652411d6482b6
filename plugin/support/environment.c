#include "plugin/support/environment.h"

#include "plugin/support/process.h"
#include "plugin/support/run_log.h"
#include "plugin/support/support.h"

#include <stdlib.h>

void fs_enter_build_environment(const char *log) {
  const char *shims = fs_installed(FS_SHIMS);
  if (!fs_is_directory(shims))
    fs_die("cannot find '%s'; install funcspec-lto again", shims);
  fs_prepend_path("PATH", shims);
  /* A clang that is called by its full path looks here for its linker before anywhere else. */
  fs_prepend_path("COMPILER_PATH", shims);
  /* Bare names, since make would split a path at its spaces. */
  setenv("CC", "clang-funcspec", 1);
  setenv("CXX", "clang++-funcspec", 1);
  if (fs_find_program(fs_llvm_tool(FS_FLANG))) {
    setenv("FC", "flang-funcspec", 1);
    setenv("F77", "flang-funcspec", 1);
  }
  /* Left to itself, libtool finds these by their full paths, and splits those too. */
  setenv("LD", "ld", 0);
  setenv("NM", "nm", 0);
  setenv(FS_BUILD_ROOT, fs_absolute("."), 0);
  fs_write_file(log, "");
  setenv(FS_RUN_LOG, log, 1);
}
