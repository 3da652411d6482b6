/* The program runs on a newer CPU. The slot's `b` is an enum fs_cpu. A guard tests one bit of a
 * byte that cpu/detector.c sets, and the clone is compiled with that CPU's features. The survey in
 * cpu/survey.c says which functions want it, since that depends on their heat. */
#include "lto/cpu/cpu.h"
#include "lto/core/tuning.h"
#include "lto/cpu/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/stages.h"
#include "lto/guard/guard.h"

static void prove(struct fs_proof *proof) {
  fs_each_of_kind (wanted, proof->callee->wanted, FS_CPU)
    if (fs_bound_to(proof->callee->program, proof->walk->facts, wanted->slot))
      fs_prove_condition(proof, wanted->slot);
}

static enum fs_reason judge(const struct fs_cpus *cpus, const struct fs_walk *walk,
                            enum fs_cpu cpu) {
  return fs_has_own_target(cpus, walk->body->function, cpu) ? FS_REASON_CPU_TARGET
                                                            : fs_judge_for_cpu(walk, cpu);
}

static void offer(struct fs_offer *offer) {
  struct fs_body *body = offer->region->body;
  fs_each_of_kind (wanted, body->wanted, FS_CPU) {
    struct fs_arena scratch = {0};
    enum fs_reason refusal =
        judge(offer->cpus, fs_walk(body, offer->region, (struct fs_seeds){0}, &scratch),
              fs_slot_at(body->program, wanted->slot).b);
    fs_arena_free(&scratch);
    if (refusal)
      body->region_refusals |= (uint64_t)1 << refusal;
    else
      fs_offer(offer, wanted->slot, NULL);
  }
}

/* The load is atomic, as a thread may be running when the byte is set. */
static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  const struct fs_program *program = site.region->body->program;
  LLVMTypeRef type = LLVMInt8TypeInContext(program->context);
  LLVMValueRef byte = LLVMGetNamedGlobal(program->module, FS_CPU_BYTE);
  if (!byte) {
    byte = LLVMAddGlobal(program->module, type, FS_CPU_BYTE);
    LLVMSetVisibility(byte, LLVMHiddenVisibility);
  }
  LLVMValueRef cpus = LLVMBuildLoad2(site.builder, type, byte, "");
  LLVMSetAlignment(cpus, 1);
  LLVMSetOrdering(cpus, LLVMAtomicOrderingUnordered);
  return LLVMBuildIsNotNull(
      site.builder, LLVMBuildAnd(site.builder, cpus, LLVMConstInt(type, 1U << slot.b, false), ""),
      "");
}

/* The CPUs that are wanted share the runs evenly, with a part left for an old one. */
static double likelihood(struct fs_hinter *hinter, const struct fs_body *body, struct fs_slot slot,
                         fs_binding given) {
  (void)hinter;
  double all = 0, earlier = 0;
  fs_each_of_kind (wanted, body->wanted, FS_CPU) {
    all++;
    earlier += fs_slot_at(body->program, wanted->slot).b < slot.b;
  }
  double share = (1 - FS_OLD_CPU_SHARE) / all;
  return fs_binds_kind(given, FS_CPU) ? 0 : share / (1 - earlier * share);
}

static void price(struct fs_pricing *pricing) {
  struct fs_spec *spec = pricing->spec;
  spec->refusal =
      judge(pricing->cpus, pricing->walk, fs_cpu_in(pricing->cpus->program, spec->binding));
  if (!spec->refusal)
    fs_price_cpu(pricing->cpus, pricing->walk, pricing->weights, spec);
  if (pricing->walk->region)
    spec->saved_cycles -= FS_CPU_LEAST_SHARE * spec->cycles;
}

/* Rounding is pinned to that of the features which a clone has while it is specialized. So it gets
 * the new ones before that only under cpu-math=fast. */
static void retarget_early(struct fs_copy *copy) {
  if (fs_binds_kind(copy->spec->binding, FS_CPU) && copy->cpus->program->options->fast_cpu_math)
    fs_retarget(copy->cpus, copy->spec, copy->function, true);
}

static void retarget(struct fs_copy *copy) {
  enum fs_cpu cpu = fs_cpu_in(copy->cpus->program, copy->spec->binding);
  if (cpu != FS_CPU_COUNT && !copy->spec->refusal)
    copy->spec->refusal = fs_judge_for_cpu(copy->walk, cpu);
  if (cpu != FS_CPU_COUNT && !copy->cpus->program->options->fast_cpu_math)
    fs_retarget(copy->cpus, copy->spec, copy->function, fs_may_gain_fma(copy->walk->body));
}

static void judge_calls(struct fs_copy *copy) {
  if (fs_binds_kind(copy->spec->binding, FS_CPU) && !copy->spec->refusal)
    copy->spec->refusal = fs_judge_cpu_calls(copy->walk->body);
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "cpu";
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena;
  return fs_cpu_name(slot.b);
}

const struct fs_fact_kind fs_cpu_kind = {.prove = prove,
                                         .offer = offer,
                                         .read = read,
                                         .likelihood = likelihood,
                                         .price = price,
                                         .apply = {retarget_early, retarget, judge_calls},
                                         .describe = describe,
                                         .name = name};
