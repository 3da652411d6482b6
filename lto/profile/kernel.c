#include "lto/profile/kernel.h"

#include "lto/profile/data/bare.h"

#include <llvm-c/Core.h>
#include <string.h>

static const struct convention {
  const char *processor, *instruction;
  const char *registers; /* the result, the number, the arguments, and what is overwritten */
  unsigned number;       /* which of the call's numbers */
} conventions[] = {
    {"x86_64", "syscall", "={rax},{rax},{rdi},{rsi},{rdx},{r10},{r8},{r9},~{rcx},~{r11},~{memory}",
     0},
    {"aarch64", "svc #0", "={x0},{x8},{x0},{x1},{x2},{x3},{x4},{x5},~{memory}", 1},
    {"riscv64", "ecall", "={x10},{x17},{x10},{x11},{x12},{x13},{x14},{x15},~{memory}", 1},
};

static const struct convention *convention_of(const char *triple) {
  for (size_t i = 0; i < sizeof conventions / sizeof *conventions; i++)
    if (strstr(triple, conventions[i].processor) == triple)
      return &conventions[i];
  return NULL;
}

bool fs_can_call_kernel(const char *triple) {
  return convention_of(triple);
}

void fs_define_kernel_call(LLVMModuleRef runtime, const char *triple) {
  enum { OPERANDS = 1 + FS_KERNEL_ARGUMENTS };
  const struct convention *convention = convention_of(triple);
  LLVMContextRef context = LLVMGetModuleContext(runtime);
  LLVMValueRef function = LLVMGetNamedFunction(runtime, FS_KERNEL_SYMBOL), operands[OPERANDS];
  LLVMTypeRef word = LLVMInt64TypeInContext(context), types[OPERANDS];
  for (unsigned i = 0; i < OPERANDS; i++) {
    operands[i] = LLVMGetParam(function, i ? FS_KERNEL_NUMBERS + i - 1 : convention->number);
    types[i] = word;
  }
  LLVMTypeRef type = LLVMFunctionType(word, types, OPERANDS, false);
  LLVMValueRef instruction = LLVMGetInlineAsm(
      type, convention->instruction, strlen(convention->instruction), convention->registers,
      strlen(convention->registers), true, false, LLVMInlineAsmDialectATT, false);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMBuildRet(builder, LLVMBuildCall2(builder, type, instruction, operands, OPERANDS, ""));
  LLVMDisposeBuilder(builder);
}
