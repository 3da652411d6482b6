/* A shortcut does the usual case of a C library function where it is called: it takes a byte that
 * is already in a stream's buffer, say. It tests for that case each time, and otherwise makes the
 * call. So it is a clone of the library's function, which is inlined along with its guard.
 *
 * The engine only marks the calls. Marks are copied with the code around them, and become code
 * when a function is finished, or is compiled to be measured. No optimizer sees that code. */
#ifndef FUNCSPEC_SHORTCUT_SHORTCUT_H
#define FUNCSPEC_SHORTCUT_SHORTCUT_H

#include "lto/profile/instrument.h"
#include "lto/profile/use.h"

struct fs_fast_path; /* fast_path.h */

/* A usual case, which several functions may share. */
struct fs_usual_case {
  const char *subject, *phrase; /* for reports: `the first bytes`, `different` */
  enum { FS_ANY_LIBRARY, FS_GLIBC, FS_GLIBC_AND_ONE_THREAD } needs; /* see gates.c */
  double saved_cycles;                                              /* each time that it applies */
  /* Builds the case, and returns the call's result. */
  LLVMValueRef (*build)(const struct fs_fast_path *path);
  /* Whether it can be built for this call. Null if it always can. */
  bool (*fits)(const struct fs_fast_path *path);
  /* Builds, with no branch, whether the case applies, for a profile to record. Null if it nearly
   * always does, and its tests are easy to predict. */
  LLVMValueRef (*applies)(const struct fs_fast_path *path);
};

struct fs_shortcut {
  const char *symbol;
  const char *type; /* of the result and the parameters: int, size_t, pointer, and a dot for more */
  const struct fs_usual_case *usual;
  /* The places of two arguments, counted from 1; or 0. With no stream, output goes to stdout. */
  unsigned stream, limit;
};

extern const struct fs_shortcut fs_shortcuts[]; /* a row with no symbol ends it */

/* The shortcut that a call could take, going by its callee's name and type; or null. */
const struct fs_shortcut *fs_shortcut_at(LLVMValueRef instruction);
bool fs_has_marks(LLVMValueRef function);
void fs_mark_call(LLVMValueRef call, bool marked);
/* Builds the shortcut of each marked call. New blocks follow the one that they come from. */
void fs_build_shortcuts(LLVMValueRef function);
/* Whether a shortcut may add calls of this function. A shared glibc is sure to have it. */
bool fs_shortcuts_may_call(const char *symbol);

/* ---- gates.c ----
 * A shortcut is taken only once a constructor has found that its call would reach glibc. */

typedef uint64_t fs_gates; /* a bit for each row of fs_shortcuts */
fs_gates fs_gate_of(const struct fs_shortcut *shortcut);
/* That constructor, the opener, in a module of its own. */
LLVMModuleRef fs_opener_for(LLVMModuleRef module, fs_gates gates);
/* Adds it for the shortcuts that have been built, if there are any. */
void fs_add_opener(LLVMModuleRef module);

/* ---- offer.c ----
 * Which calls may be marked, and what that would save. */

/* The calls that have a shortcut, if the link and the function allow it. */
fs_ids fs_calls_with_shortcuts(const struct fs_body *body);
/* Makes a probe of how often such a call's usual case applies. False if it needs none. */
bool fs_probe_shortcut(const struct fs_body *body, fs_id call, struct fs_probe *probe);
/* The cycles that such a call's shortcut would have saved in the profiled run. */
double fs_shortcut_saving(const struct fs_counts *counts, const struct fs_body *body, fs_id call);

#endif
