/* The clones that trials have made. Each waits in the module, uncalled, until the rewrite installs
 * that same IR or deletes it. */
#ifndef FUNCSPEC_CLONE_CLONE_H
#define FUNCSPEC_CLONE_CLONE_H

#include "lto/legal/legal.h"
#include "lto/propose/summarize.h"
#include "lto/size/code_size.h"

struct fs_clone {
  fs_id spec;
  LLVMValueRef function;
  fs_calls calls;
  fs_ids passed;        /* of a region: the host's nodes that are its arguments */
  unsigned *alignments; /* of its guard's loads, by fact */
  struct fs_code_size size;
  int64_t host_frame_bytes;          /* of a region: its host's frame, with the guards */
  fs_machine_code host_code;         /* of a region: its host's machine code, with the guards */
  double host_cycles;                /* that the host loses for each entry of the clone */
  fs_vec(struct fs_key) new_imports; /* each needs a PLT entry that the program lacks */
  LLVMValueRef on;                   /* its switch, or null: see switches.h */
  bool checks_late;                  /* it tests loads of its own */
  bool tail_call;                    /* it needs nothing in its host's frame */
};

struct fs_trials {
  struct fs_program *program;
  struct fs_analysis *analysis; /* null if nothing is to be cloned */
  fs_vec(struct fs_clone *) clones;
  struct fs_map clone_ids;    /* spec -> index */
  struct fs_code_size *sizes; /* by unit: of each original that has been measured */
  struct fs_map imports;      /* a set: the declared functions that the program uses */
  struct fs_table linked;     /* symbols that the program is known to name already */
  struct fs_table called;     /* those that it is known to call, and so has a PLT entry for */
  bool has_plt;               /* the program already has a PLT */
  struct fs_padding padding;
  struct fs_map detector_bytes;     /* host -> the size of the CPU detector that it needs */
  struct fs_table measured_callers; /* hashes of callers with their new callees */
  fs_vec(int64_t) caller_bytes;     /* the growth of each of `measured_callers` */
  int64_t inlining_bytes;           /* that the allowance has for inlining each short clone */
  struct fs_call_graph call_graph;
  LLVMValueRef last_function, last_global; /* the module's last ones before any trial */
};

struct fs_trials fs_trials_begin(struct fs_program *program, struct fs_analysis *analysis);
struct fs_clone *fs_add_clone(struct fs_trials *trials, fs_id spec);
struct fs_clone *fs_clone_of(const struct fs_trials *trials, fs_id spec); /* or null */

#endif
