/* What the stand-ins for the compiler and the linker understand of their command lines. */
#ifndef FUNCSPEC_WRAPPERS_WRAPPERS_H
#define FUNCSPEC_WRAPPERS_WRAPPERS_H

#include "plugin/support/build.h"

/* ---- A compiler's line ---- */

struct fs_compile_line {
  struct fs_strings words; /* `--param X` is one word, `--param=X` */
  bool *is_operand;   /* for each word: it belongs to the flag before it, as after -o or -Xlinker */
  const char *target; /* the triple, or empty */
  const char *output; /* the value of -o, or null */
  struct fs_strings sources; /* the inputs that are source code, and not assembly or objects */
  bool feature_test;
};

struct fs_compile_line fs_compile_line_parse(const struct fs_strings *words);

/* The last flag that matches the shell pattern, or null. */
const char *fs_last_flag(const struct fs_compile_line *line, const char *pattern);

/* Build systems compile and link hundreds of small programs to learn about the toolchain. Some read
 * any message as a failure, and some look into the object. So these get no LTO and no word of ours.
 * This takes the output and the arguments of a compiler or a linker. */
bool fs_is_feature_test(const char *output, const struct fs_strings *arguments);

/* The compiler's part in `funcspec train` and use=DIR. It adds the flags of clang's own PGO to the
 * whole `command`, so that no build file needs an edit. While training it also logs each object
 * that the command may write, so that `train` can have just those made again. */
void fs_add_training_flags(struct fs_strings *command, const struct fs_compile_line *line,
                           const struct fs_options *options);

/* ---- A linker's line ---- */

/* A linker's command line, taken apart: what was meant for us, and what the real linker gets. */

struct fs_link_line {
  struct fs_strings rest;      /* for the linker; names neither LLVMgold nor our plugin */
  struct fs_strings options;   /* our `key=value` words, in order */
  struct fs_strings lld_words; /* the values of `-mllvm -funcspec-lto=` */
  const char *output;
  const char *emulation;    /* the value of -m, or null */
  const char *unknown_pass; /* a --lto-pass that is not ours, or null */
  bool relocatable;         /* -r */
  bool from_gcc;            /* the line loads GCC's own LTO plugin */
  bool probe;               /* it is a build system's feature test, or asks for a version or help */
};

struct fs_link_line fs_link_line_parse(const struct fs_strings *arguments);
/* `flag` is the argument at `*at`, less its dashes. If it is `NAME=VALUE`, or NAME with VALUE as
 * the next argument, this returns VALUE and leaves `*at` on its word. Otherwise it returns null. */
const char *fs_take_value(const char *flag, const char *const **at, const char *name);

/* ThinLTO under lld reaches the engine only through a distributor. This makes funcspec-backend that
 * distributor, and gives it the ThinLTO flags that were lld's. A line that asks for what only lld's
 * own backends can do is left to them, and the plugin warns. */
void fs_link_thin(struct fs_link_line *line, const struct fs_options *options);

/* ---- The real linker ---- */

/* Which linker stands behind ld.funcspec. A build that names none was written for GNU ld, so it
 * gets GNU ld unless its line needs another. */

/* The kind that a name such as `gold`, `ld.lld-22` or `/usr/bin/ld.bfd` stands for, or null. */
const char *fs_linker_kind(const char *name);

/* Whether the target is one that this machine's own GNU ld lacks. */
bool fs_is_foreign_triple(const char *triple);

enum fs_linker fs_default_linker(const struct fs_link_line *line);

/* The program's path. Dies with the remedy if it is missing. */
const char *fs_find_linker(enum fs_linker linker, const struct fs_link_line *line);

/* The linker that the calling GCC would have run under this name. Null unless it has a linker of
 * its own, as a cross GCC does. */
const char *fs_linker_of_gcc(const char *name);

#endif
