#include "lto/ir/legality.h"

#include "lto/ir/region.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* ---- Functions ---- */

static bool matches(struct fs_globs globs, const char *symbol) {
  if (!globs.count)
    return false;
  char *source_name = fs_llvm_demangle(symbol);
  bool match = false;
  for (size_t i = 0; i < globs.count; i++)
    match |= !fnmatch(globs.patterns[i], symbol, 0) || !fnmatch(globs.patterns[i], source_name, 0);
  LLVMDisposeMessage(source_name);
  return match;
}

/* A second copy of a label, an assignment or a directive's data could break the assembly. Numbered
 * labels and those made unique by %= are safe. */
static bool may_define_symbol(const char *text, size_t length) {
  enum { START, NUMBER, UNIQUE, OTHER } word = START;
  bool statement_start = true;
  for (size_t i = 0; i < length; i++) {
    char c = text[i];
    const char *close =
        c == '$' && i + 1 < length && text[i + 1] == '{' ? memchr(text + i, '}', length - i) : NULL;
    if (close) {
      word = close - (text + i) == 6 && !memcmp(text + i, "${:uid", 6) ? UNIQUE : OTHER;
      i = (size_t)(close - text);
    } else if (c == '=' || (c == '.' && statement_start) ||
               (c == ':' && word != NUMBER && word != UNIQUE)) {
      return true;
    } else if (isspace((unsigned char)c) || c == ';' || c == ':') {
      statement_start |= c == '\n' || c == ';' || c == ':';
      word = START;
      continue;
    } else if (word != UNIQUE) {
      word = isdigit((unsigned char)c) && word != OTHER ? NUMBER : OTHER;
    }
    statement_start = false;
  }
  return false;
}

static enum fs_reason judge_call(LLVMValueRef call, bool module_has_macros) {
  LLVMValueRef assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(call));
  if (assembly) {
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    if (may_define_symbol(text, length) || (length && module_has_macros))
      return FS_REASON_INLINE_ASM;
  }
  if (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail)
    return FS_REASON_MUSTTAIL;
  if (fs_has(call, "returns_twice") || fs_calls_named(call, "llvm.eh.sjlj"))
    return FS_REASON_RETURNS_TWICE;
  if (fs_has(call, "noduplicate") || fs_calls_named(call, "llvm.localescape") ||
      (!assembly && fs_has(call, "convergent")))
    return FS_REASON_NO_DUPLICATE;
  return FS_REASON_ALLOWED;
}

static enum fs_reason judge_instructions(const struct fs_body *body, bool module_has_macros) {
  fs_each_block (block, body->function)
    if (fs_llvm_is_address_taken(block))
      return FS_REASON_BLOCK_ADDRESS;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode == LLVMIndirectBr || node->opcode == LLVMCallBr)
      return FS_REASON_BLOCK_ADDRESS;
    enum fs_reason reason =
        fs_is_call(node) ? judge_call(node->value, module_has_macros) : FS_REASON_ALLOWED;
    if (reason)
      return reason;
  }
  return FS_REASON_ALLOWED;
}

static bool has_plain_convention(const struct fs_body *body) {
  static const char *const tied[] = {"inalloca", "preallocated", "swifterror", "swiftasync",
                                     "nest"};
  for (uint32_t i = 0; i < body->parameter_count; i++)
    for (size_t j = 0; j < sizeof tied / sizeof *tied; j++)
      if (fs_attribute(body->function, i + 1, tied[j]))
        return false;
  unsigned convention = LLVMGetFunctionCallConv(body->function);
  bool ordinary = convention == LLVMCCallConv || convention == LLVMFastCallConv ||
                  convention == LLVMColdCallConv || convention == LLVMARMAAPCSCallConv ||
                  convention == LLVMARMAAPCSVFPCallConv;
  return ordinary && !LLVMGetGC(body->function);
}

/* LLVM knows these by name, and only so refrains from turning their bodies into calls to them. */
static bool is_idiom(const char *name) {
  static const char *const idioms[] = {"memset", "memcpy", "memmove", "memcmp",
                                       "bcmp",   "strlen", "wcslen",  "calloc"};
  for (size_t i = 0; i < sizeof idioms / sizeof *idioms; i++)
    if (!strcmp(name, idioms[i]))
      return true;
  return false;
}

static enum fs_reason judge_function(const struct fs_body *body, bool module_has_macros) {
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
  if (!body->exact)
    return FS_REASON_INTERPOSABLE;
  if (section && *section)
    return FS_REASON_SECTION;
  if (LLVMHasPrefixData(function) || LLVMHasPrologueData(function))
    return FS_REASON_INSTRUMENTED;
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
    return FS_REASON_VARARGS;
  if (is_idiom(fs_name(function)))
    return FS_REASON_BUILTIN;
  if (!has_plain_convention(body))
    return FS_REASON_CONVENTION;
  if (matches(options->skip, fs_name(function)) ||
      (options->only.count && !matches(options->only, fs_name(function))))
    return FS_REASON_SKIPPED;
  return judge_instructions(body, module_has_macros);
}

static void pin_named(struct fs_program *program, const char *text, size_t length) {
  for (size_t start = 0, end = 0; end <= length; end++) {
    if (end < length && (isalnum((unsigned char)text[end]) || text[end] == '_'))
      continue;
    const struct fs_body *named = NULL;
    if (end > start) {
      const char *word = fs_format(&program->arena, "%.*s", (int)(end - start), text + start);
      named = fs_body_of(program, LLVMGetNamedFunction(program->module, word));
    }
    if (named)
      program->graph.units.at[named->unit]->pinned = true;
    start = end + 1;
  }
}

static void pin_named_in(const struct fs_body *body) {
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if ((!fs_is_call(node) && node->opcode != LLVMCallBr) ||
        !LLVMIsAInlineAsm(LLVMGetCalledValue(node->value)))
      continue;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(node->value), &length);
    pin_named(body->program, text, length);
  }
}

void fs_judge_functions(struct fs_program *program) {
  size_t length;
  const char *assembly = LLVMGetModuleInlineAsm(program->module, &length);
  bool module_has_macros = memmem(assembly, length, ".macro", strlen(".macro"));
  pin_named(program, assembly, length);
  fs_each (body, program->bodies) {
    struct fs_unit *unit = program->graph.units.at[(*body)->unit];
    pin_named_in(*body);
    unit->refusal = judge_function(*body, module_has_macros);
    unit->shrink_only =
        fs_has((*body)->function, "optsize") || fs_has((*body)->function, "minsize");
  }
}

/* ---- Regions: a clone of one runs in a stack frame of its own ---- */

static bool looks_at_frame(const struct fs_node *node) {
  static const char *const intrinsics[] = {"llvm.returnaddress",  "llvm.addressofreturnaddress",
                                           "llvm.frameaddress",   "llvm.sponentry",
                                           "llvm.stackaddress",   "llvm.eh.dwarf.cfa",
                                           "llvm.eh.unwind.init", "llvm.eh.return",
                                           "llvm.read_register",  "llvm.read_volatile_register",
                                           "llvm.write_register", "llvm.stackprotector",
                                           "llvm.hwasan"};
  for (size_t i = 0; node->opcode == LLVMCall && i < sizeof intrinsics / sizeof *intrinsics; i++)
    if (fs_calls_named(node->value, intrinsics[i]))
      return true;
  return false;
}

bool fs_points_into_frame(const struct fs_node *node) {
  return node->opcode == LLVMAlloca || looks_at_frame(node);
}

static bool is_tied_to_frame(const struct fs_region *region, const struct fs_node *node) {
  if (LLVMGetTypeKind(LLVMTypeOf(node->value)) == LLVMTokenTypeKind)
    return true;
  /* What is allocated must not outlive the clone, nor may the clone free its host's. */
  if (node->opcode == LLVMAlloca || fs_calls_named(node->value, "llvm.stacksave"))
    return !region->tail;
  if (fs_calls_named(node->value, "llvm.stackrestore")) {
    fs_id saved = node->operands[0];
    return saved == FS_NONE || !fs_in_region(region, saved) ||
           !fs_calls_named(region->body->nodes[saved].value, "llvm.stacksave");
  }
  /* Type numbers mean something only beside the landing pad that they are compared with. */
  if (fs_calls_named(node->value, "llvm.eh.typeid.for"))
    return !region->tail || region->after_unwind;
  if (node->opcode == LLVMResume)
    return region->after_unwind;
  return looks_at_frame(node);
}

/* An exception that lands in a clone must be dealt with there. Its type has another number in the
 * host, and the code generator drops a `resume` that none of the host's own pads leads to. */
static bool leaves_while_unwinding(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  if (region->tail || !LLVMHasPersonalityFn(body->function))
    return false;
  struct fs_arena scratch = {0};
  bool *reached = fs_new(&scratch, bool, body->block_count), leaves = false;
  fs_ids pending = {0};
  fs_each (block, region->blocks)
    if (fs_terminator(body, *block)->opcode == LLVMInvoke)
      fs_push(&scratch, pending,
              fs_block_of(body, LLVMGetUnwindDest(fs_terminator(body, *block)->value)));
  while (pending.count && !leaves) {
    fs_id block = fs_pop(pending);
    for (fs_id edge = body->blocks[block].first_edge;
         !reached[block] && edge < body->blocks[block].end_edge; edge++) {
      leaves |= fs_leaves_region(region, edge);
      fs_push(&scratch, pending, body->edges.at[edge].to);
    }
    reached[block] = true;
  }
  fs_arena_free(&scratch);
  return leaves;
}

/* Whether the node is a call that can replace its function's frame, and may lead back to it. */
static bool is_onward_jump(const struct fs_body *body, fs_id id) {
  const struct fs_node *call = &body->nodes[id], *next = call + 1;
  if (call->opcode != LLVMCall || !fs_is_real_call(call) || !LLVMIsTailCall(call->value))
    return false;
  if (next->opcode == LLVMBr && !fs_is_choice(next))
    next =
        &body->nodes[body->blocks[body->edges.at[body->blocks[call->block].first_edge].to].first];
  while (next->opcode == LLVMPHI || fs_calls_named(next->value, "llvm.lifetime"))
    next++;
  const struct fs_graph *graph = &body->program->graph;
  const struct fs_body *callee = fs_body_of(body->program, LLVMGetCalledValue(call->value));
  return next->opcode == LLVMRet &&
         (callee ? graph->units.at[callee->unit]->cycle == graph->units.at[body->unit]->cycle
                 : call->operands[fs_callee_operand(call)] != FS_NONE);
}

bool fs_jumps_onward(const struct fs_region *region) {
  fs_each (block, region->blocks)
    for (fs_id id = fs_region_first(region, *block); id < region->body->blocks[*block].end; id++)
      if (is_onward_jump(region->body, id))
        return true;
  return false;
}

bool fs_takes_only_registers(const struct fs_program *program, LLVMValueRef function) {
  /* The fewest among the conventions of x86-64, AArch64 and RISC-V 64; and Arm's. */
  unsigned registers = LLVMPointerSize(program->layout) == 8 ? 6 : 4, words = 0, floats = 0;
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
    if (!fs_is_scalar(type))
      return false;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    ++*(kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ? &floats : &words);
  }
  return words <= registers && floats <= registers;
}

bool fs_indexes_global(LLVMValueRef pointer) {
  LLVMValueRef base = pointer;
  while (LLVMIsAGetElementPtrInst(base) || LLVMIsAAddrSpaceCastInst(base) ||
         fs_calls_named(base, "llvm.threadlocal.address"))
    base = LLVMGetOperand(base, 0);
  return base != pointer && LLVMIsAConstant(base);
}

static bool must_pass_global(const struct fs_region *region, fs_id id) {
  return id != FS_NONE && fs_indexes_global(region->body->nodes[id].value) &&
         !fs_contains(region->derived, id);
}

enum fs_reason fs_judge_region(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  if (leaves_while_unwinding(region) || (!region->tail && fs_jumps_onward(region)))
    return FS_REASON_FRAME;
  fs_each (id, region->derived)
    for (uint32_t i = 0; i < body->nodes[*id].operand_count; i++)
      if (must_pass_global(region, body->nodes[*id].operands[i]))
        return FS_REASON_FRAME;
  fs_each (block, region->blocks) {
    for (fs_id id = fs_region_first(region, *block); id < body->blocks[*block].end; id++)
      if (is_tied_to_frame(region, &body->nodes[id]))
        return FS_REASON_FRAME;
    uint8_t opcode = fs_terminator(body, *block)->opcode;
    for (fs_id edge = body->blocks[*block].first_edge; edge < body->blocks[*block].end_edge; edge++)
      if (opcode != LLVMBr && opcode != LLVMSwitch && fs_leaves_region(region, edge))
        return FS_REASON_FRAME;
  }
  fs_each (input, region->inputs) {
    const struct fs_node *node = &body->nodes[*input];
    if (!fs_llvm_is_fixed_size(LLVMTypeOf(node->value)) ||
        !fs_dominates(body, node->block, body->nodes[region->start].block))
      return FS_REASON_FRAME;
  }
  fs_each (output, region->outputs)
    if (!fs_llvm_is_fixed_size(LLVMTypeOf(body->nodes[*output].value)))
      return FS_REASON_FRAME;
  return FS_REASON_ALLOWED;
}

/* Neither a stack slot nor a token can come from one of two places. */
bool fs_may_fork(const struct fs_node *node, bool after_load) {
  if (node->opcode == LLVMAlloca)
    return !node->block && !after_load;
  return LLVMGetTypeKind(LLVMTypeOf(node->value)) != LLVMTokenTypeKind;
}

/* ---- Calls ---- */

struct fs_body *fs_entered(const struct fs_program *program, LLVMValueRef call,
                           LLVMValueRef callee) {
  struct fs_body *body = callee ? fs_body_of(program, callee) : NULL;
  bool agree = body && LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee) &&
               LLVMGetInstructionCallConv(call) == LLVMGetFunctionCallConv(callee);
  return agree ? body : NULL;
}

bool fs_is_only_copy(const struct fs_body *body) {
  return body->exact &&
         (fs_is_local(body->function) || LLVMGetLinkage(body->function) == LLVMExternalLinkage);
}

bool fs_may_redirect(LLVMValueRef call, const struct fs_body *callee) {
  const struct fs_program *program = callee->program;
  if (program->graph.units.at[callee->unit]->refusal || LLVMGetNumOperandBundles(call))
    return false;
  return !LLVMIsACallInst(call) || LLVMGetTailCallKind(call) != LLVMTailCallKindMustTail;
}

static bool holds_widest_vector(const struct fs_program *program, LLVMTypeRef type) {
  enum { AVX2_BYTES = 32 };
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind && fs_bytes_of(program, type) > AVX2_BYTES;
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
    if (holds_widest_vector(program, LLVMStructGetTypeAtIndex(type, i)))
      return true;
  return false;
}

/* LLVM inlines a function that is said to only read memory without copying its byval arguments. Yet
 * it says so of one whose tail call it has turned into a store to them. */
static bool may_write_own_copy(const struct fs_body *body) {
  for (fs_id id = 0; id < body->parameter_count; id++)
    if (fs_attribute(body->function, id + 1, "byval") &&
        !fs_attribute(body->function, id + 1, "readonly") &&
        !fs_attribute(body->function, id + 1, "readnone"))
      return true;
  return false;
}

bool fs_may_inline(const struct fs_body *clone, const struct fs_body *callee) {
  if (may_write_own_copy(callee))
    return false;
  /* Inlining merges an attribute by which x86 passes a wide vector in one register or in two. */
  static const char width[] = "min-legal-vector-width";
  bool wide = holds_widest_vector(clone->program,
                                  LLVMGetReturnType(LLVMGlobalGetValueType(clone->function)));
  for (fs_id id = 0; id < clone->parameter_count; id++)
    wide |= holds_widest_vector(clone->program, LLVMTypeOf(clone->nodes[id].value));
  return !wide || fs_attribute(clone->function, (unsigned)LLVMAttributeFunctionIndex, width) ==
                      fs_attribute(callee->function, (unsigned)LLVMAttributeFunctionIndex, width);
}

/* ---- Values ---- */

bool fs_may_bind_parameter(const struct fs_body *body, fs_id parameter) {
  /* A byval pointer names the callee's copy, not what the caller passed. */
  return !fs_attribute(body->function, parameter + 1, "byval") &&
         !fs_attribute(body->function, parameter + 1, "sret");
}

bool fs_is_definite(const struct fs_program *program, LLVMValueRef constant) {
  if (!LLVMIsAConstant(constant) || LLVMIsUndef(constant))
    return false;
  if (LLVMIsAConstantInt(constant) || LLVMIsNull(constant) || LLVMIsAConstantFP(constant) ||
      LLVMIsAConstantDataSequential(constant))
    return true;
  if (LLVMIsAConstantVector(constant) || LLVMIsAConstantStruct(constant)) {
    for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
      LLVMValueRef part = LLVMGetOperand(constant, (unsigned)i);
      if (!LLVMIsPoison(part) && !fs_is_definite(program, part))
        return false;
    }
    return true;
  }
  if (!fs_is_pointer(constant))
    return false;
  LLVMValueRef base = fs_llvm_address(program->llvm, constant).base;
  return (LLVMIsAFunction(base) || (LLVMIsAGlobalVariable(base) && !LLVMIsThreadLocal(base))) &&
         LLVMGetLinkage(base) != LLVMExternalWeakLinkage;
}

bool fs_may_bind(const struct fs_program *program, LLVMValueRef constant) {
  return constant && fs_is_scalar(LLVMTypeOf(constant)) && fs_is_definite(program, constant);
}

bool fs_is_ambiguous_address(const struct fs_program *program, LLVMValueRef constant) {
  if (!fs_is_pointer(constant))
    return false;
  /* The start of one object can be the end of another, and a literal the tail of a longer one. */
  struct fs_llvm_address address = fs_llvm_address(program->llvm, constant);
  return LLVMIsAGlobalVariable(address.base) &&
         (address.offset <= 0 || LLVMGetUnnamedAddress(address.base) == LLVMGlobalUnnamedAddr ||
          address.offset >= fs_bytes_of(program, LLVMGlobalGetValueType(address.base)));
}
