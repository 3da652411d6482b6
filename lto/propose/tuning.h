/* The heuristic numbers that decide where the engine looks. None affects whether the output is
 * correct. */
#ifndef FUNCSPEC_PROPOSE_TUNING_H
#define FUNCSPEC_PROPOSE_TUNING_H

/* A function is searched for guards if it takes this share of the run, with its callees. */
#define FS_LEAST_SEARCHED_SHARE 0.002
/* Where clang has counted the run, a function gets probes if it takes this share. */
#define FS_LEAST_PROBED_SHARE 0.0005
/* A loop is hot if it takes this share of a profiled run, or of a guessed one. */
#define FS_HOT_PROFILED_SHARE 0.01
#define FS_HOT_GUESSED_SHARE 0.05
/* The least share of a hot loop's time that each fact reaching it is expected to save, until a
 * trial shows the real saving. The second figure is the most facts that count. */
#define FS_UNFORESEEN_SHARE 0.06
#define FS_MOST_UNFORESEEN 3
/* A call that is made this often in a run is sure to be made. If its constants save the second
 * figure of its callee's time in a nest of unknown length, that counts for the third figure of the
 * run. */
#define FS_SURE_HEAT 0.5
#define FS_OPEN_NEST_GAIN 0.15
#define FS_OPEN_NEST_SHARE 0.015

#endif
