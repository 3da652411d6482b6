/* Demand: the values and memory cells whose being constant could be worth something. It flows
 * backwards, from the instructions that a constant makes cheaper to their inputs, and from callees
 * to their callers. Bindings hold nothing else, so calls that differ elsewhere stay alike. */
#ifndef FUNCSPEC_HINTS_DEMAND_H
#define FUNCSPEC_HINTS_DEMAND_H

#include "lto/hints/hints.h"
#include "lto/ir/slots.h"

struct fs_demand {
  const struct fs_hinter *hinter;
  struct fs_body *body;
  struct fs_arena scratch;
  fs_ids raised; /* nodes whose want has yet to reach their operands */
};

/* A level is an enum fs_want. The node may be FS_NONE. */
void fs_want_value(struct fs_demand *demand, fs_id node, unsigned level);
void fs_want_inputs(struct fs_demand *demand);
/* For a slot that is neither a value nor a cell. */
void fs_want(struct fs_body *body, struct fs_slot slot, unsigned level);
unsigned fs_want_of(const struct fs_body *body, fs_id slot);

/* Marks what is wanted in one body, and finds its cells. It adds to what the body has. */
void fs_find_demand(const struct fs_hinter *hinter, struct fs_body *body);
/* Finds the demand of every body afresh. `order` lists the bodies, callers first. */
void fs_find_all_demand(const struct fs_hinter *hinter, struct fs_program *program, fs_ids order);

#endif
