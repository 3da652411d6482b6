#include "lto/cpu/cpu.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/trial/compile.h"
#include "lto/bridge/vectors.h"
#include "lto/cpu/tuning.h"
#include "lto/hints/demand.h"
#include "lto/legal/legal.h"

#include <string.h>

static const char *target_of(struct fs_arena *arena, LLVMValueRef function) {
  return fs_format(arena, "%s %s", fs_setting_of(function, "target-cpu"),
                   fs_setting_of(function, "target-features"));
}

/* The bitcode does not tell a `target` attribute from a flag, so the commonest target counts as the
 * program's; and of two as common, the one that asks for less. */
static LLVMValueRef find_baseline(const struct fs_program *program) {
  fs_scratch(scratch);
  struct fs_table targets = {0};
  double *scores = fs_new(&scratch, double, program->bodies.count), best = 0;
  LLVMValueRef baseline = NULL;
  fs_each (body, program->bodies) {
    const char *target = target_of(&scratch, (*body)->function);
    double *score = &scores[fs_intern(&scratch, &targets, target, strlen(target))];
    *score += *score > 0 ? 1 : 1 + 1 / (1 + (double)strlen(target));
    baseline = *score > best ? (*body)->function : baseline;
    best = fs_max(best, *score);
  }
  return baseline;
}

/* By an option of the link, or by compiling with deferral. Unasked, the search for CPU clones slows
 * the link, and on most programs finds nothing that pays. */
static bool are_cpus_asked_for(const struct fs_program *program) {
  if (program->options->names_cpus || program->options->defer == FS_DEFER_ON)
    return true;
  fs_each (body, program->bodies)
    if (fs_llvm_is_deferred((*body)->function))
      return true;
  return false;
}

struct fs_cpus *fs_open_cpus(struct fs_program *program) {
  struct fs_arena *arena = &program->arena;
  struct fs_cpus *cpus = fs_new(arena, struct fs_cpus, 1);
  cpus->program = program;
  /* Without a C library, nothing may run the detector. */
  if (!program->link->traits.lacks_libc && are_cpus_asked_for(program))
    cpus->wanted = fs_cpus_of(program->module, program->options->cpus);
  if (cpus->wanted) {
    cpus->baseline = find_baseline(program);
    cpus->has_fma = fs_new(arena, bool, program->bodies.count);
    fs_each (body, program->bodies)
      cpus->has_fma[(*body)->unit] = fs_may_gain_fma(*body);
    cpus->block_costs = fs_alloc(arena, program->bodies.count * sizeof *cpus->block_costs);
  }
  return cpus;
}

bool fs_has_own_target(const struct fs_cpus *cpus, LLVMValueRef function, enum fs_cpu cpu) {
  fs_each_word (name, "target-cpu", "target-features")
    if (strcmp(fs_setting_of(function, name), fs_setting_of(cpus->baseline, name)) != 0)
      return true;
  return fs_forbids_cpu(function, cpu);
}

unsigned fs_cost_saved_by(const struct fs_cpus *cpus, const struct fs_body *body, fs_id id,
                          enum fs_cpu cpu) {
  const struct fs_node *node = &body->nodes[id];
  if (node->opcode != LLVMCall || node->writes || !LLVMIsAIntrinsicInst(node->value) ||
      !fs_holds_only_numbers(LLVMTypeOf(node->value)))
    return 0;
  struct fs_llvm *llvm = cpus->program->llvm;
  fs_scratch(scratch);
  unsigned before =
      fs_llvm_cost_with(llvm, node->value, fs_setting_of(body->function, "target-features"));
  unsigned after = before <= FS_CPU_LEAST_SAVED_COST
                       ? before
                       : fs_llvm_cost_with(llvm, node->value,
                                           fs_features_for(&scratch, body->function, cpu,
                                                           cpus->has_fma[body->unit]));
  return before >= after + FS_CPU_LEAST_SAVED_COST ? before - after : 0;
}

static unsigned most_cost_saved(const struct fs_cpus *cpus, const struct fs_body *body, fs_id id) {
  unsigned most = 0;
  fs_each_cpu (cpu, cpus) {
    unsigned saved = fs_cost_saved_by(cpus, body, id, cpu);
    most = fs_max(most, saved);
  }
  return most;
}

static bool may_clone(const struct fs_cpus *cpus, const struct fs_body *body) {
  return cpus->wanted && fs_may_hold_guard(body);
}

bool fs_has_cpu_work(const struct fs_cpus *cpus, const struct fs_body *body) {
  if (!may_clone(cpus, body))
    return false;
  if (fs_llvm_is_deferred(body->function))
    return true;
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    if (most_cost_saved(cpus, body, id))
      return true;
  return false;
}

static bool is_deferred_loop(const struct fs_body *body, fs_id header) {
  fs_each_predecessor (from, body, header)
    if (fs_llvm_loop_has(fs_terminator(body, from)->value, FS_LLVM_DEFERRED) &&
        fs_in_loop(body, from, header))
      return true;
  return false;
}

double fs_cpu_work(const struct fs_cpus *cpus, const struct fs_body *body,
                   const double *frequency) {
  double cost = 0;
  if (!may_clone(cpus, body))
    return 0;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    fs_id block = body->nodes[id].block, header = body->blocks[block].loop;
    bool deferred = header != FS_NONE && is_deferred_loop(body, header);
    cost += frequency[block] *
            (most_cost_saved(cpus, body, id) + (deferred ? body->nodes[id].size_cost : 0));
  }
  return cost;
}

/* The cycles of a run that a CPU could do anything about in the body. */
static double cycles_to_win(const struct fs_cpus *cpus, const struct fs_body *body,
                            const double *frequency) {
  return fs_body_unit(body)->heat * fs_cpu_work(cpus, body, frequency) * FS_CYCLES_PER_COST;
}

/* A recursion does most of its work at its deepest levels, where its loops are shortest. Guessed
 * heat puts the work at the top, in long loops, and so overrates wider vectors. A guard there would
 * also take the calls away from clones on constants. */
static bool is_guessed_recursion(const struct fs_body *body) {
  const struct fs_graph *graph = &body->program->graph;
  if (body->program->options->stress || fs_body_unit(body)->counted)
    return false;
  fs_each (call, body->calls)
    if (fs_spec(graph, call->request)->unit == body->unit)
      return true;
  return false;
}

/* A function that was built for the CPU already has nothing to gain. */
static void want_cpus(const struct fs_cpus *cpus, struct fs_body *body) {
  fs_each_cpu (cpu, cpus)
    if (!fs_llvm_has_feature(cpus->program->llvm, body->function, fs_hallmark_of(cpu)))
      fs_want(body, (struct fs_slot){FS_CPU, FS_NONE, cpu}, FS_STRONG);
}

void fs_survey_cpus(struct fs_cpus *cpus, const struct fs_heat *heat, double run_cycles) {
  struct fs_program *program = cpus->program;
  /* By unit: 0, or 1 more than the calls that lead from it to a function that gains. */
  uint8_t *distance = fs_new(&program->arena, uint8_t, program->bodies.count);
  fs_each (body, program->bodies) {
    const double *frequency = heat->bodies[(*body)->unit].frequency;
    distance[(*body)->unit] = frequency && !is_guessed_recursion(*body) &&
                              (program->options->stress ? fs_has_cpu_work(cpus, *body)
                                                        : cycles_to_win(cpus, *body, frequency) >
                                                              FS_CPU_LEAST_RUN_SHARE * run_cycles);
  }
  for (uint8_t hops = 1; cpus->wanted && hops <= FS_CPU_MOST_HOPS; hops++)
    fs_each (body, program->bodies)
      fs_each (call, (*body)->calls)
        if (!distance[(*body)->unit] &&
            distance[fs_spec(&program->graph, call->request)->unit] == hops &&
            may_clone(cpus, *body) && !is_guessed_recursion(*body))
          distance[(*body)->unit] = hops + 1;
  fs_each (body, program->bodies)
    if (distance[(*body)->unit])
      want_cpus(cpus, *body);
}
