#include "lto/report/report.h"

const char *fs_advice_for(const struct fs_body *body, enum fs_reason reason) {
  switch (reason) {
  case FS_REASON_INTERPOSABLE:
    if (LLVMGetLinkage(body->function) != LLVMExternalLinkage)
      return "Remove its `weak` attribute, or the --wrap or --defsym that names it.";
    return "If nothing replaces it, link with -Wl,-Bsymbolic-functions, compile with "
           "-fno-semantic-interposition, or give it hidden visibility.";
  case FS_REASON_NEVER:
    return "Remove the annotation.";
  case FS_REASON_SKIPPED:
  case FS_REASON_LIMIT:
  case FS_REASON_DROPPED:
    return "Change that option.";
  case FS_REASON_MEASURED:
    return "Train on a workload that needs it, or delete its function's gain= options.";
  case FS_REASON_OPTNONE:
  case FS_REASON_OPTSIZE:
    return "Compile it with -O2 or -O3.";
  case FS_REASON_INSTRUMENTED:
  case FS_REASON_SECTION:
  case FS_REASON_STRICT_FP:
  case FS_REASON_CPU_TARGET:
    return "Compile its hot loops without the flag or attribute that causes this.";
  case FS_REASON_COMDAT:
    return "Specialize in the final link, and not under -r.";
  case FS_REASON_SHARED_ADDRESS:
    return "Link without --icf and --gc-sections, or pass the address as an argument.";
  case FS_REASON_UNSAFE_LOAD:
    return "Read the value into a local variable before the loop.";
  case FS_REASON_CPU_MATH:
    return "Link with cpu-math=fast, if results may differ from stock's and between CPUs.";
  case FS_REASON_STACK:
    return "Mark the callee with the large frame `noinline`, or take its buffer off the stack.";
  case FS_REASON_LIBRARY_CALL:
    return "Compile with -fno-builtin, or call that function elsewhere in the program.";
  case FS_REASON_TRIAL_FAILED:
  case FS_REASON_UNKNOWN_ATTRIBUTE:
  case FS_REASON_BUILTIN:
    return "No option changes that.";
  case FS_REASON_NO_GAIN:
  case FS_REASON_MIN_GAIN:
  case FS_REASON_BUDGET:
  case FS_REASON_FUEL:
    return "If it is hotter than the link guessed, `funcspec train` will show that.";
  case FS_REASON_SLOWER:
    return "To time it all the same, mark the function FUNCSPEC_ALWAYS.";
  case FS_REASON_COVERED:
  case FS_REASON_UNREACHED:
    return "Ask about the other clones of this function and of its callers.";
  default:
    return "Move its hot loop to a `noinline` function of its own.";
  }
}
