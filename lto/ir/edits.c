#include "lto/ir/edits.h"

#include <stdlib.h>

void fs_note_edit(struct fs_edits *edits, enum fs_edit_kind kind, LLVMValueRef original,
                  LLVMValueRef value) {
  if (!edits)
    return;
  if (edits->count == edits->capacity) {
    edits->capacity = 2 * edits->capacity + 1;
    struct fs_edit *grown = realloc(edits->at, edits->capacity * sizeof *grown);
    if (!grown)
      abort();
    edits->at = grown;
  }
  edits->at[edits->count++] = (struct fs_edit){kind, original, value};
}

void fs_edits_free(struct fs_edits *edits) {
  free(edits->at);
  *edits = (struct fs_edits){0};
}
