/* What bounds the bridge's memory. Neither number affects whether the output is correct. */
#ifndef FUNCSPEC_BRIDGE_TUNING_H
#define FUNCSPEC_BRIDGE_TUNING_H

/* Functions whose LLVM analyses stay cached. Those of even a tiny one take 80 KB. */
#define FS_MOST_ANALYSED 8
/* Entries of a constant table that is copied for a trial. Arrays of numbers need no copy. */
#define FS_MOST_REVEALED 512

#endif
