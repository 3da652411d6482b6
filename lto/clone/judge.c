#include "lto/clone/judge.h"

#include "lto/bridge/trial/compile.h"
#include "lto/bridge/values.h"
#include "lto/ir/library.h"
#include "lto/legal/legal.h"

static bool is_called_by_program(const struct fs_program *program, LLVMValueRef function) {
  fs_each_use (use, function) {
    LLVMValueRef call = LLVMGetUser(use);
    if (fs_callee_of(call) == function && fs_body_of(program, fs_function_of(call)) &&
        !fs_may_be_discarded(program, fs_function_of(call)))
      return true;
  }
  return false;
}

/* What a call of a symbol would add to the link. Anything unknown might be missing, or pull any
 * amount of code out of an archive. */
enum cost { NOTHING, PLT_ENTRY, UNKNOWN };

static enum cost cost_of_calling(const struct fs_trials *trials, const char *symbol) {
  const struct fs_program *program = trials->program;
  LLVMValueRef function = LLVMGetNamedFunction(program->module, symbol);
  if (function && !fs_is_local(function) && !fs_may_be_discarded(program, function)) {
    bool defined = !LLVMIsDeclaration(function);
    if ((defined && fs_llvm_is_final(function)) || is_called_by_program(program, function))
      return NOTHING;
    if (defined || fs_map_has(&trials->imports, (uintptr_t)function))
      return PLT_ENTRY;
  }
  const struct fs_traits *traits = &program->link->traits;
  bool has_libc =
      fs_llvm_target(program->llvm).hosted && !traits->lacks_libc && !traits->wraps_helpers;
  return has_libc && (fs_library_named(symbol)->traits & FS_IS_IN_EVERY_LIBC) ? PLT_ENTRY : UNKNOWN;
}

static enum fs_reason judge_imports(struct fs_trials *trials, const struct fs_body *host,
                                    struct fs_clone *clone) {
  struct fs_arena *arena = &trials->program->arena;
  const struct fs_code_size *original = &trials->sizes[host->unit];
  /* Helpers such as memcpy show only in compiled code. */
  if (!fs_may_be_discarded(trials->program, host->function)) {
    fs_intern_all(arena, &trials->linked, &original->imports);
    fs_intern_all(arena, &trials->called, &original->calls);
  }
  fs_each (name, clone->size.imports.keys) {
    if (fs_has_key(&trials->linked, name) || fs_has_key(&original->imports, name))
      continue;
    enum cost cost = cost_of_calling(trials, name->data);
    if (cost == UNKNOWN)
      return FS_REASON_LIBRARY_CALL;
    if (cost == NOTHING)
      fs_intern(arena, &trials->linked, name->data, name->bytes);
    else
      fs_push(arena, clone->new_imports, *name);
  }
  /* Only compiled code shows that a PLT entry exists: a call in the IR may be expanded in line. */
  fs_each (name, clone->size.calls.keys)
    if (!fs_has_key(&trials->called, name) && !fs_has_key(&original->calls, name))
      fs_push(arena, clone->new_imports, *name);
  bool must_shrink = fs_unit_of(&trials->program->graph, clone->spec)->shrink_only;
  return must_shrink && clone->new_imports.count ? FS_REASON_OPTSIZE : FS_REASON_ALLOWED;
}

/* Whether `code`, which stands for the host, may use this much stack. */
static bool fits_stack(struct fs_trials *trials, const struct fs_body *host, LLVMValueRef code,
                       int64_t stack_bytes) {
  return fs_fits_stack(&trials->call_graph, host, code, trials->sizes[host->unit].frame_bytes,
                       stack_bytes);
}

void fs_judge_compiled_clone(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_clone *clone = fs_clone_of(trials, spec->id);
  const struct fs_body *host = fs_host_of(trials->program, spec->unit);
  if (!spec->refusal)
    spec->refusal = judge_imports(trials, host, clone);
  if (!spec->refusal && (!fits_stack(trials, host, clone->function, clone->size.frame_bytes) ||
                         fs_draws_frame_warning(clone->function, clone->size.frame_bytes)))
    spec->refusal = FS_REASON_STACK;
}

void fs_judge_compiled_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  fs_each (id, specs) {
    struct fs_spec *spec = fs_spec(&trials->program->graph, *id);
    const struct fs_clone *clone = fs_clone_of(trials, *id);
    int64_t host_bytes = clone->host_frame_bytes,
            both_bytes = clone->size.frame_bytes + (clone->tail_call ? 0 : host_bytes);
    if (!spec->refusal && (!fits_stack(trials, host, host->function, host_bytes) ||
                           !fits_stack(trials, host, clone->function, both_bytes) ||
                           fs_draws_frame_warning(host->function, host_bytes)))
      spec->refusal = FS_REASON_STACK;
  }
}
