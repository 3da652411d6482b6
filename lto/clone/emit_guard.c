#include "lto/clone/emit_guard.h"

#include "lto/bridge/edit.h"
#include "lto/guard/guard.h"
#include "lto/heat/weights.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"
#include "lto/ir/slots.h"
#include "lto/legal/legal.h"

#include <llvm-c/DebugInfo.h>

struct guarder {
  const struct fs_trials *trials;
  const struct fs_body *host;
  struct fs_program *program;
  LLVMValueRef function;
  const LLVMValueRef *values;
  LLVMBuilderRef builder;
  struct fs_arena arena;
  fs_values *results; /* by node of the host: the values that clones return in its place */

  /* Of the guard being built. */
  const struct fs_region *region;
  LLVMBasicBlockRef fallback;
  fs_vec(LLVMBasicBlockRef) landings; /* by exit */
  struct fs_map read; /* slot -> index in `readings`, if every later test can reuse the value */
  fs_values readings;
};

static LLVMBasicBlockRef new_block(const struct guarder *guarder) {
  return LLVMInsertBasicBlockInContext(guarder->program->context, guarder->fallback, "");
}

/* Floats are compared by their bits: -0.0 is not +0.0, and a NaN is itself. */
static LLVMValueRef bits_of(const struct guarder *guarder, LLVMValueRef value) {
  if (fs_is_pointer(value))
    return value;
  unsigned bits = (unsigned)LLVMSizeOfTypeInBits(guarder->program->layout, LLVMTypeOf(value));
  return LLVMBuildBitCast(guarder->builder, value,
                          LLVMIntTypeInContext(guarder->program->context, bits), "");
}

/* The program may never use the value, so it may be undefined: it is frozen before any branch. */
static LLVMValueRef read_slot(struct guarder *guarder, fs_id slot, unsigned alignment,
                              bool first_test) {
  fs_id known = fs_map_get(&guarder->read, slot);
  if (known != FS_NONE)
    return guarder->readings.at[known];
  struct fs_test_site site = {guarder->region, guarder->values, guarder->builder, alignment};
  LLVMValueRef value =
      fs_kind_of(guarder->program, slot)->read(site, fs_slot_at(guarder->program, slot));
  value = LLVMBuildFreeze(guarder->builder, bits_of(guarder, value), "");
  if (first_test) {
    fs_map_put(&guarder->arena, &guarder->read, slot, guarder->readings.count);
    fs_push(&guarder->arena, guarder->readings, value);
  }
  return value;
}

LLVMValueRef fs_read_switch(LLVMBuilderRef builder, const struct fs_clone *clone) {
  LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetTypeContext(LLVMTypeOf(clone->on)));
  LLVMValueRef load = LLVMBuildLoad2(builder, byte, clone->on, "");
  LLVMSetVolatile(load, true);
  return LLVMBuildIsNotNull(builder, load, "");
}

/* Gives a guard's branch its weights. The register allocator uses them to choose between an inlined
 * clone and the generic code. */
static void weigh(LLVMValueRef branch, double hits) {
  uint64_t percent = (uint64_t)(100 * fs_min(hits, 1));
  fs_set_weights(branch, (uint64_t[]){1 + percent, 101 - percent}, 2);
}

/* In the binding's order, values before cells: a cell may be safe to load only once they fit. */
static void test_binding(struct guarder *guarder, const struct fs_clone *clone,
                         LLVMBasicBlockRef otherwise) {
  fs_binding binding = fs_spec(&guarder->program->graph, clone->spec)->binding;
  bool first_test = !clone->on;
  if (clone->on) { /* ahead of the tests, whose time is a part of the clone's cost */
    LLVMBasicBlockRef on = new_block(guarder);
    LLVMBuildCondBr(guarder->builder, fs_read_switch(guarder->builder, clone), on, otherwise);
    LLVMPositionBuilderAtEnd(guarder->builder, on);
  }
  fs_each (fact, binding) {
    if (fs_is_proved(guarder->region, *fact))
      continue;
    LLVMValueRef value =
        read_slot(guarder, fact->slot, clone->alignments[fact - binding.at], first_test);
    LLVMBasicBlockRef fits = new_block(guarder);
    LLVMValueRef constant = bits_of(guarder, guarder->program->constants.at[fact->value]);
    LLVMValueRef branch = LLVMBuildCondBr(
        guarder->builder, LLVMBuildICmp(guarder->builder, LLVMIntEQ, value, constant, ""), fits,
        otherwise);
    if (fs_is_short(guarder->program, fs_spec(&guarder->program->graph, clone->spec)))
      weigh(branch, fs_guard_hits(guarder->region, binding));
    LLVMPositionBuilderAtEnd(guarder->builder, fits);
    first_test = false;
  }
}

static void resume_host(struct guarder *guarder, LLVMValueRef result) {
  fs_ids outputs = guarder->region->outputs;
  for (uint32_t i = 0; i < outputs.count; i++)
    fs_push(&guarder->arena, guarder->results[outputs.at[i]],
            LLVMBuildExtractValue(guarder->builder, result, i + 1, ""));
  if (guarder->landings.count == 1) {
    LLVMBuildBr(guarder->builder, guarder->landings.at[0]);
    return;
  }
  LLVMValueRef exit = LLVMBuildExtractValue(guarder->builder, result, 0, "");
  LLVMValueRef choice =
      LLVMBuildSwitch(guarder->builder, exit, guarder->landings.at[0], guarder->landings.count - 1);
  for (uint32_t i = 1; i < guarder->landings.count; i++)
    LLVMAddCase(choice, LLVMConstInt(LLVMTypeOf(exit), i, false), guarder->landings.at[i]);
}

static void call_clone(struct guarder *guarder, const struct fs_clone *clone) {
  LLVMValueRef *arguments = fs_new(&guarder->arena, LLVMValueRef, clone->passed.count);
  for (uint32_t i = 0; i < clone->passed.count; i++)
    arguments[i] = guarder->values[clone->passed.at[i]];
  LLVMValueRef call = LLVMBuildCall2(guarder->builder, LLVMGlobalGetValueType(clone->function),
                                     clone->function, arguments, clone->passed.count, "");
  fs_llvm_agree_with_callee(call);
  LLVMSetTailCall(call, clone->tail_call);
  if (guarder->landings.count)
    resume_host(guarder, call);
  else if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(guarder->builder);
  else
    LLVMBuildRet(guarder->builder, call);
}

static void dispatch(struct guarder *guarder, const struct fs_region *region, fs_ranking specs) {
  guarder->region = region;
  guarder->read = (struct fs_map){0};
  fs_each (spec, specs) {
    LLVMBasicBlockRef otherwise = new_block(guarder);
    const struct fs_clone *clone = fs_clone_of(guarder->trials, spec->id);
    test_binding(guarder, clone, otherwise);
    call_clone(guarder, clone);
    LLVMMoveBasicBlockBefore(otherwise, guarder->fallback);
    LLVMPositionBuilderAtEnd(guarder->builder, otherwise);
  }
  LLVMBuildBr(guarder->builder, guarder->fallback);
}

/* A call between two functions with debug information must have a location. */
static void take_location(const struct guarder *guarder, LLVMValueRef instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction),
                  scope = LLVMGetSubprogram(guarder->function);
  if (!location && scope)
    location = LLVMDIBuilderCreateDebugLocation(guarder->program->context, 0, 0, scope, NULL);
  LLVMSetCurrentDebugLocation2(guarder->builder, location);
}

static void build_guard(struct guarder *guarder, const struct fs_region *region, fs_ranking specs) {
  LLVMValueRef start = guarder->values[region->start];
  LLVMPositionBuilderAtEnd(guarder->builder, LLVMGetInstructionParent(start));
  guarder->fallback = fs_llvm_split_block(start);
  guarder->landings.count = 0;
  fs_exits exits = fs_region_exits(region, &guarder->arena);
  fs_each (exit, exits)
    fs_push(&guarder->arena, guarder->landings,
            fs_llvm_split_edge(
                (struct fs_llvm_exit){guarder->values[exit->terminator], exit->successor}));
  take_location(guarder, start);
  dispatch(guarder, region, specs);
}

/* Whether the guard and its clones need nothing but the parameters. */
static bool may_stand_in_front(const struct guarder *guarder, const struct fs_region *region,
                               fs_ranking specs) {
  const struct fs_body *host = guarder->host;
  bool may = fs_is_whole(region);
  fs_each (node, region->tested)
    may &= *node < host->parameter_count;
  fs_each (spec, specs) {
    may &= fs_clone_of(guarder->trials, spec->id)->tail_call &&
           !fs_satisfies(region->proved, fs_spec(&guarder->program->graph, spec->id)->binding);
    fs_each (fact, fs_spec(&guarder->program->graph, spec->id)->binding)
      may &= fs_slot_node(host, fact->slot) >= region->start ||
             fs_slot_node(host, fact->slot) < host->parameter_count;
  }
  return may;
}

static LLVMValueRef build_front(struct guarder *guarder, const struct fs_region *region,
                                fs_ranking specs) {
  LLVMContextRef context = guarder->program->context;
  LLVMValueRef front = guarder->function;
  struct fs_clone body = {.function = fs_llvm_move_body(front, ".generic"), .tail_call = true};
  fs_vet_copy(body.function, true);
  for (fs_id id = 0; id < guarder->host->parameter_count; id++)
    fs_push(&guarder->arena, body.passed, id);
  guarder->landings.count = 0;
  LLVMSetCurrentDebugLocation2(guarder->builder, NULL);
  LLVMPositionBuilderAtEnd(guarder->builder, LLVMAppendBasicBlockInContext(context, front, ""));
  guarder->fallback = LLVMAppendBasicBlockInContext(context, front, "");
  dispatch(guarder, region, specs);
  LLVMPositionBuilderAtEnd(guarder->builder, guarder->fallback);
  call_clone(guarder, &body);
  return body.function;
}

/* A rank from 0 to 1 among specs with equally many facts. Specs on constants seldom fit the same
 * entry, so the likeliest is tested first. With a condition they overlap, and the selector has
 * given the shared entries to the spec that promises most. */
static double precedence_of(const struct guarder *guarder, const struct fs_region *region,
                            const struct fs_spec *spec, fs_ids rivals) {
  bool overlap = false;
  double below = 0;
  fs_each (id, rivals) {
    const struct fs_spec *rival = fs_spec(&guarder->program->graph, *id);
    if (rival->unit != spec->unit)
      continue;
    fs_each (fact, rival->binding)
      overlap |= fs_kind_of(guarder->program, fact->slot)->likelihood != NULL;
    below +=
        rival->promise != spec->promise ? rival->promise < spec->promise : rival->id < spec->id;
  }
  return overlap ? below / rivals.count : fs_guard_hits(region, spec->binding);
}

/* The region's specs, the most specific first. */
static fs_ranking specs_of(struct guarder *guarder, const struct fs_region *region, fs_ids specs) {
  fs_ranking ranked = {0};
  fs_each (id, specs) {
    const struct fs_spec *spec = fs_spec(&guarder->program->graph, *id);
    if (spec->unit == region->unit)
      fs_push(&guarder->arena, ranked,
              {2.0 * spec->binding.count + precedence_of(guarder, region, spec, specs), *id});
  }
  fs_sort(ranked, fs_by_rank);
  return ranked;
}

/* A stack slot whose life begins or ends inside a clone must live throughout the host. */
static void lengthen_lives(const struct guarder *guarder, fs_ids specs) {
  fs_each (spec, specs) {
    fs_each (input,
             fs_region_of(guarder->program, fs_spec(&guarder->program->graph, *spec)->unit)->inputs)
      if (guarder->host->nodes[*input].opcode == LLVMAlloca)
        fs_llvm_drop_lifetime(guarder->values[*input]);
  }
}

LLVMValueRef fs_insert_guards(const struct fs_trials *trials, const struct fs_body *host,
                              fs_ids specs, LLVMValueRef function, const LLVMValueRef *values) {
  struct guarder guarder = {
      trials,   host,   host->program,
      function, values, .builder = LLVMCreateBuilderInContext(host->program->context)};
  guarder.results = fs_new(&guarder.arena, fs_values, host->node_count);
  const struct fs_region *in_front = NULL;
  fs_each (region, host->regions) {
    fs_ranking own = specs_of(&guarder, *region, specs);
    if (own.count && !in_front && may_stand_in_front(&guarder, *region, own))
      in_front = *region;
    else if (own.count)
      build_guard(&guarder, *region, own);
  }
  /* Merge the clones' results with the host's values, now that the control flow is complete. */
  for (fs_id id = 0; id < host->node_count; id++)
    if (guarder.results[id].count)
      fs_llvm_merge(values[id], guarder.results[id].at, guarder.results[id].count);
  lengthen_lives(&guarder, specs);
  LLVMValueRef generic =
      in_front ? build_front(&guarder, in_front, specs_of(&guarder, in_front, specs)) : NULL;
  /* Last, since a test may copy instructions from code that another guard has made dead. */
  fs_llvm_drop_unreachable(generic ? generic : function);
  LLVMDisposeBuilder(guarder.builder);
  fs_arena_free(&guarder.arena);
  return generic;
}
