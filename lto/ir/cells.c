#include "lto/ir/cells.h"

#include "lto/bridge/values.h"
#include "lto/ir/tags.h"

fs_id fs_find_cell(const struct fs_body *body, struct fs_cell key) {
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    if (cell->base == key.base && cell->offset == key.offset && cell->type == key.type &&
        cell->tag == key.tag)
      return id;
  }
  return FS_NONE;
}

struct fs_cell fs_cell_at_call(const struct fs_body *caller, LLVMValueRef call,
                               const struct fs_body *callee, struct fs_cell cell) {
  fs_id base = fs_node_of(callee, cell.base);
  if (base < callee->parameter_count) {
    struct fs_llvm_address address =
        fs_llvm_address(caller->program->llvm, LLVMGetOperand(call, base));
    cell.base = address.base;
    cell.offset += address.offset;
  } else if (base != FS_NONE) {
    cell.base = NULL;
  }
  cell.tag = fs_portable_tag(cell.tag);
  cell.hops++;
  return cell;
}
