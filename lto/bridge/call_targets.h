/* The targets of indirect calls, as clang's -fprofile-use records them in the bitcode. */
#ifndef FUNCSPEC_BRIDGE_CALL_TARGETS_H
#define FUNCSPEC_BRIDGE_CALL_TARGETS_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fs_call_targets;
struct fs_call_targets *fs_call_targets_open(LLVMModuleRef module);
void fs_call_targets_close(struct fs_call_targets *names);

struct fs_call_target {
  LLVMValueRef function;
  double share; /* of the call's runs */
};
/* Lists up to `most` of the call's recorded targets that the module has, and returns how many. */
unsigned fs_call_targets_of(struct fs_call_targets *names, LLVMValueRef call,
                            struct fs_call_target *targets, unsigned most);

#ifdef __cplusplus
}
#endif
#endif
