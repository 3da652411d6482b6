/* The heuristic numbers of split links and partitions. None affects whether the output is correct.
 */
#ifndef FUNCSPEC_SPLIT_TUNING_H
#define FUNCSPEC_SPLIT_TUNING_H

/* Instructions of ThinLTO input up to which thin=auto merges it. A merged link of this size takes
 * some ten seconds on one core, and inlines across modules without ThinLTO's limits. */
#define FS_MOST_MERGED_INSTRUCTIONS 200000
/* Instructions that the engine sees of a split program. It then needs about the memory that one
 * large module needs to compile. */
#define FS_SLICE_INSTRUCTIONS 100000
/* Bytes of a variable that take the room of one instruction in a slice. */
#define FS_SLICE_BYTES_PER_INSTRUCTION 64
/* The most callers that a function brings into a slice, and the most setters of one field. */
#define FS_SLICE_SUPPLIERS 24
/* Steps from a seed up to what supplies its constants, and from a function down through tables. */
#define FS_SLICE_DEPTH 6
/* Instructions in a partition of full LTO, and the most partitions: each repeats the declarations
 * and debug types that it needs, so smaller ones would add more work than they spread. */
#define FS_PARTITION_INSTRUCTIONS 10000
#define FS_MOST_PARTITIONS 32

#endif
