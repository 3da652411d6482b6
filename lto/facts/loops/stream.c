/* The process has one thread and a stream's buffer is not at its end, so getc or putc need not be
 * called. The clone tests both at each hot call, moves the byte itself, and otherwise makes the
 * call. The slot is about no node, and needs no guard.
 *
 * It is sound because glibc's getc and putc are a lock around the same test and move, which its
 * header gives to programs as getc_unlocked and putc_unlocked. So the layout is part of its ABI.
 * With one thread the lock has no effect. `__libc_single_threaded` is glibc's way to tell that, and
 * the reference to it is weak: under another C library, each call is made as before.
 *
 * The accesses are volatile. LLVM takes what fopen returns for memory that nothing else can reach,
 * but the library keeps a list of its streams, and flushes them at exit. */
#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/heat/weights.h"
#include "lto/hints/demand.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The offsets of glibc's buffer pointers in a FILE, counted in pointers. The field after each is
 * the end of its buffer. */
enum { READ_POINTER = 1, WRITE_POINTER = 5 };
/* A call is expanded only if it runs at least this share as often as the region's hottest one. */
static const double least_share = 0.05;
static const char one_thread[] = "__libc_single_threaded";

/* Whether the call surely goes to a shared C library, and to no wrapper or checker. */
static bool may_expand(const struct fs_body *body, const struct fs_node *node) {
  const struct fs_program *program = body->program;
  return (fs_library_of(node)->traits & FS_MOVES_BYTE) &&
         !fs_llvm_is_final(fs_callee_of(node->value)) && !program->link->traits.may_replace_libc &&
         !fs_is_sanitized(body->function) && strstr(LLVMGetTarget(program->module), "-linux-gnu");
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  fs_each_node (node, body)
    if (may_expand(body, node) && fs_seeks_measured_facts(demand->hinter, body))
      fs_want(body, (struct fs_slot){FS_STREAM, FS_NONE, FS_NONE}, FS_STRONG);
}

static void offer(struct fs_offer *offer) {
  struct fs_region *region = offer->region;
  const struct fs_body *body = region->body;
  fs_each_of_kind (wanted, body->wanted, FS_STREAM) {
    double most = 0;
    fs_ids calls = {0};
    fs_each_in_region (id, region)
      if (may_expand(body, &body->nodes[id]))
        most = fs_max(most, offer->frequency[body->nodes[id].block]);
    fs_each_in_region (id, region)
      if (may_expand(body, &body->nodes[id]) &&
          offer->frequency[body->nodes[id].block] > least_share * most)
        fs_push(offer->arena, calls, id);
    if (calls.count)
      fs_offer_proved_plan(offer, wanted->slot, &calls, sizeof calls);
  }
}

static const fs_ids *calls_in(const struct fs_region *region) {
  return fs_plan_in(region, (struct fs_slot){FS_STREAM, FS_NONE, FS_NONE});
}

static void price(struct fs_pricing *pricing) {
  const struct fs_walk *walk = pricing->walk;
  fs_each (id, *calls_in(walk->region))
    pricing->spec->saved_cycles +=
        FS_STREAM_CALL_CYCLES * pricing->weights.frequency[walk->body->nodes[*id].block];
}

static LLVMValueRef has_one_thread(const struct fs_program *program, LLVMBuilderRef builder) {
  LLVMTypeRef byte = LLVMInt8TypeInContext(program->context);
  LLVMValueRef flag = LLVMGetNamedGlobal(program->module, one_thread);
  if (!flag) {
    flag = LLVMAddGlobal(program->module, byte, one_thread);
    LLVMSetLinkage(flag, LLVMExternalWeakLinkage);
  }
  LLVMValueRef no = LLVMBuildGlobalString(builder, "", "funcspec.no");
  flag = LLVMBuildSelect(builder, LLVMBuildIsNotNull(builder, flag, ""), flag, no, "");
  return LLVMBuildIsNotNull(builder, LLVMBuildLoad2(builder, byte, flag, ""), "");
}

/* Ends the builder's block, and goes on in a new one where the condition holds. */
static void require(LLVMBuilderRef builder, LLVMValueRef condition, LLVMBasicBlockRef otherwise) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(condition));
  LLVMBasicBlockRef holds = LLVMInsertBasicBlockInContext(context, otherwise, "");
  fs_set_weights(LLVMBuildCondBr(builder, condition, holds, otherwise), (uint64_t[]){1000, 1}, 2);
  LLVMPositionBuilderAtEnd(builder, holds);
}

static LLVMValueRef as_volatile(LLVMValueRef access) {
  LLVMSetVolatile(access, true);
  return access;
}

/* Returns the byte that it has moved. `written` is null for a read. */
static LLVMValueRef move_byte(const struct fs_program *program, LLVMBuilderRef builder,
                              LLVMValueRef stream, LLVMValueRef written, LLVMBasicBlockRef slow) {
  LLVMTypeRef pointer = LLVMTypeOf(stream), byte = LLVMInt8TypeInContext(program->context),
              word = LLVMIntPtrTypeInContext(program->context, program->layout);
  LLVMValueRef one = LLVMConstInt(word, 1, false),
               index = LLVMConstInt(word, written ? WRITE_POINTER : READ_POINTER, false);
  require(builder, has_one_thread(program, builder), slow);
  LLVMValueRef field = LLVMBuildGEP2(builder, pointer, stream, &index, 1, ""),
               at = as_volatile(LLVMBuildLoad2(builder, pointer, field, ""));
  LLVMValueRef end = as_volatile(
      LLVMBuildLoad2(builder, pointer, LLVMBuildGEP2(builder, pointer, field, &one, 1, ""), ""));
  require(builder, LLVMBuildICmp(builder, LLVMIntULT, at, end, ""), slow);
  as_volatile(LLVMBuildStore(builder, LLVMBuildGEP2(builder, byte, at, &one, 1, ""), field));
  if (!written)
    return as_volatile(LLVMBuildLoad2(builder, byte, at, ""));
  written = LLVMBuildTrunc(builder, written, byte, "");
  as_volatile(LLVMBuildStore(builder, written, at));
  return written;
}

static void expand(const struct fs_program *program, LLVMBuilderRef builder, LLVMValueRef call) {
  LLVMBasicBlockRef before = LLVMGetInstructionParent(call), slow = fs_llvm_split_block(call),
                    rest = LLVMIsAInvokeInst(call)
                               ? fs_llvm_split_edge((struct fs_llvm_exit){call, 0})
                               : fs_llvm_split_block(LLVMGetNextInstruction(call));
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
  LLVMPositionBuilderAtEnd(builder, slow);
  if (!LLVMIsAInvokeInst(call))
    LLVMBuildBr(builder, rest);
  LLVMPositionBuilderAtEnd(builder, before);
  unsigned last = LLVMGetNumArgOperands(call) - 1;
  LLVMValueRef moved = move_byte(program, builder, LLVMGetOperand(call, last),
                                 last ? LLVMGetOperand(call, 0) : NULL, slow);
  LLVMValueRef results[] = {LLVMBuildZExt(builder, moved, LLVMTypeOf(call), ""), call};
  LLVMBasicBlockRef ways[] = {LLVMGetInstructionParent(LLVMBuildBr(builder, rest)), slow};
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(rest));
  LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
  LLVMReplaceAllUsesWith(call, result);
  LLVMAddIncoming(result, results, ways, 2);
}

static void apply(struct fs_copy *copy) {
  const struct fs_program *program = copy->walk->body->program;
  if (!fs_binds_kind(copy->spec->binding, FS_STREAM))
    return;
  fs_builder(builder, program->context);
  fs_each (id, *calls_in(copy->walk->region))
    if (copy->values[*id])
      expand(program, builder, copy->values[*id]);
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  (void)slot;
  unsigned operands = 0; /* a bit for each count of them */
  fs_each_node (node, body)
    operands |= may_expand(body, node) ? 1U << LLVMGetNumArgOperands(node->value) : 0;
  return fs_format(arena, "%s%s%s", operands & 2 ? "getc()" : "", operands == 6 ? " and " : "",
                   operands & 4 ? "putc()" : "");
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "in line";
}

const struct fs_fact_kind fs_stream_kind = {.want = want,
                                            .offer = offer,
                                            .price = price,
                                            .apply = {apply},
                                            .is_phrase = true,
                                            .describe = describe,
                                            .name = name};
