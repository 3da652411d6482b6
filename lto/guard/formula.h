/* A test that a guard computes from values at a region's start: some requirements on terms, which
 * are whole numbers. No term overflows. Each has a known range, and where that could pass 64 bits
 * the formula requires that the operands be small.
 *
 * A formula is plain data, so it outlasts the changes that a rewrite makes to its host. */
#ifndef FUNCSPEC_GUARD_FORMULA_H
#define FUNCSPEC_GUARD_FORMULA_H

#include "lto/ir/facts.h"
#include "lto/ir/region.h"

/* A symbol plus a constant. The symbol is FS_NONE for a constant alone. */
struct fs_term {
  fs_id symbol;
  int64_t offset;
};

struct fs_formula {
  struct fs_region *region;
  struct fs_arena *arena;
  fs_vec(struct fs_symbol_rule) symbols;
  fs_vec(struct fs_requirement) requirements;
  bool fails; /* some requirement can never hold */
};

static inline struct fs_term fs_number(int64_t value) {
  return (struct fs_term){FS_NONE, value};
}
static inline bool fs_same_term(struct fs_term a, struct fs_term b) {
  return a.symbol == b.symbol && a.offset == b.offset;
}
/* The signed value of an integer node that guard/early.h has planned. */
struct fs_term fs_term_of(struct fs_formula *formula, fs_id id);
/* The bytes from one pointer to another. Each is a planned node or a constant. */
struct fs_term fs_distance(struct fs_formula *formula, LLVMValueRef from, LLVMValueRef to);
struct fs_term fs_sum(struct fs_formula *formula, struct fs_term a, struct fs_term b);
struct fs_term fs_difference(struct fs_formula *formula, struct fs_term a, struct fs_term b);
struct fs_term fs_product(struct fs_formula *formula, struct fs_term a, struct fs_term b);
/* Rounds towards zero. A divisor below 1 counts as 1. */
struct fs_term fs_quotient(struct fs_formula *formula, struct fs_term a, struct fs_term b);
struct fs_term fs_lesser(struct fs_formula *formula, struct fs_term a, struct fs_term b);
struct fs_term fs_greater(struct fs_formula *formula, struct fs_term a, struct fs_term b);

void fs_require_at_most(struct fs_formula *formula, struct fs_term a, struct fs_term b);
/* The bytes from `base + first` to `base + last`, inclusive. */
struct fs_extent {
  LLVMValueRef base;
  struct fs_term first, last;
};
/* An extent that ends before it begins may count as apart from another, or not. */
void fs_require_apart(struct fs_formula *formula, struct fs_extent a, struct fs_extent b);

/* Whether all the requirements hold. It has no branch, and cannot trap. */
LLVMValueRef fs_build_formula(const struct fs_formula *formula, struct fs_test_site site);

#endif
