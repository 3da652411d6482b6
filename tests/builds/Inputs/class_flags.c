/* usage: class-flags clang|flang FLAG...
 * Prints a line for each flag: what the wrappers do with it, the flag, and the rule's text. */
#include "plugin/gcc/flags.h"

int main(int argc, char **argv) {
  static const char *const actions[] = {
      [FS_FLAG_KEEP] = "keep",     [FS_FLAG_REPLACE] = "replace", [FS_FLAG_DEFAULT] = "replace",
      [FS_FLAG_HARDEN] = "harden", [FS_FLAG_DROP] = "drop",       [FS_FLAG_WARN] = "warn",
      [FS_FLAG_REFUSE] = "refuse"};
  enum fs_compiler compiler = fs_equal(argv[1], "flang") ? FS_FOR_FLANG : FS_FOR_CLANG;
  for (int i = 2; i < argc; i++) {
    const struct fs_flag_rule *rule = fs_rule_for_flag(argv[i], compiler, &(struct fs_strings){0});
    printf("%s %s %s\n", rule ? actions[rule->action] : "unclassed", argv[i],
           rule && rule->text ? rule->text : "");
  }
  return 0;
}
