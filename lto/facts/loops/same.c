/* Two pointers are equal, as when an array is updated in place. LLVM's test for overlap takes that
 * for a clash and runs the scalar loop. In the clone they are one pointer, and that loop is
 * vectorized again.
 *
 * Equal pointers may belong to different objects, so neither stands in for the other. Both pass
 * through one empty `asm`, whose result LLVM must take to come from either. */
#include "lto/bridge/values.h"
#include "lto/bridge/vectors.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/guard/early.h"
#include "lto/hints/demand.h"
#include "lto/hints/secrets.h"
#include "lto/ir/describe.h"

#include <string.h>

enum { MOST_ARRAYS = 4, MOST_OFFERS = 4 };
/* Of a loop's time, if it can now be vectorized. */
static const double vectorized_share = 0.7;

/* The pointer from outside the loop that an access steps from, or FS_NONE. */
static fs_id array_of(const struct fs_body *body, fs_id access, fs_id header) {
  const struct fs_node *node = &body->nodes[access];
  fs_id id = fs_is_plain_access(node) ? node->operands[node->opcode == LLVMStore] : FS_NONE;
  if (!fs_is_inside(body, id, header))
    return FS_NONE;
  for (int step = 0; id != FS_NONE && step < FS_MOST_EXPRESSION_DEPTH; step++) {
    node = &body->nodes[id];
    if (node->opcode != LLVMGetElementPtr && node->opcode != LLVMPHI)
      return node->opcode == LLVMAlloca || fs_is_inside(body, id, header) ? FS_NONE : id;
    fs_id earliest = node->operands[0];
    for (uint32_t i = 1; node->opcode == LLVMPHI && i < node->operand_count; i++)
      earliest = fs_min(earliest, node->operands[i]);
    if (node->opcode == LLVMPHI && earliest >= id)
      break;
    id = earliest;
  }
  return FS_NONE;
}

/* The vectorizer has left it for when arrays overlap, or has yet to. */
static bool awaits_vectors(const struct fs_body *body, fs_id block) {
  return body->blocks[block].loop == block &&
         (fs_loop_is_marked(body, block, "llvm.loop.isvectorized") ||
          fs_loop_is_marked(body, block, FS_LLVM_DEFERRED)) &&
         fs_is_simple_loop(body, block);
}

static bool may_be_equal(const struct fs_body *body, fs_id store, fs_id to, fs_id load,
                         fs_id from) {
  LLVMValueRef stored = LLVMGetOperand(body->nodes[store].value, 0);
  return from != FS_NONE && from != to &&
         fs_bytes_of(body->program, LLVMTypeOf(stored)) ==
             fs_bytes_of(body->program, LLVMTypeOf(body->nodes[load].value)) &&
         LLVMTypeOf(body->nodes[to].value) == LLVMTypeOf(body->nodes[from].value) &&
         !(to < body->parameter_count && fs_attribute(body->function, to + 1, "noalias")) &&
         !(from < body->parameter_count && fs_attribute(body->function, from + 1, "noalias"));
}

static void want_in_loop(struct fs_body *body, fs_id header) {
  fs_id arrays[MOST_ARRAYS];
  fs_ids written = {arrays, 0, MOST_ARRAYS};
  fs_each_in_nest (store, body, header) {
    fs_id to = body->nodes[store].opcode == LLVMStore ? array_of(body, store, header) : FS_NONE;
    if (to == FS_NONE || fs_contains(written, to) || written.count == MOST_ARRAYS)
      continue;
    arrays[written.count++] = to;
    for (fs_id load = body->blocks[header].first; load < store; load++) {
      fs_id from = body->nodes[load].opcode == LLVMLoad ? array_of(body, load, header) : FS_NONE;
      if (may_be_equal(body, store, to, load, from))
        fs_want(body, (struct fs_slot){FS_SAME, to, from}, FS_STRONG);
    }
  }
}

static void want(struct fs_demand *demand) {
  for (fs_id block = 0; block < demand->body->block_count; block++)
    if (awaits_vectors(demand->body, block))
      want_in_loop(demand->body, block);
}

static bool is_copied(const struct fs_body *body, fs_id id) {
  return id < body->parameter_count && fs_attribute(body->function, id + 1, "byval");
}

static void prove(struct fs_proof *proof) {
  const struct fs_body *callee = proof->callee;
  const struct fs_node *call = proof->call;
  fs_each_of_kind (wanted, callee->wanted, FS_SAME) {
    struct fs_slot slot = fs_slot_at(callee->program, wanted->slot);
    if (fs_max(slot.a, slot.b) >= callee->parameter_count || is_copied(callee, slot.a) ||
        is_copied(callee, slot.b))
      continue;
    LLVMValueRef a = LLVMGetOperand(call->value, slot.a);
    if ((a == LLVMGetOperand(call->value, slot.b) && !LLVMIsUndef(a)) ||
        fs_assumes(proof->walk,
                   (struct fs_slot){FS_SAME, call->operands[slot.a], call->operands[slot.b]}))
      fs_prove_condition(proof, wanted->slot);
  }
}

static bool may_test(struct fs_offer *offer, fs_id id) {
  struct fs_region *region = offer->region;
  return (fs_in_region(region, id) || fs_contains(region->inputs, id)) &&
         fs_is_public_ahead(offer->hinter, region->body, id) && fs_plan_invariant(region, id);
}

static void offer(struct fs_offer *offer) {
  const struct fs_body *body = offer->region->body;
  int offers = 0;
  fs_each_of_kind (wanted, body->wanted, FS_SAME) {
    struct fs_slot slot = fs_slot_at(body->program, wanted->slot);
    if (offers < MOST_OFFERS && fs_seeks_measured_facts(offer->hinter, body) &&
        may_test(offer, slot.a) && may_test(offer, slot.b)) {
      fs_offer(offer, wanted->slot, NULL);
      offers++;
    }
  }
}

static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  struct fs_early early = {.site = site};
  LLVMValueRef a = fs_build_early(&early, slot.a), b = fs_build_early(&early, slot.b);
  return fs_end_early(&early, LLVMBuildICmp(site.builder, LLVMIntEQ, a, b, ""));
}

/* The test for overlap subtracts one address from the other. */
static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  (void)constant;
  const struct fs_body *body = seeds->body;
  fs_each_use (use, body->nodes[slot.a].value) {
    LLVMValueRef address = LLVMGetUser(use);
    if (LLVMIsAPtrToIntInst(address))
      fs_each_use (next, address) {
        LLVMValueRef user = LLVMGetUser(next);
        fs_id id = fs_node_of(body, user);
        if (id == FS_NONE || body->nodes[id].opcode != LLVMSub)
          continue;
        LLVMValueRef other = LLVMGetOperand(user, LLVMGetOperand(user, 0) == address);
        if (LLVMIsAPtrToIntInst(other) && LLVMGetOperand(other, 0) == body->nodes[slot.b].value)
          fs_seed_node(seeds, id, LLVMConstNull(LLVMTypeOf(user)));
      }
  }
}

static bool works_in_place(const struct fs_walk *walk, fs_binding binding, fs_id block) {
  const struct fs_body *body = walk->body;
  if (!walk->live_blocks[block] || !awaits_vectors(body, block))
    return false;
  fs_each_of_kind (fact, binding, FS_SAME) {
    struct fs_slot slot = fs_slot_at(body->program, fact->slot);
    bool writes = false, reads = false;
    fs_each_in_nest (id, body, block) {
      writes |= body->nodes[id].opcode == LLVMStore && array_of(body, id, block) == slot.a;
      reads |= body->nodes[id].opcode == LLVMLoad && array_of(body, id, block) == slot.b;
    }
    if (writes && reads)
      return true;
  }
  return false;
}

/* Each further pair that is known equal is one test fewer that could fail. */
static void price(struct fs_pricing *pricing) {
  double pairs = 0;
  fs_each_of_kind (fact, pricing->spec->binding, FS_SAME)
    pairs++;
  fs_each (block, pricing->walk->blocks)
    if (works_in_place(pricing->walk, pricing->spec->binding, *block))
      pricing->spec->saved_cycles +=
          fs_nest_cycles(pricing, *block) * (1 - (1 - vectorized_share) / pairs);
}

static LLVMValueRef build_join(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b) {
  static const char constraints[] = "=r,0,r";

  LLVMTypeRef pointer = LLVMTypeOf(a),
              type = LLVMFunctionType(pointer, (LLVMTypeRef[]){pointer, pointer}, 2, false);
  LLVMValueRef nothing = LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), false,
                                          false, LLVMInlineAsmDialectATT, false);
  LLVMValueRef call = LLVMBuildCall2(builder, type, nothing, (LLVMValueRef[]){a, b}, 2, "");
  fs_each_word (name, "nounwind", "willreturn", "memory") /* with no value, it touches none */
    fs_add_attribute(call, FS_WHOLE, name);
  return call;
}

/* What the parameter promised of its own uses is not true of the other's. */
static void drop_promises(LLVMValueRef function, LLVMValueRef value) {
  for (unsigned index = 0; index < LLVMCountParams(function); index++)
    if (LLVMGetParam(function, index) == value)
      fs_each_word (promise, "noalias", "readonly", "writeonly", "readnone", "captures",
                    "nocapture")
        fs_drop_attribute(function, index + 1, promise);
}

static bool comes_first(const struct fs_body *body, fs_id a, fs_id b) {
  return a < b && fs_dominates(body, body->nodes[a].block, body->nodes[b].block);
}

/* Either may be the join of two others already. */
static void join_arguments(struct fs_copy *copy, LLVMBuilderRef builder, LLVMValueRef a,
                           LLVMValueRef b) {
  LLVMValueRef joined = build_join(builder, a, b);
  for (unsigned i = 0; i < 2; i++) {
    LLVMReplaceAllUsesWith(i ? b : a, joined);
    LLVMSetOperand(joined, i, i ? b : a);
  }
  for (fs_id id = 0; id < copy->walk->body->node_count; id++)
    if (copy->values[id] == a || copy->values[id] == b)
      copy->values[id] = joined;
}

/* The uses of `early` that do not follow the load stay as they are. */
static void join_to_load(struct fs_copy *copy, LLVMBuilderRef builder, LLVMValueRef early,
                         fs_id load) {
  const struct fs_body *body = copy->walk->body;
  LLVMValueRef joined = build_join(builder, early, copy->values[load]);
  LLVMReplaceAllUsesWith(copy->values[load], joined);
  LLVMSetOperand(joined, 1, copy->values[load]);
  for (fs_id id = load + 1; id < body->node_count; id++) {
    LLVMValueRef user = copy->values[id];
    if (!user || !LLVMIsAInstruction(user) || LLVMIsAPHINode(user) || !comes_first(body, load, id))
      continue;
    for (unsigned i = 0; i < body->nodes[id].operand_count; i++)
      if (LLVMGetOperand(user, i) == early)
        LLVMSetOperand(user, i, joined);
  }
}

static bool is_passed(const struct fs_copy *copy, fs_id id) {
  LLVMValueRef value = copy->values[id];
  return LLVMIsAArgument(value) ||
         (LLVMIsACallInst(value) && LLVMIsAInlineAsm(LLVMGetCalledValue(value)) &&
          copy->walk->body->nodes[id].opcode != LLVMCall);
}

static void join(struct fs_copy *copy, LLVMBuilderRef builder, LLVMValueRef entry, fs_id early,
                 fs_id late) {
  LLVMValueRef a = copy->values[early], b = copy->values[late];
  if (!a || !b || a == b || copy->walk->values[early] || copy->walk->values[late])
    return;
  drop_promises(copy->function, a);
  drop_promises(copy->function, b);
  if (is_passed(copy, early) && is_passed(copy, late)) {
    LLVMPositionBuilderBefore(builder, entry);
    join_arguments(copy, builder, a, b);
  } else if (LLVMIsALoadInst(b) && comes_first(copy->walk->body, early, late)) {
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(b));
    join_to_load(copy, builder, a, late);
  }
}

static void apply(struct fs_copy *copy) {
  const struct fs_walk *walk = copy->walk;
  if (!fs_binds_kind(copy->spec->binding, FS_SAME))
    return;
  fs_builder(builder, walk->body->program->context);
  LLVMValueRef entry = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(copy->function));
  fs_each_of_kind (fact, copy->spec->binding, FS_SAME) {
    struct fs_slot slot = fs_slot_at(walk->body->program, fact->slot);
    join(copy, builder, entry, fs_min(slot.a, slot.b), fs_max(slot.a, slot.b));
  }
  fs_each (block, walk->blocks)
    if (works_in_place(walk, copy->spec->binding, *block))
      fs_renew_loop(copy, *block);
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  return fs_describe_value(body, arena, body->nodes[slot.b].value);
}

const struct fs_fact_kind fs_same_kind = {.want = want,
                                          .relates_nodes = true,
                                          .prove = prove,
                                          .offer = offer,
                                          .read = read,
                                          .code = "same",
                                          .likelihood = fs_unmeasured_likelihood,
                                          .assume = assume,
                                          .price = price,
                                          .apply = {apply},
                                          .describe = fs_describe_node,
                                          .name = name};
