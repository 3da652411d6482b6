#include "lto/edit/edit.h"

#include "lto/bridge/edit.h"
#include "lto/heat/trips.h"

static const char disable[] = "llvm.loop.unroll.disable";

static uint32_t nodes_in(const struct fs_body *body, fs_id header) {
  uint32_t count = 0;
  for (fs_id block = header, end = fs_loop_end(body, header); block < end; block++)
    if (fs_in_loop(body, block, header))
      count += body->blocks[block].end - body->blocks[block].first;
  return count;
}

/* Whether the neighbouring loop is larger: the one before for a `step` of -1, else the next. */
static bool has_larger_neighbour(const struct fs_body *body, fs_id header, int step) {
  for (fs_id other = header + (fs_id)step; other < body->block_count; other += (fs_id)step)
    if (body->blocks[other].loop == other &&
        body->blocks[other].outer_loop == body->blocks[header].outer_loop)
      return nodes_in(body, other) > nodes_in(body, header);
  return false;
}

/* LLVM's unroller marks the remainder that it leaves just as `#pragma nounroll` would. But a
 * remainder has no other mark, is short, and lies beside the loop that was unrolled. */
static bool is_remainder(const struct fs_body *body, fs_id header, LLVMValueRef latch) {
  if (!fs_llvm_loop_has(latch, disable) || fs_llvm_loop_property_count(latch) != 1)
    return false;
  uint64_t most = fs_generic_trips(body, header).most;
  return most && most <= FS_REMAINDER_TRIPS &&
         (has_larger_neighbour(body, header, -1) || has_larger_neighbour(body, header, 1));
}

void fs_release_loops(const struct fs_body *body, const struct fs_unrolling *unrolling) {
  for (fs_id header = 0; header < body->block_count; header++)
    fs_each_predecessor (from, body, header) {
      LLVMValueRef latch = fs_terminator(body, from)->value;
      if (!fs_in_loop(body, from, header) || !unrolling[header].may)
        continue;
      if (is_remainder(body, header, latch))
        fs_llvm_loop_drop(latch, disable);
      if (unrolling[header].nest && !fs_llvm_loop_has(latch, disable) &&
          !fs_llvm_loop_has(latch, "llvm.loop.unroll.count"))
        fs_llvm_loop_add(latch, "llvm.loop.unroll.full");
    }
}

bool fs_peel_patterns(const struct fs_body *body, const struct fs_unrolling *unrolling) {
  bool peeled = false;
  for (fs_id header = 0; header < body->block_count; header++)
    if (unrolling[header].peeled)
      peeled |=
          fs_llvm_peel(body->program->llvm, body->blocks[header].block, unrolling[header].peeled);
  return peeled;
}
