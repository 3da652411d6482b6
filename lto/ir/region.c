#include "lto/ir/region.h"

fs_exits fs_region_exits(const struct fs_region *region, struct fs_arena *arena) {
  const struct fs_body *body = region->body;
  fs_exits exits = {0};
  fs_each (block, region->blocks)
    for (unsigned i = 0; i < body->blocks[*block].successors.count; i++)
      if (fs_leaves_region(region, body->blocks[*block].successors.at[i]))
        fs_push(arena, exits, {body->blocks[*block].end - 1, i});
  return exits;
}

bool fs_is_whole(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  for (fs_id id = body->parameter_count; id < region->start; id++)
    if (body->nodes[id].opcode != LLVMAlloca)
      return false;
  return region->tail;
}

bool fs_is_proved(const struct fs_region *region, struct fs_fact fact) {
  return fs_satisfies(region->proved, (fs_binding){&fact, 1, 1});
}

bool fs_holds_loop(const struct fs_region *region) {
  fs_each (block, region->blocks)
    if (block != region->blocks.at && region->body->blocks[*block].loop == *block)
      return true;
  return false;
}
