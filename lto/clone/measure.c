#include "lto/clone/measure.h"

#include "lto/bridge/clone.h"
#include "lto/bridge/trial/compile.h"
#include "lto/bridge/values.h"
#include "lto/bridge/vectors.h"
#include "lto/clone/emit_guard.h"
#include "lto/clone/twins.h"
#include "lto/core/tuning.h"
#include "lto/legal/linker.h"
#include "lto/size/code_size.h"

#include <stdlib.h>
#include <string.h>

static int64_t fuel_for(const struct fs_body *body) {
  bool unfinished = body->loop_count && fs_llvm_is_deferred(body->function);
  return (int64_t)((FS_TRIAL_SETUP_FUEL + body->node_count) *
                   (unfinished ? FS_DEFERRED_FUEL_SHARE : FS_MEASURE_FUEL_SHARE));
}

static bool is_listed(const struct fs_trials *trials, const char *symbol) {
  return fs_find_key(&trials->library, symbol, strlen(symbol)) != FS_NONE;
}

static void list_symbol(void *context, const char *symbol) {
  struct fs_trials *trials = context;
  fs_intern(&trials->program->arena, &trials->library, symbol, strlen(symbol));
}

int64_t fs_begin_original(struct fs_trials *trials, const struct fs_body *body) {
  struct fs_sizing *sizing = &trials->sizings[body->unit].original;
  if (sizing->compilation || fs_original(&body->program->graph, body->unit)->measured)
    return 0;
  *sizing = fs_begin_sizing(body->program, body->function);
  return fuel_for(body);
}

int64_t fs_measure_original(struct fs_trials *trials, const struct fs_body *body) {
  struct fs_program *program = body->program;
  struct fs_spec *original = fs_original(&program->graph, body->unit);
  if (original->measured)
    return 0;
  int64_t fuel = fs_begin_original(trials, body);
  original->measured = true;
  struct fs_code_size size = trials->sizes[body->unit] = fs_code_size(
      program, trials->padding, &trials->sizings[body->unit].original, list_symbol, trials);
  original->bytes = size.least_bytes;
  /* The real compilation will say what is wrong with it, so it must stay. */
  program->graph.units.at[body->unit]->pinned |= size.bytes < 0;
  return fuel;
}

static bool is_called_by_program(const struct fs_program *program, LLVMValueRef function) {
  fs_each_use (use, function) {
    LLVMValueRef call =
        LLVMIsACallInst(LLVMGetUser(use)) ? LLVMGetUser(use) : LLVMIsAInvokeInst(LLVMGetUser(use));
    if (call && LLVMGetCalledValue(call) == function &&
        fs_body_of(program, LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))))
      return true;
  }
  return false;
}

/* Whether calling it adds no more than a PLT entry. Any other function might be missing from the
 * link, or pull an unknown amount of code out of an archive. */
static bool is_linked_anyway(const struct fs_trials *trials, const char *symbol) {
  static const char *const in_every_libc[] = {"memcpy", "memmove", "memset", "memcmp", "bcmp"};
  bool has_libc =
      fs_llvm_target(trials->program->llvm).hosted && !trials->program->link->traits.lacks_libc;
  for (size_t i = 0; has_libc && i < sizeof in_every_libc / sizeof *in_every_libc; i++)
    if (!strcmp(symbol, in_every_libc[i]))
      return true;
  LLVMValueRef function = LLVMGetNamedFunction(trials->program->module, symbol);
  return function && !fs_is_local(function) && !fs_may_be_discarded(trials->program, function) &&
         (!LLVMIsDeclaration(function) ||
          fs_map_get(&trials->imports, (uintptr_t)function) != FS_NONE);
}

struct needs {
  struct fs_trials *trials;
  struct fs_arena arena;
  fs_vec(const char *) symbols;
};

static void note_need(void *context, const char *symbol) {
  struct needs *needs = context;
  LLVMValueRef function = LLVMGetNamedFunction(needs->trials->program->module, symbol);
  if (is_listed(needs->trials, symbol))
    return;
  if (function && !fs_is_local(function) &&
      ((!LLVMIsDeclaration(function) && fs_llvm_is_final(function)) ||
       is_called_by_program(needs->trials->program, function)))
    list_symbol(needs->trials, symbol);
  else
    fs_push(&needs->arena, needs->symbols, fs_format(&needs->arena, "%s", symbol));
}

/* Clones that need the same thing share its cost, as long as there are bits to tell things apart.
 */
void fs_charge_shared(struct fs_trials *trials, struct fs_spec *spec, const char *name,
                      int64_t bytes) {
  struct fs_arena *arena = &trials->program->arena;
  for (; bytes > 0; bytes -= FS_SHARED_COST_BYTES) {
    uint64_t key = fs_hash((uint64_t)bytes, name, strlen(name));
    fs_id bit = fs_intern(arena, &trials->shared_costs, &key, sizeof key);
    if (bit < FS_SHARED_COSTS)
      spec->shared_costs |= (uint64_t)1 << bit;
    else
      spec->bytes += FS_SHARED_COST_BYTES;
  }
}

static bool has_flag(LLVMModuleRef module, const char *name) {
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, name, strlen(name));
  return flag &&
         !LLVMIsNull(LLVMGetOperand(LLVMMetadataAsValue(LLVMGetModuleContext(module), flag), 0));
}

/* Whether a function that a pointer may lead to starts with an instruction that says so. */
static bool marks_targets(LLVMModuleRef module) {
  return has_flag(module, "cf-protection-branch") || has_flag(module, "branch-target-enforcement");
}

/* These are the most that any of the four linkers takes on any of the targets. */
static void charge_plt_entry(struct fs_trials *trials, struct fs_spec *spec, const char *symbol) {
  enum { HEADER_BYTES = 48, ENTRY_BYTES = 16, PROTECTED_ENTRY_BYTES = 32 };
  const struct fs_program *program = trials->program;
  bool protected = program->link->traits.protects_branches || marks_targets(program->module);
  fs_charge_shared(trials, spec, symbol, protected ? PROTECTED_ENTRY_BYTES : ENTRY_BYTES);
  if (!trials->has_plt)
    fs_charge_shared(trials, spec, "the PLT's header", HEADER_BYTES);
}

/* Whether `code`, which stands for the host, may use this much stack. */
static bool fits_stack(struct fs_trials *trials, const struct fs_body *host, LLVMValueRef code,
                       int64_t stack_bytes) {
  return fs_fits_stack(&trials->call_graph, host, code, trials->sizes[host->unit].frame_bytes,
                       stack_bytes);
}

/* Until the host is measured, its frame counts as empty. Most clones fit even so. */
static int64_t judge_stack(struct fs_trials *trials, const struct fs_clone *clone) {
  struct fs_spec *spec = fs_spec(&trials->program->graph, clone->spec);
  const struct fs_body *host = fs_host_of(trials->program, spec->unit);
  int64_t fuel = 0;
  if (!fits_stack(trials, host, clone->function, clone->frame_bytes))
    fuel = fs_measure_original(trials, host);
  if (!fits_stack(trials, host, clone->function, clone->frame_bytes) ||
      fs_draws_frame_warning(clone->function, clone->frame_bytes))
    spec->refusal = FS_REASON_STACK;
  return fuel;
}

/* Each caller is charged one more unit, since two partings can add up to it. */
static int64_t charge_parting(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  struct fs_arena scratch = {0};
  fs_ids callers = fs_parted_callers(&scratch, program, spec);
  int64_t fuel = 0;
  fs_each (unit, callers) {
    uint64_t pair = (uint64_t)*unit << 32 | spec->unit;
    if (fs_map_get(&trials->parting_bytes, pair) == FS_NONE) {
      const struct fs_body *caller = program->bodies.at[*unit];
      struct fs_sizing sizing =
          fs_begin_sizing_apart(caller, program->bodies.at[spec->unit]->function);
      fuel += fuel_for(caller) + fs_measure_original(trials, caller);
      int64_t before = trials->sizes[*unit].bytes,
              after = fs_code_size(program, trials->padding, &sizing, NULL, NULL).bytes;
      if (before < 0 || after < 0) {
        spec->refusal = FS_REASON_TRIAL_FAILED;
        break;
      }
      fs_map_put(&program->arena, &trials->parting_bytes, pair, (fs_id)fs_max(after - before, 0));
    }
    spec->bytes += fs_map_get(&trials->parting_bytes, pair) + trials->padding.unit;
  }
  fs_arena_free(&scratch);
  return fuel;
}

int64_t fs_measure_clone(struct fs_trials *trials, struct fs_clone *clone) {
  struct fs_program *program = trials->program;
  struct fs_spec *spec = fs_spec(&program->graph, clone->spec);
  struct needs needs = {.trials = trials};
  spec->measured = true;
  struct fs_code_size size =
      fs_code_size(program, trials->padding, &clone->sizing, note_need, &needs);
  spec->bytes = size.bytes;
  clone->frame_bytes = size.frame_bytes;
  clone->code = size.code;
  if (spec->bytes < 0 && !spec->refusal)
    spec->refusal = FS_REASON_TRIAL_FAILED;
  if (spec->bytes >= 0)
    fs_charge_shared(trials, spec, "padding after the last function", trials->padding.unit - 1);
  int64_t fuel = spec->refusal ? 0 : charge_parting(trials, spec);
  /* The code generator's own helpers show only in compiled code. */
  if (needs.symbols.count)
    fuel += fs_measure_original(trials, fs_host_of(program, spec->unit));
  fs_each (symbol, needs.symbols) {
    if (spec->refusal || is_listed(trials, *symbol))
      continue;
    if (is_linked_anyway(trials, *symbol))
      charge_plt_entry(trials, spec, *symbol);
    else
      spec->refusal = FS_REASON_LIBRARY_CALL;
  }
  fs_arena_free(&needs.arena);
  return spec->refusal ? fuel : fuel + judge_stack(trials, clone);
}

int64_t fs_begin_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  struct fs_sizings *sizings = &trials->sizings[host->unit];
  if (sizings->guarded.compilation)
    return 0;
  int64_t fuel = fs_begin_original(trials, host) + fuel_for(host);
  struct fs_arena scratch = {0};
  LLVMValueRef *values = fs_node_values(host, &scratch);
  LLVMValueRef draft = fs_llvm_draft(host->function, values, host->node_count);
  LLVMValueRef generic = fs_insert_guards(trials, host, specs, draft, values);
  sizings->guarded = fs_begin_sizing(host->program, draft);
  LLVMDeleteFunction(draft);
  if (generic) {
    sizings->generic = fs_begin_sizing(host->program, generic);
    LLVMDeleteFunction(generic);
  }
  fs_arena_free(&scratch);
  return fuel;
}

static struct fs_code_size measure_guarded(const struct fs_trials *trials,
                                           const struct fs_body *host) {
  struct fs_sizings *sizings = &trials->sizings[host->unit];
  struct fs_code_size size =
      fs_code_size(host->program, trials->padding, &sizings->guarded, NULL, NULL);
  if (sizings->generic.compilation) {
    struct fs_code_size rest =
        fs_code_size(host->program, trials->padding, &sizings->generic, NULL, NULL);
    size.bytes = size.bytes < 0 || rest.bytes < 0 ? -1 : size.bytes + rest.bytes;
    size.least_bytes += rest.least_bytes;
    size.frame_bytes = fs_max(size.frame_bytes, rest.frame_bytes);
  }
  return size;
}

/* Compiled alone, a local function has no such mark. With it, the host may need one more unit. */
static bool may_hide_mark(const struct fs_body *host) {
  return marks_targets(host->program->module) && fs_is_local(host->function) &&
         (fs_is_address_taken(host->function) || host->program->link->rest);
}

int64_t fs_measure_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  const struct fs_graph *graph = &host->program->graph;
  int64_t fuel = fs_begin_guards(trials, host, specs);
  fuel += fs_measure_original(trials, host);
  struct fs_code_size before = trials->sizes[host->unit], after = measure_guarded(trials, host);
  int64_t rest = trials->padding.uneven
                     ? after.bytes - before.least_bytes
                     : fs_max(after.bytes - before.bytes, after.least_bytes - before.least_bytes);
  if (fs_may_be_discarded(host->program, host->function))
    rest = fs_max(rest, 0);
  rest += may_hide_mark(host) ? trials->padding.unit : 0;
  fs_each (id, specs)
    rest -= fs_spec(graph, *id)->guard_bytes;
  for (uint32_t i = 0; i < specs.count; i++) {
    struct fs_spec *spec = fs_spec(graph, specs.at[i]);
    int64_t share = rest / (specs.count - i);
    spec->guard_bytes += share;
    rest -= share;
    const struct fs_clone *clone = fs_clone_of(trials, spec->id);
    int64_t stack_bytes = clone->frame_bytes + (clone->tail_call ? 0 : after.frame_bytes);
    if (!fits_stack(trials, host, host->function, after.frame_bytes) ||
        !fits_stack(trials, host, clone->function, stack_bytes) ||
        fs_draws_frame_warning(host->function, after.frame_bytes))
      spec->refusal = FS_REASON_STACK;
    if (before.bytes < 0 || after.bytes < 0)
      spec->refusal = FS_REASON_TRIAL_FAILED;
  }
  return fuel;
}
