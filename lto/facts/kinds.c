#include "lto/facts/kinds.h"

#define ROW(name, table) [name] = &(table),
const struct fs_fact_kind *const fs_kinds[FS_KIND_COUNT] = {FS_KINDS(ROW)};
