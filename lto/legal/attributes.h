/* The attributes and metadata that are known to be safe in a clone, from LLVM's Language Reference.
 * Whatever is not listed is dropped or refused, so a new LLVM cannot add a hazard unseen. */
#ifndef FUNCSPEC_LEGAL_ATTRIBUTES_H
#define FUNCSPEC_LEGAL_ATTRIBUTES_H

#include "lto/ir/body.h"

/* Strips from `stand_in`, a trial's declaration of `real`, the attributes that may not hold. */
void fs_vet_stand_in(const struct fs_program *program, LLVMValueRef stand_in, LLVMValueRef real);
/* Drops the attributes that speak of the original's identity, arguments or whole body. */
void fs_vet_copy(LLVMValueRef copy, bool whole);
/* Drops the metadata of a clone's instructions that may not hold there. */
void fs_vet_metadata(const struct fs_program *program, LLVMValueRef clone);
/* Keeps the code generator from turning a select into a branch: its condition may be a secret. A
 * select with branch weights is left alone, as the original has that branch or those weights. */
void fs_keep_selects(const struct fs_program *program, LLVMValueRef clone);
/* LLVM takes `restrict` to mean that a call cannot see a store before it. But if the call leaves by
 * longjmp, the object's owner can. So where a call may do that, this drops the promise. */
void fs_vet_restrict(const struct fs_program *program, LLVMValueRef clone);
/* Whether the function or one of its calls has an attribute that is not listed. Strings do not
 * count: they are orders to the code generator, which a clone must follow as its original does. */
bool fs_has_unknown_attribute(const struct fs_body *body);

#endif
