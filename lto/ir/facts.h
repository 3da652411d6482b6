/* The kinds of fact. Every fact says that a slot equals a constant, and the slot's kind says how
 * its value is tested, assumed, priced and described. A new kind is a range of slots and a row of
 * the table in facts.c. */
#ifndef FUNCSPEC_IR_FACTS_H
#define FUNCSPEC_IR_FACTS_H

#include "lto/ir/body.h"

/* What a walk assumes on entry: a value, or the memory at an offset from it. */
struct fs_seed {
  LLVMValueRef base;
  bool in_memory, frozen;
  int64_t offset;
  LLVMValueRef tag;      /* it holds only for loads with this alias tag; for all if null */
  LLVMValueRef constant; /* if null, the base is a parameter that is unshared, or else not null */
  bool unshared;
};

/* Where a guard is being built: in its host, or in a draft of it. */
struct fs_test_site {
  const struct fs_body *host;
  const LLVMValueRef *values; /* by node: its value in the function at hand */
  LLVMBuilderRef builder;
};

struct fs_fact_kind {
  /* Builds the value that a guard compares with the constant. A load has this alignment. */
  LLVMValueRef (*read)(struct fs_test_site site, fs_id slot, unsigned alignment);
  struct fs_seed (*assume)(const struct fs_body *body, fs_id slot, LLVMValueRef constant);
  double test_cycles;
  int64_t test_bytes; /* expected, until the host is measured */
  const char *(*describe)(const struct fs_body *body, struct fs_arena *arena, fs_id slot);
  /* Builds the test of what was read. If null, its bits must equal the constant's. */
  LLVMValueRef (*test)(LLVMBuilderRef builder, LLVMValueRef reading, LLVMValueRef constant);
  /* Words for the constant. If null, it is written as in the source. */
  const char *(*name)(LLVMValueRef constant);
};

const struct fs_fact_kind *fs_kind_of(const struct fs_body *body, fs_id slot);

/* The variable in which a guard finds a bit for each enum fs_cpu; see cpu/detector.h. */
#define FS_CPU_BYTE "funcspec.cpus"
/* The CPU that a binding names, or FS_CPU_COUNT. Its constant is the CPU's number. */
enum fs_cpu fs_cpu_in(const struct fs_program *program, fs_binding binding);
/* The spec that knows the CPU as well. This one must name none. */
fs_id fs_request_on(struct fs_program *program, const struct fs_spec *spec, enum fs_cpu cpu);

#endif
