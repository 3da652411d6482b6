#include "lto/funcspec.h"

bool fs_run(LLVMModuleRef module, const struct fs_host *host, struct fs_outcome *outcome) {
  (void)module;
  (void)host;
  *outcome = (struct fs_outcome){0};
  return true;
}
