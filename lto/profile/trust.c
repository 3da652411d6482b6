#include "lto/profile/use.h"

#include "lto/profile/data/tuning.h"

#include <math.h>

/* How far a measured value is expected to hold, from the least to the most. */
enum trust { DATA, SETTING, WRITTEN };

static enum trust trust_in(const struct fs_program *program, struct fs_fact fact,
                           fs_tuples written) {
  LLVMValueRef constant = program->constants.at[fact.value];
  if (fs_is_pointer(constant))
    return WRITTEN;
  fs_each (tuple, written)
    if (fs_satisfies(tuple->binding, (fs_binding){&fact, 1, 1}))
      return WRITTEN;
  double number = LLVMIsAConstantInt(constant)  ? (double)LLVMConstIntGetSExtValue(constant)
                  : LLVMIsAConstantFP(constant) ? LLVMConstRealGetDouble(constant, &(LLVMBool){0})
                                                : NAN;
  return fabs(number) <= FS_LARGEST_SETTING && fmod(number, FS_FINEST_SETTING) == 0 ? SETTING
                                                                                    : DATA;
}

static fs_binding trusted_part(const struct fs_program *program, fs_binding binding,
                               enum trust least, fs_tuples written, struct fs_arena *arena) {
  fs_binding part = {0};
  fs_each (fact, binding)
    if (trust_in(program, *fact, written) >= least)
      fs_push(arena, part, *fact);
  return part;
}

fs_tuples fs_broader_tuples(const struct fs_program *program, fs_tuples measured, fs_tuples written,
                            struct fs_arena *arena) {
  static const double shares[] = {[SETTING] = FS_OTHER_DATA_SHARE,
                                  [WRITTEN] = FS_OTHER_SETTINGS_SHARE};
  fs_tuples broader = {0};
  fs_each (tuple, measured) {
    fs_binding narrow = tuple->binding;
    for (enum trust least = SETTING; least <= WRITTEN; least++) {
      fs_binding part = trusted_part(program, narrow, least, written, arena);
      if (part.count && part.count < narrow.count) {
        fs_push(arena, broader, {part, tuple->likelihood * shares[least]});
        tuple->likelihood *= 1 - shares[least];
      }
      narrow = part;
    }
  }
  return broader;
}
