/* What code may be compiled for another CPU and still mean the same. docs/cpu.md has the argument.
 */
#ifndef FUNCSPEC_CPU_RULES_H
#define FUNCSPEC_CPU_RULES_H

#include "lto/prove/walk.h"

/* Whether the body's clone may use the fused multiply-add instruction. It may if it calls fma(),
 * which rounds once on every CPU, unless the instruction could change another of its results. */
bool fs_may_gain_fma(const struct fs_body *body);
/* Judges the live code of a walk: that of an original, or of a clone before it is optimized. */
enum fs_reason fs_judge_for_cpu(const struct fs_walk *walk, enum fs_cpu cpu);
/* Judges how a clone is called, and how it calls. */
enum fs_reason fs_judge_cpu_calls(const struct fs_body *clone);

#endif
