/* The engine, as its hosts see it: one call on the merged, optimized module. */
#ifndef FUNCSPEC_H
#define FUNCSPEC_H

#include "lto/options.h"
#include "lto/sink.h"

#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fs_host {
  const struct fs_options *options;
  const struct fs_sink *sink;
  /* The machine that will compile the module. Trials use it, so their bytes are the real ones. */
  LLVMTargetMachineRef machine;
  const char *output; /* the file being linked, or null if the host cannot tell */
};

struct fs_outcome {
  bool changed; /* the module differs from what came in */
  int64_t clones;
  int64_t growth_bytes;
  int64_t budget_bytes;
  double saved_cycles; /* estimated */
};

/* Returns false after it has sent an error to the sink; the link must then fail. */
bool fs_run(LLVMModuleRef module, const struct fs_host *host, struct fs_outcome *outcome);

#ifdef __cplusplus
}
#endif
#endif
