/* The engine, as a linker plugin sees it: one call on the merged, optimized module. */
#ifndef FUNCSPEC_H
#define FUNCSPEC_H

#include "lto/options.h"
#include "lto/sink.h"
#include "lto/traits.h"

#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

/* What the program does with a function or variable, beyond what the module shows. */
struct fs_outside {
  bool named;      /* code outside the module may name it, and call it with any arguments */
  double entries;  /* calls per run, estimated */
  uint32_t module; /* in a split link, the module that defines it */
  bool kept;       /* the linker's garbage collection is sure to keep it */
  bool repeated;   /* another function has the same shape; see legal/linker.c */
};

/* In a slice, this attribute marks the declaration of a function that the rest defines. */
#define FS_UNSEEN_BODY "funcspec-unseen-body"

/* The rest of the program, when the module is a slice of it. */
struct fs_rest {
  int64_t size_cost;   /* of the rest's code, which counts towards a percentage budget */
  int64_t spent_bytes; /* the part of the budget that is already used */
  int64_t cut_bytes;   /* held back from the budget, after a plan came out too large */
  struct fs_outside (*outside)(const void *context, LLVMValueRef global);
  const void *context;
  /* With profile-use: the records of this link, and the identities that the slice's globals have in
   * their own modules. */
  struct fs_profile *profile;
  const struct fs_symbols *symbols;
  const struct fs_drift *drift; /* how far the whole program has changed from its profile */
  double counted_share; /* of the counted work, the part that is in the slice; 0 if unknown */
};

/* The link that the engine runs in. */
struct fs_link {
  const struct fs_options *options;
  const struct fs_sink *sink;
  /* The machine that will compile the module. Trials use it, so their bytes are the real ones. */
  LLVMTargetMachineRef machine;
  const char *output;         /* the file being linked, or null if the linker cannot tell */
  const struct fs_rest *rest; /* null if the module is all that the link compiles */
  struct fs_traits traits;
  struct fs_edits *edits;       /* if not null, receives what fs_run changes; see ir/edits.h */
  struct fs_profile_part *part; /* if not null, profile-generate leaves out the run-time */
};

struct fs_outcome {
  bool changed; /* the module differs from what came in */
  int64_t clones;
  int64_t growth_bytes;
  int64_t most_growth_bytes; /* the growth, plus the allowance for what was not measured */
  int64_t budget_bytes;
  int64_t linker_bytes; /* the part of the growth that no object file shows, such as PLT entries */
  bool near_budget;     /* a caller that compiles the plan in other modules must check their size */
  double saved_cycles;  /* estimated */
};

/* Returns false after it has sent an error to the sink; the link must then fail. */
bool fs_run(LLVMModuleRef module, const struct fs_link *link, struct fs_outcome *outcome);

LLVM_C_EXTERN_C_END
#endif
