/* Most of a program is cold, and looking for places to guard is most of the engine's work. A guard
 * can save no more than the time that its function and the callees take, so where that would not
 * pay for even a small clone, nobody need look. */
#ifndef FUNCSPEC_PROPOSE_STAKES_H
#define FUNCSPEC_PROPOSE_STAKES_H

#include "lto/propose/summarize.h"

/* By body: whether enough is at stake. It always is once the user has said what a byte is worth. */
const bool *fs_find_stakes(const struct fs_analysis *analysis, int64_t budget_bytes);

#endif
