#include "plugin/gcc/rules.h"

#include <string.h>

/* Whether two flags differ only in `no-` and in their values. */
static bool set_the_same(const char *a, const char *b) {
  if (*b != '-' || a[1] != b[1])
    return false;
  if (a[1] == 'O')
    return true;
  a = fs_after(a + 2, "no-") ? a + strlen("-fno-") : a + 2;
  b = fs_after(b + 2, "no-") ? b + strlen("-fno-") : b + 2;
  size_t length = strcspn(a, "=");
  return length == strcspn(b, "=") && !strncmp(a, b, length);
}

const char *fs_overriding_flag(const struct fs_strings *line, size_t at) {
  const char *flag = line->items[at];
  if (!fs_matches(flag, "-@([fmO]|std=)*") || fs_matches(flag, "-f@(plugin*|*-prefix-map=*)"))
    return NULL; /* these add up */
  for (size_t i = line->count - 1; i > at; i--)
    if (set_the_same(flag, line->items[i]))
      return line->items[i];
  return NULL;
}

bool fs_flag_in_force(const struct fs_strings *line, const char *pattern) {
  for (size_t i = line->count; i--;)
    if (fs_matches(line->items[i], pattern) && !fs_overriding_flag(line, i))
      return true;
  return false;
}

static const struct fs_flag_rule *find(const struct fs_flag_rule *rule, const char *flag,
                                       const struct fs_strings *line) {
  for (; rule->pattern; rule++)
    if (fs_matches(flag, rule->pattern) && (!rule->when || fs_flag_in_force(line, rule->when)))
      return rule;
  return NULL;
}

const struct fs_flag_rule *fs_rule_for_flag(const char *flag, enum fs_compiler compiler,
                                            const struct fs_strings *line) {
  /* A long line is made of these, so they skip the tables. */
  static const struct fs_flag_rule plain = {"", KEEP};
  if (flag[1] && strchr("DIUL", flag[1]))
    return &plain;

  bool fortran = compiler == FS_FOR_FLANG;
  const struct fs_flag_rule *rule = find(fortran ? fs_fortran_rules : fs_c_rules, flag, line);
  if (!rule && flag[1] == 'm')
    return find(fs_machine_rules, flag, line);
  if (!rule)
    rule = find(fs_common_rules, flag, line);
  /* GCC too goes on without a flag that is for another language. */
  static const struct fs_flag_rule foreign = {"", DROP};
  if (!rule && find(fortran ? fs_c_rules : fs_fortran_rules, flag, line))
    rule = &foreign;
  return rule;
}
