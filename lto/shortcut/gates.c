/* A shortcut does what glibc's function would, so it must not stand in for another of that name:
 * one in a native object, in a library that is linked or preloaded, or given by --wrap or --defsym.
 * Only the running program knows which it has got, so a constructor asks the loader.
 *
 * Each function has a gate, which points to a byte that is 0 while its shortcuts are shut. If the
 * function's address lies in a shared glibc, the constructor points the gate to a 1, or for a
 * stream to glibc's flag for having one thread. The references are weak, so elsewhere the gates
 * stay shut.
 *
 * It asks with _dl_find_object, of glibc 2.35. Unlike dladdr, that takes no lock, and has a name
 * that no program may use.
 */
#include "lto/shortcut/fast_path.h"

#include <llvm-c/Linker.h>

/* Where LLVM merges variables, a gate among the program's own would change measured code. */
#define GATE_SECTION ".data.funcspec.gates"

/* The address of _dl_find_object lies in glibc, unless that is static or the executable has given
 * the function a PLT entry. Then it lies in the executable, whose link_map has no l_prev. */
static const char opening[] =
    "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]\n"
    "  [{i32, ptr, ptr} {i32 101, ptr @funcspec.open_gates, ptr null}]\n"
    "@funcspec.shut = private constant i8 0\n"
    "@funcspec.open = private constant i8 1\n"
    "@__libc_single_threaded = extern_weak global i8\n"
    "declare extern_weak i32 @_dl_find_object(ptr, ptr)\n"
    "define internal void @funcspec.open_gates() nounwind uwtable {\n"
    "  %answer = alloca [16 x i64]\n"
    "  %can_ask = icmp ne ptr @_dl_find_object, null\n"
    "  br i1 %can_ask, label %ask, label %end\n"
    "end:\n"
    "  ret void\n"
    "ask:\n"
    "  %error = call i32 @_dl_find_object(ptr @_dl_find_object, ptr %answer)\n"
    "  %is_found = icmp eq i32 %error, 0\n"
    "  br i1 %is_found, label %found, label %end\n"
    "found:\n"
    "  %fields = load {i64, ptr, ptr, ptr}, ptr %answer\n"
    "  %map_start = extractvalue {i64, ptr, ptr, ptr} %fields, 1\n"
    "  %map_end = extractvalue {i64, ptr, ptr, ptr} %fields, 2\n"
    "  %link_map = extractvalue {i64, ptr, ptr, ptr} %fields, 3\n"
    "  %l_prev = getelementptr ptr, ptr %link_map, i32 4\n"
    "  %previous = load ptr, ptr %l_prev\n"
    "  %is_shared = icmp ne ptr %previous, null\n"
    "  br i1 %is_shared, label %open, label %end\n"
    "open:\n";

/* Both take the function's symbol. The first also takes the byte for an open gate. */
#define OPEN_GATE                                                                                  \
  "  %%above.%1$s = icmp uge ptr @%1$s, %%map_start\n"                                             \
  "  %%below.%1$s = icmp ult ptr @%1$s, %%map_end\n"                                               \
  "  %%fits.%1$s = and i1 %%above.%1$s, %%below.%1$s\n"                                            \
  "  %%byte.%1$s = select i1 %%fits.%1$s, ptr @%2$s, ptr @funcspec.shut\n"                         \
  "  store ptr %%byte.%1$s, ptr @funcspec.gate.%1$s\n"
#define DEFINE_GATE                                                                                \
  "declare void @%1$s()\n"                                                                         \
  "@funcspec.gate.%1$s = hidden global ptr @funcspec.shut, section \"" GATE_SECTION "\"\n"

static const char *name_of_gate(struct fs_arena *arena, const struct fs_shortcut *shortcut) {
  return fs_format(arena, "funcspec.gate.%s", shortcut->symbol);
}

void fs_require_open_gate(const struct fs_fast_path *path) {
  if (path->shortcut->usual->needs == FS_ANY_LIBRARY)
    return;
  fs_scratch(scratch);
  LLVMValueRef gate =
      fs_declare_variable(path, name_of_gate(&scratch, path->shortcut), path->pointer);
  LLVMSetVisibility(gate, LLVMHiddenVisibility);
  LLVMValueRef byte = fs_load_byte(path, LLVMBuildLoad2(path->builder, path->pointer, gate, ""));
  fs_require(path, LLVMBuildIsNotNull(path->builder, byte, ""));
}

fs_gates fs_gate_of(const struct fs_shortcut *shortcut) {
  return shortcut->usual->needs == FS_ANY_LIBRARY ? 0 : (fs_gates)1 << (shortcut - fs_shortcuts);
}

/* The function that asks least of the processor. A shortcut's host may be for a newer one. */
static LLVMValueRef plainest_function(LLVMModuleRef module) {
  LLVMValueRef plainest = NULL;
  size_t least = SIZE_MAX;
  fs_each_function (function, module) {
    size_t features = strlen(fs_setting_of(function, "target-features"));
    if (!LLVMIsDeclaration(function) && features < least)
      plainest = function, least = features;
  }
  return plainest;
}

LLVMModuleRef fs_opener_for(LLVMModuleRef module, fs_gates gates) {
  fs_scratch(scratch);
  const char *code = opening, *data = "";
  for (const struct fs_shortcut *row = fs_shortcuts; row->symbol; row++) {
    if (!(gates & fs_gate_of(row)))
      continue;
    const char *byte =
        row->usual->needs == FS_GLIBC_AND_ONE_THREAD ? "__libc_single_threaded" : "funcspec.open";
    code = fs_format(&scratch, "%s%s", code, fs_format(&scratch, OPEN_GATE, row->symbol, byte));
    data = fs_format(&scratch, "%s%s", data, fs_format(&scratch, DEFINE_GATE, row->symbol));
  }
  return fs_parse_runtime(fs_format(&scratch, "%s  br label %%end\n}\n%s", code, data),
                          plainest_function(module));
}

void fs_add_opener(LLVMModuleRef module) {
  fs_scratch(scratch);
  fs_gates gates = 0;
  for (const struct fs_shortcut *row = fs_shortcuts; row->symbol; row++) {
    LLVMValueRef gate = LLVMGetNamedGlobal(module, name_of_gate(&scratch, row));
    gates |= gate && LLVMIsDeclaration(gate) && LLVMGetFirstUse(gate) ? fs_gate_of(row) : 0;
  }
  if (!gates || LLVMLinkModules2(module, fs_opener_for(module, gates)))
    return; /* the context has been told of any error */
  for (const struct fs_shortcut *row = fs_shortcuts; row->symbol; row++)
    if (gates & fs_gate_of(row))
      LLVMSetLinkage(LLVMGetNamedGlobal(module, name_of_gate(&scratch, row)), LLVMInternalLinkage);
}
