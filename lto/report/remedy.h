/* The options under which a link would make a clone that this one left out. */
#ifndef FUNCSPEC_REMEDY_H
#define FUNCSPEC_REMEDY_H

#include "lto/report/findings.h"

/* Fills in each `remedy`, where an option can help. */
void fs_find_remedies(struct fs_ledger *ledger, fs_rejections rejections);

#endif
