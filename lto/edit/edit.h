/* The changes that a trial makes to its copy, beyond putting in the constants. */
#ifndef FUNCSPEC_EDIT_EDIT_H
#define FUNCSPEC_EDIT_EDIT_H

#include "lto/propose/estimate.h"

/* ---- floats.c ----
 * A clone computes the very bits that its original does. Its optimizer knows more than the
 * original's did, so operations with several right results (ir/floats.c) are hidden from it. */

/* Before any constant is put into the clone, and again after each inlining. Spells out a * b + c as
 * the code generator rounds it, takes from loops the licence to reorder a sum, and puts a fence
 * before the operands of fmin and fmax. */
void fs_pin_floats(const struct fs_program *program, LLVMValueRef clone);
/* Whether the callee uses an intrinsic whose result LLVM could choose. If so, the inliner must not
 * see the constant arguments, since it folds as it copies. */
bool fs_has_inexact_intrinsic(const struct fs_body *callee);
/* Renames the declaration that stands for an inexact function while the clone is optimized. LLVM
 * then takes it for an unknown function, and does not fold, rewrite or vectorize a call of it. */
void fs_hide_if_inexact(LLVMValueRef stand_in);
/* Once the clone is optimized. Where it now calls fmin or fmax directly, and the original did so
 * through a pointer, the code generator must not put its own code in place of the library's. */
void fs_keep_library_zeros(LLVMValueRef clone);

/* ---- lookups.c ----
 * A constant set of characters becomes a table, in the place of a call that would search it. */

typedef fs_vec(struct fs_lookup {
  LLVMValueRef call, constant;
  struct fs_string_call string;
}) fs_lookups;

/* The calls of a clone to which its walk binds a string. */
fs_lookups fs_find_lookups(const struct fs_walk *walk);
/* Rewrites those calls, or deletes them. */
void fs_apply_lookups(struct fs_program *program, fs_lookups lookups);

/* ---- loops.c ----
 * Lets a clone's loops be laid out flat, as its estimate has foreseen. */

/* Changes the marks that LLVM's unroller reads. It keeps a user's pragma. */
void fs_release_loops(const struct fs_body *body, const struct fs_unrolling *unrolling);
/* Returns whether it has peeled any. The body's index is then out of date. */
bool fs_peel_patterns(const struct fs_body *body, const struct fs_unrolling *unrolling);

/* ---- signs.c ----
 * A signed division by a constant takes several instructions more than an unsigned one. LLVM widens
 * a loop's counter and marks its narrow copy as fitting either way, which proves it not negative,
 * but does not draw that conclusion. */

/* Makes each division of such a counter by a positive constant unsigned. */
void fs_drop_signs(const struct fs_program *program, LLVMValueRef clone);

/* ---- variables.c ----
 * A trial sees the program's variables only as declarations. In the whole program, LLVM knows that
 * no pointer can reach a static variable whose address is never taken. */

/* Gives the clone's accesses to such variables an alias scope that no other access overlaps. */
void fs_separate_variables(struct fs_program *program, LLVMValueRef clone);

#endif
