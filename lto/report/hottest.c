#include "lto/report/report.h"

enum { MOST_LISTED = 5 };

fs_ranking fs_find_hottest(const struct fs_analysis *analysis) {
  fs_ranking hottest = {0};
  fs_each (body, analysis->program->bodies) {
    double cycles = 0;
    for (fs_id block = 0; block < (*body)->block_count; block++)
      cycles += fs_block_cycles(analysis, *body, block);
    if (cycles > 0)
      fs_push(&analysis->program->arena, hottest, {cycles, (*body)->unit});
  }
  fs_sort(hottest, fs_by_rank);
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
