#include "lto/report/report.h"

enum { MOST_LISTED = 5 };

static int hottest_first(const void *left, const void *right) {
  const struct fs_hot_function *a = left, *b = right;
  if (a->cycles != b->cycles)
    return a->cycles > b->cycles ? -1 : 1;
  return a->body->unit < b->body->unit ? -1 : 1;
}

fs_hot_functions fs_find_hottest(const struct fs_analysis *analysis) {
  fs_hot_functions hottest = {0};
  fs_each (body, analysis->program->bodies) {
    struct fs_hot_function function = {*body, 0};
    for (fs_id block = 0; block < (*body)->block_count; block++)
      function.cycles += fs_block_cycles(analysis, *body, block);
    if (function.cycles > 0)
      fs_push(&analysis->program->arena, hottest, function);
  }
  fs_sort(hottest, hottest_first);
  hottest.count = fs_min(hottest.count, MOST_LISTED);
  return hottest;
}

static bool computes_on_vectors(const struct fs_body *body, fs_id block) {
  for (fs_id id = body->blocks[block].first; id < body->blocks[block].end; id++) {
    LLVMValueRef value = body->nodes[id].value;
    if ((LLVMIsABinaryOperator(value) || LLVMIsACmpInst(value) || LLVMIsAIntrinsicInst(value)) &&
        LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
      return true;
  }
  return false;
}

double fs_vector_cycles(const struct fs_analysis *analysis) {
  double cycles = 0;
  fs_each (body, analysis->program->bodies)
    for (fs_id block = 0; block < (*body)->block_count; block++)
      cycles += computes_on_vectors(*body, block) ? fs_block_cycles(analysis, *body, block) : 0;
  return cycles;
}
