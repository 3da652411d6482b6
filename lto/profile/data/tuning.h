/* The heuristic numbers by which a profile's values are trusted. */
#ifndef FUNCSPEC_PROFILE_DATA_TUNING_H
#define FUNCSPEC_PROFILE_DATA_TUNING_H

/* Counts of channels, dimensions, taps and levels stay below this; sizes of inputs rarely do. */
#define FS_LARGEST_SETTING 16
/* A float is a setting if it is as small, and a multiple of this. */
#define FS_FINEST_SETTING 0.125
/* A setting that one input alone gave loses this fraction of its count, rounded down, to the tuple
 * without it. So both get a clone, and the broader one serves the next input. */
#define FS_LONE_SETTING_DIVISOR 2
/* Of a measured tuple's entries: what is given to the same tuple with other data, and with other
 * settings too. Each is enough to buy a broader clone of hot code. */
#define FS_OTHER_DATA_SHARE 0.5
#define FS_OTHER_SETTINGS_SHARE 0.05

#endif
