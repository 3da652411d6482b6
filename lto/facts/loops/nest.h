/* What the kinds of fact about a whole loop nest have in common. */
#ifndef FUNCSPEC_FACTS_LOOPS_NEST_H
#define FUNCSPEC_FACTS_LOOPS_NEST_H

#include "lto/facts/stages.h"
#include "lto/guard/formula.h"
#include "lto/guard/guard.h"

/* Visits the nodes of a loop, and of the loops inside it. */
#define fs_each_in_nest(id, body, header)                                                          \
  for (fs_id id = (body)->blocks[header].first, end_ = fs_nest_end(body, header); (id) < end_;     \
       (id)++)                                                                                     \
    if (fs_is_inside(body, id, header))
fs_id fs_nest_end(const struct fs_body *body, fs_id header); /* a node after all of them */
/* Whether the region computes the node, is given it, or computes it again. */
bool fs_is_used_in(const struct fs_region *region, fs_id node);
/* Whether the block heads one of the region's outermost loops. */
bool fs_is_outermost(const struct fs_region *region, fs_id block);
bool fs_loop_is_marked(const struct fs_body *body, fs_id header, const char *property);
/* Whether it holds no loop, call or vector, and few branches, so that it may be vectorized. */
bool fs_is_simple_loop(const struct fs_body *body, fs_id header);
double fs_nest_cycles(const struct fs_pricing *pricing, fs_id header); /* per entry of the walk */

/* Whether to look for facts that only a profile can show to be likely. `stress` takes them blind.
 */
bool fs_seeks_measured_facts(const struct fs_hinter *hinter, const struct fs_body *body);
double fs_unmeasured_likelihood(struct fs_hinter *hinter, const struct fs_body *body,
                                struct fs_slot slot, fs_binding given);

/* Offers a slot whose test is a formula. The plan begins with that, and is copied. */
void fs_offer_plan(struct fs_offer *offer, struct fs_slot slot, const void *plan, size_t bytes);
/* As fs_offer_plan, for a slot that needs no test. Its plan need not begin with a formula. */
void fs_offer_proved_plan(struct fs_offer *offer, fs_id slot, const void *plan, size_t bytes);
const void *fs_plan_in(const struct fs_region *region, struct fs_slot slot);
const void *fs_any_plan(const struct fs_body *body, struct fs_slot slot); /* or null */
LLVMValueRef fs_read_formula(struct fs_test_site site, struct fs_slot slot);
double fs_formula_cycles(const struct fs_region *region, struct fs_slot slot);

/* The source's name for a number, through any change of width; or else `unnamed`. */
const char *fs_describe_number(const struct fs_body *body, struct fs_arena *arena,
                               LLVMValueRef value, const char *unnamed);

/* A fact may let LLVM vectorize a loop that it has left scalar and unrolled. This lets it try
 * again, and marks the loop to be rerolled first. For FS_COPIED. */
void fs_renew_loop(const struct fs_copy *copy, fs_id header);

#endif
