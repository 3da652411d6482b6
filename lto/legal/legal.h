/* What may be cloned, bound, inlined or called. docs/safety.md lists these rules for users. */
#ifndef FUNCSPEC_LEGAL_LEGAL_H
#define FUNCSPEC_LEGAL_LEGAL_H

#include "lto/ir/region.h"

/* ---- functions.c ----
 * Which functions may be copied at all. docs/safety.md lists the reasons for a refusal. */

/* Sets each unit's refusal, and pins the functions that assembly names. */
void fs_judge_functions(struct fs_program *program);
bool fs_may_return_twice(const struct fs_program *program, LLVMValueRef call);
/* A function that may be replaced may still have a guard: the replacement never runs the guard. */
bool fs_may_hold_guard(const struct fs_body *body);
/* A shortcut is built where it stands, so its function may also be variadic or call setjmp. */
bool fs_may_hold_shortcuts(const struct fs_body *body);
/* Judges a clone anew, as it holds code that its original did not: direct and inlined calls. */
enum fs_reason fs_judge_clone(const struct fs_body *clone);
/* The program's own `calloc` or `memset` may call the clone, which must not turn into a call back.
 */
void fs_forbid_own_idioms(const struct fs_program *program, LLVMValueRef clone);

/* ---- calls.c ----
 * What a caller may assume of a callee, and which calls may go to a clone. */

/* The body that the call enters if its callee is `callee`, when their signatures agree. */
struct fs_body *fs_entered(const struct fs_program *program, LLVMValueRef call,
                           LLVMValueRef callee);
/* Whether callers may rely on what this body does. Another copy of an inline function may keep a
 * store that this one has optimized away, or give another value where the language allows two. */
bool fs_is_only_copy(const struct fs_body *body);
bool fs_may_redirect(LLVMValueRef call, const struct fs_body *callee);

/* ---- inlining.c ----
 * Which callees a clone may take in. LLVM's inliner has finished by now, so its checks are ours to
 * make. */

bool fs_may_inline(const struct fs_body *clone, const struct fs_body *callee);
/* For estimates: whether a trial is likely to inline the call. */
bool fs_is_expected_to_inline(LLVMValueRef call, const struct fs_body *callee);

/* ---- constants.c ----
 * Which constants a fact may hold, and which parameters it may be about. */

bool fs_may_bind_parameter(const struct fs_body *body, fs_id parameter);
/* Whether a constant is one value, the same wherever and whenever it is used. */
bool fs_is_definite(const struct fs_program *program, LLVMValueRef constant);
bool fs_may_bind(const struct fs_program *program, LLVMValueRef constant);
/* Whether a pointer that merely equals this constant may belong to another object. */
bool fs_is_ambiguous_address(const struct fs_program *program, LLVMValueRef constant);
/* Whether a guard or a late check may test for this constant. A value that equals it at run time
 * must behave as it does, and two functions with one address need not: the C library's aliases
 * differ in what LLVM assumes of them, and those that the linker folds may differ in what they
 * leave undefined. Nor may the test name what the linker would have discarded. */
bool fs_may_test_for(const struct fs_program *program, LLVMValueRef constant);

/* ---- regions.c ----
 * Which regions may become functions. A region's clone runs in a stack frame of its own, so the
 * region must not depend on its host's frame or on the exception that its host is handling. */

enum fs_reason fs_judge_region(const struct fs_region *region);
/* Whether the region ends in a tail call that may come back to its function. A threaded
 * interpreter makes those without end, so the guard too must jump to the clone, and not call it. */
bool fs_jumps_onward(const struct fs_region *region);
bool fs_takes_only_registers(const struct fs_program *program, LLVMValueRef function);
bool fs_looks_at_frame(const struct fs_node *node); /* such as for its return address */
bool fs_points_into_frame(const struct fs_node *node);
/* Whether it is computed from a constant address. Such a pointer is never passed to a clone: alias
 * analysis has recorded which globals no argument can point to. */
bool fs_indexes_global(LLVMValueRef pointer);
/* Whether the value may hold a pointer into an object whose address is stored nowhere. */
bool fs_may_lead_to(LLVMValueRef value, LLVMValueRef object);
/* Whether a clone that is given the node and the `others` can reach the node's object only through
 * the node, so that its parameter may be `noalias`. */
bool fs_is_sole_handle(const struct fs_body *body, fs_id id, fs_values others);

/* Whether a function that holds the node can go on in a copy of itself, from a late check. */
bool fs_may_fork(const struct fs_node *node, bool after_load);

/* ---- attributes.c ----
 * The attributes and metadata that are known to be safe in a clone, from LLVM's Language Reference.
 * Whatever is not listed is dropped or refused, so a new LLVM cannot add a hazard unseen. */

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

/* ---- promises.c ----
 * A function's attributes promise what it does not do. LLVM infers them from the function's own
 * instructions, which leaves out three things: what another thread does while the function waits,
 * what a replacement for an exported function does, and that malloc sets errno. LLVM gets by, since
 * it rarely sees both the call and the load that would suffer. A clone brings them together. */

/* Finds the functions that wait or may be replaced, and all that call them. */
void fs_find_unvouched(struct fs_program *program);
/* In a body that was indexed later, marks calls to such functions as writes, and notes setjmp. */
void fs_distrust_calls(struct fs_body *body);

/* Whether the function, or a call's callee, may do more than its attributes say. */
bool fs_is_unvouched(const struct fs_program *program, LLVMValueRef function_or_call);
bool fs_may_set_errno(LLVMValueRef function_or_call);

/* ---- floats.c ----
 * How the target's code generator rounds, and the code for which that cannot be foreseen. */

enum fs_rounding { FS_ROUNDS_SOMEHOW, FS_ROUNDS_ONCE, FS_ROUNDS_TWICE };

/* How `llvm.fmuladd` on this type is rounded in this function. */
enum fs_rounding fs_rounding_of(const struct fs_program *program, LLVMValueRef function,
                                LLVMTypeRef type);
/* Whether the code generator rounds some result according to the code around it, so that a clone or
 * a guard could change it. That is so where it may fuse any product with a sum, where the x87
 * holds floats at a higher precision until it spills them, and for some zeros from fmin and fmax.
 */
bool fs_rounds_by_context(const struct fs_body *body);

/* ---- stack.c ----
 * A clone's frame can be much larger than its original's: it takes in the buffers of what it
 * inlines, and a variable-length array of a known length becomes a slot that is always there. A
 * thread with a small stack has little to spare, and in a recursion every level pays. */

/* Who may call whom. A call through a pointer may reach any function of its type whose address is
 * taken, and code outside the link any such function, or any that is exported. It starts as zero.
 */
struct fs_call_graph {
  fs_vec(fs_ids) callees; /* by node: the bodies, and then one for each type of function */
  struct fs_map types;    /* type -> node */
};

/* Whether `code`, which is `host` or a clone of it, may take that much stack where the host took
 * `before_bytes`. With no graph, it may recur unless LLVM has shown otherwise. */
bool fs_fits_stack(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef code,
                   int64_t before_bytes, int64_t after_bytes);
/* Whether a clone of `host` has room to inline the callee. */
bool fs_has_stack_for(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef clone,
                      const struct fs_body *callee);
/* Whether -Wframe-larger-than would warn of a frame of this size. */
bool fs_draws_frame_warning(LLVMValueRef function, int64_t frame_bytes);

/* ---- linker.c ----
 * What the linker may do to the compiled code: discard what nothing uses (--gc-sections), and fold
 * identical functions into one (--icf). A plan must not undo either, because the code that came
 * back would be outside the budget, and might name a symbol that the link lacks. */

/* Must run before the two questions below. It also pins each original that the linker may discard
 * or fold, since removing such a function might save nothing. */
void fs_foresee_linker(struct fs_program *program);

/* Whether a link with no clones might discard this function or variable. Native code is not seen
 * here, so a global that only native code names counts as discardable. */
bool fs_may_be_discarded(const struct fs_program *program, LLVMValueRef global);
/* Whether the linker might fold this function with another. Its code must then stay as it is. */
bool fs_may_be_folded(const struct fs_program *program, LLVMValueRef function);
const char *fs_read_script(struct fs_arena *arena, const char *path); /* "" if it cannot be read */
/* A hash on which functions agree if they are likely to compile to the same bytes. */
uint32_t fs_hash_shape(LLVMValueRef function);

/* The linker keeps one copy of a comdat and discards the rest, with their local symbols. In a final
 * link that is settled before we run. After -r it happens in a later link, and a clone, which is in
 * no comdat, must not name such a symbol. */

/* Whether the constant is, or holds the address of, a local symbol that may be discarded. */
bool fs_is_tied_to_comdat(LLVMValueRef constant);

/* Whether the function's code names such a local symbol. */
bool fs_needs_its_comdat(LLVMValueRef function);

/* ---- exports.c ----
 * A shared library's calls to its own exported functions may reach another library's definitions,
 * unless the linker is told to bind them: by -Bsymbolic and its kin, or by a dynamic list that
 * leaves them out. LLVM is not told, so the engine marks those functions itself. */

/* Gives FS_BOUND_WITHIN to the exported functions that the linker will bind in this file. */
void fs_mark_bound_exports(struct fs_program *program);

/* ---- annotations.c ----
 * annotate("funcspec_always") and annotate("funcspec_never"). */

/* Refuses the "never" functions, and lists the "always" parameters. */
void fs_read_annotations(struct fs_program *program);
/* "Always" on a pointer covers what it points to, once the cells are known. */
void fs_extend_annotations(struct fs_program *program);

#endif
