/* annotate("funcspec_always") and annotate("funcspec_never"). */
#ifndef FUNCSPEC_LEGAL_ANNOTATIONS_H
#define FUNCSPEC_LEGAL_ANNOTATIONS_H

#include "lto/ir/program.h"

/* Refuses the "never" functions, and lists the "always" parameters. */
void fs_read_annotations(struct fs_program *program);
/* "Always" on a pointer covers what it points to, once the cells are known. */
void fs_extend_annotations(struct fs_program *program);

#endif
