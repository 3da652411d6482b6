/* The heuristic numbers of shortcuts. None affects whether the output is correct. */
#ifndef FUNCSPEC_SHORTCUT_TUNING_H
#define FUNCSPEC_SHORTCUT_TUNING_H

/* The cycles that a shortcut saves, by the kind of glibc function that it passes by: one that only
 * returns a field, getc or putc, strcmp, one that takes a stream's lock, and printf. */
#define FS_LEAF_CALL_CYCLES 4.0
#define FS_BYTE_CALL_CYCLES 8.0
#define FS_COMPARE_CALL_CYCLES 10.0
#define FS_LOCKED_CALL_CYCLES 25.0
#define FS_PRINT_CALL_CYCLES 100.0
/* What a test costs when it fails, and when the processor has guessed it wrongly. */
#define FS_FAILED_TEST_CYCLES 1.0
#define FS_MISPREDICTION_CYCLES 15.0
/* A call that ran less often than this is left alone, however short the run was. */
#define FS_LEAST_SHORTCUT_CALLS 100
/* A call must save what so many bytes are worth. That is more than most shortcuts take, since its
 * function must be compiled to measure them. */
#define FS_SHORTCUT_BYTES 400
/* The share of the budget that shortcuts may take before any other clone is chosen. */
#define FS_SHORTCUT_BUDGET_SHARE 0.5

#define FS_MOST_FORMAT_PIECES 16 /* conversions, and runs of text between them */
#define FS_MOST_FIELD_WIDTH 64

#endif
