#include "lto/ir/library.h"

#include "lto/bridge/values.h"
#include "lto/funcspec.h"

// clang-format off
const struct fs_library_function fs_library[] = {
    {.symbol = ""},
    {"malloc", .traits = FS_ALLOCATES},
    {"calloc", .traits = FS_ALLOCATES | FS_IS_IDIOM},
    {"aligned_alloc", .traits = FS_ALLOCATES},
    {"_Znw*", .traits = FS_ALLOCATES},
    {"_Zna*", .traits = FS_ALLOCATES},
    {"realloc*", .traits = FS_REALLOCATES},
    {"free", .traits = FS_FREES},
    {"_Zdl*", .traits = FS_FREES},
    {"_Zda*", .traits = FS_FREES},
    {"printf", .traits = FS_PRINTS},
    {"fprintf", .traits = FS_PRINTS},
    {"vfprintf", .traits = FS_PRINTS},
    {"puts", .traits = FS_PRINTS},
    {"fputs*", .traits = FS_PRINTS},
    {"fwrite*", .traits = FS_PRINTS},
    {"perror", .traits = FS_PRINTS},
    {"__printf*", .traits = FS_PRINTS},
    {"__fprintf*", .traits = FS_PRINTS},
    {"__vfprintf*", .traits = FS_PRINTS},
    {"_ZNSo*", .traits = FS_PRINTS},
    {"_ZSt16__ostream_insert*", .traits = FS_PRINTS},
    {"_FortranAioOutput*", .traits = FS_PRINTS},
    {"exit", .traits = FS_EXITS},
    {"_exit", .traits = FS_EXITS},
    {"_Exit", .traits = FS_EXITS},
    {"quick_exit", .traits = FS_EXITS},
    {"_FortranAExit", .traits = FS_EXITS},
    {"_FortranAStopStatement", .traits = FS_EXITS},
    {"strtod", .traits = FS_PARSES_REAL},
    {"strtof", .traits = FS_PARSES_REAL},
    {"atof", .traits = FS_PARSES_REAL},
    {"longjmp", .traits = FS_ABANDONS_FRAMES},
    {"_longjmp", .traits = FS_ABANDONS_FRAMES},
    {"siglongjmp", .traits = FS_ABANDONS_FRAMES},
    {"__longjmp_chk", .traits = FS_ABANDONS_FRAMES},
    {"pthread_exit", .traits = FS_ABANDONS_FRAMES},
    {"pthread_cancel", .traits = FS_ABANDONS_FRAMES},
    {"thrd_exit", .traits = FS_ABANDONS_FRAMES},
    {"memcpy", .traits = FS_IS_IDIOM | FS_IS_IN_EVERY_LIBC},
    {"memmove", .traits = FS_IS_IDIOM | FS_IS_IN_EVERY_LIBC},
    {"memset", .traits = FS_IS_IDIOM | FS_IS_IN_EVERY_LIBC},
    {"memcmp", .traits = FS_IS_IDIOM | FS_IS_IN_EVERY_LIBC | FS_TAKES_LENGTH},
    {"bcmp", .traits = FS_IS_IDIOM | FS_IS_IN_EVERY_LIBC | FS_TAKES_LENGTH},
    {"wcslen", .traits = FS_IS_IDIOM},
    {"strlen", FS_IS_IDIOM, FS_STRING_MEASURED, .string_operands = 1},
    {"strchr", .string_use = FS_STRING_SEARCHED, 1},
    {"strrchr", .string_use = FS_STRING_SEARCHED, 1},
    {"memchr", .string_use = FS_STRING_SEARCHED, 1},
    {"strspn", .string_use = FS_STRING_SPANNED, 2},
    {"strcmp", .string_use = FS_STRING_COMPARED, 3},
    {"strncmp", .string_use = FS_STRING_COMPARED, 3},
    {"strcpy", .string_use = FS_STRING_COPIED, 2},
    {"stpcpy", .string_use = FS_STRING_COPIED, 2},
    {"__kmpc_fork_call", .handoff = {FS_PASSES_REST, 2, 3, 2, .joins = true}},
    {"__kmpc_fork_teams", .handoff = {FS_PASSES_REST, 2, 3, 2, .joins = true}},
    {"__kmpc_fork_call_if", .handoff = {FS_PASSES_ONE, 2, 4, 2, .joins = true}},
    {"__kmpc_omp_task_alloc", .handoff = {FS_PASSES_RESULT, 5, 0, .parameter = 1}},
    {"pthread_create", .handoff = {FS_PASSES_ONE, 2, 3, .parameter = 0}},
    {"thrd_create", .handoff = {FS_PASSES_ONE, 1, 2, .parameter = 0}},
    {"qsort_r", .handoff = {FS_PASSES_ONE, 3, 4, 2, .repeats = true}},
    /* libstdc++'s way to start a std::thread. libc++ calls pthread_create. */
    {"_ZNSt6thread15_M_start_threadE*", .handoff = {FS_PASSES_OBJECT, 2, 1, .parameter = 0}},
    {0},
};
// clang-format on

const struct fs_library_function *fs_library_named(const char *symbol) {
  for (const struct fs_library_function *row = fs_library + 1; row->symbol; row++) {
    size_t same = 0;
    while (symbol[same] && symbol[same] == row->symbol[same])
      same++;
    if (row->symbol[same] == '*' || row->symbol[same] == symbol[same])
      return row;
  }
  return fs_library;
}

static const struct fs_library_function *imported_by(LLVMValueRef instruction) {
  LLVMValueRef callee = LLVMIsAFunction(fs_callee_of(instruction));
  bool imported = callee && LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee) &&
                  !fs_has(callee, FS_UNSEEN_BODY);
  return imported ? fs_library_named(fs_name(callee)) : fs_library;
}

const struct fs_library_function *fs_library_called(struct fs_llvm *llvm, LLVMValueRef call) {
  const struct fs_library_function *row = imported_by(call);
  return row == fs_library || fs_llvm_disowns_call(llvm, call) ? fs_library : row;
}

const struct fs_handoff *fs_handoff_at(LLVMValueRef instruction) {
  const struct fs_handoff *handoff = &imported_by(instruction)->handoff;
  return handoff->passing &&
                 fs_max(handoff->callback, handoff->argument) < LLVMGetNumArgOperands(instruction)
             ? handoff
             : NULL;
}
