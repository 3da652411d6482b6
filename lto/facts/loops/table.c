/* A loop reads its way through a table that is never written. The slot is the first such load, and
 * needs no test. It only asks for a clone, in which propose/patterns.h lays the loop out over the
 * table's rows. That is peeling, which is right for any table and any count. */
#include "lto/bridge/values.h"
#include "lto/facts/kinds.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/ir/describe.h"
#include "lto/prove/walk.h"

enum { MOST_DEPTH = 6 };

/* The constant table that an operand points into, or null. */
static LLVMValueRef table_behind(const struct fs_body *body, const struct fs_node *user,
                                 uint32_t operand, int depth) {
  if (user->operands[operand] == FS_NONE) {
    LLVMValueRef table =
        LLVMIsAGlobalVariable(fs_llvm_object(LLVMGetOperand(user->value, operand)));
    return table && LLVMIsGlobalConstant(table) && LLVMGetInitializer(table) ? table : NULL;
  }
  const struct fs_node *node = &body->nodes[user->operands[operand]];
  uint32_t count =
      node->opcode == LLVMPHI ? node->operand_count : node->opcode == LLVMGetElementPtr;
  LLVMValueRef table = NULL;
  for (uint32_t i = 0; !table && depth > 0 && i < fs_min(count, 2); i++)
    table = table_behind(body, node, i, depth - 1);
  return table;
}

/* Rows of plain numbers are data, and a loop over them gains little from knowing them. */
static bool has_records(LLVMValueRef table) {
  LLVMTypeRef type = LLVMGlobalGetValueType(table);
  return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
         (LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
          !fs_holds_only_numbers(LLVMGetElementType(type)));
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  fs_id latest = FS_NONE;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    fs_id header = body->blocks[node->block].loop;
    LLVMValueRef table = node->opcode == LLVMLoad && header == node->block && header != latest
                             ? table_behind(body, node, 0, MOST_DEPTH)
                             : NULL;
    if (table && has_records(table)) {
      fs_want(body, (struct fs_slot){FS_TABLE, id, FS_NONE}, FS_STRONG);
      latest = header;
    }
  }
}

static void offer(struct fs_offer *offer) {
  const struct fs_body *body = offer->region->body;
  fs_each_of_kind (wanted, body->wanted, FS_TABLE)
    if (fs_in_region(offer->region,
                     body->blocks[body->nodes[fs_slot_node(body, wanted->slot)].block].first))
      fs_offer(offer, wanted->slot,
               LLVMConstAllOnes(LLVMInt1TypeInContext(body->program->context)));
}

static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  (void)slot, (void)constant;
  seeds->reads_tables = true;
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  return fs_describe_constant(body->program, arena,
                              table_behind(body, &body->nodes[slot.a], 0, MOST_DEPTH));
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "never written";
}

const struct fs_fact_kind fs_table_kind = {.want = want,
                                           .offer = offer,
                                           .assume = assume,
                                           .is_phrase = true,
                                           .describe = describe,
                                           .name = name};
