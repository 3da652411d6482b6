/* Which functions a CPU could speed up, and which lead to them. Only those are asked for on a CPU,
 * so that the fact does not double every request in the program. */
#ifndef FUNCSPEC_CPU_SURVEY_H
#define FUNCSPEC_CPU_SURVEY_H

#include "lto/heat/frequency.h"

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

#endif
