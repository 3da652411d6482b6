/* The run-time's bitcode was compiled for the machine that built the plugin. Here it takes on the
 * module's target, is given the plan of runtime.h, and is linked in with every name private. */
#include "lto/profile/embed.h"

#include "lto/bridge/instrument.h"
#include "lto/profile/data/runtime.h"
#include "lto/profile/kernel.h"

#include <inttypes.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is declared */
#define INCLUDE_FILE(name, path)                                                                   \
  __asm__(".pushsection .rodata\n.balign 8\n" #name ": .incbin \"" path "\"\n" #name               \
          "_end:\n.popsection");                                                                   \
  extern const char name[] __attribute__((visibility("hidden"))),                                  \
      name##_end[] __attribute__((visibility("hidden")))
/* NOLINTEND(bugprone-macro-parentheses) */
INCLUDE_FILE(fs_runtime_on_libc, FUNCSPEC_RUNTIME_BITCODE);
INCLUDE_FILE(fs_runtime_on_kernel, FUNCSPEC_RUNTIME_BITCODE ".bare");

#define SLABS_SYMBOL "funcspec.profile.slabs"
#define NO_SLAB_SYMBOL "funcspec.profile.no_slab"

enum { MAP_FLAGS = 0x22, MIPS_MAP_FLAGS = 0x802 };

static bool targets(LLVMModuleRef module, const char *part) {
  return strstr(LLVMGetTarget(module), part);
}

static bool is_supported(LLVMModuleRef module) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
  return targets(module, "-linux") && !targets(module, "x32") && LLVMPointerSize(layout) == 8 &&
         LLVMByteOrder(layout) == LLVMLittleEndian;
}

static LLVMValueRef declare(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = LLVMAddFunction(module, name, type);
  /* The calls are rare, and this way they cost their callers no saved registers. */
  if (targets(module, "x86_64") || targets(module, "aarch64"))
    LLVMSetFunctionCallConv(function, LLVMPreserveMostCallConv);
  return function;
}

static LLVMValueRef add_private(LLVMModuleRef module, const char *name, LLVMValueRef contents) {
  LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), name);
  LLVMSetInitializer(global, contents);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  return global;
}

bool fs_embed_begin(struct fs_embedding *embedding, LLVMModuleRef module,
                    const struct fs_sink *sink) {
  if (!is_supported(module)) {
    fs_say(sink, FS_ERROR, "profile-generate needs a 64-bit little-endian Linux target, not '%s'",
           LLVMGetTarget(module));
    return false;
  }
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0),
              word = LLVMInt64TypeInContext(context);
  LLVMTypeRef nothing = LLVMVoidTypeInContext(context),
              table = LLVMArrayType2(pointer, 1 << FS_SLAB_TABLE_BITS);
  *embedding = (struct fs_embedding){
      module,
      sink,
      add_private(module, SLABS_SYMBOL, LLVMConstNull(table)),
      add_private(module, NO_SLAB_SYMBOL, LLVMConstNull(pointer)),
      declare(module, FS_ATTACH_SYMBOL,
              LLVMFunctionType(pointer, (LLVMTypeRef[]){pointer, pointer}, 2, false)),
      .sample = declare(module, FS_SAMPLE_SYMBOL,
                        LLVMFunctionType(nothing, (LLVMTypeRef[]){pointer, word, word}, 3, false))};
  return true;
}

static LLVMValueRef add_bytes(LLVMModuleRef module, const char *bytes, size_t size) {
  LLVMValueRef global =
      add_private(module, "funcspec.profile.bytes",
                  LLVMConstStringInContext2(LLVMGetModuleContext(module), bytes, size, false));
  LLVMSetGlobalConstant(global, true);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  return global;
}

static LLVMValueRef word_of(LLVMModuleRef module, uint64_t value) {
  return LLVMConstInt(LLVMInt64TypeInContext(LLVMGetModuleContext(module)), value, false);
}

static LLVMValueRef add_landmarks(struct fs_arena *arena, LLVMModuleRef module,
                                  const struct fs_symbols *symbols, uint64_t *count) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  fs_vec(LLVMValueRef) rows = {0};
  fs_each (symbol, symbols->all) {
    if (!symbol->landmark_bytes)
      continue;
    const char *name = symbol->identity.name;
    LLVMValueRef fields[] = {symbol->global, word_of(module, symbol->landmark_bytes),
                             add_bytes(module, name, strlen(name)),
                             word_of(module, symbol->identity.hash)};
    fs_push(arena, rows, LLVMConstStructInContext(context, fields, 4, false));
  }
  *count = rows.count;
  return add_private(module, "funcspec.profile.landmarks",
                     LLVMConstStructInContext(context, rows.at, rows.count, false));
}

/* What the plan holds besides the path and the outline. */
struct layout {
  uint64_t slab_words;
  LLVMValueRef landmarks, lists; /* `lists` is null unless there are parts */
  uint64_t landmark_count, list_count;
};

/* The path is made absolute, so that runs in any directory add to the same file. */
static bool add_plan(LLVMModuleRef module, const char *path, const struct fs_profile *outline,
                     struct layout layout) {
  unsigned char *bytes;
  size_t size;
  if (fs_profile_encode(outline, &bytes, &size))
    return false;
  struct fs_arena arena = {0};
  char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
  if (directory)
    path = fs_format(&arena, "%s/%s", directory, path);
  path = fs_format(&arena, FS_INSTRUMENTED_MARK "%s", path);
  LLVMValueRef fields[] = {add_bytes(module, path, strlen(path)),
                           add_bytes(module, (const char *)bytes, size),
                           word_of(module, size),
                           layout.landmarks,
                           word_of(module, layout.landmark_count),
                           word_of(module, layout.slab_words * sizeof(uint64_t)),
                           word_of(module, targets(module, "mips") ? MIPS_MAP_FLAGS : MAP_FLAGS),
                           layout.lists ? layout.lists : word_of(module, 0),
                           word_of(module, layout.list_count)};
  LLVMValueRef plan = add_private(module, FS_PLAN_SYMBOL,
                                  LLVMConstStructInContext(LLVMGetModuleContext(module), fields,
                                                           sizeof fields / sizeof *fields, false));
  LLVMSetLinkage(plan, LLVMExternalLinkage);
  free(directory);
  free(bytes);
  fs_arena_free(&arena);
  return true;
}

static LLVMAttributeRef attribute_of(LLVMValueRef function, const char *name) {
  return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name,
                                       (unsigned)strlen(name));
}

/* The function that asks least of the processor: others may run only after a check of it. */
static LLVMValueRef plainest_function(LLVMModuleRef module) {
  LLVMValueRef plainest = NULL;
  unsigned shortest = UINT32_MAX;
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
    LLVMAttributeRef features = attribute_of(at, "target-features");
    unsigned length = shortest;
    if (features && !LLVMIsDeclaration(at))
      LLVMGetStringAttributeValue(features, &length);
    if (length < shortest) {
      plainest = at;
      shortest = length;
    }
  }
  return plainest;
}

static void copy_processor(LLVMValueRef function, LLVMValueRef model) {
  static const char *const names[] = {"target-cpu", "tune-cpu", "target-features",
                                      "branch-target-enforcement", "sign-return-address"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, names[i],
                                     (unsigned)strlen(names[i]));
    if (model && attribute_of(model, names[i]))
      LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_of(model, names[i]));
  }
}

/* Several targets pass an int extended to 64 bits, and on the rest that does no harm. */
static void extend_integers(LLVMValueRef function) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAttributeRef extend = LLVMCreateEnumAttribute(
      context, LLVMGetEnumAttributeKindForName("signext", strlen("signext")), 0);
  LLVMTypeRef integer = LLVMInt32TypeInContext(context);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (LLVMTypeOf(LLVMGetParam(function, i)) == integer)
      LLVMAddAttributeAtIndex(function, i + 1, extend);
  if (!LLVMIsDeclaration(function) &&
      LLVMGetReturnType(LLVMGlobalGetValueType(function)) == integer)
    LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex, extend);
}

/* Under libc's name, even a private function would catch the calls of the program's assembly. */
static void make_private(LLVMValueRef function) {
  struct fs_arena scratch = {0};
  const char *name =
      fs_format(&scratch, "funcspec.runtime_%s", LLVMGetValueName2(function, &(size_t){0}));
  LLVMSetValueName2(function, name, strlen(name));
  LLVMSetLinkage(function, LLVMInternalLinkage);
  fs_arena_free(&scratch);
}

static void adapt(LLVMModuleRef runtime, const struct fs_embedding *embedding) {
  LLVMSetTarget(runtime, LLVMGetTarget(embedding->module));
  LLVMSetDataLayout(runtime, LLVMGetDataLayoutStr(embedding->module));
  fs_edit_drop_named_metadata(runtime);
  LLVMValueRef model = plainest_function(embedding->module);
  LLVMValueRef attach = LLVMGetNamedFunction(runtime, FS_ATTACH_SYMBOL);
  LLVMValueRef sample = LLVMGetNamedFunction(runtime, FS_SAMPLE_SYMBOL);
  for (LLVMValueRef at = LLVMGetFirstFunction(runtime); at; at = LLVMGetNextFunction(at)) {
    if (LLVMGetIntrinsicID(at))
      continue;
    copy_processor(at, model);
    extend_integers(at);
    if (at == attach || at == sample)
      LLVMSetFunctionCallConv(at, LLVMGetFunctionCallConv(embedding->attach));
    else if (!LLVMIsDeclaration(at))
      make_private(at);
  }
}

static const char *link_runtime(const struct fs_embedding *embedding) {
  LLVMModuleRef module = embedding->module, runtime;
  bool bare = fs_can_call_kernel(LLVMGetTarget(module));
  const char *start = bare ? fs_runtime_on_kernel : fs_runtime_on_libc,
             *end = bare ? fs_runtime_on_kernel_end : fs_runtime_on_libc_end;
  LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
      start, (uintptr_t)end - (uintptr_t)start, "funcspec profile run-time", false);
  bool unreadable = LLVMParseBitcodeInContext2(LLVMGetModuleContext(module), bitcode, &runtime);
  LLVMDisposeMemoryBuffer(bitcode);
  if (unreadable)
    return "its bitcode cannot be read";
  if (!is_supported(runtime)) {
    LLVMDisposeModule(runtime);
    return "this plugin was not built on 64-bit little-endian Linux";
  }
  if (bare)
    fs_define_kernel_call(runtime, LLVMGetTarget(module));
  adapt(runtime, embedding);
  if (LLVMLinkModules2(module, runtime))
    return "it does not link with the program";
  LLVMSetLinkage(LLVMGetNamedGlobal(module, FS_PLAN_SYMBOL), LLVMInternalLinkage);
  return NULL;
}

static bool add_runtime(const struct fs_embedding *embedding, const char *path,
                        const struct fs_profile *outline, struct layout layout) {
  const char *error = add_plan(embedding->module, path, outline, layout) ? link_runtime(embedding)
                                                                         : FS_PROFILE_NO_MEMORY;
  if (error)
    fs_say(embedding->sink, FS_ERROR, "cannot add the profile's run-time: %s", error);
  return !error;
}

/* ---- Parts ---- */

static LLVMValueRef share(LLVMValueRef global) {
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
  return global;
}

/* The module's own declaration or definition of it, or else a new declaration. */
static LLVMValueRef global_of_part(LLVMModuleRef module, const char *kind, uint64_t number,
                                   LLVMTypeRef type) {
  struct fs_arena scratch = {0};
  const char *name = fs_format(&scratch, "funcspec.profile.%s.%" PRIu64, kind, number);
  LLVMValueRef global = LLVMGetNamedGlobal(module, name);
  if (!global)
    global = share(LLVMAddGlobal(module, type, name));
  LLVMSetGlobalConstant(global, true);
  fs_arena_free(&scratch);
  return global;
}

void fs_embed_as_part(struct fs_embedding *embedding, struct fs_profile_part *part) {
  LLVMModuleRef module = embedding->module;
  embedding->part = part;
  embedding->start = global_of_part(module, "start", part->number, LLVMTypeOf(word_of(module, 0)));
  LLVMSetInitializer(share(embedding->slab_table), NULL);
  LLVMSetInitializer(share(embedding->no_slab), NULL);
  share(embedding->attach);
  share(embedding->sample);
}

static bool finish_part(const struct fs_embedding *embedding, const struct fs_profile *outline,
                        struct layout layout) {
  struct fs_profile_part *part = embedding->part;
  LLVMValueRef rows = LLVMGetInitializer(layout.landmarks),
               model = plainest_function(embedding->module);
  LLVMDeleteGlobal(layout.landmarks);
  LLVMSetInitializer(global_of_part(embedding->module, "list", part->number, LLVMTypeOf(rows)),
                     rows);
  unsigned demands = UINT32_MAX;
  if (model)
    LLVMGetStringAttributeValue(attribute_of(model, "target-features"), &demands);
  *part = (struct fs_profile_part){part->number, layout.slab_words, layout.landmark_count,
                                   .demands = demands};
  const char *error = fs_profile_encode(outline, &part->outline, &part->outline_bytes);
  if (error)
    fs_say(embedding->sink, FS_ERROR, "cannot list the counters: %s", error);
  return !error;
}

static struct layout place_parts(struct fs_arena *arena, LLVMModuleRef module,
                                 const struct fs_profile_part *parts, size_t count) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef word = LLVMInt64TypeInContext(context);
  struct layout layout = {FS_SLAB_HEADER_WORDS, .list_count = count};
  fs_vec(LLVMValueRef) fields = {0};
  for (const struct fs_profile_part *part = parts; part < parts + count; part++) {
    LLVMSetInitializer(global_of_part(module, "start", part->number, word),
                       word_of(module, layout.slab_words));
    fs_push(arena, fields, global_of_part(module, "list", part->number, word));
    fs_push(arena, fields, word_of(module, part->landmark_count));
    layout.slab_words += part->slab_words;
    layout.landmark_count += part->landmark_count;
  }
  uint64_t words = layout.landmark_count * sizeof(struct fs_landmark) / sizeof(uint64_t);
  layout.landmarks =
      add_private(module, "funcspec.profile.landmarks", LLVMConstNull(LLVMArrayType2(word, words)));
  layout.lists = add_private(module, "funcspec.profile.lists",
                             LLVMConstStructInContext(context, fields.at, fields.count, false));
  return layout;
}

bool fs_embed_for_parts(LLVMModuleRef module, const struct fs_sink *sink, const char *path,
                        const struct fs_profile_part *parts, size_t count) {
  struct fs_embedding embedding = {module, sink, LLVMGetNamedGlobal(module, SLABS_SYMBOL),
                                   LLVMGetNamedGlobal(module, NO_SLAB_SYMBOL),
                                   .attach = LLVMGetNamedFunction(module, FS_ATTACH_SYMBOL)};
  struct fs_arena arena = {0};
  struct fs_profile *outlines = fs_new(&arena, struct fs_profile, count);
  fs_vec(struct fs_function_record) records = {0};
  bool good = embedding.slab_table && embedding.no_slab && embedding.attach;
  for (size_t part = 0; good && part < count; part++) {
    good = !fs_profile_decode(&outlines[part], parts[part].outline, parts[part].outline_bytes);
    for (size_t i = 0; good && i < outlines[part].function_count; i++)
      fs_push(&arena, records, outlines[part].functions[i]);
  }
  if (good) {
    LLVMValueRef variables[] = {embedding.slab_table, embedding.no_slab};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
      LLVMSetInitializer(variables[i], LLVMConstNull(LLVMGlobalGetValueType(variables[i])));
    good = add_runtime(&embedding, path, &(struct fs_profile){records.count, records.at, NULL},
                       place_parts(&arena, module, parts, count));
  } else {
    fs_say(sink, FS_ERROR, "cannot add the profile's run-time: an instrumented module is damaged");
  }
  for (size_t part = 0; part < count; part++)
    fs_profile_free(&outlines[part]);
  fs_arena_free(&arena);
  return good;
}

bool fs_embed_finish(const struct fs_embedding *embedding, const char *path,
                     const struct fs_profile *outline, uint64_t slab_words,
                     const struct fs_symbols *landmarks) {
  LLVMModuleRef module = embedding->module;
  struct fs_arena arena = {0};
  struct layout layout = {.slab_words = slab_words};
  layout.landmarks = add_landmarks(&arena, module, landmarks, &layout.landmark_count);
  fs_arena_free(&arena);
  if (embedding->part)
    return finish_part(embedding, outline, layout);
  if (!add_runtime(embedding, path, outline, layout))
    return false;
  LLVMSetLinkage(LLVMGetNamedFunction(module, FS_ATTACH_SYMBOL), LLVMInternalLinkage);
  LLVMSetLinkage(LLVMGetNamedFunction(module, FS_SAMPLE_SYMBOL), LLVMInternalLinkage);
  return true;
}
