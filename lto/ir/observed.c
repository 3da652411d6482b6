/* clang's -fprofile-use leaves entry counts and branch weights in the bitcode. */
#include "lto/ir/observed.h"

bool fs_is_observing(const struct fs_program *program) {
  return program->options->profile_generate || program->options->profile_use;
}

bool fs_observe_entries(const struct fs_body *body, double *entries) {
  return fs_llvm_entry_count(body->function, entries);
}

bool fs_observe_branches(struct fs_body *body) {
  double entries;
  return fs_llvm_entry_count(body->function, &entries) && entries > 0;
}
