/* Finds instrumented files by what they hold: the path that their counts go to. That also finds the
 * ones that a build has copied, renamed or stripped since their link. */
#ifndef FUNCSPEC_TRAIN_MARKED_H
#define FUNCSPEC_TRAIN_MARKED_H

#include <jansson.h>
#include <time.h>

struct fs_search {
  const char *mark; /* the text to look for */
  enum { FS_LINKED_FILES, FS_ARCHIVES } among;
  time_t since; /* files that last changed before this are passed over */
};

/* Looks at a file, or at all below a directory. Adds each marked file to the object `found`: its
 * real path is the key, and the value is the rest of the string that the mark begins. */
void fs_find_marked(const char *root, struct fs_search search, json_t *found);

#endif
