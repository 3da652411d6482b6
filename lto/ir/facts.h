/* What the engine asks of a kind of fact. Each file of facts/ answers for one kind, and the stages
 * reach it only through this table. A kind leaves null what it has no part in.
 *
 * Each stage hands over a struct of its own. Those of `prove` and `assume` hold no hint and no
 * profile, so a proof cannot rest on a guess. */
#ifndef FUNCSPEC_IR_FACTS_H
#define FUNCSPEC_IR_FACTS_H

#include "lto/ir/slots.h"

struct fs_demand;  /* hints/demand.h */
struct fs_proof;   /* prove/walk.h */
struct fs_seeds;   /* prove/walk.h */
struct fs_offer;   /* guard/tests.c */
struct fs_hinter;  /* hints/hints.h */
struct fs_pricing; /* facts/stages.h */
struct fs_copy;    /* facts/stages.h */

/* Where a guard or a probe is being built. */
struct fs_test_site {
  const struct fs_region *region;
  const LLVMValueRef *values; /* by node of the host: its value in the function at hand */
  LLVMBuilderRef builder;
  unsigned alignment; /* that `may_read` gave */
};

struct fs_fact_kind {
  /* Wanted. Marks the slots of a function that are worth knowing: `want` once, and `follow` again
   * whenever its callees may want more. A want of a parameter passes to callers by itself. */
  void (*want)(struct fs_demand *demand);
  void (*follow)(struct fs_demand *demand);
  bool relates_nodes; /* its slots' `b` is a node too */

  /* Proved. Adds what a call makes certain of the slots that its callee wants. */
  void (*prove)(struct fs_proof *proof);

  /* Tested, and probed. `offer` lists the slots that a guard could test at a region's start. `read`
   * builds a slot's value there, for a guard to compare or a profile to record. If that loads,
   * `may_read` gives the alignment that is safe once `passed` has been tested, or 0. */
  void (*offer)(struct fs_offer *offer);
  LLVMValueRef (*read)(struct fs_test_site site, struct fs_slot slot);
  unsigned (*may_read)(const struct fs_region *region, struct fs_slot slot, fs_binding passed);
  /* What `read` takes, if that is more than a load. */
  double (*test_cycles)(const struct fs_region *region, struct fs_slot slot);
  const char *code; /* a condition's name in profiles, which never changes; or null */
  /* Set for a condition, whose only useful value is true: the chance that it holds, given other
   * facts and no profile. It is 1 where those imply it. */
  double (*likelihood)(struct fs_hinter *hinter, const struct fs_body *body, struct fs_slot slot,
                       fs_binding given);

  /* Assumed. Adds the values that follow from the fact to a walk's seeds. */
  void (*assume)(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant);
  /* Priced. Adds to an estimate what the walk's constants do not show. */
  void (*price)(struct fs_pricing *pricing);

  /* Applied. Hooks that edit or refuse a clone, by enum fs_moment: when it is a plain copy, when it
   * has its constants and inlined callees, and when it has been optimized. */
  void (*apply[3])(struct fs_copy *copy);

  /* Described. `describe` gives the slot's text in a report, and `name` the text of its value. If
   * `name` is null, the constant is written as in the source. */
  const char *(*describe)(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot);
  const char *(*name)(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot);
  bool is_phrase; /* description and name form one phrase, with no `=` between them */
};

enum fs_moment { FS_COPIED, FS_SPECIALIZED, FS_OPTIMIZED };

static inline const struct fs_fact_kind *fs_kind_of(const struct fs_program *program, fs_id slot) {
  return program->kinds[fs_slot_kind(slot)];
}

#endif
