/* Which partition of a finished module gets each function. They are dealt out in runs that keep
 * their order, and the first partition has all that cannot move. */
#ifndef FUNCSPEC_SPLIT_DEAL_H
#define FUNCSPEC_SPLIT_DEAL_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fs_deal {
  unsigned count;  /* the number of threads has no say, so the output is the same for any */
  unsigned *homes; /* for each function of the module, in order */
  char *assembly;  /* what every partition but the first needs of the module's */
};

struct fs_deal fs_deal_functions(LLVMModuleRef module);
void fs_deal_free(struct fs_deal *deal);

#ifdef __cplusplus
}
#endif
#endif
