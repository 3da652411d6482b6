/* A pointer parameter is unshared: it is the callee's only way to its object, and nothing else can
 * observe that object until the callee returns. The clone gets `noalias`, so LLVM can move loads
 * and stores out of its loops. Only a caller proves it. */
#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/facts/hoisting.h"
#include "lto/facts/kinds.h"
#include "lto/facts/stages.h"
#include "lto/hints/demand.h"
#include "lto/ir/describe.h"
#include "lto/legal/legal.h"

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  uint64_t pointers = 0;
  for (fs_id id = 0; id < fs_min(body->parameter_count, FS_MOST_UNSHARED); id++)
    if (body->loop_count && fs_is_pointer(body->nodes[id].value) &&
        !fs_attribute(body->function, id + 1, "noalias"))
      pointers |= (uint64_t)1 << id;
  for (fs_id header = 0; pointers && header < body->block_count; header++)
    for (uint64_t used = fs_foresee_hoisting(body, header, pointers).parameters; used;
         used &= used - 1)
      fs_want(body, (struct fs_slot){FS_UNSHARED, (fs_id)__builtin_ctzll(used), FS_NONE},
              FS_STRONG);
}

/* Whether nothing can reach the object but through this pointer. `noalias` does not say that: the C
 * library keeps a list of what fopen returns, and the owner of a `restrict` parameter may read it
 * after a longjmp, or once the thread has ended. */
static bool is_own_object(const struct fs_walk *walk, fs_id id) {
  const struct fs_node *node = &walk->body->nodes[id];
  return fs_assumes(walk, (struct fs_slot){FS_UNSHARED, id, FS_NONE}) ||
         node->opcode == LLVMAlloca ||
         ((fs_library_of(node)->traits & FS_ALLOCATES) &&
          fs_attribute(node->value, LLVMAttributeReturnIndex, "noalias"));
}

/* A function that may be replaced may keep a pointer, whatever its attributes say. */
static bool may_keep(const struct fs_body *body, const struct fs_node *user, uint32_t operand) {
  if (fs_is_call(user))
    return operand >= LLVMGetNumArgOperands(user->value) ||
           fs_is_unvouched(body->program, user->value) ||
           fs_llvm_may_keep_argument(user->value, operand);
  if (user->opcode == LLVMLoad || user->opcode == LLVMStore)
    return !fs_is_plain_access(user) || operand != (user->opcode == LLVMStore);
  bool derives =
      user->opcode == LLVMGetElementPtr || user->opcode == LLVMPHI || user->opcode == LLVMSelect;
  return derives ? !fs_is_pointer(user->value) : user->opcode != LLVMICmp;
}

/* Whether a pointer into the object may be stored, returned or turned into a number. */
static bool escapes(const struct fs_body *body, fs_id object, struct fs_arena *scratch) {
  fs_ids pending = {0};
  struct fs_map seen = {0};
  fs_push(scratch, pending, object);
  while (pending.count) {
    fs_id pointer = fs_pop(pending);
    fs_each_use (use, body->nodes[pointer].value) {
      fs_id id = fs_node_of(body, LLVMGetUser(use));
      if (id == FS_NONE) /* in unreachable code */
        continue;
      const struct fs_node *user = &body->nodes[id];
      for (uint32_t i = 0; i < user->operand_count; i++)
        if (user->operands[i] == pointer && may_keep(body, user, i))
          return true;
      bool derives = user->opcode != LLVMLoad && fs_is_pointer(user->value);
      if (derives && fs_set_add(scratch, &seen, id))
        fs_push(scratch, pending, id);
    }
  }
  return false;
}

/* After a longjmp, an owner that called setjmp could read what a callee had only begun to write. */
static bool stays_private(struct fs_body *body, fs_id object) {
  if (!fs_map_has(&body->escapes, object)) {
    fs_scratch(scratch);
    fs_map_put(body->arena, &body->escapes, object,
               body->calls_setjmp || escapes(body, object, &scratch));
  }
  return !fs_map_get(&body->escapes, object);
}

static bool passes_unshared(const struct fs_walk *walk, const struct fs_node *call, fs_id index) {
  LLVMValueRef object = fs_llvm_object(LLVMGetOperand(call->value, index));
  fs_id id = fs_node_of(walk->body, object);
  if (id == FS_NONE || walk->values[id] || !is_own_object(walk, id))
    return false;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call->value); i++)
    if (i != index && fs_may_lead_to(LLVMGetOperand(call->value, i), object))
      return false;
  return stays_private(walk->body, id);
}

static void prove(struct fs_proof *proof) {
  fs_each_of_kind (wanted, proof->callee->wanted, FS_UNSHARED) {
    fs_id parameter = fs_slot_node(proof->callee, wanted->slot);
    if (parameter < FS_MOST_UNSHARED && fs_may_bind_parameter(proof->callee, parameter) &&
        passes_unshared(proof->walk, proof->call, parameter))
      fs_prove_condition(proof, wanted->slot);
  }
}

/* A bit for each. */
static uint64_t unshared_in(const struct fs_walk *walk) {
  uint64_t parameters = 0;
  fs_each_of_kind (fact, walk->facts, FS_UNSHARED)
    parameters |= (uint64_t)1 << fs_slot_node(walk->body, fact->slot);
  return parameters;
}

static void price(struct fs_pricing *pricing) {
  const struct fs_walk *walk = pricing->walk;
  fs_each (header, walk->blocks)
    pricing->spec->saved_cycles +=
        (double)fs_foresee_hoisting(walk->body, *header, unshared_in(walk)).size_cost *
        FS_CYCLES_PER_COST * FS_HOISTED_CYCLES_SHARE * pricing->weights.frequency[*header];
}

static void mark_parameters(struct fs_copy *copy) {
  for (uint64_t rest = unshared_in(copy->walk); rest; rest &= rest - 1)
    fs_add_attribute(copy->function, (unsigned)__builtin_ctzll(rest) + 1, "noalias");
}

/* A large loop gains by the hoisting, and would be ten times the size if it were vectorized too. */
static void apply(struct fs_copy *copy) {
  const struct fs_body *body = copy->walk->body;
  mark_parameters(copy);
  fs_each (header, copy->walk->blocks)
    if (fs_foresee_hoisting(body, *header, unshared_in(copy->walk)).loop_cost >
        FS_MOST_WIDENED_COST)
      fs_llvm_loop_add(copy->values[body->blocks[fs_loop_end(body, *header) - 1].end - 1],
                       "llvm.loop.disable_nonforced");
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "unshared";
}

/* The marks are set twice, since the trial drops those that the source gave. */
const struct fs_fact_kind fs_unshared_kind = {.want = want,
                                              .prove = prove,
                                              .price = price,
                                              .apply = {apply, mark_parameters},
                                              .describe = fs_describe_node,
                                              .name = name};
