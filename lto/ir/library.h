/* What the engine knows of library functions, in one table. LLVM's TargetLibraryInfo has the last
 * word on the names that it knows: a call with another type, or under -fno-builtin, is not one. */
#ifndef FUNCSPEC_IR_LIBRARY_H
#define FUNCSPEC_IR_LIBRARY_H

#include "lto/ir/values.h"

enum fs_library_trait {
  FS_ALLOCATES = 1 << 0, /* it returns memory that nothing else can reach */
  FS_REALLOCATES = 1 << 1,
  FS_FREES = 1 << 2,
  FS_PRINTS = 1 << 3,
  FS_PARSES_REAL = 1 << 4,
  FS_ABANDONS_FRAMES =
      1 << 5,               /* it leaves its callers without returning, and the program goes on */
  FS_TAKES_LENGTH = 1 << 6, /* as its third argument */
  FS_IS_IDIOM = 1 << 7,     /* LLVM may turn a loop or a call into a call to it */
  FS_IS_IN_EVERY_LIBC = 1 << 8,
  FS_EXITS = 1 << 9, /* with its first argument as the status */
};

/* What a constant string does to a call. */
enum fs_string_use {
  FS_STRING_UNUSED,   /* the call stays as it is */
  FS_STRING_MEASURED, /* strlen: its result is constant */
  FS_STRING_SEARCHED, /* strchr and memchr, only to ask whether a byte is in it: a lookup */
  FS_STRING_SPANNED,  /* strspn: a loop of lookups */
  FS_STRING_COMPARED, /* strcmp and strncmp: a few comparisons, if it is short */
  FS_STRING_COPIED,   /* strcpy and its kin: a copy of known length */
};

/* A hand-off is a call to a run-time library that calls one of the program's functions back, with
 * some of the call's own arguments: an OpenMP region, a new thread, a sort. */
enum fs_passing {
  FS_PASSES_NOTHING,
  FS_PASSES_ONE,    /* `argument` becomes `parameter` */
  FS_PASSES_REST,   /* the same, and each later argument becomes the next parameter */
  FS_PASSES_RESULT, /* the call returns a task, which its caller fills in and the callback gets */
  FS_PASSES_OBJECT, /* `argument` points to a pointer to an object, whose virtual function runs */
};

struct fs_handoff {
  enum fs_passing passing;
  unsigned callback; /* the argument that is the callback; for an object, its vtable index */
  unsigned argument, parameter;
  bool repeats; /* it calls back many times */
  bool joins;   /* it only passes the arguments on, and returns after every callback has */
};

struct fs_library_function {
  const char *symbol; /* or, with a final star, how the symbols of a family begin */
  unsigned traits;
  enum fs_string_use string_use;
  unsigned string_operands; /* those in which a constant string helps, a bit each */
  struct fs_handoff handoff;
};

/* The first row is empty, and stands for every other function. A row with no symbol ends it. */
extern const struct fs_library_function fs_library[];

const struct fs_library_function *fs_library_named(const char *symbol);
/* The row of a call's callee, unless the program defines that function itself. */
const struct fs_library_function *fs_library_called(struct fs_llvm *llvm, LLVMValueRef call);
/* The hand-off that a call makes, or null if the instruction makes none. */
const struct fs_handoff *fs_handoff_at(LLVMValueRef instruction);

#endif
