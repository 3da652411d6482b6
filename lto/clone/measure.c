#include "lto/clone/measure.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/vectors.h"
#include "lto/clone/emit_guard.h"
#include "lto/core/tuning.h"
#include "lto/legal/legal.h"

int64_t fs_fuel_to_compile(const struct fs_body *body) {
  bool unfinished = body->loop_count && fs_llvm_is_deferred(body->function);
  return FS_COMPILE_FUEL +
         (int64_t)(body->node_count * (unfinished ? FS_DEFERRED_FUEL_RATE : FS_COMPILE_FUEL_RATE));
}

void fs_set_original_size(struct fs_trials *trials, const struct fs_body *body,
                          struct fs_code_size size) {
  struct fs_spec *original = fs_original(&trials->program->graph, body->unit);
  trials->sizes[body->unit] = size;
  original->measured = true;
  original->bytes = size.bytes;
  original->unsure_bytes = size.bytes - size.least_bytes;
  /* An original that does not compile must stay, so that the real compilation reports the error. */
  fs_body_unit(body)->pinned |= !size.compiled;
}

int64_t fs_measure_original(struct fs_trials *trials, const struct fs_body *body) {
  if (fs_original(&trials->program->graph, body->unit)->measured)
    return 0;
  fs_set_original_size(trials, body,
                       fs_code_size(trials->program, trials->padding, body->function));
  return fs_fuel_to_compile(body);
}

int64_t fs_measure_clone(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_clone *clone = fs_clone_of(trials, spec->id);
  clone->size = fs_code_size(trials->program, trials->padding, clone->function);
  spec->measured = true;
  spec->bytes = clone->size.bytes;
  if (!clone->size.compiled && !spec->refusal)
    spec->refusal = FS_REASON_TRIAL_FAILED;
  return fs_measure_original(trials, fs_host_of(trials->program, spec->unit));
}

/* Maps each block of the draft, before it has guards, to the number of the host's block. */
static struct fs_map number_blocks(const struct fs_body *host, const LLVMValueRef *values,
                                   struct fs_arena *arena) {
  struct fs_map numbers = {0};
  for (fs_id block = 0; block < host->block_count; block++)
    fs_map_put(arena, &numbers,
               (uintptr_t)LLVMGetInstructionParent(values[host->blocks[block].first]), block);
  return numbers;
}

static LLVMBasicBlockRef host_block(const struct fs_body *host, const struct fs_map *numbers,
                                    LLVMBasicBlockRef block) {
  fs_id number = fs_map_get(numbers, (uintptr_t)block);
  return number == FS_NONE ? NULL : host->blocks[number].block;
}

/* Compiles a draft of the host with its guards. The `code` of the result refers to the host's
 * blocks, and is empty if the host has become a front. */
static struct fs_code_size measure_draft(const struct fs_trials *trials, const struct fs_body *host,
                                         fs_ids specs) {
  fs_scratch(scratch);
  LLVMValueRef *values = fs_node_values(host, &scratch);
  LLVMValueRef draft = fs_llvm_draft(host->function, values, host->node_count);
  /* With branch protection, a function that a pointer may lead to starts with a marker. */
  if (fs_is_local(draft) && fs_is_address_taken(host->function))
    LLVMSetLinkage(draft, LLVMExternalLinkage);
  struct fs_map numbers = number_blocks(host, values, &scratch);
  LLVMValueRef generic = fs_insert_guards(trials, host, specs, draft, values);
  struct fs_code_size size = fs_code_size(host->program, trials->padding, draft);
  fs_each (piece, size.code)
    *piece = (struct fs_machine_piece){host_block(host, &numbers, piece->from),
                                       host_block(host, &numbers, piece->to), piece->work};
  LLVMDeleteFunction(draft);
  if (generic) {
    size.code.count = 0;
    struct fs_code_size rest = fs_code_size(host->program, trials->padding, generic);
    LLVMDeleteFunction(generic);
    size.compiled &= rest.compiled;
    size.bytes += rest.bytes;
    size.least_bytes += rest.least_bytes;
    size.frame_bytes = fs_max(size.frame_bytes, rest.frame_bytes);
  }
  return size;
}

struct fs_growth fs_measure_growth(struct fs_trials *trials, const struct fs_body *host,
                                   fs_ids specs) {
  /* Only guards need a draft. That of a computed goto would lack its labels, and be smaller. */
  struct fs_code_size before = trials->sizes[host->unit],
                      after = specs.count
                                  ? measure_draft(trials, host, specs)
                                  : fs_code_size(host->program, trials->padding, host->function);
  int64_t bytes = fs_growth_between(before, after);
  if (fs_may_be_discarded(host->program, host->function))
    bytes = fs_max(bytes, 0);
  return (struct fs_growth){before.compiled && after.compiled, bytes, after.frame_bytes,
                            after.code};
}

int64_t fs_measure_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  const struct fs_graph *graph = &host->program->graph;
  struct fs_growth growth = fs_measure_growth(trials, host, specs);
  int64_t rest = growth.bytes;
  fs_each (id, specs)
    rest -= fs_spec(graph, *id)->guard_bytes;
  for (uint32_t i = 0; i < specs.count; i++) {
    struct fs_spec *spec = fs_spec(graph, specs.at[i]);
    int64_t share = rest / (specs.count - i);
    spec->guard_bytes += share;
    rest -= share;
    fs_clone_of(trials, spec->id)->host_frame_bytes = growth.frame_bytes;
    fs_clone_of(trials, spec->id)->host_code = growth.code;
    if (!growth.compiled)
      spec->refusal = FS_REASON_TRIAL_FAILED;
  }
  return fs_fuel_to_compile(host);
}
