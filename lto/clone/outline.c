#include "lto/clone/outline.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/guard/guard.h"
#include "lto/ir/region.h"
#include "lto/legal/legal.h"
#include "lto/prove/walk.h"

struct crossing {
  const struct fs_region *region;
  const struct fs_walk *walk;
  bool *derived, *shaped, *needed; /* by node; shaped: it depends on a constant */
  fs_vec(struct fs_llvm_input) inputs;
};

static bool is_fixed_offset(const struct fs_body *body, const struct fs_node *node) {
  return node->opcode == LLVMGetElementPtr &&
         fs_llvm_address(body->program->llvm, node->value).base != node->value;
}

static bool is_fixed_slot(const struct fs_node *node) {
  return node->opcode == LLVMAlloca && !node->block && node->operands[0] == FS_NONE;
}

/* Whether nothing before the region can have touched the memory at this address. */
static bool is_used_only_inside(const struct crossing *crossing, fs_id address) {
  const struct fs_body *body = crossing->region->body;
  fs_each_use (use, body->nodes[address].value) {
    fs_id user = fs_node_of(body, LLVMGetUser(use));
    if (user == FS_NONE || fs_in_region(crossing->region, user) ||
        fs_calls_named(LLVMGetUser(use), "llvm.lifetime"))
      continue;
    if (!crossing->derived[user] || !is_fixed_offset(body, &body->nodes[user]) ||
        !is_used_only_inside(crossing, user))
      return false;
  }
  return true;
}

/* A stack slot that only a tail uses moves into its clone. */
static bool moves_inside(const struct crossing *crossing, fs_id id) {
  return crossing->region->tail && is_fixed_slot(&crossing->region->body->nodes[id]) &&
         is_used_only_inside(crossing, id);
}

static bool needs_host_frame(const struct crossing *crossing) {
  const struct fs_body *body = crossing->region->body;
  for (fs_id id = 0; id < body->node_count; id++) {
    if (id < body->parameter_count && fs_attribute(body->function, id + 1, "byval"))
      return true;
    if (!fs_in_region(crossing->region, id) && fs_points_into_frame(&body->nodes[id]) &&
        !moves_inside(crossing, id))
      return true;
  }
  return false;
}

static void mark_derived(struct crossing *crossing) {
  fs_each (id, crossing->region->derived) {
    const struct fs_node *node = &crossing->region->body->nodes[*id];
    crossing->derived[*id] = true;
    for (uint32_t i = 0; i < node->operand_count; i++)
      crossing->shaped[*id] |=
          node->operands[i] != FS_NONE &&
          (crossing->walk->values[node->operands[i]] || crossing->shaped[node->operands[i]]);
  }
}

static struct fs_llvm_input cross(struct crossing *crossing, fs_id id) {
  const struct fs_body *body = crossing->region->body;
  const struct fs_node *node = &body->nodes[id];
  if (fs_may_substitute(crossing->walk, crossing->walk->values[id]))
    return (struct fs_llvm_input){node->value, FS_LLVM_GIVEN, crossing->walk->values[id]};
  bool again = crossing->derived[id] && (crossing->shaped[id] || is_fixed_offset(body, node) ||
                                         fs_indexes_global(node->value));
  if (!again && !moves_inside(crossing, id))
    return (struct fs_llvm_input){node->value, FS_LLVM_PASS, NULL};
  for (uint32_t i = 0; i < node->operand_count; i++)
    if (node->operands[i] != FS_NONE)
      crossing->needed[node->operands[i]] = true;
  return (struct fs_llvm_input){node->value, FS_LLVM_REDO, NULL};
}

static void list_inputs(struct crossing *crossing, struct fs_arena *arena) {
  fs_each (input, crossing->region->inputs)
    crossing->needed[*input] = true;
  for (fs_id id = crossing->region->start; id-- > 0;)
    if (crossing->needed[id])
      fs_push(arena, crossing->inputs, cross(crossing, id));
  /* In the host's order, arguments tend to stay in their registers. */
  struct fs_llvm_input *inputs = crossing->inputs.at;
  for (uint32_t i = 0, count = crossing->inputs.count; i < count / 2; i++) {
    struct fs_llvm_input other = inputs[count - 1 - i];
    inputs[count - 1 - i] = inputs[i];
    inputs[i] = other;
  }
}

static LLVMValueRef copy_region(struct crossing *crossing, LLVMValueRef *values,
                                struct fs_arena *arena) {
  const struct fs_region *region = crossing->region;
  const struct fs_body *body = region->body;
  fs_exits exits = fs_region_exits(region, arena);
  struct fs_llvm_exit *edges = fs_new(arena, struct fs_llvm_exit, exits.count);
  LLVMValueRef *outputs = fs_new(arena, LLVMValueRef, region->outputs.count);
  for (uint32_t i = 0; i < exits.count; i++)
    edges[i] =
        (struct fs_llvm_exit){body->nodes[exits.at[i].terminator].value, exits.at[i].successor};
  for (uint32_t i = 0; i < region->outputs.count; i++)
    outputs[i] = body->nodes[region->outputs.at[i]].value;
  return fs_llvm_outline((struct fs_llvm_region){body->nodes[region->start].value,
                                                 crossing->inputs.at, edges, outputs,
                                                 crossing->inputs.count, exits.count,
                                                 region->outputs.count, region->frequency},
                         (struct fs_llvm_values){values, body->node_count});
}

/* The host could see that nothing else points to a pointer's object. The clone must be told. */
static void keep_apart(const struct crossing *crossing, const struct fs_clone *clone,
                       struct fs_arena *arena) {
  const struct fs_body *host = crossing->region->body;
  fs_values outer = {0}; /* a pointer that a constant stands for counts too */
  fs_each (input, crossing->inputs)
    if (input->how != FS_LLVM_REDO)
      fs_push(arena, outer, input->value);
  for (uint32_t i = 0; i < clone->passed.count; i++)
    if (fs_is_sole_handle(host, clone->passed.at[i], outer))
      fs_add_attribute(clone->function, i + 1, "noalias");
}

static LLVMValueRef inner_value(const struct crossing *crossing, LLVMValueRef value) {
  fs_each (input, crossing->inputs)
    if (input->value == value)
      return input->inner;
  return LLVMIsAConstant(value);
}

/* A seed holds on entry, so its base must be there on entry too. */
static void restate_seeds(const struct crossing *crossing, struct fs_seeds *seeds) {
  uint32_t kept = 0;
  fs_each (seed, seeds->list) {
    seed->base = inner_value(crossing, seed->base);
    if (seed->base &&
        (LLVMIsAArgument(seed->base) || (seed->in_memory && LLVMIsAConstant(seed->base))))
      seeds->list.at[kept++] = *seed;
  }
  seeds->list.count = kept;
  fs_binding facts = {0}; /* only facts about no node carry over: the clone numbers nodes anew */
  fs_each (fact, seeds->facts)
    if (fs_slot_at(crossing->region->body->program, fact->slot).a == FS_NONE)
      fs_push(seeds->arena, facts, *fact);
  seeds->facts = facts;
}

/* Proves the guard's loads safe now, since the proof reads the host and the rewrite changes it. */
static void prepare_guard(struct fs_clone *clone, const struct fs_region *region) {
  const struct fs_body *host = region->body;
  struct fs_spec *spec = fs_spec(&host->program->graph, clone->spec);
  clone->alignments = fs_new(host->arena, unsigned, spec->binding.count);
  for (uint32_t i = 0; i < spec->binding.count; i++)
    clone->alignments[i] = fs_test_alignment(region, spec->binding, i);
  if (fs_jumps_onward(region) &&
      !(clone->tail_call && fs_takes_only_registers(host->program, clone->function)))
    spec->refusal = FS_REASON_FRAME;
}

void fs_outline_region(struct fs_clone *clone, const struct fs_region *region,
                       struct fs_seeds *seeds, LLVMValueRef *values, struct fs_arena *arena) {
  struct fs_body *host = region->body;
  struct crossing crossing = {.region = region,
                              .walk = fs_walk(host, region, *seeds, arena),
                              .derived = fs_new(arena, bool, host->node_count),
                              .shaped = fs_new(arena, bool, host->node_count),
                              .needed = fs_new(arena, bool, host->node_count)};
  mark_derived(&crossing);
  list_inputs(&crossing, arena);
  clone->function = copy_region(&crossing, values, arena);
  clone->tail_call = region->tail && !needs_host_frame(&crossing);
  fs_each (input, crossing.inputs) {
    if (input->how == FS_LLVM_PASS)
      fs_push(host->arena, clone->passed, fs_node_of(host, input->value));
    else if (LLVMIsAAllocaInst(input->inner)) /* its life may have begun before the region */
      fs_llvm_drop_lifetime(input->inner);
  }
  keep_apart(&crossing, clone, arena);
  prepare_guard(clone, region);
  restate_seeds(&crossing, seeds);
}
