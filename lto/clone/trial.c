#include "lto/clone/trial.h"

#include "lto/bridge/analysis.h"
#include "lto/bridge/clone.h"
#include "lto/bridge/edit.h"
#include "lto/bridge/trial/compile.h"
#include "lto/bridge/values.h"
#include "lto/bridge/vectors.h"
#include "lto/clone/measure.h"
#include "lto/clone/outline.h"
#include "lto/clone/twins.h"
#include "lto/core/tuning.h"
#include "lto/cpu/detector.h"
#include "lto/cpu/gain.h"
#include "lto/cpu/rules.h"
#include "lto/edit/emit_checks.h"
#include "lto/edit/floats.h"
#include "lto/edit/lookups.h"
#include "lto/edit/loops.h"
#include "lto/edit/signs.h"
#include "lto/guard/late_checks.h"
#include "lto/heat/frequency.h"
#include "lto/hints/demand.h"
#include "lto/hints/hints.h"
#include "lto/ir/cells.h"
#include "lto/ir/describe.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"
#include "lto/ir/source_names.h"
#include "lto/legal/attributes.h"
#include "lto/legal/calls.h"
#include "lto/legal/functions.h"
#include "lto/legal/inlining.h"
#include "lto/legal/promises.h"
#include "lto/profile/bypass.h"
#include "lto/propose/summarize.h"
#include "lto/prove/walk.h"
#include "lto/size/verify.h"

#include <inttypes.h>
#include <string.h>

struct trial {
  struct fs_program *program;
  struct fs_analysis *analysis;
  struct fs_call_graph *call_graph;
  struct fs_spec *spec;
  struct fs_clone *clone;
  enum fs_cpu cpu;       /* FS_CPU_COUNT for the baseline */
  struct fs_seeds seeds; /* in the clone's terms */
  struct fs_arena arena;
};

static void copy_function(struct trial *trial, const struct fs_body *original) {
  trial->clone->function = fs_llvm_clone(original->function);
  fs_each (seed, trial->seeds.list) {
    fs_id parameter = fs_node_of(original, seed->base);
    if (seed->unshared)
      fs_add_attribute(trial->clone->function, parameter + 1, "noalias");
    if (LLVMIsAArgument(seed->base))
      seed->base = LLVMGetParam(trial->clone->function, parameter);
  }
}

static void name_clone(struct trial *trial, const struct fs_body *original) {
  const struct fs_region *region = fs_region_of(trial->program, trial->spec->unit);
  uint64_t hash = region ? fs_pair(region->start, region->blocks.count) : 0;
  fs_each (fact, trial->spec->binding) {
    const char *value = fs_describe_bound(original, &trial->arena, *fact);
    hash = fs_hash(hash + fact->slot, value, strlen(value));
  }
  /* Demanglers take only decimal digits for the number of a clone. */
  const char *name = fs_format(&trial->arena, "%s.funcspec.%08" PRIu64, fs_name(original->function),
                               hash % 100000000);
  LLVMSetValueName2(trial->clone->function, name, strlen(name));
}

/* Once a pointer has been replaced by its constant, what is known of its memory goes by that. */
static void rebase_seeds(struct trial *trial) {
  struct fs_seeds *seeds = &trial->seeds;
  for (uint32_t i = 0; i < seeds->list.count; i++) {
    struct fs_seed seed = seeds->list.at[i];
    LLVMValueRef pointer = LLVMIsAConstant(seed.base);
    fs_each (other, seeds->list)
      if (!other->in_memory && other->constant && other->base == seed.base &&
          !seeds->tested_address)
        pointer = other->constant;
    if (!seed.in_memory || !pointer)
      continue;
    struct fs_llvm_address address = fs_llvm_address(trial->program->llvm, pointer);
    seeds->list.at[i].base = address.base;
    seeds->list.at[i].offset += address.offset;
  }
}

static struct fs_walk *walk_clone(struct trial *trial) {
  fs_llvm_drop_unreachable(trial->clone->function);
  fs_llvm_forget(trial->program->llvm, trial->clone->function);
  struct fs_body *body = fs_index(trial->program, &trial->arena, trial->clone->function);
  fs_distrust_calls(body);
  fs_find_demand(&trial->analysis->hinter, body);
  return fs_walk(body, NULL, trial->seeds, &trial->arena);
}

/* The inliner has had its turn, but not with what the binding tells this call. */
static bool may_inline_now(const struct trial *trial, const struct fs_walk *walk, fs_id id) {
  const struct fs_node *call = &walk->body->nodes[id];
  const struct fs_graph *graph = &trial->program->graph;
  if (walk->requests[id] == FS_NONE)
    return false;
  const struct fs_spec *request = fs_spec(graph, walk->requests[id]);
  const struct fs_body *callee = trial->program->bodies.at[request->unit];
  bool told = false;
  for (uint32_t i = 0; i < call->operand_count; i++)
    told |= fs_is_bound(walk, call, i);
  fs_each (fact, request->binding)
    told |= fs_slot_cell(callee, fact->slot) != NULL;
  return told && callee->size_cost <= FS_MOST_INLINE_COST &&
         !fs_unit_of(graph, trial->spec->id)->shrink_only && !fs_needs_its_guards(graph, request) &&
         fs_entered(trial->program, call->value, callee->function) &&
         fs_may_redirect(call->value, callee) && fs_may_inline(walk->body, callee) &&
         graph->units.at[callee->unit]->cycle != fs_unit_of(graph, trial->spec->id)->cycle &&
         fs_has_stack_for(trial->call_graph, fs_host_of(trial->program, trial->spec->unit),
                          trial->clone->function, callee);
}

/* For the original's code, and again for all that is inlined. */
static void make_safe(const struct trial *trial) {
  fs_vet_metadata(trial->program, trial->clone->function);
  fs_pin_floats(trial->program, trial->clone->function);
}

static void vet_stand_in(void *program, LLVMValueRef stand_in, LLVMValueRef real) {
  fs_vet_stand_in(program, stand_in, real);
  fs_hide_if_inexact(stand_in);
}

/* Puts the walk's constants into the clone. Returns whether another walk could find more. */
static bool specialize(struct trial *trial, bool may_inline) {
  make_safe(trial);
  const struct fs_walk *walk = walk_clone(trial);
  const struct fs_body *body = walk->body;
  fs_values calls = {0};
  if (trial->cpu != FS_CPU_COUNT && !trial->spec->refusal)
    trial->spec->refusal = fs_judge_for_cpu(walk, trial->cpu);
  const struct fs_unrolling *unrolling = fs_foresee_unrolling(&trial->analysis->heat, walk);
  fs_release_loops(body, unrolling);
  for (fs_id id = 0; may_inline && id < body->node_count; id++)
    if (may_inline_now(trial, walk, id))
      fs_push(&trial->arena, calls, body->nodes[id].value);
  fs_lookups lookups = fs_find_lookups(walk);
  bool changed = false;
  for (fs_id id = 0; id < body->node_count; id++) {
    LLVMValueRef value = body->nodes[id].value;
    if (!fs_may_substitute(walk, walk->values[id]))
      continue;
    changed |= LLVMGetFirstUse(value) && LLVMIsAGlobalVariable(fs_llvm_object(walk->values[id]));
    LLVMReplaceAllUsesWith(value, walk->values[id]);
  }
  rebase_seeds(trial);
  fs_apply_lookups(trial->program, lookups);
  fs_drop_signs(trial->program, body->function);
  fs_each (call, calls) {
    fs_llvm_forget(trial->program->llvm, body->function);
    const struct fs_body *callee = fs_body_of(trial->program, LLVMGetCalledValue(*call));
    changed |=
        fs_llvm_inline(trial->program->llvm, *call, callee && !fs_has_inexact_intrinsic(callee));
  }
  return may_inline && (fs_peel_patterns(body, unrolling) || changed);
}

static void list_calls(struct trial *trial, struct fs_walk *walk) {
  struct fs_program *program = trial->program;
  const struct fs_body *body = walk->body;
  const double *frequency = fs_weigh(&trial->analysis->heat, walk).frequency;
  fs_sites sites = {0};
  fs_pass_cpu_down(trial->analysis->cpus, walk, trial->spec);
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    fs_id request = fs_direct_request(body, walk, id);
    if (request == FS_NONE)
      continue;
    fs_push(&program->arena, trial->clone->calls, {node->value, request});
    fs_push(&trial->arena, sites, {request, frequency[node->block]});
  }
  fs_correct_sites(&program->graph, trial->spec, sites);
}

/* In a split link, each module with a guard gets a detector of its own. */
static void charge_detector(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  LLVMValueRef host = fs_host_of(program, spec->unit)->function;
  LLVMModuleRef detector = fs_detector_for(host);
  int64_t bytes = fs_emitted_bytes(detector, program->link->machine);
  LLVMDisposeModule(detector);
  if (bytes < 0)
    spec->refusal = FS_REASON_TRIAL_FAILED;
  else
    fs_charge_shared(trials, spec,
                     fs_format(&program->arena, "the CPU's detector %" PRIu32,
                               fs_outside_of(program, host).module),
                     bytes + fs_detector_extra_bytes(program->module) + trials->padding.unit);
}

int64_t fs_begin_trial(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  struct fs_hinter *hinter = &trials->analysis->hinter;
  const struct fs_body *original = fs_host_of(program, spec->unit);
  const struct fs_region *region = fs_region_of(program, spec->unit);
  struct trial trial = {program, trials->analysis, &trials->call_graph, spec,
                        .clone = fs_add_clone(trials, spec->id)};

  trial.cpu = fs_cpu_in(program, spec->binding);
  trial.seeds = fs_seeds_of(program, &trial.arena, spec);
  const struct fs_walk *checking = fs_walk_with_late_checks(hinter, program, spec, &trial.arena);
  fs_mark_late_checks(hinter, checking, true);
  if (region)
    fs_outline_region(trial.clone, region, &trial.seeds, &trial.arena);
  else
    copy_function(&trial, original);
  fs_mark_late_checks(hinter, checking, false);
  fs_vet_copy(trial.clone->function, !region);
  fs_forbid_own_idioms(program, trial.clone->function);
  trial.clone->checks_late = fs_insert_late_checks(program, trial.clone->function, &trial.arena);
  name_clone(&trial, original);
  /* Unrolled first, a short loop of known length would lose the overlap test that lets it be
   * packed. */
  bool on_cpu = trial.cpu != FS_CPU_COUNT;
  if (!region && !on_cpu && fs_llvm_is_deferred(trial.clone->function)) {
    make_safe(&trial);
    fs_llvm_finish(program->llvm, trial.clone->function);
  }
  /* Rounding is pinned to that of the features which the clone has while it is specialized. */
  bool exact = !program->options->fast_cpu_math;
  if (on_cpu && !exact)
    fs_retarget(trials->analysis->cpus, spec, trial.clone->function);
  for (int round = 0; specialize(&trial, round < FS_MOST_INLINE_ROUNDS);)
    round++;
  if (on_cpu && exact)
    fs_retarget(trials->analysis->cpus, spec, trial.clone->function);
  uint64_t unshared = 0;
  fs_each (fact, spec->binding)
    if (fact->slot - FS_FIRST_UNSHARED_SLOT < FS_MOST_POINTER_SLOTS)
      unshared |= (uint64_t)1 << (fact->slot - FS_FIRST_UNSHARED_SLOT);
  fs_vet_restrict(program, trial.clone->function, unshared);
  fs_llvm_optimize(program->llvm, trial.clone->function, vet_stand_in, program);
  fs_keep_library_zeros(trial.clone->function);
  fs_keep_selects(program, trial.clone->function);

  struct fs_walk *walk = walk_clone(&trial);
  list_calls(&trial, walk);
  fs_keep_calls_apart(program, trial.clone->calls);
  if (!spec->refusal)
    spec->refusal = fs_judge_clone(walk->body);
  if (!spec->refusal && on_cpu)
    spec->refusal = fs_judge_cpu_calls(walk->body);
  int64_t fuel = FS_TRIAL_SETUP_FUEL + walk->body->node_count;
  trial.clone->sizing = fs_begin_parted_sizing(program, trial.clone->function);
  fs_llvm_forget(program->llvm, trial.clone->function);
  fs_arena_free(&trial.arena);
  return fuel;
}

int64_t fs_end_trial(struct fs_trials *trials, struct fs_spec *spec) {
  const struct fs_program *program = trials->program;
  int64_t fuel = fs_measure_clone(trials, fs_clone_of(trials, spec->id));
  if (!spec->refusal && fs_cpu_in(program, spec->binding) != FS_CPU_COUNT &&
      fs_region_of(program, spec->unit))
    charge_detector(trials, spec);
  return fuel;
}
