#include "lto/ir/body.h"

#include "lto/bridge/values.h"

/* The bucket of a value or a block. With no keys, the table is a third the size of a map. */
static uint32_t *bucket_of(const struct fs_body *body, const void *key) {
  for (uint32_t at = (uint32_t)fs_mix((uintptr_t)key);; at++) {
    uint32_t *bucket = &body->buckets[at & body->bucket_mask], id = *bucket - 1;
    if (!*bucket || (id < body->node_count ? body->nodes[id].value == key
                                           : body->blocks[id - body->node_count].block == key))
      return bucket;
  }
}

fs_id fs_node_of(const struct fs_body *body, LLVMValueRef value) {
  fs_id id = *bucket_of(body, value) - 1;
  return id < body->node_count ? id : FS_NONE;
}

fs_id fs_block_of(const struct fs_body *body, LLVMBasicBlockRef block) {
  uint32_t bucket = *bucket_of(body, block);
  return bucket > body->node_count ? bucket - body->node_count - 1 : FS_NONE;
}

static bool is_pure(LLVMValueRef instruction, LLVMOpcode opcode) {
  switch (opcode) {
  case LLVMFNeg:
  case LLVMGetElementPtr:
  case LLVMICmp:
  case LLVMFCmp:
  case LLVMSelect:
  case LLVMFreeze:
  case LLVMExtractElement:
  case LLVMInsertElement:
  case LLVMShuffleVector:
  case LLVMExtractValue:
  case LLVMInsertValue:
    return true;
  case LLVMCall:
    return LLVMIsAIntrinsicInst(instruction) && fs_has(instruction, "speculatable") &&
           !fs_llvm_writes_memory(instruction) && !fs_is_inexact(LLVMGetCalledValue(instruction));
  default:
    return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction);
  }
}

static void add_node(struct fs_body *body, fs_id id, LLVMValueRef value, fs_id block) {
  struct fs_node *node = &body->nodes[id];
  *node = (struct fs_node){.value = value, .block = block};
  *bucket_of(body, value) = id + 1;
  if (LLVMIsAArgument(value))
    return;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
  unsigned cost = fs_llvm_size_cost(body->program->llvm, value);
  node->opcode = (uint8_t)opcode;
  node->pure = is_pure(value, opcode);
  node->library = (uint8_t)(fs_library_called(body->program->llvm, value) - fs_library);
  node->writes = fs_llvm_writes_memory(value);
  node->size_cost = (uint16_t)fs_min(cost, UINT16_MAX);
  body->size_cost += node->size_cost;
}

static void add_edges(struct fs_body *body, fs_id from, struct fs_map *edge_ids,
                      struct fs_arena *scratch) {
  LLVMValueRef terminator = fs_terminator(body, from)->value;
  body->blocks[from].first_edge = body->edges.count;
  for (unsigned i = 0, count = LLVMGetNumSuccessors(terminator); i < count; i++) {
    fs_id to = fs_block_of(body, LLVMGetSuccessor(terminator, i));
    fs_id known = fs_map_get(edge_ids, fs_pair(from, to));
    fs_push(body->arena, body->blocks[from].successors,
            known == FS_NONE ? body->edges.count : known);
    if (known != FS_NONE)
      continue;
    fs_map_put(scratch, edge_ids, fs_pair(from, to), body->edges.count);
    fs_push(body->arena, body->blocks[to].incoming, body->edges.count);
    fs_push(body->arena, body->edges, {from, to});
  }
  body->blocks[from].end_edge = body->edges.count;
}

static void link_operands(struct fs_body *body, struct fs_node *node,
                          const struct fs_map *edge_ids) {
  bool phi = node->opcode == LLVMPHI;
  uint32_t count = node->operand_count = (uint32_t)LLVMGetNumOperands(node->value);
  node->operands = fs_new(body->arena, fs_id, phi ? 2 * (size_t)count : count);
  for (uint32_t i = 0; i < count; i++) {
    LLVMValueRef operand = LLVMGetOperand(node->value, i);
    node->operands[i] = LLVMIsAConstant(operand) || LLVMValueIsBasicBlock(operand)
                            ? FS_NONE
                            : fs_node_of(body, operand);
    if (phi) {
      fs_id from = fs_block_of(body, LLVMGetIncomingBlock(node->value, i));
      node->operands[count + i] = fs_map_get(edge_ids, fs_pair(from, node->block));
    }
  }
}

static void rank_dominators(struct fs_body *body, struct fs_arena *scratch) {
  uint32_t *next_rank = fs_new(scratch, uint32_t, body->block_count);
  for (fs_id id = body->block_count; id-- > 0;) {
    body->blocks[id].dominated++;
    if (id)
      body->blocks[body->blocks[id].dominator].dominated += body->blocks[id].dominated;
  }
  for (fs_id id = 0; id < body->block_count; id++) {
    struct fs_block *block = &body->blocks[id];
    if (id) {
      block->rank = next_rank[block->dominator];
      next_rank[block->dominator] += block->dominated;
    }
    next_rank[id] = block->rank + 1;
  }
}

static void make_room(struct fs_body *body, const struct fs_llvm_block *shape) {
  uint32_t successors = 0, buckets = 4;
  body->node_count = body->parameter_count;
  for (fs_id id = 0; id < body->block_count; id++) {
    fs_each_instruction (instruction, shape[id].block)
      body->node_count++;
    successors += LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(shape[id].block));
  }
  while (buckets < (body->node_count + body->block_count) / 2 * 3 + 2)
    buckets *= 2;
  body->nodes = fs_new(body->arena, struct fs_node, body->node_count);
  body->blocks = fs_new(body->arena, struct fs_block, body->block_count);
  body->buckets = fs_new(body->arena, uint32_t, buckets);
  body->bucket_mask = buckets - 1;
  fs_reserve(body->arena, body->edges, successors);
}

struct fs_body *fs_index(struct fs_program *program, struct fs_arena *arena,
                         LLVMValueRef function) {
  fs_scratch(scratch);
  struct fs_body *body = fs_new(arena, struct fs_body, 1);
  *body = (struct fs_body){.program = program,
                           .arena = arena,
                           .function = function,
                           .unit = FS_NONE,

                           .parameter_count = LLVMCountParams(function),
                           .exact = fs_is_exact(function),
                           .address_taken = fs_is_address_taken(function)};
  struct fs_llvm_block *shape =
      fs_new(&scratch, struct fs_llvm_block, LLVMCountBasicBlocks(function));
  body->block_count = fs_llvm_blocks(function, shape);
  make_room(body, shape);

  fs_id next = 0;
  for (; next < body->parameter_count; next++)
    add_node(body, next, LLVMGetParam(function, next), 0);
  for (fs_id id = 0; id < body->block_count; id++) {
    struct fs_block *block = &body->blocks[id];
    block->block = shape[id].block;
    *bucket_of(body, block->block) = body->node_count + id + 1;
    *block = (struct fs_block){.block = shape[id].block,
                               .first = next,
                               .dominator = fs_block_of(body, shape[id].dominator),
                               .loop = fs_block_of(body, shape[id].loop),
                               .outer_loop = fs_block_of(body, shape[id].outer_loop)};
    body->loop_count += block->loop == id;
    if (block->loop != FS_NONE)
      block->depth = 1 + (block->outer_loop == FS_NONE ? 0 : body->blocks[block->outer_loop].depth);
    fs_each_instruction (instruction, block->block)
      add_node(body, next++, instruction, id);
    block->end = next;
  }
  struct fs_map edge_ids = {0};
  for (fs_id id = 0; id < body->block_count; id++)
    add_edges(body, id, &edge_ids, &scratch);
  fs_each_node (node, body)
    link_operands(body, node, &edge_ids);
  rank_dominators(body, &scratch);
  return body;
}

bool fs_never_ran(const struct fs_body *body) {
  const struct fs_unit *unit = body->unit == FS_NONE ? NULL : fs_body_unit(body);
  return unit && unit->counted && unit->heat == 0;
}

bool fs_dominates(const struct fs_body *body, fs_id a, fs_id b) {
  return body->blocks[b].rank - body->blocks[a].rank < body->blocks[a].dominated;
}

bool fs_in_loop(const struct fs_body *body, fs_id block, fs_id header) {
  fs_id loop = body->blocks[block].loop;
  while (loop != header && loop != FS_NONE)
    loop = body->blocks[loop].outer_loop;
  return loop == header;
}

bool fs_is_inside(const struct fs_body *body, fs_id node, fs_id header) {
  return node != FS_NONE && fs_in_loop(body, body->nodes[node].block, header);
}

fs_id fs_loop_end(const struct fs_body *body, fs_id header) {
  fs_id last = header;
  fs_each_predecessor (from, body, header)
    last = fs_max(last, from);
  return last + 1;
}

bool fs_is_real_call(const struct fs_node *node) {
  return fs_is_call(node) && !LLVMIsAIntrinsicInst(node->value) &&
         !LLVMIsAInlineAsm(LLVMGetCalledValue(node->value));
}

bool fs_is_repeatable(const struct fs_node *node) {
  return node->pure && node->opcode != LLVMFreeze && !fs_has_fast_math(node->value);
}

bool fs_is_null_test(const struct fs_node *node) {
  return node->opcode == LLVMICmp && node->operands[1] == FS_NONE &&
         LLVMIsAConstantPointerNull(LLVMGetOperand(node->value, 1)) &&
         LLVMGetICmpPredicate(node->value) <= LLVMIntNE;
}

bool fs_is_division(const struct fs_node *node) {
  return node->opcode == LLVMUDiv || node->opcode == LLVMSDiv || node->opcode == LLVMURem ||
         node->opcode == LLVMSRem;
}

fs_id fs_length_operand(const struct fs_node *node) {
  bool sized = node->opcode == LLVMCall && (LLVMIsAMemIntrinsic(node->value) ||
                                            (fs_library_of(node)->traits & FS_TAKES_LENGTH));
  return sized ? 2 : FS_NONE;
}

bool fs_is_plain_access(const struct fs_node *node) {
  return (node->opcode == LLVMLoad || node->opcode == LLVMStore) && !LLVMGetVolatile(node->value) &&
         LLVMGetOrdering(node->value) == LLVMAtomicOrderingNotAtomic;
}

LLVMValueRef fs_tag_of(const struct fs_body *body, const struct fs_node *node) {
  return fs_tag_within(body->function, LLVMGetMetadata(node->value, body->program->tag_kind));
}

LLVMValueRef *fs_node_values(const struct fs_body *body, struct fs_arena *arena) {
  LLVMValueRef *values = fs_new(arena, LLVMValueRef, body->node_count);
  for (fs_id id = 0; id < body->node_count; id++)
    values[id] = body->nodes[id].value;
  return values;
}
