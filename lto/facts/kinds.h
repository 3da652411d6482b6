/* The table of the kinds of fact. docs/contributing.md says how to add one. */
#ifndef FUNCSPEC_FACTS_KINDS_H
#define FUNCSPEC_FACTS_KINDS_H

#include "lto/ir/facts.h"

#define FS_KIND_DECLARATION(name, table) extern const struct fs_fact_kind table;
FS_KINDS(FS_KIND_DECLARATION)
extern const struct fs_fact_kind *const fs_kinds[FS_KIND_COUNT];

#endif
