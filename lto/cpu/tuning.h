/* The heuristic numbers of CPU clones. As with those in core/tuning.h, none affects whether the
 * output is correct. */
#ifndef FUNCSPEC_CPU_TUNING_H
#define FUNCSPEC_CPU_TUNING_H

/* The least share of a run that a function must spend in code that a CPU could speed up. */
#define FS_CPU_LEAST_RUN_SHARE 0.005
/* Calls that may lie between a guard and that function. */
#define FS_CPU_MOST_HOPS 2
/* A guard tests for a CPU only if that saves this share of the region's own time. */
#define FS_CPU_LEAST_SHARE 0.05
/* The share of runs on a CPU with none of the features, which need the clones that name no CPU. */
#define FS_OLD_CPU_SHARE 0.1
/* In the target's units: what an intrinsic must save to have been a call or a long sequence. */
#define FS_CPU_LEAST_SAVED_COST 3
/* What packing a block into wider vectors must save, in those units. Less is the cost model's
 * noise. */
#define FS_CPU_LEAST_PACKED_COST 8
/* A loop or a block is clearly cheaper at this part of the baseline's cost. */
#define FS_CPU_MOST_COST_RATIO 0.7
/* A loop that runs fewer of its wide iterations than this spends its time in the remainder. */
#define FS_CPU_LEAST_VECTOR_TRIPS 2
/* Loops over arrays run longer than others. A guessed count is of this many elements at a time. */
#define FS_CPU_GUESSED_LANES 4
/* What a wider loop loses each time it is entered: more checks, and a longer remainder. */
#define FS_CPU_ENTRY_CYCLES 4.0
/* Data beyond a core's own cache arrives at this rate, however wide the registers are. */
#define FS_CACHE_BYTES (1 << 20)
#define FS_MEMORY_CYCLES_PER_BYTE 0.125

#endif
