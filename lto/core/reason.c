#include "lto/core/reason.h"

#define WORDING(name, code, detail) {code, detail},
const struct fs_wording fs_reasons[] = {FS_REASONS(WORDING)};
const struct fs_wording fs_limits[] = {FS_LIMITS(WORDING)};
