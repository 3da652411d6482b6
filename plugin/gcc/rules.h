/* The tables behind flags.h, and the shorthand that they are written in. Each ends in a rule with
 * no pattern. tests/builds/gcc-classes.test checks them against the lists of GCC itself. */
#ifndef FUNCSPEC_GCC_RULES_H
#define FUNCSPEC_GCC_RULES_H

#include "plugin/gcc/flags.h"

extern const struct fs_flag_rule fs_c_rules[], fs_fortran_rules[], fs_common_rules[],
    fs_machine_rules[];

/* Translates -fprofile-generate or -fprofile-use, and returns any other flag as it is. Returns null
 * for -fprofile-use when there are no counts, since GCC then compiles without them. */
const char *fs_translate_profile_flag(const char *flag);

#define KEEP .action = FS_FLAG_KEEP
#define REPLACE(words) .action = FS_FLAG_REPLACE, .text = (words)
#define DEFAULT(words) .action = FS_FLAG_DEFAULT, .text = (words)
#define NEEDLESS REPLACE("")
#define DROP .action = FS_FLAG_DROP
#define REFUSE(how) .action = FS_FLAG_REFUSE, .text = (how)

/* -fNAME, -fno-NAME, and either; each with or without a value. */
#define ON(names) "-f@(" names ")?(=*)"
#define OFF(names) "-fno-@(" names ")?(=*)"
#define F(names) "-f?(no-)@(" names ")?(=*)"
#define M(names) "-m?(no-)@(" names ")?(=*)"

/* Two rules: one sense of each flag is refused, and the other is how LLVM acts anyway. */
// clang-format off
#define REFUSE_ON(names, how) {ON(names), REFUSE(how)}, {OFF(names), NEEDLESS}
#define REFUSE_OFF(names, how) {OFF(names), REFUSE(how)}, {ON(names), NEEDLESS}
// clang-format on

#define ANOTHER_ABI "the code would not have the ABI that it asks for"
#define NO_EXTENSION "LLVM lacks this extension of the language"
#define NO_OUTPUT "the output that it asks for would not be written"
#define NO_CHECKS "the program would lack the checks that it asks for"

/* For `when`: floating point is computed in the x87's wider registers. */
#define ON_X87 "@(-m32|-mfpmath=*@(387|both)*|-mno-sse?(2)|--target=i?86-*)"

#endif
