/* A figure that the workload prints, such as requests a second or a latency. */
#ifndef FUNCSPEC_MEASURE_SCORE_H
#define FUNCSPEC_MEASURE_SCORE_H

#include <regex.h>
#include <stdbool.h>

struct fs_score {
  const char *pattern; /* an extended regular expression */
  regex_t regex;
  bool maximize;
};

/* Dies if the pattern is no regular expression. */
struct fs_score *fs_new_score(const char *pattern, bool maximize);

struct fs_reading {
  double value;
  const char *unit;    /* the letters that follow the number, as in 1.2ms; null if there is none */
  const char *problem; /* or null */
};

/* The score is the first number from the pattern's first group on or, if it has none, after the
 * match. Returns whether the line matches and has a number there. */
bool fs_read_score(const struct fs_score *score, const char *line, struct fs_reading *reading);

#endif
