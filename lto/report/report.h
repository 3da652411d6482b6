/* What a link tells its user: the report, remarks, warnings and dumps. */
#ifndef FUNCSPEC_REPORT_REPORT_H
#define FUNCSPEC_REPORT_REPORT_H

#include "lto/clone/decide.h"

/* A candidate or a function that was not cloned, with the reason. */
struct fs_rejection {
  const struct fs_spec *spec; /* the original, if the whole function is refused */
  struct fs_verdict verdict;
  const char *remedy; /* options, or null */
  bool part;          /* only a part of the function is refused */
};
typedef fs_vec(struct fs_rejection) fs_rejections;

static inline double fs_gain_per_byte(struct fs_verdict verdict) {
  return verdict.saved_cycles / (double)fs_max(verdict.bytes, 1);
}

/* ---- findings.c ----
 * What was not cloned, and why: for the report, the remarks and the warnings alike. */

bool *fs_find_cloned(struct fs_planner *planner); /* by body: it, or a part of it, has a clone */
void fs_warn_if_unoptimized(const struct fs_program *program);
/* Emits whichever of the remarks, warnings and report are wanted. It must run before the rewrite,
 * while every original can be named. Returns false after an error. */
bool fs_tell(struct fs_planner *planner, int64_t code_bytes);

/* ---- remedy.c ----
 * The options under which a link would make a clone that this one left out. */

/* Fills in each `remedy`, where an option can help. */
void fs_find_remedies(struct fs_planner *planner, fs_rejections rejections);

/* ---- advice.c ----
 * What a user could change, other than the plugin's numbers, to lift a refusal. */

/* One or two sentences of advice. There is some for every reason. */
const char *fs_advice_for(const struct fs_body *body, enum fs_reason reason);

/* ---- trails.c ----
 * Why a function has no clone, when no candidate says so. The value that would do it most good is
 * followed back to where it stops being a constant. */

struct fs_trail {
  const char *reason; /* a code; null if no constant would make the function much cheaper */
  const char *value;  /* as the function names it */
  const char *detail; /* what follows the value's name in a sentence */
  const char *advice; /* what would change that, or null */
  LLVMValueRef end;   /* the instruction or function where the trail ends */
};

struct fs_trail fs_follow_trail(struct fs_analysis *analysis, const struct fs_body *body,
                                struct fs_arena *arena);

/* ---- hottest.c ----
 * Where a profiled run spends its cycles, for the report. */

/* The few units with the most cycles of their own, hottest first. */
fs_ranking fs_find_hottest(const struct fs_analysis *analysis);
/* The cycles of the blocks that compute on vectors, which a newer CPU might do wider. */
double fs_vector_cycles(const struct fs_analysis *analysis);

/* ---- inlined.c ----
 * Where the functions went that the link no longer sees by themselves. */

struct fs_inlined {
  const char *name;
  fs_vec(const struct fs_body *) hosts; /* the first few, starting with those that have clones */
};
typedef fs_vec(struct fs_inlined) fs_inlined_list;

/* Lists the inlined functions by their debug information. `cloned` is by body. */
fs_inlined_list fs_find_inlined(struct fs_program *program, const bool *cloned);

/* ---- json.c ----
 * report=FILE. docs/report.md defines the fields. */

bool fs_write_report(struct fs_planner *planner, fs_rejections rejections, int64_t code_bytes);

/* ---- dump.c ----
 * dump=STAGE, for developers: the format is not stable. Each does nothing unless its stage is
 * named. The estimate prints its own. */

void fs_dump_summaries(const struct fs_analysis *analysis);
void fs_dump_hints(struct fs_analysis *analysis);
void fs_dump_plan(struct fs_planner *planner);

#endif
