#include "lto/legal/legal.h"

#include "lto/ir/describe.h"

#include <stdio.h>
#include <string.h>

/* A pattern may name the symbol, its source name, or the original of a copy that LLVM made. */
static bool matches(struct fs_globs globs, const char *symbol) {
  fs_scratch(scratch);
  const char *infix = strstr(symbol, FS_LLVM_COPY_INFIX);
  return globs.count &&
         (fs_globs_match(&globs, symbol) ||
          fs_globs_match(&globs, fs_demangled(&scratch, symbol)) ||
          (infix && matches(globs, fs_format(&scratch, "%.*s", (int)(infix - symbol), symbol))));
}

bool fs_may_return_twice(const struct fs_program *program, LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  if (fs_has(call, "returns_twice") || fs_calls_named(call, "llvm.eh.sjlj"))
    return true;
  return !LLVMIsAInlineAsm(callee) && !LLVMIsAFunction(callee) &&
         fs_map_has(&program->returning_twice, (uintptr_t)LLVMGetCalledFunctionType(call));
}

/* OpenMP's barriers are marked convergent for GPUs. On a CPU, threads may reach one from two
 * copies. */
static bool is_openmp(LLVMValueRef call) {
  return fs_starts_with(fs_name(LLVMGetCalledValue(call)), "__kmpc_");
}

static enum fs_reason judge_call(const struct fs_program *program, LLVMValueRef call) {
  LLVMValueRef assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(call));
  if (assembly && !fs_may_copy_assembly(&program->assembly, assembly))
    return FS_REASON_INLINE_ASM;
  if (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail)
    return FS_REASON_MUSTTAIL;
  if (fs_may_return_twice(program, call))
    return FS_REASON_RETURNS_TWICE;
  if (fs_has(call, "noduplicate") || fs_calls_named(call, "llvm.localescape") ||
      (!assembly && fs_has(call, "convergent") && !is_openmp(call)))
    return FS_REASON_NO_DUPLICATE;
  return FS_REASON_ALLOWED;
}

/* The first reason to refuse it, other than a call's that is `overlooked`. */
static enum fs_reason judge_instructions(const struct fs_body *body, enum fs_reason overlooked) {
  fs_each_block (block, body->function)
    if (fs_llvm_is_address_taken(block))
      return FS_REASON_BLOCK_ADDRESS;
  fs_each_node (node, body) {
    if (node->opcode == LLVMIndirectBr || node->opcode == LLVMCallBr)
      return FS_REASON_BLOCK_ADDRESS;
    enum fs_reason reason =
        fs_is_call(node) ? judge_call(body->program, node->value) : FS_REASON_ALLOWED;
    if (reason && reason != overlooked)
      return reason;
  }
  return FS_REASON_ALLOWED;
}

static bool has_plain_convention(const struct fs_body *body) {
  for (uint32_t i = 0; i < body->parameter_count; i++)
    fs_each_word (tied, "inalloca", "preallocated", "swifterror", "swiftasync", "nest")
      if (fs_attribute(body->function, i + 1, tied))
        return false;
  unsigned convention = LLVMGetFunctionCallConv(body->function);
  bool ordinary = convention == LLVMCCallConv || convention == LLVMFastCallConv ||
                  convention == LLVMColdCallConv || convention == LLVMARMAAPCSCallConv ||
                  convention == LLVMARMAAPCSVFPCallConv;
  return ordinary && !LLVMGetGC(body->function);
}

/* Only its name keeps LLVM from turning memset's body into a call to memset. A clone lacks it. */
void fs_forbid_own_idioms(const struct fs_program *program, LLVMValueRef clone) {
  for (const struct fs_library_function *row = fs_library; row->symbol; row++) {
    LLVMValueRef own =
        row->traits & FS_IS_IDIOM ? LLVMGetNamedFunction(program->module, row->symbol) : NULL;
    char name[32];
    (void)snprintf(name, sizeof name, "no-builtin-%.16s", row->symbol);
    if (own && !fs_is_local(own) && (!LLVMIsDeclaration(own) || fs_has(own, FS_UNSEEN_BODY)))
      fs_add_attribute(clone, FS_WHOLE, name);
  }
}

static enum fs_reason judge_function(const struct fs_body *body) {
  static const struct {
    const char *attribute;
    enum fs_reason reason;
  } refused[] = {
      {"naked", FS_REASON_NAKED},
      {"optnone", FS_REASON_OPTNONE},
      {"returns_twice", FS_REASON_RETURNS_TWICE},
      {"noduplicate", FS_REASON_NO_DUPLICATE},
      {"convergent", FS_REASON_NO_DUPLICATE},
      {"presplitcoroutine", FS_REASON_COROUTINE},
      {"strictfp", FS_REASON_STRICT_FP},
      {"interrupt", FS_REASON_CONVENTION},
      {"cmse_nonsecure_entry", FS_REASON_CONVENTION},
      {"no_caller_saved_registers", FS_REASON_CONVENTION},
      {"split-stack", FS_REASON_CONVENTION},
      {"aarch64_new_za", FS_REASON_CONVENTION},
      {"aarch64_new_zt0", FS_REASON_CONVENTION},
      {"aarch64_pstate_sm_body", FS_REASON_CONVENTION},
      {"implicit-section-name", FS_REASON_SECTION},
      {"patchable-function", FS_REASON_INSTRUMENTED},
      {"patchable-function-entry", FS_REASON_INSTRUMENTED},
      {"function-instrument", FS_REASON_INSTRUMENTED},
      {"instrument-function-entry-inlined", FS_REASON_INSTRUMENTED},
      {"fentry-call", FS_REASON_INSTRUMENTED},
      {"xray-instruction-threshold", FS_REASON_INSTRUMENTED},
  };
  LLVMValueRef function = body->function;
  const struct fs_options *options = body->program->options;
  const char *section = LLVMGetSection(function);
  for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
    if (fs_has(function, refused[i].attribute))
      return refused[i].reason;
  if (section && *section)
    return FS_REASON_SECTION;
  if (LLVMHasPrefixData(function) || LLVMHasPrologueData(function))
    return FS_REASON_INSTRUMENTED;
  if (fs_library_named(fs_name(function))->traits & FS_IS_IDIOM)
    return FS_REASON_BUILTIN;
  if (!has_plain_convention(body))
    return FS_REASON_CONVENTION;
  if (matches(options->skip, fs_name(function)) ||
      (options->only.count && !matches(options->only, fs_name(function))))
    return FS_REASON_SKIPPED;
  if (body->program->link->traits.relocatable && fs_needs_its_comdat(function))
    return FS_REASON_COMDAT;
  if (fs_rounds_by_context(body))
    return FS_REASON_CPU_MATH;
  /* The refusals that still allow a shortcut come late, and the one that allows a guard last. */
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
    return FS_REASON_VARARGS;
  enum fs_reason reason = judge_instructions(body, FS_REASON_ALLOWED);
  return reason || body->exact ? reason : FS_REASON_INTERPOSABLE;
}

/* Whoever calls an exported function may have called setjmp first. */
static bool abandons_frames(const struct fs_program *program, LLVMValueRef function) {
  if (!LLVMIsDeclaration(function))
    return fs_outside_of(program, function).named && strcmp(fs_name(function), "main") != 0;
  return fs_has(function, "returns_twice") ||
         (fs_library_named(fs_name(function))->traits & FS_ABANDONS_FRAMES);
}

static void survey_functions(struct fs_program *program) {
  fs_each_function (function, program->module) {
    uintptr_t type = (uintptr_t)LLVMGlobalGetValueType(function);
    program->abandons_frames |= abandons_frames(program, function);
    /* A call through a pointer does not say that it may return twice. */
    if (fs_has(function, "returns_twice") && fs_is_address_taken(function))
      fs_set_add(&program->arena, &program->returning_twice, type);
    /* Notes the types of imported functions whose address is taken, for fs_may_test_for. Trials
     * take no new addresses, so the set stays complete. */
    if (LLVMIsDeclaration(function) && !fs_has(function, FS_UNSEEN_BODY) &&
        fs_is_address_taken(function))
      fs_set_add(&program->arena, &program->imported_types, type);
  }
}

void fs_judge_functions(struct fs_program *program) {
  program->assembly = fs_scan_assembly(&program->arena, program->module);
  fs_mark_bound_exports(program);
  survey_functions(program);
  fs_foresee_linker(program);
  fs_each (body, program->bodies) {
    struct fs_unit *unit = fs_body_unit(*body);
    unit->pinned |= fs_assembly_names(&program->assembly, (*body)->function);
    unit->refusal = judge_function(*body);
    unit->shrink_only = fs_has_any((*body)->function, "optsize", "minsize");
  }
}

static bool may_grow(const struct fs_body *body) {
  return !fs_body_unit(body)->shrink_only && !fs_may_be_folded(body->program, body->function);
}

bool fs_may_hold_guard(const struct fs_body *body) {
  enum fs_reason refusal = fs_body_unit(body)->refusal;
  return (!refusal || refusal == FS_REASON_INTERPOSABLE) && may_grow(body);
}

bool fs_may_hold_shortcuts(const struct fs_body *body) {
  enum fs_reason refusal = fs_body_unit(body)->refusal;
  if (refusal != FS_REASON_VARARGS && refusal != FS_REASON_RETURNS_TWICE)
    return fs_may_hold_guard(body);
  return !fs_has(body->function, "returns_twice") &&
         !judge_instructions(body, FS_REASON_RETURNS_TWICE) && may_grow(body);
}

enum fs_reason fs_judge_clone(const struct fs_body *clone) {
  return fs_has_unknown_attribute(clone) ? FS_REASON_UNKNOWN_ATTRIBUTE
                                         : judge_instructions(clone, FS_REASON_ALLOWED);
}
