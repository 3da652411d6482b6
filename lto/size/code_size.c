#include "lto/size/code_size.h"

#include "lto/bridge/trial/compile.h"
#include "lto/bridge/values.h"
#include "lto/cpu/defer.h"
#include "lto/shortcut/shortcut.h"
#include "lto/size/object_size.h"

#include <elf.h>
#include <string.h>

/* What has been read of one object file. */
struct tally {
  struct fs_arena *arena;
  struct fs_llvm_target target;
  struct fs_padding padding;
  struct fs_code_size size;
  struct fs_layout layout;
};

static int64_t round_up(int64_t bytes, int64_t unit) {
  return unit > 1 ? (bytes + unit - 1) / unit * unit : bytes;
}

static void place_section(void *context, int64_t bytes, int64_t alignment) {
  struct fs_layout *layout = context;
  layout->end = round_up(layout->end, alignment) + bytes;
  layout->alignment = fs_max(layout->alignment, alignment);
}

static void add_section(void *context, int64_t bytes, int64_t alignment) {
  struct tally *tally = context;
  int64_t unit = fs_max(tally->padding.unit, 1), whole = round_up(bytes, unit);
  tally->size.bytes += whole + fs_max(alignment - unit, 0);
  tally->size.least_bytes +=
      tally->padding.uneven || alignment < unit ? bytes / unit * unit : whole;
  place_section(&tally->layout, bytes, alignment);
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

static void add_relocation(void *context, struct fs_llvm_relocation relocation) {
  enum { ARM_INSTRUCTION_BYTES = 4 };
  struct tally *tally = context;
  LLVMValueRef global = relocation.global;
  if (tally->target.family == FS_LLVM_RISCV)
    tally->size.least_bytes -= relaxable_bytes(relocation.type);
  else if (may_be_merged(tally->target, global))
    tally->size.least_bytes -= ARM_INSTRUCTION_BYTES;
  if (!relocation.symbol)
    return;
  /* A symbol that the IR lacks is a helper that the code generator calls. */
  const char *name = global ? fs_name(global) : relocation.symbol;
  bool open = !global || !fs_llvm_is_final(global);
  if (!global || (LLVMIsAFunction(global) && (open || LLVMIsDeclaration(global))))
    fs_intern(tally->arena, &tally->size.imports, name, strlen(name) + 1);
  if (relocation.is_call && (open || LLVMIsAGlobalIFunc(global)))
    fs_intern(tally->arena, &tally->size.calls, name, strlen(name) + 1);
}

static void add_piece(void *context, LLVMBasicBlockRef from, LLVMBasicBlockRef to,
                      struct fs_llvm_work work) {
  struct tally *tally = context;
  fs_push(tally->arena, tally->size.code, {from, to, work});
}

/* The plan reserves padding only for the main run of functions. */
static bool is_placed_apart(LLVMValueRef function) {
  const char *section = LLVMGetSection(function);
  return fs_has(function, "cold") || fs_has(function, "hot") || (section && *section);
}

struct fs_code_size fs_code_size(struct fs_program *program, struct fs_padding padding,
                                 LLVMValueRef function) {
  padding.uneven |= is_placed_apart(function);
  struct tally tally = {&program->arena, fs_llvm_target(program->llvm), .padding = padding,
                        .size.uneven = padding.uneven};
  tally.size.compiled =
      fs_llvm_compile(program->llvm, function, fs_has_marks(function) ? fs_build_shortcuts : NULL,
                      (struct fs_llvm_code_reader){&tally, add_section, add_relocation}, add_piece,
                      &tally.size.frame_bytes);
  /* The machine outliner may share any part of it with other functions. */
  if (tally.size.least_bytes < 0 || (tally.target.outlines && fs_has(function, "minsize")))
    tally.size.least_bytes = 0;
  return tally.size;
}

int64_t fs_growth_between(struct fs_code_size before, struct fs_code_size after) {
  return before.uneven ? after.bytes - before.least_bytes
                       : fs_max(after.bytes - before.bytes, after.least_bytes - before.least_bytes);
}

bool fs_place_object(struct fs_layout *layout, const char *bytes, size_t size) {
  return fs_llvm_read_object(bytes, size,
                             (struct fs_llvm_code_reader){layout, place_section, NULL});
}

int64_t fs_module_bytes(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  enum { PLT_ENTRY_BYTES = 16 }; /* the usual one of x86, AArch64 and RISC-V */
  fs_scratch(scratch);
  struct tally tally = {.arena = &scratch};
  bool bare_metal = strstr(LLVMGetTarget(module), "-none-");
  bool compiled = fs_llvm_read_compiled(
      module, machine, fs_finish,
      (struct fs_llvm_code_reader){&tally, add_section, bare_metal ? NULL : add_relocation});
  int64_t bytes = tally.layout.end + (int64_t)tally.size.calls.keys.count * PLT_ENTRY_BYTES;
  return compiled ? bytes : -1;
}
