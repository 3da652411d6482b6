/* The run-time's bitcode was compiled for the machine that built the plugin. Here it takes on the
 * module's target, is given the plan of runtime.h, and is linked in with every name private. A link
 * of one module is treated as a split link with one part. */
#include "lto/profile/instrument.h"

#include "lto/bridge/edit.h"

#include <inttypes.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

__asm__(".pushsection .rodata\n.balign 8\nfs_runtime_bitcode: .incbin \"" FUNCSPEC_RUNTIME_BITCODE
        "\"\nfs_runtime_bitcode_end:\n.popsection");
extern const char fs_runtime_bitcode[] __attribute__((visibility("hidden"))),
    fs_runtime_bitcode_end[] __attribute__((visibility("hidden")));

/* ---- Constants ---- */

static LLVMValueRef word_of(LLVMModuleRef module, uint64_t value) {
  return LLVMConstInt(LLVMInt64TypeInContext(LLVMGetModuleContext(module)), value, false);
}

static LLVMValueRef struct_of(LLVMModuleRef module, fs_values fields) {
  return LLVMConstStructInContext(LLVMGetModuleContext(module), fields.at, fields.count, false);
}

LLVMValueRef fs_embed_bytes(LLVMModuleRef module, const void *bytes, size_t size) {
  return fs_add_constant(
      module, FS_SYMBOL_PREFIX "bytes",
      LLVMConstStringInContext2(LLVMGetModuleContext(module), bytes, size, false));
}

static LLVMValueRef share(LLVMValueRef global) {
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
  return global;
}

/* The module's own declaration or definition of it, or else a new declaration. */
static LLVMValueRef global_of_part(LLVMModuleRef module, const char *kind, uint64_t number,
                                   LLVMTypeRef type) {
  fs_scratch(scratch);
  const char *name = fs_format(&scratch, FS_SYMBOL_PREFIX "%s.%" PRIu64, kind, number);
  LLVMValueRef global = LLVMGetNamedGlobal(module, name);
  if (!global)
    global = share(LLVMAddGlobal(module, type, name));
  LLVMSetGlobalConstant(global, true);
  return global;
}

/* ---- The run-time ---- */

/* The calls are rare, and this way they cost their callers no saved registers. */
static unsigned entry_convention(LLVMModuleRef module) {
  const char *triple = LLVMGetTarget(module);
  return strstr(triple, "x86_64") || strstr(triple, "aarch64") ? LLVMPreserveMostCallConv
                                                               : LLVMCCallConv;
}

/* How much a function asks of the processor, going by the length of its list of features. */
static uint64_t demands_of(LLVMValueRef function) {
  return function && !LLVMIsDeclaration(function) && fs_has(function, "target-features")
             ? strlen(fs_setting_of(function, "target-features"))
             : UINT32_MAX;
}

/* The function that asks least, or null. Others may run only after a check of the processor. */
static LLVMValueRef plainest_function(LLVMModuleRef module) {
  LLVMValueRef plainest = NULL;
  fs_each_function (function, module)
    plainest = demands_of(function) < demands_of(plainest) ? function : plainest;
  return plainest;
}

static void copy_processor(LLVMValueRef function, LLVMValueRef model) {
  fs_each_word (name, "target-cpu", "tune-cpu", "target-features", "branch-target-enforcement",
                "sign-return-address") {
    fs_drop_attribute(function, FS_WHOLE, name);
    if (model)
      fs_copy_attribute(function, model, name);
  }
  /* On AArch64 the compiler's default is to call libgcc for atomic operations. */
  fs_scratch(scratch);
  char *features = fs_format(&scratch, "%s", fs_setting_of(function, "target-features")),
       *outline = strstr(features, "+outline-atomics");
  if (outline) {
    *outline = '-';
    LLVMAddTargetDependentFunctionAttr(function, "target-features", features);
  }
}

/* Under a name that the program uses, even a private function would catch the calls of the
 * program's assembly. */
static void make_private(LLVMValueRef function) {
  fs_scratch(scratch);
  const char *name = fs_format(&scratch, "funcspec.runtime_%s", fs_name(function));
  LLVMSetValueName2(function, name, strlen(name));
  LLVMSetLinkage(function, LLVMInternalLinkage);
}

static void adapt(LLVMModuleRef runtime, LLVMModuleRef module) {
  LLVMSetTarget(runtime, LLVMGetTarget(module));
  LLVMSetDataLayout(runtime, LLVMGetDataLayoutStr(module));
  fs_llvm_drop_named_metadata(runtime);
  fs_define_kernel_call(runtime);
  share(LLVMGetNamedGlobal(runtime, FS_THREADS_SYMBOL));
  LLVMValueRef model = plainest_function(module);
  LLVMValueRef attach = LLVMGetNamedFunction(runtime, FS_ATTACH_SYMBOL);
  LLVMValueRef sample = LLVMGetNamedFunction(runtime, FS_SAMPLE_SYMBOL);
  fs_each_function (at, runtime) {
    if (LLVMGetIntrinsicID(at))
      continue;
    copy_processor(at, model);

    if (at == attach || at == sample)
      LLVMSetFunctionCallConv(share(at), entry_convention(module));
    else
      make_private(at);
  }
}

static const char *link_runtime(LLVMModuleRef module) {
  LLVMModuleRef runtime;
  LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
      fs_runtime_bitcode, (uintptr_t)fs_runtime_bitcode_end - (uintptr_t)fs_runtime_bitcode,
      "funcspec profile run-time", false);
  bool unreadable = LLVMParseBitcodeInContext2(LLVMGetModuleContext(module), bitcode, &runtime);
  LLVMDisposeMemoryBuffer(bitcode);
  if (unreadable)
    return "its bitcode cannot be read";
  if (!fs_kernel_numbers(runtime)) {
    LLVMDisposeModule(runtime);
    return "this plugin was not built on 64-bit little-endian Linux";
  }
  adapt(runtime, module);
  if (LLVMLinkModules2(module, runtime))
    return "it does not link with the program";
  LLVMSetLinkage(LLVMGetNamedGlobal(module, FS_PLAN_SYMBOL), LLVMInternalLinkage);
  return NULL;
}

/* ---- The plan ---- */

/* One outline of all parts, in their order. The caller frees `*bytes`. */
static const char *join_outlines(struct fs_arena *arena, const struct fs_profile_part *parts,
                                 size_t count, unsigned char **bytes, size_t *size) {
  struct fs_profile memory = {0};
  fs_vec(struct fs_function_record) records = {0};
  const char *error = NULL;
  for (size_t part = 0; !error && part < count; part++) {
    error = fs_profile_decode(&memory, parts[part].outline, parts[part].outline_bytes);
    for (size_t i = 0; !error && i < memory.function_count; i++)
      fs_push(arena, records, memory.functions[i]);
  }
  if (!error)
    error = fs_profile_encode(&(struct fs_profile){records.count, records.at, NULL}, bytes, size);
  fs_profile_free(&memory);
  return error;
}

/* Tells each part where its counts start, and adds its symbols and literals to `lists`. Returns the
 * number of words in all parts' counts. */
static uint64_t place_parts(struct fs_arena *arena, LLVMModuleRef module,
                            const struct fs_profile_part *parts, size_t count, fs_values *lists) {
  LLVMTypeRef word = LLVMTypeOf(word_of(module, 0));
  uint64_t words = 0;
  for (const struct fs_profile_part *part = parts; part < parts + count; part++) {
    LLVMSetInitializer(global_of_part(module, "start", part->number, word), word_of(module, words));
    words += part->count_words;
    fs_push(arena, *lists, global_of_part(module, "symbols", part->number, word));
    fs_push(arena, *lists, word_of(module, part->symbol_count));
    fs_push(arena, *lists, global_of_part(module, "literals", part->number, word));
    fs_push(arena, *lists, word_of(module, part->literal_count));
  }
  return words;
}

static const char *add_plan(struct fs_arena *arena, LLVMModuleRef module, const char *path,
                            const struct fs_profile_part *parts, size_t count) {
  unsigned char *outline = NULL;
  size_t size = 0;
  const char *error = join_outlines(arena, parts, count, &outline, &size);
  if (error)
    return error;
  const struct fs_kernel_numbers *kernel = fs_kernel_numbers(module);
  fs_values lists = {0}, plan = {0};
  path = fs_format(arena, FS_INSTRUMENTED_MARK "%s", path);
  fs_push(arena, plan, fs_embed_bytes(module, path, strlen(path)));
  fs_push(arena, plan, fs_embed_bytes(module, outline, size));
  fs_push(arena, plan, word_of(module, fs_profile_number(outline + FS_PROFILE_CHECKSUM_AT, 8)));
  fs_push(arena, plan, word_of(module, place_parts(arena, module, parts, count, &lists)));
  fs_push(arena, plan, word_of(module, size));
  fs_push(arena, plan,
          fs_add_constant(module, FS_SYMBOL_PREFIX "modules", struct_of(module, lists)));
  fs_push(arena, plan, word_of(module, count));
  fs_push(arena, plan, word_of(module, kernel->o_creat));
  fs_push(arena, plan, word_of(module, kernel->map_anonymous));
  fs_push(arena, plan, word_of(module, kernel->sig_setmask));
  fs_push(arena, plan, word_of(module, kernel->sigset_bytes));
  for (size_t call = 0; call < FS_SYSTEM_CALLS; call++)
    fs_push(arena, plan, word_of(module, kernel->calls[call]));
  share(fs_add_constant(module, FS_PLAN_SYMBOL, struct_of(module, plan)));
  free(outline);
  return NULL;
}

bool fs_embed_for_parts(LLVMModuleRef module, const struct fs_sink *sink, const char *path,
                        const struct fs_profile_part *parts, size_t count) {
  fs_scratch(arena);
  const char *error = add_plan(&arena, module, path, parts, count);
  if (error || (error = link_runtime(module)))
    fs_say(sink, FS_ERROR, "cannot add the profile's run-time: %s", error);
  return !error;
}

/* ---- One module ---- */

static LLVMValueRef declare(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = share(LLVMAddFunction(module, name, type));
  LLVMSetFunctionCallConv(function, entry_convention(module));
  return function;
}

bool fs_embed_begin(struct fs_embedding *embedding, LLVMModuleRef module,
                    struct fs_profile_part *part, const struct fs_sink *sink) {
  if (!fs_kernel_numbers(module)) {
    fs_say(sink, FS_ERROR, "profile-generate needs a 64-bit little-endian Linux target, not '%s'",
           LLVMGetTarget(module));
    return false;
  }
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0),
              word = LLVMInt64TypeInContext(context),
              threads = LLVMArrayType2(word, sizeof(struct fs_threads) / sizeof(uint64_t));
  *embedding = (struct fs_embedding){
      module,
      sink,
      share(LLVMAddGlobal(module, threads, FS_THREADS_SYMBOL)),
      declare(module, FS_ATTACH_SYMBOL,
              LLVMFunctionType(pointer, (LLVMTypeRef[]){pointer, word}, 2, false)),
      declare(module, FS_SAMPLE_SYMBOL,
              LLVMFunctionType(LLVMVoidTypeInContext(context),
                               (LLVMTypeRef[]){pointer, pointer, pointer}, 3, false)),
      part,
      part ? global_of_part(module, "start", part->number, word) : NULL};
  return true;
}

/* Takes a start and a size for each extent. Returns their number. */
static uint64_t add_extents(LLVMModuleRef module, const char *kind, uint64_t part,
                            fs_values words) {
  LLVMValueRef extents = struct_of(module, words);
  LLVMSetInitializer(global_of_part(module, kind, part, LLVMTypeOf(extents)), extents);
  return words.count / 2;
}

static const char *describe_part(LLVMModuleRef module, struct fs_instrumented instrumented,
                                 struct fs_profile_part *part) {
  fs_scratch(arena);
  uint64_t mark = FS_OUTLINE_SYMBOL;
  fs_values symbols = {0}, literals = {0};
  fs_each (symbol, instrumented.symbols.all) {
    if (!symbol->address_bytes)
      continue;
    fs_push(&arena, instrumented.outline, {symbol->identity, 1, .counters = &mark});
    fs_push(&arena, symbols, symbol->global);
    fs_push(&arena, symbols, word_of(module, symbol->address_bytes));
  }
  fs_each (literal, instrumented.literals.all) {
    fs_push(&arena, literals, word_of(module, *literal));
    fs_push(&arena, literals, word_of(module, 1));
  }

  *part = (struct fs_profile_part){part->number, instrumented.count_words,
                                   add_extents(module, "symbols", part->number, symbols),
                                   add_extents(module, "literals", part->number, literals),
                                   .demands = demands_of(plainest_function(module))};
  struct fs_profile outline = {instrumented.outline.count, instrumented.outline.at, NULL};
  const char *error = fs_profile_encode(&outline, &part->outline, &part->outline_bytes);
  return error;
}

static void keep_to_module(LLVMModuleRef module) {
  fs_each_word (name, FS_THREADS_SYMBOL, FS_SYMBOL_PREFIX "start.0", FS_SYMBOL_PREFIX "symbols.0",
                FS_SYMBOL_PREFIX "literals.0")
    LLVMSetLinkage(LLVMGetNamedGlobal(module, name), LLVMInternalLinkage);
  LLVMSetLinkage(LLVMGetNamedFunction(module, FS_ATTACH_SYMBOL), LLVMInternalLinkage);
  LLVMSetLinkage(LLVMGetNamedFunction(module, FS_SAMPLE_SYMBOL), LLVMInternalLinkage);
}

bool fs_embed_finish(const struct fs_embedding *embedding, const char *path,
                     struct fs_instrumented instrumented) {
  LLVMModuleRef module = embedding->module;
  struct fs_profile_part only = {0};
  const char *error =
      describe_part(module, instrumented, embedding->part ? embedding->part : &only);
  if (error)
    fs_say(embedding->sink, FS_ERROR, "cannot list the counters: %s", error);
  if (error || embedding->part)
    return !error;
  bool good = fs_embed_for_parts(module, embedding->sink, path, &only, 1);
  if (good)
    keep_to_module(module);
  free(only.outline);
  return good;
}
