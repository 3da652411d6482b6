/* Why something was not cloned, and which limits a link can reach. The codes appear in reports,
 * so a released one never changes. */
#ifndef FUNCSPEC_CORE_REASON_H
#define FUNCSPEC_CORE_REASON_H

// clang-format off
#define FS_REASONS(X) \
  X(ALLOWED, "allowed", "") \
  X(INTERPOSABLE, "interposable", "another definition may replace this one at link or load time") \
  X(NEVER, "never", "it is annotated funcspec_never") \
  X(SKIPPED, "skipped", "the only= or skip= option excludes it") \
  X(OPTNONE, "optnone", "it was compiled without optimization") \
  X(NAKED, "naked", "it is a naked function") \
  X(RETURNS_TWICE, "returns-twice", "it returns twice, or calls a function that does, such as setjmp") \
  X(NO_DUPLICATE, "no-duplicate", "it holds an operation that must not be duplicated") \
  X(COROUTINE, "coroutine", "it is a coroutine that has not been split") \
  X(SECTION, "section", "it is placed in a named section") \
  X(INSTRUMENTED, "instrumented", "tools find it by a patchable entry, an XRay sled or prefix data") \
  X(VARARGS, "varargs", "it takes a variable number of arguments") \
  X(CONVENTION, "convention", "its calling convention or a parameter ties it to its caller's frame") \
  X(STRICT_FP, "strict-fp", "it depends on the floating-point environment") \
  X(BLOCK_ADDRESS, "block-address", "it takes the address of a label, or jumps from assembly") \
  X(INLINE_ASM, "inline-asm", "its inline assembly may define a symbol or emit data") \
  X(COMDAT, "comdat", "it names a local symbol that the linker may discard with its comdat") \
  X(MUSTTAIL, "musttail", "it makes a guaranteed tail call") \
  X(BUILTIN, "builtin", "it is a library function such as memset, and a clone could become a call to it") \
  X(FRAME, "frame", "the region depends on its function's stack frame or exception state") \
  X(STACK, "stack", "the clone would need much more stack than the original") \
  X(UNKNOWN_ATTRIBUTE, "unknown-attribute", "it has an LLVM attribute that is not known to hold of a copy") \
  X(SHARED_ADDRESS, "shared-address", "a guard would test an address that other code or data may have too, or that the linker may discard") \
  X(UNSAFE_LOAD, "unsafe-load", "a guard could not read the value without risk of a fault") \
  X(CPU_TARGET, "cpu-target", "it is freestanding, or has a target or CPU flags of its own") \
  X(CPU_ABI, "cpu-abi", "a call, a vector argument or inline assembly would mean something else on that CPU") \
  X(CPU_MATH, "cpu-math", "its floating-point results could change, which cpu-math=fast allows") \
  X(LIBRARY_CALL, "library-call", "the clone would need a library function that the program does not use") \
  X(TRIAL_FAILED, "trial-failed", "the clone did not compile") \
  X(SLOWER, "slower", "compiled, the clone takes longer than the code that it would replace") \
  X(NO_GAIN, "no-gain", "the constants save no time") \
  X(MIN_GAIN, "min-gain", "it saves too few cycles for its bytes") \
  X(OPTSIZE, "optsize", "it is optimized for size, and cloning would not shrink the program") \
  X(BUDGET, "budget", "it does not fit in what is left of the budget") \
  X(LIMIT, "limit", "the limit= option allows no more clones") \
  X(DROPPED, "dropped", "the drop= option leaves it out") \
  X(MEASURED, "measured", "training measured no gain from it, or from a clone much like it") \
  X(COVERED, "covered", "another clone serves the same calls") \
  X(UNREACHED, "unreached", "only a clone that was not made would call it") \
  X(FUEL, "fuel", "the link ran out of trial compilations")

#define FS_LIMITS(X) \
  X(CANDIDATES, "candidates", "a function had more distinct bindings than are considered; the hottest were") \
  X(DEPTH, "depth", "a constant was not followed further down a chain of calls or a recursion") \
  X(CELLS, "cells", "a function read more memory cells than are followed") \
  X(LOOPS, "loops", "a function had so many loops that their trip counts were guessed or simulated") \
  X(REGIONS, "regions", "a function had more places for a guard than are considered; the hottest were") \
  X(ANALYSIS_FUEL, "analysis-fuel", "the coldest bindings were not estimated") \
  X(SELECT_FUEL, "select-fuel", "the search for a plan stopped early") \
  X(TRIAL_FUEL, "trial-fuel", "the least valuable candidates were not compiled; a larger budget adds fuel")
// clang-format on

#define FS_REASON_NAME(name, code, detail) FS_REASON_##name,
enum fs_reason { FS_REASONS(FS_REASON_NAME) };
#define FS_LIMIT_NAME(name, code, detail) FS_LIMIT_##name,
enum fs_limit { FS_LIMITS(FS_LIMIT_NAME) FS_LIMIT_COUNT };

struct fs_wording {
  const char *code, *detail;
};

extern const struct fs_wording fs_reasons[], fs_limits[];

#endif
