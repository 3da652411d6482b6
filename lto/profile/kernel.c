#include "lto/profile/instrument.h"

#include <string.h>

static const struct fs_kernel_numbers
    x86_numbers = {0x40,
                   0x20,
                   2,
                   8,
                   {1, 3, 8, 9, 17, 18, 25, 28, 72, 77, 79, 257, 285, 302, 157, 14, 158}},
    generic_numbers = {0x40,
                       0x20,
                       2,
                       8,
                       {64, 57, 62, 222, 67, 68, 216, 233, 25, 46, 17, 56, 47, 261, 167, 135}},
    power_numbers = {0x40,
                     0x20,
                     2,
                     8,
                     {4, 6, 19, 90, 179, 180, 163, 205, 55, 93, 182, 286, 309, 325, 171, 174}},
    mips_numbers = {0x100,
                    0x800,
                    3,
                    16,
                    {5001, 5003, 5008, 5009, 5016, 5017, 5024, 5027, 5070, 5075, 5077, 5247, 5279,
                     5297, 5153, 5014}};

/* POWER and MIPS flag an error apart from its number, so their code negates the number. */
static const struct convention {
  const char *processor, *code;
  const char *registers; /* the result, the number, the arguments, and what is overwritten */
  const struct fs_kernel_numbers *numbers;
} conventions[] = {
    {"x86_64", "syscall", "={rax},{rax},{rdi},{rsi},{rdx},{r10},{r8},{r9},~{rcx},~{r11},~{memory}",
     &x86_numbers},
    {"aarch64", "svc #0", "={x0},{x8},{x0},{x1},{x2},{x3},{x4},{x5},~{memory}", &generic_numbers},
    {"riscv64", "ecall", "={x10},{x17},{x10},{x11},{x12},{x13},{x14},{x15},~{memory}",
     &generic_numbers},
    {"loongarch64", "syscall 0",
     "={$r4},{$r11},{$r4},{$r5},{$r6},{$r7},{$r8},{$r9},~{$r12},~{$r13},~{$r14},~{$r15},~{$r16},"
     "~{$r17},~{$r18},~{$r19},~{$r20},~{memory}",
     &generic_numbers},
    {"powerpc64le", "sc; bns+ 1f; neg 3, 3; 1:",
     "={r3},{r0},{r3},{r4},{r5},{r6},{r7},{r8},~{r0},~{r4},~{r5},~{r6},~{r7},~{r8},~{r9},~{r10},"
     "~{r11},~{r12},~{cr0},~{ctr},~{xer},~{memory}",
     &power_numbers},
    {"mips64el", "syscall; beqz $$7, 1f; dnegu $$2, $$2; 1:",
     "={$2},{$2},{$4},{$5},{$6},{$7},{$8},{$9},~{$1},~{$3},~{$7},~{$8},~{$9},~{$10},~{$11},~{$12},"
     "~{$13},~{$14},~{$15},~{$24},~{$25},~{hi},~{lo},~{memory}",
     &mips_numbers},
};

static const struct convention *convention_of(LLVMModuleRef module) {
  const char *triple = LLVMGetTarget(module);
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
  if (!strstr(triple, "-linux") || LLVMPointerSize(layout) != 8 ||
      LLVMByteOrder(layout) != LLVMLittleEndian)
    return NULL;
  for (size_t i = 0; i < sizeof conventions / sizeof *conventions; i++)
    if (strstr(triple, conventions[i].processor) == triple)
      return &conventions[i];
  return NULL;
}

const struct fs_kernel_numbers *fs_kernel_numbers(LLVMModuleRef module) {
  const struct convention *convention = convention_of(module);
  return convention ? convention->numbers : NULL;
}

void fs_define_kernel_call(LLVMModuleRef runtime) {
  enum { OPERANDS = 1 + FS_KERNEL_ARGUMENTS };
  const struct convention *convention = convention_of(runtime);
  LLVMContextRef context = LLVMGetModuleContext(runtime);
  LLVMValueRef function = LLVMGetNamedFunction(runtime, FS_KERNEL_SYMBOL), operands[OPERANDS];
  LLVMTypeRef type = LLVMGlobalGetValueType(function);
  LLVMGetParams(function, operands);
  LLVMValueRef code =
      LLVMGetInlineAsm(type, convention->code, strlen(convention->code), convention->registers,
                       strlen(convention->registers), true, false, LLVMInlineAsmDialectATT, false);
  fs_builder(builder, context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMBuildRet(builder, LLVMBuildCall2(builder, type, code, operands, OPERANDS, ""));
}
