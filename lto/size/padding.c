#include "lto/size/code_size.h"

#include "lto/bridge/trial/compile.h"
#include "lto/ir/body.h"

enum { ALIGNMENTS = 33, MOST_RESERVED_SHARE = 8, NATIVE_ALIGNMENT = 16 };

struct fs_padding fs_plan_padding(const struct fs_program *program, int64_t budget_bytes) {
  /* Functions, by log2 of their alignment. One with loops may or may not take on theirs. */
  int64_t certain[ALIGNMENTS] = {0}, possible[ALIGNMENTS] = {0};
  int usual = 0, largest = 0;
  fs_each (body, program->bodies) {
    struct fs_llvm_alignment alignment = fs_llvm_alignment(program->llvm, (*body)->function);
    int own = __builtin_ctzll(alignment.function), loops = __builtin_ctzll(alignment.loop);
    if ((*body)->loop_count && loops > own)
      possible[loops]++;
    else if (!fs_has((*body)->function, "cold") || LLVMGetAlignment((*body)->function) > 2)
      certain[own]++; /* linkers keep the cold ones apart */
  }
  for (int i = 0; i < ALIGNMENTS; i++) {
    usual = certain[i] > certain[usual] ? i : usual;
    largest = certain[i] || possible[i] ? i : largest;
  }
  int64_t reserve = 0;
  for (int i = 0; i < ALIGNMENTS; i++)
    reserve += (possible[i] + (i == usual ? 0 : certain[i])) << fs_max(i, usual);
  /* Native code follows the last function, and may fill its padding. If it no longer fits there,
   * the next aligned section moves by a whole unit, ours or its own. */
  bool reserves = reserve <= budget_bytes / MOST_RESERVED_SHARE;
  int64_t unit = (int64_t)1 << (reserves ? usual : largest);
  return (struct fs_padding){unit, !reserves,
                             fs_max(unit, NATIVE_ALIGNMENT) + (reserves ? reserve : 0)};
}
