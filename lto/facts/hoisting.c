#include "lto/facts/hoisting.h"

#include "lto/core/tuning.h"

struct loop {
  const struct fs_body *body;
  fs_id header;
  uint64_t unshared, used;
  struct fs_arena arena;
  fs_ids nodes, stores;
  struct fs_map hoisted; /* a set of nodes */
};

/* Returns false for a loop that is too large, or has other work than plain loads and stores. */
static bool list_nodes(struct loop *loop) {
  const struct fs_body *body = loop->body;
  for (fs_id block = loop->header, end = fs_loop_end(body, block); block < end; block++) {
    if (!fs_in_loop(body, block, loop->header))
      continue;
    for (fs_id id = body->blocks[block].first; id < body->blocks[block].end; id++) {
      const struct fs_node *node = &body->nodes[id];
      if (body->blocks[block].loop != loop->header || loop->nodes.count == FS_MOST_SCANNED ||
          (node->writes && !fs_is_plain_access(node)))
        return false;
      fs_push(&loop->arena, loop->nodes, id);
      if (node->writes)
        fs_push(&loop->arena, loop->stores, id);
    }
  }
  return loop->stores.count;
}

static bool is_outside(const struct loop *loop, fs_id id) {
  return id == FS_NONE || loop->body->blocks[loop->body->nodes[id].block].loop != loop->header;
}

static bool is_hoisted(const struct loop *loop, fs_id id) {
  return id != FS_NONE && fs_map_has(&loop->hoisted, id);
}

/* The value that an access's address starts from, before the loop steps it. */
static fs_id base_of(const struct loop *loop, const struct fs_node *access) {
  const struct fs_body *body = loop->body;
  fs_id id = access->operands[access->opcode == LLVMStore];
  for (int step = 0; id != FS_NONE && step < FS_MOST_EXPRESSION_DEPTH; step++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode != LLVMGetElementPtr && node->opcode != LLVMPHI)
      break;
    fs_id earliest = node->operands[0];
    for (uint32_t i = 1; node->opcode == LLVMPHI && i < node->operand_count; i++)
      earliest = fs_min(earliest, node->operands[i]);
    id = earliest;
  }
  return id;
}

static uint64_t bit_of(fs_id node) {
  return node < FS_MOST_UNSHARED ? (uint64_t)1 << node : 0;
}

/* Whether the facts clear the access of some store, and no store is left in its way. */
static bool is_freed(struct loop *loop, const struct fs_node *access) {
  const struct fs_body *body = loop->body;
  fs_id own = base_of(loop, access);
  uint64_t used = 0;
  fs_each (id, loop->stores) {
    const struct fs_node *store = &body->nodes[*id];
    fs_id other = base_of(loop, store);
    uint64_t facts = loop->unshared & (bit_of(own) | bit_of(other));
    if (own == other ? !is_outside(loop, store->operands[1])
                     : !facts && fs_tag_of(body, access) == fs_tag_of(body, store))
      return false;
    used |= own == other ? 0 : facts;
  }
  loop->used |= used;
  return used;
}

static bool would_leave(struct loop *loop, const struct fs_node *node) {
  if (fs_is_plain_access(node)) {
    fs_id address = node->operands[node->opcode == LLVMStore];
    return (is_outside(loop, address) || is_hoisted(loop, address)) && is_freed(loop, node);
  }
  bool follows = false;
  for (uint32_t i = 0; node->pure && i < node->operand_count; i++) {
    if (!is_outside(loop, node->operands[i]) && !is_hoisted(loop, node->operands[i]))
      return false;
    follows |= is_hoisted(loop, node->operands[i]);
  }
  return follows;
}

/* A variable that the loop writes stays in a register, and what is computed from it stays too. */
static bool is_stored_to(const struct loop *loop, const struct fs_node *load) {
  fs_each (store, loop->stores)
    if (LLVMGetOperand(loop->body->nodes[*store].value, 1) == LLVMGetOperand(load->value, 0))
      return true;
  return false;
}

struct fs_hoisting fs_foresee_hoisting(const struct fs_body *body, fs_id header,
                                       uint64_t unshared) {
  struct loop loop = {body, header, .unshared = unshared};
  int64_t whole = 0, leaving = 0;
  if (body->blocks[header].loop == header && list_nodes(&loop))
    fs_each (id, loop.nodes) {
      const struct fs_node *node = &body->nodes[*id];
      whole += node->size_cost;
      if (!would_leave(&loop, node))
        continue;
      leaving += node->size_cost;
      if (node->opcode != LLVMLoad || !is_stored_to(&loop, node))
        fs_set_add(&loop.arena, &loop.hoisted, *id);
    }
  fs_arena_free(&loop.arena);
  bool fair =
      leaving >= FS_LEAST_HOISTED_COST && (double)leaving >= FS_LEAST_HOISTED_SHARE * (double)whole;
  return fair ? (struct fs_hoisting){leaving, whole, loop.used} : (struct fs_hoisting){0};
}
