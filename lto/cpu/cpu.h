/* Clones for newer CPUs: which code may have one, what it gains, and how a guard tests for it. */
#ifndef FUNCSPEC_CPU_CPU_H
#define FUNCSPEC_CPU_CPU_H

#include "lto/heat/frequency.h"

#include <stdbool.h>
#include <stdint.h>

/* ---- targets.c ----
 * The CPUs that code can be cloned for, and the functions that may be compiled for them. A clone
 * keeps its original's target and tuning, and gains the CPU's features. */

enum fs_architecture { FS_NO_CPUS, FS_X86_64, FS_AARCH64 };

enum { FS_BASELINE_VECTOR_BYTES = 16 };

/* FS_NO_CPUS for any other, and for a system other than Linux. */
enum fs_architecture fs_architecture_of(LLVMModuleRef module);
enum fs_architecture fs_architecture_for(enum fs_cpu cpu);
/* Of a set with a bit for each enum fs_cpu, those that can run the module. */
unsigned fs_cpus_of(LLVMModuleRef module, unsigned set);

/* One feature that a function has if it was built for the CPU already. */
const char *fs_hallmark_of(enum fs_cpu cpu);
/* Whether the function's flags or attributes rule the CPU out: it is freestanding, is built without
 * vector registers, or turns one of the CPU's features off. */
bool fs_forbids_cpu(LLVMValueRef function, enum fs_cpu cpu);
/* The function's features and the CPU's, in LLVM's syntax. Unless `fusing`, the fused multiply-add
 * is not added, where the CPU's other features can be had without it. */
const char *fs_features_for(struct fs_arena *arena, LLVMValueRef function, enum fs_cpu cpu,
                            bool fusing);

/* ---- rules.c ----
 * What code means the same when it is compiled for another CPU. docs/cpu.md says why. */

/* Whether the body's clone may use the fused multiply-add instruction. It may if it calls fma(),
 * which rounds once on every CPU, unless the instruction could change another of its results. */
bool fs_may_gain_fma(const struct fs_body *body);
/* Judges the live code of a walk: that of an original, or of a clone before it is optimized. */
enum fs_reason fs_judge_for_cpu(const struct fs_walk *walk, enum fs_cpu cpu);
/* Judges how a clone is called, and how it calls. */
enum fs_reason fs_judge_cpu_calls(const struct fs_body *clone);

/* ---- survey.c ----
 * Which functions a CPU could speed up, and which lead to them. Only those are asked for on a CPU,
 * so that the fact does not double every request in the program. */

struct fs_cpus {
  struct fs_program *program;
  unsigned wanted;       /* a bit for each enum fs_cpu that this link may clone for */
  LLVMValueRef baseline; /* a function with the target that most of the program has */
  bool *has_fma;         /* by unit: its clones may have the fused multiply-add */

  /* Only gain.c uses these. */
  struct fs_block_costs *(*block_costs)[FS_CPU_COUNT]; /* by unit; null until they are needed */
  struct fs_map widened; /* the specs that gain by wider vectors, as a set */
};

struct fs_cpus *fs_open_cpus(struct fs_program *program);
/* Whether the body has a deferred loop, or an operation that some CPU has an instruction for. */
bool fs_has_cpu_work(const struct fs_cpus *cpus, const struct fs_body *body);
/* The cost of such code per entry, in the target's units. `frequency` is by block. */
double fs_cpu_work(const struct fs_cpus *cpus, const struct fs_body *body, const double *frequency);
/* Marks the functions that want a CPU, once heat is known. `run_cycles` is the estimate of a whole
 * run. */
void fs_survey_cpus(struct fs_cpus *cpus, const struct fs_heat *heat, double run_cycles);

bool fs_has_own_target(const struct fs_cpus *cpus, LLVMValueRef function, enum fs_cpu cpu);
/* In the target's units: what the CPU saves if the node is a call or a long sequence without it. */
unsigned fs_cost_saved_by(const struct fs_cpus *cpus, const struct fs_body *body, fs_id id,
                          enum fs_cpu cpu);

#define fs_each_cpu(cpu, cpus)                                                                     \
  for (enum fs_cpu cpu = 0; (cpu) < FS_CPU_COUNT; (cpu)++)                                         \
    if ((cpus)->wanted >> (cpu) & 1)

/* ---- gain.c ----
 * What a CPU saves in a spec. LLVM's vectorizers are tried on the function for the baseline and for
 * the CPU, and the loops and blocks that they make are priced by the target's costs. Only a clear
 * gain counts, and none where a loop is short or waits for memory. */

/* The newest CPU that a binding names, or FS_CPU_COUNT. */
enum fs_cpu fs_cpu_in(const struct fs_program *program, fs_binding binding);
/* Adds what the spec's CPU saves and costs to its estimate. */
void fs_price_cpu(struct fs_cpus *cpus, const struct fs_walk *walk, struct fs_weights weights,
                  struct fs_spec *spec);
/* Gives a spec's clone its CPU's features. */
void fs_retarget(const struct fs_cpus *cpus, const struct fs_spec *spec, LLVMValueRef clone,
                 bool fma);

/* ---- detector.c ----
 * What a guard asks of the CPU is one bit of a byte, which a constructor sets. Until then it
 * names no CPU, so code that runs earlier, such as an ifunc resolver, takes the baseline. */

/* The name of that byte, which has a bit for each enum fs_cpu. */
#define FS_CPU_BYTE "funcspec.cpus"

/* Defines the byte and its constructor, if the module uses the byte. Returns whether it does. */
bool fs_add_detector(LLVMModuleRef module);
/* A new module with only the detector, to be measured. It is hardened like the function `host`. */
LLVMModuleRef fs_detector_for(LLVMValueRef host);
/* The bytes that the detector may add to a program, beyond the code of fs_detector_for's module. */
int64_t fs_detector_extra_bytes(LLVMModuleRef module);

/* ---- loop_bits.c ----
 * Some floating-point results depend on how a loop is vectorized or unrolled. A function with such
 * a loop is not deferred: it goes through LLVM's passes when stock's does, and so gets stock's
 * bits. */

bool fs_loop_passes_choose_bits(LLVMValueRef function);
/* Whether a floating-point result could change if the function were inlined with other arguments. A
 * deferred function is smaller, and so is inlined in more places. */
bool fs_inlining_chooses_bits(LLVMValueRef function);

#endif
