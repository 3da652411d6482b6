#include "lto/size/code_size.h"

#include "lto/bridge/trial/compile.h"
#include "lto/bridge/values.h"

#include <elf.h>

struct tally {
  struct fs_llvm_target target;
  struct fs_padding padding;
  int64_t most_bytes, least_bytes;
  void (*needs)(void *context, const char *symbol);
  void *context;
  struct fs_arena *arena;
  fs_machine_code code;
};

static void add_section(void *context, int64_t bytes, int64_t alignment) {
  struct tally *tally = context;
  int64_t unit = tally->padding.unit, whole = (bytes + unit - 1) / unit * unit;
  tally->most_bytes += bytes ? whole + fs_max(alignment - unit, 0) : 0;
  tally->least_bytes += tally->padding.uneven || alignment < unit ? bytes / unit * unit : whole;
}

/* The most that RISC-V's linker can take from an instruction when it relaxes it. */
static int64_t relaxable_bytes(uint64_t type) {
  switch (type) {
  case R_RISCV_CALL_PLT:
    return 6;
  case R_RISCV_HI20:
  case R_RISCV_PCREL_HI20:
  case R_RISCV_TPREL_HI20:
  case R_RISCV_TPREL_ADD:
    return 4;
  default:
    return 0;
  }
}

/* On Arm at -O3, merged globals share the instructions that form their address. */
static bool may_be_merged(struct fs_llvm_target target, LLVMValueRef global) {
  return (target.family == FS_LLVM_ARM || target.family == FS_LLVM_AARCH64) && target.aggressive &&
         global && LLVMIsAGlobalVariable(global) && fs_llvm_is_final(global) &&
         !LLVMIsGlobalConstant(global);
}

static void add_relocation(void *context, uint64_t type, LLVMValueRef global) {
  enum { ARM_INSTRUCTION_BYTES = 4 };
  struct tally *tally = context;
  if (tally->target.family == FS_LLVM_RISCV)
    tally->least_bytes -= relaxable_bytes(type);
  else if (may_be_merged(tally->target, global))
    tally->least_bytes -= ARM_INSTRUCTION_BYTES;
}

static void pass_on_need(void *context, const char *symbol) {
  const struct tally *tally = context;
  if (tally->needs)
    tally->needs(tally->context, symbol);
}

static void add_piece(void *context, LLVMBasicBlockRef from, LLVMBasicBlockRef to, unsigned count) {
  struct tally *tally = context;
  fs_push(tally->arena, tally->code, {from, to, count});
}

struct fs_sizing fs_begin_sizing(const struct fs_program *program, LLVMValueRef function) {
  return (struct fs_sizing){fs_llvm_begin_compile(program->llvm, function, /*apart=*/false),
                            fs_has(function, "minsize")};
}

struct fs_sizing fs_begin_parted_sizing(const struct fs_program *program, LLVMValueRef function) {
  return (struct fs_sizing){fs_llvm_begin_compile(program->llvm, function, /*apart=*/true),
                            fs_has(function, "minsize")};
}

struct fs_code_size fs_code_size(struct fs_program *program, struct fs_padding padding,
                                 struct fs_sizing *sizing,
                                 void (*needs)(void *context, const char *symbol), void *context) {
  struct tally tally = {fs_llvm_target(program->llvm), padding, .needs = needs, .context = context,
                        .arena = &program->arena};
  int64_t frame_bytes;
  struct fs_sizing begun = *sizing;
  *sizing = (struct fs_sizing){0};
  if (!fs_llvm_end_compile(program->llvm, begun.compilation,
                           &(struct fs_llvm_code_visitor){add_section, add_relocation, pass_on_need,
                                                          &tally, add_piece},
                           &frame_bytes))
    return (struct fs_code_size){.bytes = -1, .least_bytes = -1};
  /* The machine outliner may share any part of it with other functions. */
  bool shareable = tally.target.outlines && begun.least_size;
  return (struct fs_code_size){tally.most_bytes, shareable ? 0 : fs_max(tally.least_bytes, 0),
                               frame_bytes, tally.code};
}
