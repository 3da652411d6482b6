#include "lto/hints/secrets.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/ir/slots.h"

#include <string.h>

enum { MOST_CALLEES = 256 }; /* searched for one place. Past that, it is taken for a secret. */

/* What a function does with a value, from the most harmless to test to the least. */
enum use { UNUSED, STEERS, COMPUTES };

/* A value that is derived from the one in question, and still tells about all of its bits. */
struct derived {
  fs_id node;
  fs_id mixed_in; /* the block where it was first combined with another variable, or FS_NONE */
};

struct search {
  const struct fs_hinter *hinter;
  struct fs_body *body;
  int depth;     /* of calls */
  bool in_parts; /* a test of some bits counts as a test of all, and a load stands for its place */
  struct fs_arena arena;
  fs_vec(struct derived) found;
  struct fs_map seen;
  fs_ids steering, computing; /* the blocks that use the value in each way */
};

static enum use use_of(const struct fs_hinter *hinter, struct fs_body *body, fs_id slot, int depth);

static void note(struct search *search, enum use use, fs_id block) {
  fs_ids *blocks = use == STEERS ? &search->steering : &search->computing;
  if (use != UNUSED && !fs_contains(*blocks, block))
    fs_push(&search->arena, *blocks, block);
}

static void derive(struct search *search, struct derived derived) {
  if (fs_set_add(&search->arena, &search->seen, derived.node))
    fs_push(&search->arena, search->found, derived);
}

/* Masks, shifts to the right and exclusive ors are how constant-time code hides bits. A branch on
 * their result says little of their operands. */
static bool keeps_bits(const struct fs_node *node) {
  LLVMTypeRef type = LLVMTypeOf(node->value);
  bool logic = LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 1;
  LLVMValueRef mask = LLVMIsAConstantInt(LLVMGetOperand(node->value, node->operand_count - 1));
  switch (node->opcode) {
  case LLVMAnd:
    return logic || (mask && fs_is_scalar(type) && !(~LLVMConstIntGetZExtValue(mask) & INT32_MAX));
  case LLVMOr:
    return logic || LLVMGetIsDisjoint(node->value);
  case LLVMXor:
    return logic || (mask && fs_is_scalar(type) && LLVMConstIntGetSExtValue(mask) == -1);
  case LLVMLShr:
  case LLVMAShr:
    return LLVMGetExact(node->value);
  case LLVMTrunc:
    return LLVMGetNUW(node->value) || LLVMGetNSW(node->value) ||
           (fs_is_scalar(type) && LLVMGetIntTypeWidth(type) >= 32);
  case LLVMCall:
    return node->pure && !fs_calls_named(node->value, "llvm.fsh");
  default:
    return node->pure || node->opcode == LLVMPHI;
  }
}

static bool has_other_variable(const struct fs_node *node, uint32_t operand) {
  for (uint32_t i = 0; node->opcode != LLVMPHI && i < node->operand_count; i++)
    if (i != operand && node->operands[i] != FS_NONE && node->opcode != LLVMICmp)
      return true;
  return false;
}

static enum use use_in_callees(const struct search *search, fs_id call, uint32_t operand) {
  const struct fs_node *node = &search->body->nodes[call];
  if (operand == fs_callee_operand(node) || operand == fs_length_operand(node) ||
      (operand == 1 && fs_calls_named(node->value, "llvm.powi.")))
    return STEERS;
  struct fs_targets targets = fs_likely_targets(search->hinter, search->body, call);
  if (!targets.count || operand >= targets.at[0]->parameter_count)
    return fs_is_pointer(LLVMGetOperand(node->value, operand)) ? STEERS : COMPUTES;
  enum use worst = UNUSED;
  for (uint32_t i = 0; i < targets.count; i++) {
    enum use use = use_of(search->hinter, targets.at[i], operand, search->depth + 1);
    worst = fs_max(worst, use);
  }
  return worst;
}

/* A branch outside any loop on the equality of a sum or product is the check of a result. */
static bool checks_result(const struct fs_body *body, const struct fs_node *user,
                          struct derived value) {
  return user->opcode == LLVMICmp && LLVMGetICmpPredicate(user->value) <= LLVMIntNE &&
         value.mixed_in != FS_NONE && body->blocks[value.mixed_in].loop != FS_NONE &&
         body->blocks[user->block].loop == FS_NONE;
}

static void follow_use(struct search *search, struct derived value, fs_id id, uint32_t operand) {
  const struct fs_node *user = &search->body->nodes[id];
  bool mixed = value.mixed_in != FS_NONE;
  enum use use = COMPUTES;
  if (fs_is_choice(user) || user->opcode == LLVMLoad || user->opcode == LLVMAlloca ||
      (operand == 1 && (user->opcode == LLVMStore || fs_is_division(user)))) {
    use = STEERS;
  } else if (fs_is_call(user) && (!user->pure || fs_calls_named(user->value, "llvm.powi."))) {
    use = fs_calls_named(user->value, "llvm.assume") ? UNUSED : use_in_callees(search, id, operand);
  } else if ((keeps_bits(user) && !checks_result(search->body, user, value)) ||
             (search->in_parts && user->pure && !has_other_variable(user, operand))) {
    bool mixes = !mixed && has_other_variable(user, operand);
    derive(search, (struct derived){id, mixes ? user->block : value.mixed_in});
    return;
  }
  note(search, use, use == COMPUTES && mixed ? value.mixed_in : user->block);
}

/* Follows the value's uses breadth first, up to a limit of steps. */
static void follow_uses(struct search *search) {
  int steps = FS_MOST_SCANNED;
  for (uint32_t next = 0; next < search->found.count; next++) {
    struct derived value = search->found.at[next];
    fs_each_use (use, search->body->nodes[value.node].value) {
      fs_id id = fs_node_of(search->body, LLVMGetUser(use));
      if (--steps < 0)
        return;
      for (uint32_t i = 0; id != FS_NONE && i < search->body->nodes[id].operand_count; i++)
        if (LLVMGetOperandUse(LLVMGetUser(use), i) == use)
          follow_use(search, value, id, i);
    }
  }
}

/* A place in memory, as one function addresses it. */
struct place {
  struct fs_body *body;
  LLVMValueRef base;
  int64_t offset;
};

static struct place place_of(struct fs_body *body, const struct fs_node *user, uint32_t operand) {
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, LLVMGetOperand(user->value, operand));
  return (struct place){body, address.base, address.offset};
}

/* The first half of a key in a body's `uses`. OF_SLOT and OF_PARTS map a slot to its `enum use`.
 * IS_INDEXED is set once the loads are indexed: a place's hash then maps to one of its loads, and
 * NEXT_LOAD maps each load to the next. */
enum { OF_SLOT, OF_PARTS, IS_INDEXED, NEXT_LOAD };

static uint64_t key_of(struct place place) {
  return fs_hash(0, &place, sizeof place) | (uint64_t)1 << 63;
}

/* Every load of the place counts, whether or not a constant is wanted there. */
static void start_from_loads(struct search *search, struct place place) {
  struct fs_body *body = place.body;
  if (fs_set_add(body->arena, &body->uses, fs_pair(IS_INDEXED, 0)))
    for (fs_id id = body->node_count; id-- > body->parameter_count;) {
      if (body->nodes[id].opcode != LLVMLoad)
        continue;
      uint64_t key = key_of(place_of(body, &body->nodes[id], 0));
      if (fs_map_has(&body->uses, key))
        fs_map_put(body->arena, &body->uses, fs_pair(NEXT_LOAD, id), fs_map_get(&body->uses, key));
      fs_map_put(body->arena, &body->uses, key, id);
    }
  for (fs_id id = fs_map_get(&body->uses, key_of(place)); id != FS_NONE;
       id = fs_map_get(&body->uses, fs_pair(NEXT_LOAD, id)))
    derive(search, (struct derived){id, FS_NONE});
}

typedef fs_vec(struct place) places;

/* The place as each target of a call addresses it: as a global, or through a parameter. */
static places in_callees(struct search *search, struct place place, fs_id call) {
  struct fs_targets targets = fs_possible_targets(search->hinter, place.body, call);
  places found = {0};
  for (struct fs_body **callee = targets.at; callee < targets.at + targets.count; callee++) {
    if (LLVMIsAConstant(place.base))
      fs_push(&search->arena, found, {*callee, place.base, place.offset});
    for (uint32_t i = 0; i < (*callee)->parameter_count; i++) {
      LLVMValueRef parameter = (*callee)->nodes[i].value;
      struct place passed = fs_is_pointer(parameter)
                                ? place_of(place.body, &place.body->nodes[call], i)
                                : (struct place){0};
      if (passed.base == place.base)
        fs_push(&search->arena, found, {*callee, parameter, place.offset - passed.offset});
    }
  }
  return found;
}

/* A call counts as the uses that its callees make of their cells for the place. */
static void start_from_calls(struct search *search, struct place place) {
  for (fs_id id = place.body->parameter_count; id < place.body->node_count; id++) {
    const struct fs_node *call = &place.body->nodes[id];
    places passed = fs_is_real_call(call) ? in_callees(search, place, id) : (places){0};
    fs_each (inner, passed)
      for (fs_id cell = 0; cell < inner->body->cells.count; cell++)
        if (inner->body->cells.at[cell].base == inner->base &&
            inner->body->cells.at[cell].offset == inner->offset)
          note(search,
               use_of(search->hinter, inner->body, fs_cell_slot(cell, false), search->depth + 1),
               call->block);
  }
}

/* Whether a run that enters `block` has entered `steering` already, or is about to. */
static bool comes_with(const struct fs_body *body, fs_id steering, fs_id block) {
  for (int step = 0; step < FS_MOST_EXPRESSION_DEPTH; step++) {
    const struct fs_block *at = &body->blocks[block];
    if (fs_dominates(body, steering, block))
      return true;
    if (at->loop != FS_NONE && at->loop == body->blocks[steering].loop)
      fs_each (edge, body->blocks[at->loop].incoming)
        if (fs_dominates(body, steering, body->edges.at[*edge].from))
          return true;
    if (at->end_edge - at->first_edge != 1)
      break;
    block = body->edges.at[at->first_edge].to;
  }
  return false;
}

static bool is_steered(const struct search *search, fs_id block) {
  fs_each (steering, search->steering)
    if (comes_with(search->body, *steering, block))
      return true;
  return false;
}

/* A function may branch on a value in one mode, and in another treat it as a secret. So a block may
 * compute with the value only if every run through it also branches or indexes on the value. */
static enum use conclude(struct search *search) {
  follow_uses(search);
  fs_each (block, search->computing)
    if (!is_steered(search, *block))
      return COMPUTES;
  return search->steering.count ? STEERS : UNUSED;
}

/* Queues the place for the callees of each call that can run before its value has steered
 * anything. */
static void pass_down(struct search *search, struct place place, struct fs_table *queue,
                      struct fs_arena *arena) {
  for (fs_id id = place.body->parameter_count; id < place.body->node_count; id++) {
    const struct fs_node *call = &place.body->nodes[id];
    if (!fs_is_real_call(call) || is_steered(search, call->block))
      continue;
    places passed = in_callees(search, place, id);
    fs_each (inner, passed)
      fs_intern(arena, queue, inner, sizeof *inner);
  }
}

/* A callee that only computes with a place has no cell for it, so the calls are searched too. */
static bool is_secret_below(struct search *search, struct place place) {
  struct fs_table queue = {0};
  bool secret = false;
  pass_down(search, place, &queue, &search->arena);
  for (uint32_t next = 0; next < queue.keys.count && !secret; next++) {
    memcpy(&place, queue.keys.at[next].data, sizeof place);
    struct search inner = {search->hinter, place.body, .depth = search->depth + 1};
    start_from_loads(&inner, place);
    secret = conclude(&inner) == COMPUTES || next == MOST_CALLEES;
    pass_down(&inner, place, &queue, &search->arena);
    fs_arena_free(&inner.arena);
  }
  return secret;
}

static enum use run_search(struct search search, fs_id slot) {
  struct fs_body *body = search.body;
  uint64_t key = fs_pair(search.in_parts ? OF_PARTS : OF_SLOT, slot);
  fs_id known = fs_map_get(&body->uses, key);
  if (known != FS_NONE || search.depth > FS_MOST_CHAIN_DEPTH)
    return known == FS_NONE ? COMPUTES : (enum use)known;
  fs_map_put(body->arena, &body->uses, key, UNUSED); /* for a recursive call */
  const struct fs_cell *cell = fs_slot_cell(body, slot);
  const struct fs_node *load =
      !cell && body->nodes[slot].opcode == LLVMLoad ? &body->nodes[slot] : NULL;
  struct place place = cell   ? (struct place){body, cell->base, cell->offset}
                       : load ? place_of(body, load, 0)
                              : (struct place){0};
  bool of_place = cell || (load && search.in_parts);
  if (of_place) {
    start_from_loads(&search, place);
    start_from_calls(&search, place);
  } else {
    derive(&search, (struct derived){slot, FS_NONE});
  }
  enum use use = conclude(&search);
  /* A guard on a load stands after it, and adds nothing if the load always leads to a branch. */
  if (use == STEERS && (of_place || (load && !is_steered(&search, load->block))) &&
      is_secret_below(&search, place))
    use = COMPUTES;
  fs_arena_free(&search.arena);
  fs_map_put(body->arena, &body->uses, key, use);
  return use;
}

static enum use use_of(const struct fs_hinter *hinter, struct fs_body *body, fs_id slot,
                       int depth) {
  return run_search((struct search){hinter, body, .depth = depth}, slot);
}

static bool is_setting(const struct fs_hinter *hinter, const struct fs_body *body, fs_id slot) {
  if (body->program->link->rest) /* code outside the slice may give it any value */
    return false;
  const struct fs_cell *cell = fs_slot_cell(body, slot);
  const struct fs_sets_node *node =
      &hinter->trace->sets.nodes.at[cell ? cell->set : fs_set_of(hinter->trace, body, slot)];
  return node->flags == FS_FROM_OPTION || (!node->flags && node->items.count);
}

/* Whether the node is computed from a possible secret. `key & 4` may only be branched on, while
 * another mode of the function keeps `key` itself secret. */
static bool tells_of_secret(const struct fs_hinter *hinter, struct fs_body *body, fs_id id,
                            int depth) {
  const struct fs_node *node = &body->nodes[id];
  for (uint32_t i = 0; node->pure && i < node->operand_count; i++) {
    fs_id source = node->operands[i];
    if (source == FS_NONE || fs_is_pointer(body->nodes[source].value) ||
        is_setting(hinter, body, source))
      continue;
    if (!depth || run_search((struct search){hinter, body, .in_parts = true}, source) == COMPUTES ||
        tells_of_secret(hinter, body, source, depth - 1))
      return true;
  }
  return false;
}

bool fs_is_public(const struct fs_hinter *hinter, const struct fs_body *body, fs_id slot) {
  if (body->unit == FS_NONE)
    return false;
  struct fs_body *own = body->program->bodies.at[body->unit];
  return is_setting(hinter, body, slot) ||
         (use_of(hinter, own, slot, 0) == STEERS &&
          (fs_slot_cell(body, slot) ||
           !tells_of_secret(hinter, own, slot, FS_MOST_EXPRESSION_DEPTH)));
}

bool fs_is_public_ahead(const struct fs_hinter *hinter, const struct fs_body *body, fs_id node) {
  if (!fs_is_public(hinter, body, node))
    return false;
  struct search search = {hinter, body->program->bodies.at[body->unit], .in_parts = true};
  return body->nodes[node].opcode != LLVMLoad || is_setting(hinter, body, node) ||
         run_search(search, node) != COMPUTES;
}
