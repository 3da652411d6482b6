#include "lto/hints/hints.h"

#include "lto/core/value_sets.h"
#include "lto/ir/slots.h"
#include "lto/legal/legal.h"

/* Only numbers, functions and constant tables are useful hints. Any other address gains nothing. */
static bool is_useful(const struct fs_hinter *hinter, struct fs_item item) {
  if (item.object == FS_NONE)
    return true;
  LLVMValueRef global = hinter->trace->objects.at[item.object];
  return global && (LLVMIsAFunction(global) || LLVMIsGlobalConstant(global));
}

bool fs_is_hidden(const struct fs_hinter *hinter, fs_id set) {
  return set != FS_NONE && ((hinter->trace->sets.nodes.at[set].flags & FS_HIDDEN) ||
                            fs_map_has(&hinter->trace->hidden, set));
}

static bool is_few_constants(const struct fs_hinter *hinter, fs_id set) {
  const struct fs_sets_node *node = &hinter->trace->sets.nodes.at[set];
  uint32_t distinct = 0;
  for (uint32_t i = 0; i < node->items.count; i++) {
    struct fs_item item = fs_sets_item(&hinter->trace->sets, node->items.at[i]);
    bool repeated = false;
    if (!is_useful(hinter, item))
      return false;
    for (uint32_t j = 0; j < i && !repeated; j++) {
      struct fs_item earlier = fs_sets_item(&hinter->trace->sets, node->items.at[j]);
      repeated = earlier.number == item.number && earlier.object == item.object;
    }
    distinct += !repeated;
  }
  return !(node->flags & FS_VARIES) && !fs_is_hidden(hinter, set) && distinct &&
         distinct <= FS_MOST_HINT_VALUES;
}

bool fs_has_hint(const struct fs_hinter *hinter, fs_id set) {
  return set != FS_NONE && !fs_is_hidden(hinter, set) &&
         (hinter->all_hinted || fs_map_has(&hinter->steady, set) || is_few_constants(hinter, set));
}

bool fs_node_has_hint(const struct fs_hinter *hinter, const struct fs_body *body, fs_id node) {
  return fs_has_hint(hinter, fs_set_of(hinter->trace, body, node));
}

bool fs_may_be_constant(const struct fs_hinter *hinter, fs_id set) {
  if (set == FS_NONE)
    return false;
  const struct fs_sets_node *node = &hinter->trace->sets.nodes.at[set];
  fs_each (item, node->items)
    if (is_useful(hinter, fs_sets_item(&hinter->trace->sets, *item)))
      return true;
  /* An empty set may be memory that was only cleared. */
  return !node->items.count || (node->flags & FS_VARIES);
}

static LLVMValueRef constant_for(const struct fs_hinter *hinter, const struct fs_program *program,
                                 struct fs_item item, LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (item.bytes != fs_bytes_of(program, type) || !is_useful(hinter, item))
    return NULL;
  if (item.object != FS_NONE) {
    LLVMValueRef global = hinter->trace->objects.at[item.object];
    LLVMValueRef offset = LLVMConstInt(LLVMIntPtrTypeInContext(program->context, program->layout),
                                       (uint64_t)item.number, false);
    if (LLVMTypeOf(global) != type)
      return NULL;
    return item.number
               ? LLVMConstInBoundsGEP2(LLVMInt8TypeInContext(program->context), global, &offset, 1)
               : global;
  }
  if (kind == LLVMPointerTypeKind)
    return item.number ? NULL : LLVMConstNull(type);
  unsigned bits = (unsigned)LLVMSizeOfTypeInBits(program->layout, type);
  LLVMValueRef number = LLVMConstInt(LLVMIntTypeInContext(program->context, bits),
                                     (uint64_t)item.number & (UINT64_MAX >> (64 - bits)), false);
  return LLVMConstBitCast(number, type);
}

static bool has_set(const struct fs_body *body, fs_id slot) {
  return fs_slot_kind(slot) == FS_VALUE || fs_slot_cell(body, slot);
}

static fs_id set_of(const struct fs_hinter *hinter, const struct fs_body *body, fs_id slot,
                    LLVMTypeRef *type) {
  const struct fs_cell *cell = fs_slot_cell(body, slot);
  *type = cell ? cell->type : LLVMTypeOf(body->nodes[slot].value);
  return cell ? cell->set : fs_set_of(hinter->trace, body, slot);
}

static struct fs_hint read_hint(const struct fs_hinter *hinter, struct fs_program *program,
                                fs_id set, LLVMTypeRef type) {
  struct fs_hint hint = {0};
  const struct fs_sets_node *node = &hinter->trace->sets.nodes.at[set];
  hint.confidence = (node->flags & (FS_FROM_OUTSIDE | FS_FROM_OPTION)) ? FS_MIXED_CONFIDENCE : 1;
  fs_each (id, node->items) {
    struct fs_item item = fs_sets_item(&hinter->trace->sets, *id);
    LLVMValueRef constant = constant_for(hinter, program, item, type);
    if (fs_may_bind(program, constant) && fs_may_test_for(program, constant))
      fs_push(&program->arena, hint.values, {fs_constant_id(program, constant), item.origin});
  }
  return hint;
}

/* Whether the cell is a whole object, such as a variable passed by reference, and not a field. */
static bool is_lone_scalar(const struct fs_body *body, const struct fs_cell *cell) {
  fs_id base = fs_node_of(body, cell->base);
  LLVMAttributeRef bytes = base < body->parameter_count
                               ? fs_attribute(body->function, base + 1, "dereferenceable")
                               : NULL;
  return bytes &&
         (int64_t)LLVMGetEnumAttributeValue(bytes) == fs_bytes_of(body->program, cell->type);
}

struct fs_hint fs_hint_for(struct fs_hinter *hinter, const struct fs_body *body, fs_id slot) {
  struct fs_program *program = body->program;
  if (!has_set(body, slot))
    return (struct fs_hint){.slot = slot};
  LLVMTypeRef type;
  fs_id set = set_of(hinter, body, slot, &type);
  if (!fs_is_scalar(type) || !is_few_constants(hinter, set))
    return (struct fs_hint){.slot = slot};
  if (!fs_map_has(&hinter->hint_ids, set)) {
    fs_map_put(&program->arena, &hinter->hint_ids, set, hinter->hints.count);
    fs_push(&program->arena, hinter->hints, read_hint(hinter, program, set, type));
  }
  struct fs_hint hint = hinter->hints.at[fs_map_get(&hinter->hint_ids, set)];
  const struct fs_cell *cell = fs_cell_behind(body, slot);
  hint.slot = slot;
  /* What is reached through a pointer in an object was most likely set with that object. */
  hint.object = cell && !LLVMIsALoadInst(cell->base) && !is_lone_scalar(body, cell)
                    ? fs_node_of(body, cell->base)
                    : FS_NONE;
  return hint;
}

LLVMValueRef fs_origin_of(const struct fs_hinter *hinter, const struct fs_body *body,
                          struct fs_fact fact) {
  const struct fs_program *program = body->program;
  if (!has_set(body, fact.slot))
    return NULL;
  LLVMTypeRef type;
  fs_id set = set_of(hinter, body, fact.slot, &type);
  if (!fs_is_scalar(type))
    return NULL;
  fs_each (id, hinter->trace->sets.nodes.at[set].items) {
    struct fs_item item = fs_sets_item(&hinter->trace->sets, *id);
    if (item.origin != FS_NONE &&
        constant_for(hinter, program, item, type) == program->constants.at[fact.value])
      return hinter->trace->origins.at[item.origin];
  }
  return NULL;
}

static void add_body(struct fs_body *callee, struct fs_targets *targets) {
  for (uint32_t i = 0; i < targets->count; i++)
    if (targets->at[i] == callee)
      return;
  if (callee)
    targets->at[targets->count++] = callee;
}

static void add_target(const struct fs_body *body, LLVMValueRef call, LLVMValueRef function,
                       struct fs_targets *targets) {
  add_body(fs_entered(body->program, call, function), targets);
}

struct fs_targets fs_possible_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                      fs_id id) {
  const struct fs_node *call = &body->nodes[id];
  fs_id callee = call->operands[fs_callee_operand(call)];
  struct fs_targets targets;
  targets.count = 0;
  if (callee == FS_NONE)
    add_target(body, call->value, LLVMGetCalledValue(call->value), &targets);
  else if (body->unit != FS_NONE)
    fs_each (item, hinter->trace->sets.nodes.at[fs_set_of(hinter->trace, body, callee)].items) {
      fs_id object = fs_sets_item(&hinter->trace->sets, *item).object;
      if (object != FS_NONE)
        add_target(body, call->value, hinter->trace->objects.at[object], &targets);
    }
  return targets;
}

struct fs_targets fs_likely_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                    fs_id call) {
  struct fs_targets targets = fs_possible_targets(hinter, body, call);
  if (targets.count > FS_MOST_CALL_TARGETS)
    targets.count = 0;
  return targets;
}

struct fs_targets fs_onward_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                    fs_id call) {
  const struct fs_trace *trace = hinter->trace;
  fs_id set = fs_map_get(&trace->onward, fs_set_of(trace, body, call));
  struct fs_targets targets;
  targets.count = 0;
  if (set != FS_NONE)
    fs_each (item, trace->sets.nodes.at[set].items) {
      fs_id object = fs_sets_item(&trace->sets, *item).object;
      if (object != FS_NONE && trace->objects.at[object])
        add_body(fs_body_of(body->program, trace->objects.at[object]), &targets);
    }
  return targets;
}
