#include "lto/profile/use.h"

#include "lto/bridge/values.h"
#include "lto/ir/facts.h"

#include <string.h>

static const uint64_t not_a_node = (uint64_t)1 << 63;

/* Memory that only callees load has no node to be named by. */
static uint64_t address_key(const struct fs_body *body, LLVMValueRef base, int64_t offset) {
  fs_id node = fs_node_of(body, base);
  return fs_address_hash(node == FS_NONE ? base : NULL, node, offset) | not_a_node;
}

struct fs_slot_keys fs_slot_keys(const struct fs_body *body, struct fs_arena *arena) {
  struct fs_slot_keys keys = {body, fs_new(arena, uint64_t, body->node_count), {0}};
  for (fs_id id = 0; id < body->node_count; id++) {
    keys.of_nodes[id] = id;
    if (body->nodes[id].opcode != LLVMLoad || !fs_is_plain_access(&body->nodes[id]))
      continue;
    struct fs_llvm_address address =
        fs_llvm_address(body->program->llvm, LLVMGetOperand(body->nodes[id].value, 0));
    uint64_t key = address_key(body, address.base, address.offset);
    if (!fs_map_has(&keys.first_loads, key))
      fs_map_put(arena, &keys.first_loads, key, id);
    keys.of_nodes[id] = fs_map_get(&keys.first_loads, key);
  }
  return keys;
}

uint64_t fs_slot_key(const struct fs_slot_keys *keys, fs_id slot) {
  const struct fs_cell *cell = fs_slot_cell(keys->body, slot);
  if (fs_slot_kind(slot) == FS_VALUE)
    return keys->of_nodes[slot];
  if (!cell) {
    struct fs_slot parts = fs_slot_at(keys->body->program, slot);
    const char *kind = fs_kind_of(keys->body->program, slot)->code;
    return fs_hash(fs_mix(fs_pair(parts.a, parts.b)), kind, kind ? strlen(kind) : 0) | not_a_node;
  }
  uint64_t key = address_key(keys->body, cell->base, cell->offset);
  fs_id load = fs_map_get(&keys->first_loads, key);
  return load == FS_NONE ? key : load;
}
