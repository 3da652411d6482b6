/* The detector is IR, so that it needs no object file for each target and its bytes can be measured
 * like a clone's. It sets a bit for each enum fs_cpu. It calls nothing that the program may have
 * replaced with code of its own that is not ready to run, such as getenv. */
#include "lto/cpu/cpu.h"

#include <llvm-c/Linker.h>
#include <string.h>

_Static_assert(FS_X86_64_V2 == 0 && FS_X86_64_V3 == 1 && FS_X86_64_V4 == 2 && FS_DOTPROD == 3 &&
                   FS_I8MM == 4 && FS_SVE == 5 && FS_SVE2 == 6,
               "the detector's bits");

/* The byte starts with a bit that is no CPU's. That keeps it out of .bss, where a large array of
 * the program's could put it out of the code's reach. */
static const char opening[] =
    "@" FS_CPU_BYTE " = hidden global i8 128\n"
    "@__environ = extern_weak global ptr\n"
    "@switch = private constant [22 x i8] c\"FUNCSPEC_CPU=baseline\\00\"\n"
    "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]\n"
    "    [{i32, ptr, ptr} {i32 0, ptr @funcspec.detect, ptr null}]\n"
    "define internal void @funcspec.detect() nounwind optsize uwtable {\n"
    "  %linked = icmp ne ptr @__environ, null\n"
    "  br i1 %linked, label %search, label %detect\n"
    "search:\n"
    "  %all = load ptr, ptr @__environ\n"
    "  %cleared = icmp eq ptr %all, null\n"
    "  br i1 %cleared, label %detect, label %variable\n"
    "variable:\n"
    "  %at = phi ptr [%all, %search], [%next, %letter]\n"
    "  %next = getelementptr ptr, ptr %at, i64 1\n"
    "  %text = load ptr, ptr %at\n"
    "  %ended = icmp eq ptr %text, null\n"
    "  br i1 %ended, label %detect, label %letter\n"
    "letter:\n"
    "  %i = phi i64 [0, %variable], [%j, %agrees]\n"
    "  %p = getelementptr i8, ptr %text, i64 %i\n"
    "  %q = getelementptr i8, ptr @switch, i64 %i\n"
    "  %given = load i8, ptr %p\n"
    "  %wanted = load i8, ptr %q\n"
    "  %same = icmp eq i8 %given, %wanted\n"
    "  br i1 %same, label %agrees, label %variable\n"
    "agrees:\n"
    "  %j = add i64 %i, 1\n"
    "  %whole = icmp eq i8 %given, 0\n"
    "  br i1 %whole, label %done, label %letter\n"
    "done:\n"
    "  ret void\n"
    "detect:\n";

/* Goes on if all of a mask's bits are set, and else returns. */
#define REQUIRE(name, word, mask)                                                                  \
  "  %" name ".bits = and i32 %" word ", u" #mask "\n"                                             \
  "  %" name ".all = icmp eq i32 %" name ".bits, u" #mask "\n"                                     \
  "  br i1 %" name ".all, label %" name ", label %done\n" name ":\n"
#define PUBLISH(bits) "  store atomic i8 " bits ", ptr @" FS_CPU_BYTE " monotonic, align 1\n"
#define CPUID(name, leaf, index)                                                                   \
  "  %" name ".words = call {i32, i32, i32, i32} asm sideeffect \"cpuid\",\n"                      \
  "      \"={ax},={bx},={cx},={dx},0,2\"(i32 u" #leaf ", i32 0)\n"                                 \
  "  %" name " = extractvalue {i32, i32, i32, i32} %" name ".words, " #index "\n"

/* The levels of the x86-64 psABI. XGETBV exists only with OSXSAVE, and tells which registers the
 * system saves. A CPU with XSAVE has leaf 13, and so leaf 7. */
// clang-format off
static const char x86_64[] =
    CPUID("basic", 0x00000001, 2)
    REQUIRE("v2", "basic", 0x00982201) /* SSE3 SSSE3 CMPXCHG16B SSE4.1 SSE4.2 POPCNT */
    PUBLISH("1")
    REQUIRE("avx", "basic", 0x3C401000) /* FMA MOVBE XSAVE OSXSAVE AVX F16C */
    "  %xcr0 = call {i32, i32} asm sideeffect \"xgetbv\", \"={ax},={dx},{cx}\"(i32 0)\n"
    "  %saved = extractvalue {i32, i32} %xcr0, 0\n"
    REQUIRE("ymm", "saved", 0x00000006)
    CPUID("highest", 0x00000000, 0)
    "  %has7 = icmp uge i32 %highest, 7\n" /* unless the firmware hides it */
    "  br i1 %has7, label %leaf7, label %done\n"
    "leaf7:\n"
    CPUID("extended", 0x80000001, 2)
    REQUIRE("lzcnt", "extended", 0x00000020)
    CPUID("structured", 0x00000007, 1)
    REQUIRE("v3", "structured", 0x00000128) /* BMI1 AVX2 BMI2 */
    PUBLISH("3")
    REQUIRE("zmm", "saved", 0x000000E0)
    REQUIRE("v4", "structured", 0xD0030000) /* AVX-512 F DQ CD BW VL */
    PUBLISH("7")
    "  ret void\n"
    "}\n";

/* Sets a bit if all of a mask's are. The word is AT_HWCAP, and AT_HWCAP2 above it. */
#define GRANT(name, mask, before, bit)                                                             \
  "  %" name ".bits = and i64 %word, u" #mask "\n"                                                 \
  "  %" name ".all = icmp eq i64 %" name ".bits, u" #mask "\n"                                     \
  "  %" name ".bit = select i1 %" name ".all, i8 " #bit ", i8 0\n"                                 \
  "  %" name " = or i8 %" name ".bit, " before "\n"

/* Linux lists a feature only if it saves its registers. To LLVM, SVE brings half floats. */
static const char aarch64[] =
    "  %hwcap = call i64 @getauxval(i64 16)\n"
    "  %hwcap2 = call i64 @getauxval(i64 26)\n"
    "  %low = and i64 %hwcap, u0x00000000FFFFFFFF\n"
    "  %high = shl i64 %hwcap2, 32\n"
    "  %word = or i64 %low, %high\n"
    GRANT("dotprod", 0x0000000000100000, "0", 8)     /* ASIMDDP */
    GRANT("i8mm", 0x0000200000100000, "%dotprod", 16) /* and I8MM */
    GRANT("sve", 0x0000000000400600, "%i8mm", 32)     /* FPHP ASIMDHP SVE */
    GRANT("sve2", 0x0000000200400600, "%sve", 64)     /* and SVE2 */
    PUBLISH("%sve2")
    "  ret void\n"
    "}\n"
    "declare i64 @getauxval(i64)\n";
// clang-format on

LLVMModuleRef fs_detector_for(LLVMValueRef host) {
  LLVMModuleRef module = LLVMGetGlobalParent(host);
  fs_scratch(scratch);
  const char *text = fs_format(&scratch, "%s%s", opening,
                               fs_architecture_of(module) == FS_X86_64 ? x86_64 : aarch64);
  LLVMModuleRef detector = fs_parse_runtime(text, host);
  /* There LLVM would merge the byte with the program's variables, and change measured code. */
  if (fs_architecture_of(module) == FS_AARCH64)
    LLVMSetSection(LLVMGetNamedGlobal(detector, FS_CPU_BYTE), ".data." FS_CPU_BYTE);
  return detector;
}

/* A branch marker and its alignment. For getauxval, the PLT's header and a long entry, or in a
 * static program the function itself. */
int64_t fs_detector_extra_bytes(LLVMModuleRef module) {
  enum { PLACING_BYTES = 20, GETAUXVAL_BYTES = 256 };
  return PLACING_BYTES + (fs_architecture_of(module) == FS_AARCH64 ? GETAUXVAL_BYTES : 0);
}

bool fs_add_detector(LLVMModuleRef module) {
  LLVMValueRef byte = LLVMGetNamedGlobal(module, FS_CPU_BYTE);
  if (!byte || !LLVMIsDeclaration(byte) || !LLVMGetFirstUse(byte))
    return false;
  LLVMValueRef host = fs_function_of(LLVMGetUser(LLVMGetFirstUse(byte)));
  if (LLVMLinkModules2(module, fs_detector_for(host)))
    return true; /* the context has been told of the error */
  byte = LLVMGetNamedGlobal(module, FS_CPU_BYTE);
  LLVMSetLinkage(byte, LLVMInternalLinkage);
  return true;
}
