/* The heuristic numbers by which a profile's values are trusted. */
#ifndef FUNCSPEC_PROFILE_DATA_TUNING_H
#define FUNCSPEC_PROFILE_DATA_TUNING_H

/* Counts of channels, dimensions, taps and levels stay below this; sizes of inputs rarely do. */
#define FS_LARGEST_SETTING 16
/* A float counts as a setting if it is at most FS_LARGEST_SETTING, and a multiple of this. */
#define FS_FINEST_SETTING 0.125
/* A setting that one input alone gave loses this fraction of its count, rounded down, to the tuple
 * without it. So both get a clone, and the broader one serves the next input. */
#define FS_LONE_SETTING_DIVISOR 2
/* The shares of a measured tuple's entries that go to broader tuples: one without its data, and one
 * without its settings too. Each is enough to buy a broader clone of hot code. */
#define FS_OTHER_DATA_SHARE 0.5
#define FS_OTHER_SETTINGS_SHARE 0.05

#endif
