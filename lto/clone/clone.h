/* The clones that trials have made. Each waits in the module, uncalled, until the rewrite installs
 * that same IR or deletes it. */
#ifndef FUNCSPEC_CLONE_CLONE_H
#define FUNCSPEC_CLONE_CLONE_H

#include "lto/legal/stack.h"
#include "lto/propose/summarize.h"
#include "lto/size/code_size.h"

struct fs_clone {
  fs_id spec;
  LLVMValueRef function;
  fs_calls calls;
  fs_ids passed;           /* of a region: the host's nodes that are its arguments */
  unsigned *alignments;    /* of its guard's loads, by fact */
  struct fs_sizing sizing; /* until it is measured */
  int64_t frame_bytes;
  fs_machine_code code;
  bool checks_late; /* it tests loads of its own */
  bool tail_call;   /* it needs nothing in its host's frame */
};

/* What is being compiled of a function: itself, and the two parts of it with guards. */
struct fs_sizings {
  struct fs_sizing original, guarded, generic;
};

struct fs_trials {
  struct fs_program *program;
  struct fs_analysis *analysis; /* null if nothing is to be cloned */
  fs_vec(struct fs_clone *) clones;
  struct fs_map clone_ids;      /* spec -> index */
  struct fs_code_size *sizes;   /* by unit: of each original that has been measured */
  struct fs_sizings *sizings;   /* by unit */
  struct fs_map parting_bytes;  /* by caller and callee: see twins.h */
  struct fs_map imports;        /* the declared functions that the program uses, to 0 */
  struct fs_table library;      /* symbols that the program wants whatever the plan */
  struct fs_table shared_costs; /* what clones pay for together, by its bit in a spec */
  struct fs_padding padding;
  bool has_plt; /* the program already calls through one */
  struct fs_call_graph call_graph;
  LLVMValueRef last_function, last_global; /* what follows them, trials have added */
};

struct fs_trials fs_trials_begin(struct fs_program *program, struct fs_analysis *analysis);
struct fs_clone *fs_add_clone(struct fs_trials *trials, fs_id spec);
struct fs_clone *fs_clone_of(const struct fs_trials *trials, fs_id spec); /* or null */

#endif
