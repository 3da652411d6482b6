/* LLVM's alias analysis answers for one function, and says little of a call. So each function also
 * gets a list of what it and its callees write, which a caller checks against its cells. */
#include "lto/prove/memory.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/legal/legal.h"

#include <string.h>

struct write {
  LLVMValueRef base;     /* a parameter or a global; null for anywhere */
  int64_t offset, bytes; /* no bytes: anywhere in the base's object */
  LLVMValueRef tag;
};

struct fs_effects {
  bool opaque; /* it may write anything, or wait for a thread that does */
  bool sets_errno;
  fs_vec(struct write) writes;
};

/* The write, with its base and offset taken from `pointer`. */
static struct write through(const struct fs_program *program, LLVMValueRef pointer,
                            struct write write) {
  struct fs_llvm_address address = fs_llvm_address(program->llvm, pointer);
  write.base = address.base;
  write.offset += address.offset;
  return write;
}

static void add_write(const struct fs_body *body, struct fs_effects *effects, struct write write) {
  LLVMValueRef object = write.base ? fs_llvm_object(write.base) : NULL;
  if (object && LLVMIsAAllocaInst(object))
    return;
  if (object != write.base)
    write = (struct write){object, 0, 0, write.tag};
  if (object && !LLVMIsAArgument(object) && !LLVMIsAGlobalVariable(object))
    write = (struct write){NULL, 0, 0, write.tag};
  fs_each (known, effects->writes)
    if (!memcmp(known, &write, sizeof write))
      return;
  effects->opaque |= effects->writes.count == FS_MOST_WRITES || (!write.base && !write.tag);
  fs_push(body->arena, effects->writes, write);
}

static struct write at_call(const struct fs_body *callee, LLVMValueRef call, struct write write) {
  fs_id parameter = fs_node_of(callee, write.base);
  return parameter == FS_NONE ? write
                              : through(callee->program, LLVMGetOperand(call, parameter), write);
}

static const struct fs_effects *effects_of(struct fs_body *body, int depth);

static void add_call(const struct fs_body *body, struct fs_effects *effects,
                     const struct fs_node *node, int depth) {
  struct fs_program *program = body->program;
  LLVMValueRef call = node->value;
  struct fs_body *callee = fs_entered(program, call, LLVMGetCalledValue(call));
  const struct fs_effects *below = callee ? effects_of(callee, depth + 1) : NULL;
  if (below && !below->opaque) {
    effects->sets_errno |= below->sets_errno;
    fs_each (write, below->writes)
      add_write(body, effects, at_call(callee, call, *write));
    return;
  }
  unsigned writes = fs_llvm_writes(call);
  effects->opaque |= (writes & FS_LLVM_WRITES_OTHER) || fs_is_unvouched(program, call);
  effects->sets_errno |= fs_may_set_errno(call);
  for (unsigned i = 0; (writes & FS_LLVM_WRITES_ARGUMENTS) && i < LLVMGetNumArgOperands(call); i++)
    if (fs_llvm_writes_argument(call, i)) {
      LLVMValueRef pointer =
          fs_is_pointer(LLVMGetOperand(call, i)) ? LLVMGetOperand(call, i) : NULL;
      add_write(body, effects,
                (struct write){pointer, 0, 0, fs_portable_tag(fs_tag_of(body, node))});
    }
}

static struct write stored_by(const struct fs_body *body, const struct fs_node *store) {
  int64_t bytes = fs_bytes_of(body->program, LLVMTypeOf(LLVMGetOperand(store->value, 0)));
  return through(body->program, LLVMGetOperand(store->value, 1),
                 (struct write){NULL, 0, bytes, fs_tag_of(body, store)});
}

static const struct fs_effects *effects_of(struct fs_body *body, int depth) {
  static const struct fs_effects anything = {.opaque = true};
  if (body->effects)
    return body->effects;
  if (depth > FS_MOST_EFFECT_DEPTH || !fs_is_only_copy(body) || fs_has(body->function, "naked"))
    return &anything;
  /* Until they are known, a recursive call finds the effects opaque. */
  body->effects = fs_copy(body->arena, &anything, sizeof anything);
  struct fs_effects effects = {0};
  for (fs_id id = body->parameter_count; id < body->node_count && !effects.opaque; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (!node->writes)
      continue;
    if (fs_is_call(node)) {
      add_call(body, &effects, node, depth);
    } else if (fs_is_plain_access(node)) {
      struct write write = stored_by(body, node);
      write.tag = fs_portable_tag(write.tag);
      add_write(body, &effects, write);
    } else {
      effects.opaque = true;
    }
  }
  *body->effects = effects;
  return body->effects;
}

static struct fs_llvm_place place_of(struct write write) {
  return (struct fs_llvm_place){
      write.base, write.bytes && write.offset >= 0 ? write.offset + write.bytes : 0, write.tag};
}

static struct write extent_of(const struct fs_body *body, const struct fs_cell *cell) {
  return (struct write){cell->base, cell->offset, fs_bytes_of(body->program, cell->type),
                        cell->tag};
}

static bool may_overlap(const struct fs_body *body, struct write write, struct write cell) {
  struct fs_llvm *llvm = body->program->llvm;
  if (write.base == cell.base && write.bytes)
    return write.offset < cell.offset + cell.bytes && cell.offset < write.offset + write.bytes;
  if (!write.base)
    return fs_llvm_tags_may_alias(llvm, body->function, write.tag, cell.tag);
  return fs_llvm_may_alias(llvm, body->function, place_of(write), place_of(cell));
}

/* errno is a whole int, and not one of the program's objects. */
static bool may_be_errno(struct write cell) {
  return cell.offset < 4 && cell.bytes <= 4 && !(cell.tag && fs_llvm_tag_is_field(cell.tag)) &&
         !LLVMIsAAllocaInst(cell.base) &&
         !(LLVMIsAGlobalVariable(cell.base) && fs_is_local(cell.base));
}

static bool callee_may_write(const struct fs_body *body, LLVMValueRef call, LLVMValueRef target,
                             struct write cell) {
  if (LLVMIsAFunction(target) && !fs_is_unvouched(body->program, target) &&
      !(fs_llvm_writes(target) & (FS_LLVM_WRITES_ARGUMENTS | FS_LLVM_WRITES_OTHER)))
    return fs_may_set_errno(target) && may_be_errno(cell);
  struct fs_body *callee = fs_entered(body->program, call, target);
  const struct fs_effects *effects = callee ? effects_of(callee, 0) : NULL;
  if (!effects || effects->opaque)
    return true;
  if (effects->sets_errno && may_be_errno(cell))
    return true;
  fs_each (write, effects->writes)
    if (may_overlap(body, at_call(callee, call, *write), cell))
      return true;
  return false;
}

static bool may_write(const struct fs_body *body, const struct fs_node *node, struct write cell) {
  if (fs_is_plain_access(node))
    return may_overlap(body, stored_by(body, node), cell);
  if (LLVMIsAMemIntrinsic(node->value) && LLVMIsAConstantInt(LLVMGetOperand(node->value, 2))) {
    int64_t bytes = LLVMConstIntGetSExtValue(LLVMGetOperand(node->value, 2));
    struct write write = through(body->program, LLVMGetOperand(node->value, 0),
                                 (struct write){NULL, 0, bytes, NULL});
    if (bytes > 0 && bytes < INT32_MAX && !may_overlap(body, write, cell))
      return false;
  }
  /* A callee with untrusted attributes may write anything but a stack slot that has not escaped. */
  if (fs_is_call(node) && fs_is_unvouched(body->program, node->value) &&
      !(LLVMIsAAllocaInst(cell.base) && (fs_llvm_writes(node->value) & FS_LLVM_WRITES_OTHER)))
    return true;
  bool errno_at_risk = fs_is_call(node) && fs_may_set_errno(node->value) && may_be_errno(cell);
  if (!errno_at_risk && !fs_llvm_may_write(body->program->llvm, node->value, place_of(cell)))
    return false;
  return !fs_is_call(node) ||
         callee_may_write(body, node->value, LLVMGetCalledValue(node->value), cell);
}

bool fs_may_write(const struct fs_body *body, fs_id id, const struct fs_cell *cell) {
  return body->nodes[id].writes && may_write(body, &body->nodes[id], extent_of(body, cell));
}

/* What is known of one node. Each field has a bit for each cell. */
struct fs_kills {
  uint64_t checked, written;
};

uint64_t fs_kills(struct fs_body *body, fs_id id, LLVMValueRef callee, uint64_t cells) {
  const struct fs_node *node = &body->nodes[id];
  if (!node->writes || !cells)
    return 0;
  if (!body->kills)
    body->kills = fs_new(body->arena, struct fs_kills, body->node_count);
  struct fs_kills *known = &body->kills[id];
  fs_each_cell (cell, cells & ~known->checked)
    known->written |= (uint64_t)fs_may_write(body, id, &body->cells.at[cell]) << cell;
  known->checked |= cells;
  uint64_t kills = known->written & cells;
  if (callee && callee != LLVMGetCalledValue(node->value))
    fs_each_cell (cell, kills)
      if (!callee_may_write(body, node->value, callee, extent_of(body, &body->cells.at[cell])))
        kills &= ~((uint64_t)1 << cell);
  return kills;
}
