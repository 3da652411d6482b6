/* A cell, which is a scalar in memory at a fixed offset from a value, holds a constant on entry. A
 * caller may also prove the cell fixed: nothing that its callee does can change it. */
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/hints/secrets.h"
#include "lto/ir/describe.h"
#include "lto/ir/values.h"
#include "lto/legal/legal.h"
#include "lto/prove/memory.h"
#include "lto/prove/walk.h"

static bool is_worth_following(const struct fs_hinter *hinter, const struct fs_body *body,
                               struct fs_cell cell) {
  if (!cell.base)
    return false;
  /* A vector has no hints. It is followed from a caller's variable, as a wide one is passed. */
  if (!fs_is_scalar(cell.type))
    return fs_is_vector_of_numbers(cell.type) && cell.want == FS_STRONG &&
           cell.hops <= FS_MOST_CELL_HOPS &&
           (LLVMIsAArgument(cell.base) || LLVMIsAAllocaInst(cell.base));
  if (LLVMIsAGlobalVariable(cell.base))
    return !LLVMIsGlobalConstant(cell.base) && !LLVMIsThreadLocal(cell.base) &&
           cell.hops <= FS_MOST_GLOBAL_HOPS &&
           (body->unit == FS_NONE || fs_has_hint(hinter, cell.set));
  if (LLVMIsAConstant(cell.base) || cell.hops > FS_MOST_CELL_HOPS)
    return false;
  /* With no constant anywhere that could reach it, no caller has one to pass. */
  return body->unit == FS_NONE || LLVMIsAAllocaInst(cell.base) || fs_has_hint(hinter, cell.set) ||
         (LLVMIsAArgument(cell.base) && fs_may_be_constant(hinter, cell.set));
}

static fs_id add_cell(const struct fs_hinter *hinter, struct fs_body *body, struct fs_cell cell) {
  fs_id id = fs_find_cell(body, cell);
  if (id != FS_NONE || !is_worth_following(hinter, body, cell))
    return id;
  if (body->cells.count == FS_MOST_CELLS || body->block_count > FS_MOST_CELL_BLOCKS) {
    body->program->graph.limits_reached[FS_LIMIT_CELLS] += !fs_never_ran(body);
    return FS_NONE;
  }
  fs_push(body->arena, body->cells, cell);
  return body->cells.count - 1;
}

static void add_own_cell(const struct fs_hinter *hinter, struct fs_body *body, fs_id id) {
  struct fs_node *load = &body->nodes[id];
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, LLVMGetOperand(load->value, 0));
  struct fs_cell cell = {address.base,
                         address.offset,
                         LLVMTypeOf(load->value),
                         fs_tag_of(body, load),
                         fs_set_of(hinter->trace, body, id),
                         load->want,
                         0};
  load->cell = (uint8_t)(add_cell(hinter, body, cell) + 1);
}

/* A function follows only so many cells. Those with a hint come first, as a guard can use them. */
struct rank {
  uint8_t want;
  bool hinted;
};

static bool has_rank(const struct fs_hinter *hinter, uint8_t want, fs_id set, struct rank rank) {
  return want == rank.want && (!rank.hinted || fs_has_hint(hinter, set));
}

static void add_callee_cells(const struct fs_hinter *hinter, struct fs_body *body, fs_id id,
                             struct rank rank) {
  struct fs_targets targets = fs_likely_targets(hinter, body, id);
  for (uint32_t i = 0; i < targets.count; i++) {
    const struct fs_body *callee = targets.at[i];
    for (fs_id cell = 0, count = callee->cells.count; cell < count; cell++)
      if (has_rank(hinter, callee->cells.at[cell].want, callee->cells.at[cell].set, rank))
        add_cell(hinter, body,
                 fs_cell_at_call(body, body->nodes[id].value, callee, callee->cells.at[cell]));
  }
}

static void add_cells(const struct fs_hinter *hinter, struct fs_body *body, struct rank rank) {
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode == LLVMLoad && !node->cell &&
        has_rank(hinter, node->want, fs_set_of(hinter->trace, body, id), rank) &&
        fs_is_plain_access(node))
      add_own_cell(hinter, body, id);
  }
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    if (fs_is_call(&body->nodes[id]))
      add_callee_cells(hinter, body, id, rank);
}

/* What is stored to a cell is wanted as much as the cell is, and so is the cell's address. */
static void want_for_cells(struct fs_demand *demand) {
  const struct fs_body *body = demand->body;
  fs_each (cell, body->cells)
    fs_want_value(demand, fs_node_of(body, cell->base), FS_WEAK);
  for (fs_id id = body->parameter_count; body->cells.count && id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode != LLVMStore)
      continue;
    struct fs_llvm_address address =
        fs_llvm_address(body->program->llvm, LLVMGetOperand(node->value, 1));
    fs_each (cell, body->cells)
      if (cell->base == address.base && cell->offset == address.offset)
        fs_want_value(demand, node->operands[0], cell->want);
  }
}

static void follow(struct fs_demand *demand) {
  static const struct rank ranks[] = {
      {FS_STRONG, true}, {FS_STRONG, false}, {FS_WEAK, true}, {FS_WEAK, false}};
  for (int round = 0; round < FS_MOST_CELL_HOPS && (!round || demand->raised.count); round++) {
    fs_want_inputs(demand);
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++)
      add_cells(demand->hinter, demand->body, ranks[i]);
    want_for_cells(demand);
  }
}

static void prove(struct fs_proof *proof) {
  struct fs_body *body = proof->walk->body;
  const struct fs_body *callee = proof->callee;
  for (fs_id wanted = 0; proof->memory.known && wanted < callee->cells.count; wanted++) {
    struct fs_cell key =
        fs_cell_at_call(body, proof->call->value, callee, callee->cells.at[wanted]);
    fs_id cell = key.base ? fs_find_cell(body, key) : FS_NONE;
    if (cell == FS_NONE || !(proof->memory.known >> cell & 1))
      continue;
    /* A callee may write its own copy of a byval argument unseen. */
    fs_id base = fs_node_of(callee, callee->cells.at[wanted].base);
    bool copied = base != FS_NONE && fs_attribute(callee->function, base + 1, "byval");
    bool fixed = !copied && !fs_kills(body, (fs_id)(proof->call - body->nodes), callee->function,
                                      (uint64_t)1 << cell & ~proof->walk->fixed);
    fs_prove(proof, fs_cell_slot(wanted, fixed), proof->memory.values[cell]);
  }
}

/* The cells that the region loads, or its callees do: a bit each. A load of what the region itself
 * has stored says nothing of the value at its start, where those in `known` are proved. */
static uint64_t cells_read(const struct fs_hinter *hinter, const struct fs_region *region,
                           uint64_t known) {
  const struct fs_body *body = region->body;
  uint64_t read = 0;
  fs_each_in_region (id, region) {
    const struct fs_node *node = &body->nodes[id];
    if (node->cell && (!body->generic->values[id] || (known >> (node->cell - 1) & 1)))
      read |= (uint64_t)1 << (node->cell - 1);
    if (!fs_is_call(node))
      continue;
    struct fs_targets targets = fs_likely_targets(hinter, body, id);
    for (uint32_t i = 0; i < targets.count; i++)
      fs_each (wanted, targets.at[i]->cells) {
        fs_id cell = fs_find_cell(body, fs_cell_at_call(body, node->value, targets.at[i], *wanted));
        read |= cell == FS_NONE ? 0 : (uint64_t)1 << cell;
      }
  }
  return read;
}

static void offer(struct fs_offer *offer) {
  struct fs_region *region = offer->region;
  struct fs_body *body = region->body;
  if (!body->cells.count)
    return;
  struct fs_memory memory = fs_memory_before(body->generic, region->start);
  uint64_t read = cells_read(offer->hinter, region, memory.known);
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    fs_id slot = fs_cell_slot(id, false);
    if (!(read >> id & 1) || !fs_is_at_hand(region, fs_slot_node(body, slot)) ||
        !fs_is_scalar(cell->type))
      continue;
    /* A guard tests the bytes, which serves every alias tag at once. */
    for (fs_id later = id + 1; later < body->cells.count; later++) {
      const struct fs_cell *other = &body->cells.at[later];
      if (other->base == cell->base && other->offset == cell->offset && other->type == cell->type)
        read &= ~((uint64_t)1 << later);
    }
    if ((memory.known >> id & 1) && fs_may_bind(body->program, memory.values[id]))
      fs_offer(offer, slot, memory.values[id]);
    else if (!fs_has_hint(offer->hinter, cell->set) || !fs_is_public(offer->hinter, body, slot))
      continue;
    else if (fs_safe_alignment(body, region->start, cell, NULL))
      fs_offer(offer, slot, NULL);
    else if (cell->want == FS_STRONG)
      body->region_refusals |= (uint64_t)1 << FS_REASON_UNSAFE_LOAD;
  }
}

static unsigned may_read(const struct fs_region *region, struct fs_slot slot, fs_binding passed) {
  return fs_safe_alignment(region->body, region->start, &region->body->cells.at[slot.a], &passed);
}

static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  const struct fs_body *host = site.region->body;
  LLVMContextRef context = host->program->context;
  const struct fs_cell *cell = &host->cells.at[slot.a];
  fs_id base = fs_node_of(host, cell->base);
  LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context), (uint64_t)cell->offset, true);
  LLVMValueRef address =
      LLVMBuildGEP2(site.builder, LLVMInt8TypeInContext(context),
                    base == FS_NONE ? cell->base : site.values[base], &offset, 1, "");
  LLVMValueRef load = LLVMBuildLoad2(site.builder, cell->type, address, "");
  LLVMSetAlignment(load, site.alignment);
  return load;
}

/* A test reads the bytes, so it holds for every alias tag. A proof holds only for its own. */
static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  const struct fs_body *body = seeds->body;
  const struct fs_cell *cell = &body->cells.at[slot.a];
  LLVMValueRef tag = seeds->region ? cell->tag : fs_portable_tag(cell->tag);
  if (seeds->region &&
      fs_bound_to(body->program, seeds->region->proved, fs_cell_slot(slot.a, false)) != constant)
    tag = NULL;
  bool fixed = slot.kind == FS_FIXED_CELL || fs_points_to_unchanging(body, cell->base);
  fs_push(seeds->arena, seeds->list, {cell->base, constant, true, fixed, cell->offset, tag});
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  return fs_describe_cell(body, arena, &body->cells.at[slot.a]);
}

const struct fs_fact_kind fs_cell_kind = {.follow = follow,
                                          .prove = prove,
                                          .offer = offer,
                                          .may_read = may_read,
                                          .read = read,
                                          .assume = assume,
                                          .describe = describe};
const struct fs_fact_kind fs_fixed_cell_kind = {.assume = assume, .describe = describe};
