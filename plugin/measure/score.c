#include "plugin/measure/workload.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

struct fs_score *fs_new_score(const char *pattern, bool maximize) {
  struct fs_score *score = fs_allocate(1, sizeof *score);
  score->pattern = pattern;
  score->maximize = maximize;
  int error = regcomp(&score->regex, pattern, REG_EXTENDED);
  if (error) {
    char reason[128];
    regerror(error, &score->regex, reason, sizeof reason);
    fs_die("'%s' is not a regular expression: %s", pattern, reason);
  }
  return score;
}

/* Copies the line from the number on, less the commas between its thousands. */
static void copy_ungrouped(const char *from, char *to) {
  enum { GROUP = 3 };
  for (bool may_group = *from != '0'; isdigit(*from) || *from == ','; from++) {
    if (*from != ',')
      *to++ = *from;
    else if (!may_group || strspn(from + 1, DIGITS) != GROUP)
      break;
  }
  memcpy(to, from, strlen(from) + 1);
}

bool fs_read_score(const struct fs_score *score, const char *line, struct fs_reading *reading) {
  regmatch_t matches[2];
  if (regexec(&score->regex, line, FS_COUNT(matches), matches, 0))
    return false;
  const char *start = line + (matches[1].rm_so < 0 ? matches[0].rm_eo : matches[1].rm_so);
  const char *number = start + strcspn(start, DIGITS);
  if (!*number)
    return false;
  number -= number > start && number[-1] == '.';
  char *plain = fs_allocate(strlen(number) + 1, 1), *rest;
  copy_ungrouped(number, plain);
  *reading = (struct fs_reading){.value = strtod(plain, &rest)};
  if (*rest == ',' && isdigit(rest[1]))
    reading->problem = "has a decimal comma; run the workload with LC_ALL=C";
  if (*rest == ':' && isdigit(rest[1]))
    reading->problem = "is a time of day or has minutes; print one number";
  if (reading->value <= 0 || !isfinite(reading->value) || (number > start && number[-1] == '-'))
    reading->problem = "is not above 0";
  rest += *rest == ' ';
  int letters = 0;
  while (isalpha(rest[letters]) || !isascii(rest[letters]))
    letters++;
  reading->unit = fs_sprintf("%.*s", letters, rest);
  return true;
}
