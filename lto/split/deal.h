/* Which partition of a finished module gets each function. They are dealt out in runs that keep
 * their order, and the first partition has all that cannot move. */
#ifndef FUNCSPEC_SPLIT_DEAL_H
#define FUNCSPEC_SPLIT_DEAL_H

#include "lto/core/base.h"

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fs_deal {
  unsigned count; /* of partitions; it does not depend on the threads, so neither does the output */
  unsigned *homes;      /* the partition of each function of the module, in order */
  const char *assembly; /* the module's assembly that every partition but the first must repeat */
};

struct fs_deal fs_deal_functions(struct fs_arena *arena, LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
