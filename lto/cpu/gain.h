/* What a CPU saves in a spec. LLVM's vectorizers are tried on the function for the baseline and for
 * the CPU, and the loops and blocks that they make are priced by the target's costs. Only a clear
 * gain counts, and none where a loop is short or waits for memory. */
#ifndef FUNCSPEC_CPU_GAIN_H
#define FUNCSPEC_CPU_GAIN_H

#include "lto/cpu/survey.h"

/* The newest CPU that a binding names, or FS_CPU_COUNT. */
enum fs_cpu fs_cpu_in(const struct fs_program *program, fs_binding binding);
/* Adds what the spec's CPU saves and costs to its estimate. */
void fs_price_cpu(struct fs_cpus *cpus, const struct fs_walk *walk, struct fs_weights weights,
                  struct fs_spec *spec);
/* Gives a spec's clone its CPU's features. */
void fs_retarget(const struct fs_cpus *cpus, const struct fs_spec *spec, LLVMValueRef clone,
                 bool fma);

#endif
