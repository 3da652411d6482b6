#include "lto/clone/overhead.h"

#include "lto/clone/measure.h"
#include "lto/clone/rewrite.h"
#include "lto/core/tuning.h"
#include "lto/cpu/cpu.h"
#include "lto/guard/guard.h"

#include <string.h>

static const int64_t too_many_bytes = INT32_MAX; /* for code that does not compile */
enum {
  INLINING_BYTES = 48
}; /* an inlined clone may take this much more, as for its loops' alignment */

static bool has_flag(LLVMModuleRef module, const char *name) {
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, name, strlen(name));
  return flag &&
         !LLVMIsNull(LLVMGetOperand(LLVMMetadataAsValue(LLVMGetModuleContext(module), flag), 0));
}

/* These sizes are the most that any of the four linkers takes on any of the targets. */
int64_t fs_plt_bytes(const struct fs_trials *trials, int64_t entries) {
  enum { HEADER_BYTES = 48, ENTRY_BYTES = 16, PROTECTED_ENTRY_BYTES = 32 };
  const struct fs_program *program = trials->program;
  bool protected = program->link->traits.protects_branches ||
                   has_flag(program->module, "cf-protection-branch") ||
                   has_flag(program->module, "branch-target-enforcement");
  int64_t bytes = entries * (protected ? PROTECTED_ENTRY_BYTES : ENTRY_BYTES);
  return bytes + (bytes && !trials->has_plt ? HEADER_BYTES : 0);
}

static int64_t plt_bytes(const struct fs_trials *trials, fs_ids clones, struct fs_arena *arena) {
  struct fs_table entries = {0};
  fs_each (id, clones)
    fs_each (name, fs_clone_of(trials, *id)->new_imports)
      fs_intern(arena, &entries, name->data, name->bytes);
  return fs_plt_bytes(trials, entries.keys.count);
}

static int64_t measure_detector(struct fs_trials *trials, const struct fs_body *host) {
  struct fs_program *program = trials->program;
  if (!fs_map_has(&trials->detector_bytes, host->unit)) {
    LLVMModuleRef detector = fs_detector_for(host->function);
    int64_t bytes = fs_module_bytes(detector, program->link->machine);
    fs_map_put(&program->arena, &trials->detector_bytes, host->unit,
               (fs_id)(bytes < 0 ? too_many_bytes : bytes));
    LLVMDisposeModule(detector);
  }
  return fs_map_get(&trials->detector_bytes, host->unit) + trials->padding.unit +
         fs_detector_extra_bytes(program->module);
}

/* The bytes of the CPU detectors: one of the largest size for each module with a CPU guard. */
static int64_t detector_bytes(struct fs_trials *trials, fs_ids clones, struct fs_arena *arena) {
  const struct fs_program *program = trials->program;
  struct fs_table modules = {0};
  int64_t largest = 0;
  fs_each (id, clones) {
    const struct fs_spec *spec = fs_spec(&program->graph, *id);
    const struct fs_body *host = fs_host_of(program, spec->unit);
    if (host->unit == spec->unit || fs_cpu_in(program, spec->binding) == FS_CPU_COUNT)
      continue;
    uint32_t module = fs_outside_of(program, host->function).module;
    fs_intern(arena, &modules, &module, sizeof module);
    largest = fs_max(largest, measure_detector(trials, host));
  }
  return modules.keys.count * largest;
}

/* An original or a clone, some of whose calls the plan sends to clones. */
struct caller {
  fs_id spec;
  fs_calls calls; /* the calls that go to clones */
  fs_ids guards;  /* the specs that it will test for */
};
typedef fs_vec(struct caller) caller_list;

static void note_caller(struct fs_plan *plan, caller_list *callers, struct caller caller) {
  fs_calls redirected = {0};
  fs_each (call, caller.calls)
    if (fs_spec(plan->graph, fs_target(plan, call->request))->binding.count)
      fs_push(&plan->arena, redirected, *call);
  if (redirected.count)
    fs_push(&plan->arena, *callers, {caller.spec, redirected, caller.guards});
}

static caller_list find_callers(const struct fs_trials *trials, struct fs_plan *plan,
                                struct fs_plan_effects effects) {
  const struct fs_program *program = trials->program;
  bool *removed = fs_new(&plan->arena, bool, program->bodies.count);
  fs_ids *guards = fs_new(&plan->arena, fs_ids, program->bodies.count);
  fs_guarded_hosts hosts = fs_find_hosts(program, effects.clones, &plan->arena);
  fs_each (id, effects.removed)
    removed[fs_spec(plan->graph, *id)->unit] = true;
  fs_each (guarded, hosts)
    guards[guarded->host->unit] = guarded->specs;
  caller_list callers = {0};
  for (fs_id unit = 0; unit < program->bodies.count; unit++)
    if (!removed[unit])
      note_caller(plan, &callers,
                  (struct caller){fs_original(plan->graph, unit)->id,
                                  program->bodies.at[unit]->calls, guards[unit]});
  fs_each (id, effects.clones)
    note_caller(plan, &callers, (struct caller){*id, .calls = fs_clone_of(trials, *id)->calls});
  return callers;
}

/* The allowance for growth that has not been measured. */
static int64_t allowance_for(const struct fs_program *program, struct fs_plan *plan, fs_ids clones,
                             caller_list callers) {
  struct fs_map blocks = {0};
  int64_t bytes = 0;
  fs_each (id, clones)
    bytes += (int64_t)((double)fs_spec(plan->graph, *id)->bytes * FS_ALLOWANCE_SHARE) +
             (fs_is_short(program, fs_spec(plan->graph, *id)) ? INLINING_BYTES : 0);
  fs_each (caller, callers)
    fs_each (call, caller->calls) {
      LLVMBasicBlockRef block = LLVMGetInstructionParent(call->instruction);
      bytes += FS_ALLOWANCE_BYTES_PER_CALL;
      if (fs_set_add(&plan->arena, &blocks, (uintptr_t)block))
        fs_each_instruction (each, block)
          bytes += FS_ALLOWANCE_BYTES_PER_INSTRUCTION;
    }
  return bytes;
}

/* Each caller is compiled as it was, and as it will be. */
static int64_t fuel_to_check(const struct fs_program *program, caller_list callers) {
  int64_t fuel = 0;
  fs_each (caller, callers) {
    const struct fs_body *host = fs_host_of(program, fs_spec(&program->graph, caller->spec)->unit);
    fuel += (fs_original(&program->graph, host->unit)->measured ? 1 : 2) * fs_fuel_to_compile(host);
  }
  return fuel;
}

/* Sends the calls to their clones for as long as it takes to compile the caller. */
static int64_t compile_redirected(struct fs_trials *trials, struct fs_plan *plan,
                                  const struct caller *caller) {
  const struct fs_spec *spec = fs_spec(plan->graph, caller->spec);
  const struct fs_clone *clone = fs_clone_of(trials, spec->id);
  const struct fs_body *host = fs_host_of(trials->program, spec->unit);
  fs_measure_original(trials, host);
  fs_values callees = {0};
  fs_each (call, caller->calls) {
    fs_push(&plan->arena, callees, LLVMGetCalledValue(call->instruction));
    fs_set_callee(call->instruction, fs_clone_of(trials, fs_target(plan, call->request))->function);
  }
  struct fs_growth growth;
  if (clone) {
    struct fs_code_size size = fs_code_size(trials->program, trials->padding, clone->function);
    growth = (struct fs_growth){size.compiled, .bytes = size.bytes - spec->bytes};
  } else {
    growth = fs_measure_growth(trials, host, caller->guards);
  }
  for (uint32_t i = 0; i < callees.count; i++)
    fs_set_callee(caller->calls.at[i].instruction, callees.at[i]);
  return growth.compiled ? growth.bytes : too_many_bytes;
}

/* A caller's growth beyond its guards' bytes. Plans that differ elsewhere share the result. */
static int64_t caller_growth(struct fs_trials *trials, struct fs_plan *plan,
                             const struct caller *caller) {
  struct fs_arena *arena = &trials->program->arena;
  uint64_t key = fs_mix(caller->spec);
  int64_t charged_bytes = 0;
  fs_each (call, caller->calls)
    key = fs_mix(key + fs_pair(call->request, fs_target(plan, call->request)));
  fs_each (id, caller->guards) {
    key += fs_mix(*id);
    charged_bytes += fs_spec(plan->graph, *id)->guard_bytes;
  }
  fs_id index = fs_intern(arena, &trials->measured_callers, &key, sizeof key);
  if (index == trials->caller_bytes.count)
    fs_push(arena, trials->caller_bytes, compile_redirected(trials, plan, caller));
  return trials->caller_bytes.at[index] - charged_bytes;
}

struct fs_overhead fs_measure_overhead(struct fs_trials *trials, struct fs_plan *plan,
                                       int64_t budget_bytes, int64_t fuel) {
  struct fs_overhead overhead = {0};
  if (!plan->price.clones)
    return overhead;
  struct fs_plan_effects effects = fs_plan_effects(plan);
  overhead.linker_bytes =
      trials->padding.reserved_bytes + plt_bytes(trials, effects.clones, &plan->arena);
  overhead.bytes = overhead.linker_bytes + detector_bytes(trials, effects.clones, &plan->arena);
  caller_list callers = find_callers(trials, plan, effects);
  int64_t room_bytes = budget_bytes - plan->price.bytes - overhead.bytes,
          allowance_bytes = allowance_for(trials->program, plan, effects.clones, callers);
  overhead.near_budget =
      allowance_bytes > room_bytes && fuel_to_check(trials->program, callers) <= fuel;
  trials->inlining_bytes = allowance_bytes > room_bytes ? 0 : INLINING_BYTES;
  if (!overhead.near_budget) {
    overhead.allowance_bytes = allowance_bytes;
    return overhead;
  }
  fs_each (caller, callers)
    overhead.bytes += caller_growth(trials, plan, caller);
  return overhead;
}
