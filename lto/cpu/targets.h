/* The CPUs that code can be cloned for, and the functions that may be compiled for them. A clone
 * keeps its original's target and tuning, and gains the CPU's features. */
#ifndef FUNCSPEC_CPU_TARGETS_H
#define FUNCSPEC_CPU_TARGETS_H

#include "lto/ir/values.h"
#include "lto/options.h"

enum fs_architecture { FS_NO_CPUS, FS_X86_64, FS_AARCH64 };

enum { FS_BASELINE_VECTOR_BYTES = 16 };

/* FS_NO_CPUS for any other, and for a system other than Linux. */
enum fs_architecture fs_architecture_of(LLVMModuleRef module);
enum fs_architecture fs_architecture_for(enum fs_cpu cpu);
/* Of a set with a bit for each enum fs_cpu, those that can run the module. */
unsigned fs_cpus_of(LLVMModuleRef module, unsigned set);

/* The function's string attribute of that name, or "". */
const char *fs_setting_of(LLVMValueRef function, const char *name);
/* One feature that a function has if it was built for the CPU already. */
const char *fs_hallmark_of(enum fs_cpu cpu);
/* Whether the function's flags or attributes rule the CPU out: it is freestanding, is built without
 * vector registers, or turns one of the CPU's features off. */
bool fs_forbids_cpu(LLVMValueRef function, enum fs_cpu cpu);
/* The function's features and the CPU's, in LLVM's syntax. Unless `fusing`, the fused multiply-add
 * is not added, where the CPU's other features can be had without it. */
const char *fs_features_for(struct fs_arena *arena, LLVMValueRef function, enum fs_cpu cpu,
                            bool fusing);

#endif
