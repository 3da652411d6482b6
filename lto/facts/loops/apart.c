/* What a loop nest writes does not overlap the other memory that it uses. The slot's `a` is the
 * first node of its header, and `b` is an enum scope. The clone's accesses get alias scopes that
 * say so, and LLVM then keeps fields in registers and vectorizes.
 *
 * A guard works out the extent of each array and compares them. An extent may rest on a bound or a
 * pointer that the loop reloads. Each store that could change that is then among those compared
 * with it. So no store can be the first to leave its extent. */
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/guard/intervals.h"
#include "lto/heat/cycles.h"
#include "lto/hints/demand.h"
#include "lto/hints/sources.h"
#include "lto/ir/describe.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* A field is memory whose address stays the same throughout the nest. */
enum scope { FIELDS, ARRAYS_TOO };
enum { MOST_GROUPS = 16, MOST_ACCESSES = 160, MOST_PAIRS = 16, MOST_ATTEMPTS = 4, MOST_OFFERS = 4 };

/* Arrays seldom hold the fields that describe them. */
static const double fields_likelihood = 0.9;
/* Of a loop's time: if it can now be vectorized, and if its loads may pass its stores. */
static const double vectorized_share = 0.5, reordered_share = 0.15;

/* Accesses that share one extent. */
struct group {
  struct fs_extent extent;
  bool fixed, measured;
  uint32_t apart; /* the groups that it is compared with, a bit each */
};

struct access {
  fs_id node, group;
  struct fs_interval address;
};

struct plan {
  struct fs_intervals intervals;
  fs_vec(struct access) accesses;
  struct group groups[MOST_GROUPS];
  uint32_t group_count, pair_count;
  bool has_arrays; /* it compares two that are not fields */
};

static LLVMValueRef address_of(const struct fs_node *access) {
  return LLVMGetOperand(access->value, access->opcode == LLVMStore);
}

static int64_t bytes_of(const struct fs_body *body, const struct fs_node *access) {
  LLVMValueRef value =
      access->opcode == LLVMStore ? LLVMGetOperand(access->value, 0) : access->value;
  return fs_bytes_of(body->program, LLVMTypeOf(value));
}

/* ---- Wanted ---- */

/* With no profile, only a loop of one block that reloads a field is sure enough to gain. */
static bool seems_to_reload(const struct fs_body *body, fs_id header) {
  if (fs_loop_end(body, header) != header + 1)
    return false;
  bool reloads = false, steps = false;
  fs_each_in_nest (id, body, header) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode == LLVMLoad)
      reloads |= !fs_is_inside(body, node->operands[0], header) &&
                 !fs_holds_floats(LLVMTypeOf(node->value));
    if (node->opcode == LLVMStore && !fs_is_inside(body, node->operands[1], header))
      return false;
    steps |= node->opcode == LLVMStore;
  }
  return reloads && steps && fs_is_simple_loop(body, header);
}

/* Whether it stores in a loop that LLVM has not versioned itself. */
static bool has_plain_store(const struct fs_body *body, fs_id header) {
  fs_each_in_nest (id, body, header)
    if (body->nodes[id].opcode == LLVMStore &&
        !fs_loop_is_marked(body, body->blocks[body->nodes[id].block].loop,
                           "llvm.loop.isvectorized"))
      return true;
  return false;
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  bool all = fs_seeks_measured_facts(demand->hinter, body);
  for (fs_id block = 0; fs_has_intervals(body->program) && block < body->block_count; block++)
    if (body->blocks[block].loop == block && (all || seems_to_reload(body, block)) &&
        has_plain_store(body, block))
      fs_want(body, (struct fs_slot){FS_APART, body->blocks[block].first, FIELDS}, FS_STRONG);
}

static double likelihood(struct fs_hinter *hinter, const struct fs_body *body, struct fs_slot slot,
                         fs_binding given) {
  return slot.b == FIELDS && seems_to_reload(body, body->nodes[slot.a].block)
             ? fields_likelihood
             : fs_unmeasured_likelihood(hinter, body, slot, given);
}

/* ---- Planned ---- */

static bool is_fixed(struct fs_interval address) {
  return fs_same_term(address.low, address.high);
}

/* Finds where it lies, and leaves the formula as it was. */
static struct access *add_access(struct plan *plan, fs_id id) {
  const struct fs_body *body = plan->intervals.formula.region->body;
  const struct fs_node *node = &body->nodes[id];
  fs_each (access, plan->accesses)
    if (access->node == id)
      return access;
  if (!fs_is_plain_access(node) || !bytes_of(body, node) || plan->accesses.count == MOST_ACCESSES)
    return NULL;
  struct fs_intervals before = plan->intervals;
  struct fs_interval address = fs_interval_of(&plan->intervals, address_of(node));
  fs_rewind_intervals(&plan->intervals, &before);
  if (!address.known)
    return NULL;
  fs_push(before.formula.arena, plan->accesses, {id, FS_NONE, address});
  return &plan->accesses.at[plan->accesses.count - 1];
}

/* An object's fields share an extent, unless an array may lie between them. */
static bool go_together(const struct plan *plan, struct fs_interval a, struct fs_interval b) {
  if (a.base != b.base || is_fixed(a) != is_fixed(b))
    return false;
  fs_each (other, plan->accesses)
    if (is_fixed(a) && other->address.base == a.base && !is_fixed(other->address))
      return fs_same_term(a.low, b.low);
  return true;
}

static fs_id group_of(struct plan *plan, struct access *access) {
  fs_each (other, plan->accesses)
    if (access->group == FS_NONE && go_together(plan, access->address, other->address))
      access->group = other->group;
  if (access->group == FS_NONE && plan->group_count < MOST_GROUPS) {
    access->group = plan->group_count++;
    plan->groups[access->group].fixed = is_fixed(access->address);
  }
  return access->group;
}

static bool add_pair(struct plan *plan, struct access *a, struct access *b) {
  fs_id x = group_of(plan, a), y = group_of(plan, b);
  if (x == y || x == FS_NONE || y == FS_NONE ||
      (a->address.base == b->address.base && is_fixed(a->address) && is_fixed(b->address)))
    return false;
  plan->pair_count += !(plan->groups[x].apart >> y & 1);
  plan->has_arrays |= !plan->groups[x].fixed && !plan->groups[y].fixed;
  plan->groups[x].apart |= 1U << y;
  plan->groups[y].apart |= 1U << x;
  return true;
}

static struct fs_llvm_place place_of(const struct fs_body *body, fs_id id) {
  return (struct fs_llvm_place){address_of(&body->nodes[id]), 0, fs_tag_of(body, &body->nodes[id])};
}

/* Only those that LLVM cannot tell apart itself. */
static void choose_pairs(struct plan *plan, enum scope scope) {
  const struct fs_body *body = plan->intervals.formula.region->body;
  fs_each (store, plan->accesses)
    fs_each (other, plan->accesses) {
      if (body->nodes[store->node].opcode != LLVMStore)
        break;
      fs_id x = group_of(plan, store), y = group_of(plan, other);
      if (x != y && fs_max(x, y) != FS_NONE && !(plan->groups[x].apart >> y & 1) &&
          (scope == ARRAYS_TOO || is_fixed(store->address) != is_fixed(other->address)) &&
          fs_llvm_may_alias(body->program->llvm, body->function, place_of(body, store->node),
                            place_of(body, other->node)))
        add_pair(plan, store, other);
    }
}

/* Widens each compared group to hold its accesses. Their requirements now enter the formula. */
static void measure_groups(struct plan *plan) {
  struct fs_formula *formula = &plan->intervals.formula;
  const struct fs_body *body = formula->region->body;
  fs_each (access, plan->accesses) {
    struct group *group = access->group == FS_NONE ? NULL : &plan->groups[access->group];
    if (!group || !group->apart)
      continue;
    const struct fs_node *node = &body->nodes[access->node];
    struct fs_interval address = fs_interval_of(&plan->intervals, address_of(node));
    formula->fails |= !address.known || address.base != access->address.base;
    if (formula->fails)
      return;
    struct fs_extent own = {address.base, address.low,
                            fs_sum(formula, address.high, fs_number(bytes_of(body, node) - 1))};
    if (group->measured) {
      own.first = fs_lesser(formula, own.first, group->extent.first);
      own.last = fs_greater(formula, own.last, group->extent.last);
    }
    group->extent = own;
    group->measured = true;
  }
}

/* Compares the load with each store that could change it. */
static bool protect(struct plan *plan, fs_id load) {
  fs_ids writers = fs_threats_to(&plan->intervals, load);
  fs_each (writer, writers)
    if (!add_access(plan, load) || !add_access(plan, *writer) ||
        !add_pair(plan, add_access(plan, load), add_access(plan, *writer)))
      return false;
  return true;
}

/* Returns a load that the extents rest on and that may change, or FS_NONE. */
static fs_id plan_extents(struct plan *plan, fs_id header, enum scope scope) {
  const struct fs_body *body = plan->intervals.formula.region->body;
  fs_each_in_nest (id, body, header)
    if (body->generic->live_blocks[body->nodes[id].block])
      add_access(plan, id);
  choose_pairs(plan, scope);
  for (uint32_t protected = 0;;) {
    for (uint32_t i = 0; i < plan->group_count; i++)
      plan->groups[i].measured = false;
    measure_groups(plan);
    if (protected == plan->intervals.loads.count || plan->intervals.formula.fails)
      return FS_NONE;
    for (; protected < plan->intervals.loads.count; protected++)
      if (!protect(plan, plan->intervals.loads.at[protected]))
        return plan->intervals.loads.at[protected];
  }
}

static bool make_plan(struct plan *plan, const struct fs_offer *offer, fs_id header,
                      enum scope scope) {
  fs_ids doubted = {0};
  for (fs_id load = 0; load != FS_NONE;) {
    *plan =
        (struct plan){.intervals = fs_begin_intervals(offer->region, offer->hinter, offer->arena)};
    plan->intervals.doubted = doubted;
    load = plan_extents(plan, header, scope);
    if (load != FS_NONE && doubted.count == MOST_ATTEMPTS)
      return false;
    fs_push(offer->arena, doubted, load);
  }
  for (uint32_t x = 0; x < plan->group_count && !plan->intervals.formula.fails; x++)
    for (uint32_t y = 0; y < x; y++)
      if (plan->groups[x].apart >> y & 1)
        fs_require_apart(&plan->intervals.formula, plan->groups[x].extent, plan->groups[y].extent);
  return plan->pair_count && plan->pair_count <= MOST_PAIRS && !plan->intervals.formula.fails;
}

static void offer(struct fs_offer *offer) {
  const struct fs_body *body = offer->region->body;
  int offers = 0;
  fs_each_of_kind (wanted, body->wanted, FS_APART) {
    struct fs_slot slot = fs_slot_at(body->program, wanted->slot);
    fs_id header = body->nodes[slot.a].block;
    for (; slot.b <= ARRAYS_TOO && offers < MOST_OFFERS && fs_is_outermost(offer->region, header);
         slot.b++) {
      struct plan plan;
      if (fs_is_worth_testing(offer->hinter, body, fs_slot_id(body->program, slot)) &&
          make_plan(&plan, offer, header, slot.b) && (slot.b == FIELDS || plan.has_arrays)) {
        fs_offer_plan(offer, slot, &plan, sizeof plan);
        offers++;
      }
    }
  }
}

/* ---- Priced and applied ---- */

static const struct group *compared_group(const struct plan *plan, const struct access *access) {
  return access->group != FS_NONE && plan->groups[access->group].apart
             ? &plan->groups[access->group]
             : NULL;
}

static double saving_of(const struct fs_pricing *pricing, struct fs_slot slot) {
  const struct fs_body *body = pricing->walk->body;
  const struct plan *plan = fs_plan_in(pricing->walk->region, slot);
  fs_id header = body->nodes[slot.a].block;
  double saved = plan->has_arrays ? reordered_share * fs_nest_cycles(pricing, header) : 0;
  fs_ids freed = {0};
  fs_each (access, plan->accesses) {
    const struct group *group = compared_group(plan, access);
    fs_id block = body->nodes[access->node].block, loop = body->blocks[block].loop;
    if (!group || !group->fixed || !fs_is_inside(body, access->node, header))
      continue;
    saved += fs_node_cycles(pricing->weights.body, body, access->node) *
             pricing->weights.frequency[block];
    if (!fs_contains(freed, loop) && fs_is_simple_loop(body, loop))
      saved += vectorized_share * fs_nest_cycles(pricing, loop);
    fs_push(pricing->walk->arena, freed, loop);
  }
  return saved;
}

/* The wider scope includes the narrower. */
static void price(struct fs_pricing *pricing) {
  struct fs_program *program = pricing->walk->body->program;
  fs_each_of_kind (fact, pricing->spec->binding, FS_APART) {
    struct fs_slot slot = fs_slot_at(program, fact->slot);
    fs_id wider = fs_slot_id(program, (struct fs_slot){FS_APART, slot.a, ARRAYS_TOO});
    if (slot.b == ARRAYS_TOO || !fs_bound_to(program, pricing->spec->binding, wider))
      pricing->spec->saved_cycles += saving_of(pricing, slot);
  }
}

/* A scope or a domain names itself, which makes it distinct from all others. */
static LLVMMetadataRef new_scope(LLVMContextRef context, LLVMMetadataRef domain) {
  LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(context, NULL, 0), domain};
  LLVMValueRef scope =
      LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts, domain ? 2 : 1));
  LLVMMetadataReplaceAllUsesWith(parts[0], LLVMValueAsMetadata(scope));
  return LLVMValueAsMetadata(scope);
}

static void add_scopes(LLVMValueRef access, const char *list, const LLVMMetadataRef *scopes,
                       uint32_t chosen) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(access));
  unsigned kind = LLVMGetMDKindIDInContext(context, list, (unsigned)strlen(list));
  LLVMValueRef old = LLVMGetMetadata(access, kind);
  unsigned count = old ? LLVMGetMDNodeNumOperands(old) : 0;
  LLVMValueRef all[count + MOST_GROUPS];
  if (old)
    LLVMGetMDNodeOperands(old, all);
  for (; chosen; chosen &= chosen - 1)
    all[count++] = LLVMMetadataAsValue(context, scopes[__builtin_ctz(chosen)]);
  LLVMSetMetadata(access, kind, LLVMMDNodeInContext(context, all, count));
}

static void apply(struct fs_copy *copy) {
  const struct fs_body *body = copy->walk->body;
  fs_each_of_kind (fact, copy->spec->binding, FS_APART) {
    struct fs_slot slot = fs_slot_at(body->program, fact->slot);
    const struct plan *plan = fs_plan_in(copy->walk->region, slot);
    LLVMMetadataRef domain = new_scope(body->program->context, NULL), scopes[MOST_GROUPS];
    for (uint32_t i = 0; i < plan->group_count; i++)
      scopes[i] = new_scope(body->program->context, domain);
    fs_each (access, plan->accesses) {
      const struct group *group = compared_group(plan, access);
      LLVMValueRef value = copy->values[access->node];
      if (!group || !value)
        continue;
      add_scopes(value, "alias.scope", scopes, 1U << access->group);
      add_scopes(value, "noalias", scopes, group->apart);
      fs_id loop = body->blocks[body->nodes[access->node].block].loop;
      if (fs_is_inside(body, access->node, body->nodes[slot.a].block) &&
          !fs_loop_is_marked(body, loop, "llvm.loop.isvectorized"))
        fs_renew_loop(copy, loop);
    }
  }
}

/* An array goes by its pointer, and a field by itself. */
static const char *describe_access(const struct fs_body *body, struct fs_arena *arena,
                                   const struct access *access) {
  const struct fs_node *node = &body->nodes[access->node];
  struct fs_llvm_address address = fs_llvm_address(body->program->llvm, address_of(node));
  if (is_fixed(access->address))
    return fs_describe_cell(body, arena, &(struct fs_cell){.base = address.base, address.offset});
  return fs_describe_value(body, arena, access->address.base);
}

/* The first pair that it compares stands for all. */
static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  const struct plan *plan = fs_any_plan(body, slot);
  for (uint32_t i = 0; plan && i < plan->accesses.count; i++) {
    const struct access *store = &plan->accesses.at[i];
    const struct group *group = compared_group(plan, store);
    fs_each (other, plan->accesses)
      if (group && body->nodes[store->node].opcode == LLVMStore && other->group != FS_NONE &&
          (group->apart >> other->group & 1) &&
          (slot.b == FIELDS || !(group->fixed || is_fixed(other->address))))
        return fs_format(arena, "%s and %s", describe_access(body, arena, store),
                         describe_access(body, arena, other));
  }
  return slot.b == FIELDS ? "arrays and fields" : "arrays";
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "apart";
}

const struct fs_fact_kind fs_apart_kind = {.want = want,
                                           .offer = offer,
                                           .read = fs_read_formula,
                                           .test_cycles = fs_formula_cycles,
                                           .code = "apart",
                                           .likelihood = likelihood,
                                           .price = price,
                                           .apply = {apply},
                                           .describe = describe,
                                           .name = name,
                                           .is_phrase = true};
