#include "lto/clone/trial.h"

#include "lto/bridge/edit.h"
#include "lto/clone/outline.h"
#include "lto/clone/specialize.h"
#include "lto/cpu/cpu.h"
#include "lto/facts/late_check.h"
#include "lto/heat/weights.h"
#include "lto/ir/describe.h"
#include "lto/ir/facts.h"
#include "lto/legal/legal.h"

#include <inttypes.h>
#include <string.h>

/* A value that a fact decides inside the code becomes its constant at once. As with a region's
 * inputs, that arrives through a `freeze`, which tells it from a literal. */
static void replace_decided(struct fs_trial *trial, const struct fs_walk *walk) {
  fs_builder(builder, trial->program->context);
  for (fs_id id = walk->body->parameter_count; id < walk->body->node_count; id++) {
    LLVMValueRef value = trial->copy.values[id];
    if (!walk->seeded[id] || !value || (walk->region && !fs_in_region(walk->region, id)))
      continue;
    LLVMPositionBuilderBefore(builder, value);
    LLVMReplaceAllUsesWith(value, LLVMBuildFreeze(builder, walk->values[id], ""));
  }
}

static LLVMValueRef copy_function(struct fs_trial *trial, const struct fs_body *original) {
  LLVMValueRef copy = fs_llvm_clone(
      original->function, (struct fs_llvm_values){trial->copy.values, original->node_count});
  uint32_t kept = 0;
  fs_each (seed, trial->seeds.list) {
    fs_id base = fs_node_of(original, seed->base);
    seed->base = base == FS_NONE ? seed->base : trial->copy.values[base];
    if (base == FS_NONE || base < original->parameter_count)
      trial->seeds.list.at[kept++] = *seed;
  }
  trial->seeds.list.count = kept;
  return copy;
}

static void copy_code(struct fs_trial *trial, struct fs_clone *clone) {
  struct fs_program *program = trial->program;
  struct fs_copy *copy = &trial->copy;
  const struct fs_walk *walk = copy->walk =
      fs_walk_with_late_checks(copy->hinter, program, copy->spec, copy->arena);
  trial->seeds = fs_seeds_of(program, copy->arena, copy->spec);
  copy->values = fs_node_values(walk->body, copy->arena);
  fs_lent_weights lent = fs_lend_weights(&trial->analysis->heat, walk->body, copy->arena);
  if (walk->region)
    fs_outline_region(clone, walk->region, &trial->seeds, copy->values, copy->arena);
  else
    clone->function = copy_function(trial, walk->body);
  fs_take_back_weights(lent);
  copy->function = clone->function;
  clone->checks_late = walk->checked_late != NULL;
  replace_decided(trial, walk);
  fs_vet_copy(copy->function, !walk->region);
  fs_forbid_own_idioms(program, copy->function);
}

static void name_clone(struct fs_trial *trial) {
  const struct fs_walk *walk = trial->copy.walk;
  uint64_t hash = walk->region ? fs_pair(walk->region->start, walk->region->blocks.count) : 0;
  fs_each (fact, trial->copy.spec->binding) {
    const char *value = fs_describe_bound(walk->body, trial->copy.arena, *fact);
    struct fs_slot slot = fs_slot_at(trial->program, fact->slot);
    hash = fs_hash(hash + fs_pair(slot.kind, slot.a) + (fs_id)(slot.b + 1), value, strlen(value));
  }
  /* Demanglers take only decimal digits for the number of a clone. */
  const char *name = fs_format(trial->copy.arena, "%s.funcspec.%08" PRIu64,
                               fs_name(walk->body->function), hash % 100000000);
  LLVMSetValueName2(trial->copy.function, name, strlen(name));
}

static void apply_facts(struct fs_trial *trial, enum fs_moment moment) {
  for (int kind = 0; kind < FS_KIND_COUNT; kind++)
    if (trial->program->kinds[kind]->apply[moment])
      trial->program->kinds[kind]->apply[moment](&trial->copy);
}

static void list_calls(struct fs_trial *trial, struct fs_clone *clone) {
  const struct fs_walk *walk = trial->copy.walk;
  const struct fs_body *body = walk->body;
  const double *frequency = fs_weigh(&trial->analysis->heat, walk).frequency;
  fs_sites sites = {0};
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    fs_id request = fs_direct_request(body, walk, id);
    if (request == FS_NONE)
      continue;
    fs_push(&trial->program->arena, clone->calls, {node->value, request});
    fs_push(trial->copy.arena, sites, {request, frequency[node->block]});
  }
  fs_correct_sites(&trial->program->graph, trial->copy.spec, sites);
}

void fs_make_clone(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  struct fs_analysis *analysis = trials->analysis;
  struct fs_clone *clone = fs_add_clone(trials, spec->id);
  fs_scratch(arena);
  struct fs_trial trial = {program, analysis, &trials->call_graph,
                           .copy = {spec, .hinter = &analysis->hinter, analysis->cpus, &arena}};
  copy_code(&trial, clone);
  name_clone(&trial);
  apply_facts(&trial, FS_COPIED);
  fs_specialize(&trial);
  apply_facts(&trial, FS_SPECIALIZED);
  fs_optimize_clone(&trial);
  apply_facts(&trial, FS_OPTIMIZED);
  list_calls(&trial, clone);
  if (!spec->refusal)
    spec->refusal = fs_judge_clone(trial.copy.walk->body);
  fs_llvm_forget(program->llvm, clone->function);
}
