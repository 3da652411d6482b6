#include "lto/cpu/cpu.h"

#include <string.h>

/* The detector in detector.c must check each of these. They leave out CMPXCHG16B, with which a
 * clone would update in place an atomic that the rest of the program guards by a lock. */
#define V2 "+sse3,+ssse3,+sse4.1,+sse4.2,+crc32,+popcnt"
#define V3 V2 ",+avx,+avx2,+bmi,+bmi2,+f16c,+lzcnt,+movbe"
#define V4 V3 ",+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl,+prefer-256-bit"

static const struct {
  enum fs_architecture architecture;
  const char *hallmark, *features;
} cpus[FS_CPU_COUNT] = {
    [FS_X86_64_V2] = {FS_X86_64, "+sse4.2", V2},
    [FS_X86_64_V3] = {FS_X86_64, "+avx2", V3},
    [FS_X86_64_V4] = {FS_X86_64, "+avx512bw", V4},
    [FS_DOTPROD] = {FS_AARCH64, "+dotprod", "+dotprod"},
    [FS_I8MM] = {FS_AARCH64, "+i8mm", "+dotprod,+i8mm"},
    [FS_SVE] = {FS_AARCH64, "+sve", "+sve"},
    [FS_SVE2] = {FS_AARCH64, "+sve2", "+sve,+sve2"},
};

enum fs_architecture fs_architecture_of(LLVMModuleRef module) {
  const char *triple = LLVMGetTarget(module);
  if (!strstr(triple, "-linux") || strstr(triple, "android") || strstr(triple, "32") ||
      strstr(triple, "pauthtest"))
    return FS_NO_CPUS;
  if (fs_starts_with(triple, "x86_64-"))
    return FS_X86_64;
  return fs_starts_with(triple, "aarch64-") ? FS_AARCH64 : FS_NO_CPUS;
}

enum fs_architecture fs_architecture_for(enum fs_cpu cpu) {
  return cpus[cpu].architecture;
}

unsigned fs_cpus_of(LLVMModuleRef module, unsigned set) {
  for (enum fs_cpu cpu = 0; cpu < FS_CPU_COUNT; cpu++)
    if (cpus[cpu].architecture != fs_architecture_of(module))
      set &= ~(1U << cpu);
  return set;
}

const char *fs_hallmark_of(enum fs_cpu cpu) {
  return cpus[cpu].hallmark;
}

/* Whether `features` has a minus before a name that `wanted` has a plus before. */
static bool turns_off(const char *features, const char *wanted) {
  for (size_t length; (length = strcspn(wanted, ",")); wanted += length + (wanted[length] == ','))
    for (const char *at = features; (at = strchr(at, '-')); at++)
      if ((at == features || at[-1] == ',') && strcspn(at, ",") == length &&
          !strncmp(at + 1, wanted + 1, length - 1))
        return true;
  return false;
}

bool fs_forbids_cpu(LLVMValueRef function, enum fs_cpu cpu) {
  if (fs_has_any(function, "no-builtins", "noimplicitfloat", "fmv-features",
                 "aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"))
    return true;
  const char *features = fs_setting_of(function, "target-features");
  /* On AArch64, clang says that there are no vector registers by leaving them out. */
  if (cpus[cpu].architecture == FS_AARCH64 && *features && !strstr(features, "+neon"))
    return true;
  return fs_is_sanitized(function) || !strcmp(fs_setting_of(function, "use-soft-float"), "true") ||
         turns_off(features, "+sse,+sse2") || turns_off(features, cpus[cpu].features);
}

const char *fs_features_for(struct fs_arena *arena, LLVMValueRef function, enum fs_cpu cpu,
                            bool fusing) {
  const char *own = fs_setting_of(function, "target-features");
  bool fma = fusing && cpu == FS_X86_64_V3 && !turns_off(own, "+fma");
  return fs_format(arena, "%s%s%s%s", own, *own ? "," : "", cpus[cpu].features, fma ? ",+fma" : "");
}
