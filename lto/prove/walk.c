/* Blocks are swept in reverse post-order until nothing changes. A node takes its first value as it
 * is, and can then only lose it; a cell can only be forgotten, and an edge only come alive. */
#include "lto/prove/walk.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/legal/legal.h"
#include "lto/prove/memory.h"

static uint64_t bit(uint64_t cell) {
  return (uint64_t)1 << cell;
}

struct fs_seeds fs_seeds_of(struct fs_program *program, struct fs_arena *arena,
                            const struct fs_spec *spec) {
  struct fs_seeds seeds = {fs_host_of(program, spec->unit), fs_region_of(program, spec->unit),
                           arena, .facts = spec->binding};
  fs_each (fact, spec->binding) {
    const struct fs_fact_kind *kind = fs_kind_of(program, fact->slot);
    LLVMValueRef constant = program->constants.at[fact->value];
    seeds.tested_address |= seeds.region && !fs_is_proved(seeds.region, *fact) &&
                            fs_is_ambiguous_address(program, constant);
    if (kind->assume)
      kind->assume(&seeds, fs_slot_at(program, fact->slot), constant);
  }
  return seeds;
}

void fs_seed_node(struct fs_seeds *seeds, fs_id node, LLVMValueRef constant) {
  fs_push(seeds->arena, seeds->list, {seeds->body->nodes[node].value, .constant = constant});
}

bool fs_assumes(const struct fs_walk *walk, struct fs_slot condition) {
  fs_each_of_kind (fact, walk->facts, condition.kind) {
    struct fs_slot slot = fs_slot_at(walk->body->program, fact->slot);
    if (slot.a == condition.a && slot.b == condition.b)
      return true;
  }
  return false;
}

LLVMValueRef fs_operand(const struct fs_walk *walk, const struct fs_node *node, uint32_t index) {
  if (node->operands[index] != FS_NONE)
    return walk->values[node->operands[index]];
  return LLVMIsAConstant(LLVMGetOperand(node->value, index));
}

bool fs_is_bound(const struct fs_walk *walk, const struct fs_node *node, uint32_t index) {
  return node->operands[index] != FS_NONE && walk->values[node->operands[index]];
}

bool fs_may_substitute(const struct fs_walk *walk, LLVMValueRef constant) {
  if (!constant || !walk->tested_address || LLVMIsAFunction(constant) || LLVMIsNull(constant))
    return constant;
  return LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant) ||
         LLVMIsAConstantDataSequential(constant);
}

fs_id fs_direct_request(const struct fs_body *body, const struct fs_walk *walk, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  const struct fs_body *callee =
      fs_is_call(node) ? fs_body_of(body->program, LLVMGetCalledValue(node->value)) : NULL;
  if (!callee)
    return FS_NONE;
  return walk && walk->requests[id] != FS_NONE ? walk->requests[id]
                                               : fs_body_unit(callee)->original;
}

fs_id fs_first_node(const struct fs_walk *walk, fs_id block) {
  return walk->region ? fs_region_first(walk->region, block) : walk->body->blocks[block].first;
}

static LLVMValueRef definite(const struct fs_walk *walk, LLVMValueRef value) {
  return value && fs_is_definite(walk->body->program, value) ? value : NULL;
}

/* To LLVM, addresses in two objects differ. One that a guard has tested may lie in both. */
static bool compares_two_objects(const struct fs_walk *walk, const struct fs_node *node,
                                 const LLVMValueRef *operands) {
  if (node->opcode != LLVMICmp || fs_holds_only_numbers(LLVMTypeOf(LLVMGetOperand(node->value, 0))))
    return false;
  for (int i = 0; i < 2; i++)
    if (operands[i] && LLVMIsNull(operands[i]))
      return false;
  struct fs_llvm *llvm = walk->body->program->llvm;
  return !operands[0] || !operands[1] ||
         fs_llvm_address(llvm, operands[0]).base != fs_llvm_address(llvm, operands[1]).base;
}

LLVMValueRef fs_fold(const struct fs_walk *walk, const struct fs_node *node) {
  bool bound = false;
  for (uint32_t i = 0; i < node->operand_count; i++)
    bound |= fs_is_bound(walk, node, i);
  if (!bound)
    return NULL;
  LLVMValueRef operands[node->operand_count + 1];
  for (uint32_t i = 0; i < node->operand_count; i++) {
    operands[i] = fs_operand(walk, node, i);
    if (operands[i] && LLVMIsUndef(operands[i]) && !LLVMIsPoison(operands[i]))
      return NULL;
  }
  if (walk->tested_address && compares_two_objects(walk, node, operands))
    return NULL;
  return fs_fold_node(walk->body, node, operands);
}

static LLVMValueRef evaluate_pure(const struct fs_walk *walk, const struct fs_node *node) {
  if (node->opcode == LLVMFreeze && fs_may_bind(walk->body->program, fs_operand(walk, node, 0)))
    return fs_operand(walk, node, 0);
  if (node->opcode == LLVMSelect) {
    LLVMValueRef condition = fs_operand(walk, node, 0);
    if (condition && LLVMIsAConstantInt(condition))
      return definite(walk, fs_operand(walk, node, LLVMIsNull(condition) ? 2 : 1));
  }
  return definite(walk, fs_fold(walk, node));
}

static LLVMValueRef evaluate_phi(const struct fs_walk *walk, const struct fs_node *phi) {
  LLVMValueRef common = NULL;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    if (fs_phi_edge(phi, i) == FS_NONE || !walk->live_edges[fs_phi_edge(phi, i)])
      continue;
    LLVMValueRef incoming = fs_operand(walk, phi, i);
    if (!incoming || (common && incoming != common))
      return NULL;
    common = incoming;
  }
  return definite(walk, common);
}

static LLVMValueRef evaluate_load(const struct fs_walk *walk, const struct fs_node *load,
                                  struct fs_memory memory) {
  if (load->cell && (memory.known & bit(load->cell - 1U)))
    return memory.values[load->cell - 1];
  if (walk->expected_loads && walk->expected_loads[load - walk->body->nodes]) {
    walk->checked_late[load - walk->body->nodes] = true;
    return walk->expected_loads[load - walk->body->nodes];
  }
  LLVMValueRef address = fs_operand(walk, load, 0);
  if (!address || !fs_is_plain_access(load))
    return NULL;
  return definite(walk, fs_load_constant(walk->body->program, address, 0, LLVMTypeOf(load->value)));
}

/* ---- Calls ---- */

void fs_prove(struct fs_proof *proof, fs_id slot, LLVMValueRef constant) {
  struct fs_program *program = proof->walk->body->program;
  if (fs_may_bind(program, constant) && fs_may_substitute(proof->walk, constant))
    fs_push(proof->walk->arena, proof->facts, {slot, fs_constant_id(program, constant)});
}

void fs_prove_condition(struct fs_proof *proof, fs_id slot) {
  fs_push(proof->walk->arena, proof->facts, fs_holding(proof->walk->body->program, slot));
}

static fs_id request_at(struct fs_walk *walk, fs_id id, struct fs_memory memory) {
  struct fs_program *program = walk->body->program;
  const struct fs_node *call = &walk->body->nodes[id];
  const struct fs_body *callee =
      fs_body_of(program, fs_operand(walk, call, fs_callee_operand(call)));
  if (!callee)
    return FS_NONE;
  if (!fs_entered(program, call->value, callee->function) || !fs_may_redirect(call->value, callee))
    return fs_body_unit(callee)->original;

  struct fs_proof proof = {walk, call, callee, memory, walk->proved};
  proof.facts.count = 0;
  for (int kind = 0; kind < FS_KIND_COUNT; kind++)
    if (program->kinds[kind]->prove)
      program->kinds[kind]->prove(&proof);
  fs_sort(proof.facts, fs_by_slot);
  walk->proved = proof.facts;
  return fs_request(&program->graph, callee->unit, proof.facts);
}

static LLVMValueRef evaluate_call(struct fs_walk *walk, fs_id id, struct fs_memory memory) {
  struct fs_program *program = walk->body->program;
  const struct fs_node *call = &walk->body->nodes[id];
  struct fs_string_call string = fs_string_call(walk, call);
  if (string.use == FS_STRING_MEASURED)
    return LLVMConstInt(LLVMTypeOf(call->value), string.length, false);
  if (!call->want || walk->depth == FS_MOST_RESULT_DEPTH)
    return NULL;
  fs_id request = request_at(walk, id, memory);
  if (request == FS_NONE)
    return NULL;
  const struct fs_spec *spec = fs_spec(&program->graph, request);
  struct fs_body *callee = program->bodies.at[spec->unit];
  if (!spec->binding.count || !fs_is_only_copy(callee))
    return NULL;
  fs_id result = fs_map_get(&callee->results, request);
  if (result == FS_NONE) {
    fs_scratch(scratch);
    fs_map_put(&program->arena, &callee->results, request, 0); /* for a recursive call */
    struct fs_seeds seeds = fs_seeds_of(program, &scratch, spec);
    seeds.depth = walk->depth + 1;
    const struct fs_walk *below = fs_walk(callee, NULL, seeds, &scratch);
    result = below->result ? fs_constant_id(program, below->result) + 1 : 0;
    walk->steps += below->steps;
    fs_map_put(&program->arena, &callee->results, request, result);
  }
  return result ? program->constants.at[result - 1] : NULL;
}

/* ---- Memory ---- */

static void remember(const struct fs_walk *walk, struct fs_memory *memory, fs_id cell,
                     LLVMValueRef constant) {
  if (!constant)
    return;
  if (memory->values[cell] != constant) {
    memory->values = (LLVMValueRef *)fs_copy(walk->arena, (void *)memory->values,
                                             walk->body->cells.count * sizeof(LLVMValueRef));
    memory->values[cell] = constant;
  }
  memory->known |= bit(cell);
}

/* Learns the cells that a store or a copy fills with constants. */
static void learn(const struct fs_walk *walk, const struct fs_node *node,
                  struct fs_memory *memory) {
  const struct fs_body *body = walk->body;
  struct fs_llvm *llvm = body->program->llvm;
  bool store = node->opcode == LLVMStore;
  if (store ? !fs_is_plain_access(node)
            : !LLVMIsAMemIntrinsic(node->value) || !LLVMIsNull(LLVMGetOperand(node->value, 3)))
    return;
  LLVMValueRef source = definite(walk, fs_operand(walk, node, !store));
  LLVMValueRef length = store ? NULL : fs_operand(walk, node, 2);
  if (!source || (!store && !(length && LLVMIsAConstantInt(length))))
    return;
  int64_t bytes =
      store ? fs_bytes_of(body->program, LLVMTypeOf(source)) : LLVMConstIntGetSExtValue(length);
  struct fs_llvm_address address = fs_llvm_address(llvm, LLVMGetOperand(node->value, store));
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    int64_t offset = cell->offset - address.offset;
    if (cell->base != address.base || offset < 0 ||
        offset + fs_bytes_of(body->program, cell->type) > bytes)
      continue;
    LLVMValueRef filled = LLVMIsNull(source) ? LLVMConstNull(cell->type) : NULL;
    if (store)
      filled = fs_llvm_extract(llvm, source, offset, cell->type);
    else if (!LLVMIsAMemSetInst(node->value))
      filled = fs_load_constant(body->program, source, offset, cell->type);
    remember(walk, memory, id, definite(walk, filled));
  }
}

static void step_memory(struct fs_walk *walk, fs_id id, struct fs_memory *memory) {
  struct fs_body *body = walk->body;
  const struct fs_node *node = &body->nodes[id];
  if (node->writes && body->cells.count) {
    LLVMValueRef callee = fs_is_call(node) ? fs_operand(walk, node, fs_callee_operand(node)) : NULL;
    memory->known &= ~fs_kills(body, id, callee, memory->known & ~walk->fixed);
    learn(walk, node, memory);
  }
  /* Once a cell's base is computed again, it may point elsewhere, so the cell is forgotten. */
  fs_each_cell (cell, node->want ? memory->known : 0)
    if (body->cells.at[cell].base == node->value)
      memory->known &= ~bit(cell);
}

/* Forgets the cells on which the other state does not agree. */
static void meet(struct fs_memory *memory, struct fs_memory other) {
  memory->known &= other.known;
  fs_each_cell (cell, memory->values == other.values ? 0 : memory->known)
    if (memory->values[cell] != other.values[cell])
      memory->known &= ~bit(cell);
}

static struct fs_memory memory_on_entry(const struct fs_walk *walk, fs_id block) {
  if (block == walk->blocks.at[0])
    return walk->entry;
  struct fs_memory common = {0, walk->entry.values};
  bool first = true;
  fs_each (edge, walk->body->blocks[block].incoming) {
    if (!walk->live_edges[*edge])
      continue;
    struct fs_memory incoming = walk->exits[walk->body->edges.at[*edge].from];
    common = first ? incoming : common;
    first = false;
    meet(&common, incoming);
  }
  return common;
}

struct fs_memory fs_memory_before(struct fs_walk *walk, fs_id node) {
  fs_id block = walk->body->nodes[node].block;
  struct fs_memory memory = memory_on_entry(walk, block);
  for (fs_id id = fs_first_node(walk, block); id < node; id++)
    step_memory(walk, id, &memory);
  return memory;
}

/* ---- Sweeps ---- */

/* The only block that a terminator can go to, or null. */
static LLVMBasicBlockRef decide(const struct fs_walk *walk, const struct fs_node *node) {
  LLVMValueRef condition = fs_is_choice(node) ? fs_operand(walk, node, 0) : NULL;
  return condition && LLVMIsAConstantInt(condition) ? fs_llvm_successor_for(node->value, condition)
                                                    : NULL;
}

static bool open_edges(struct fs_walk *walk, fs_id id) {
  const struct fs_body *body = walk->body;
  LLVMBasicBlockRef only = decide(walk, fs_terminator(body, id));
  bool changed = false;
  fs_each_edge (edge, &body->blocks[id]) {
    fs_id to = body->edges.at[edge].to;
    if (walk->live_edges[edge] || (only && body->blocks[to].block != only))
      continue;
    walk->live_edges[edge] = true;
    walk->live_blocks[to] |= !walk->region || !fs_leaves_region(walk->region, edge);
    changed = true;
  }
  return changed;
}

static LLVMValueRef evaluate(struct fs_walk *walk, fs_id id, struct fs_memory memory) {
  const struct fs_node *node = &walk->body->nodes[id];
  if (walk->seeded[id])
    return walk->values[id];
  if (node->pure)
    return evaluate_pure(walk, node);
  if (node->opcode == LLVMPHI)
    return evaluate_phi(walk, node);
  if (node->opcode == LLVMLoad)
    return evaluate_load(walk, node, memory);
  return fs_is_call(node) ? evaluate_call(walk, id, memory) : NULL;
}

static bool sweep_block(struct fs_walk *walk, fs_id block) {
  struct fs_memory memory = memory_on_entry(walk, block), *exit = &walk->exits[block];
  bool first_visit = !exit->values, changed = false;
  fs_each_walked (id, walk, block) {
    if (first_visit) {
      walk->values[id] = evaluate(walk, id, memory);
    } else if (walk->values[id] && evaluate(walk, id, memory) != walk->values[id]) {
      walk->values[id] = NULL;
      changed = true;
    }
    step_memory(walk, id, &memory);
    walk->steps++;
  }
  if (!first_visit) {
    meet(&memory, *exit);
    changed |= memory.known != exit->known;
  }
  *exit = memory;
  return open_edges(walk, block) || changed;
}

/* Forgets every value and cell, so that the next sweep changes nothing and the walk ends. */
static void give_up(struct fs_walk *walk) {
  fs_each (block, walk->blocks) {
    fs_each_walked (id, walk, *block)
      walk->values[id] = NULL;
    walk->exits[*block] = (struct fs_memory){0, walk->entry.values};
  }
}

static void apply_seeds(struct fs_walk *walk, struct fs_seeds seeds) {
  const struct fs_body *body = walk->body;
  walk->entry.values = fs_new(walk->arena, LLVMValueRef, body->cells.count);
  fs_each (seed, seeds.list) {
    if (!seed->in_memory) {
      walk->values[fs_node_of(body, seed->base)] = seed->constant;
      walk->seeded[fs_node_of(body, seed->base)] = true;
    }
    for (fs_id id = 0; seed->in_memory && id < body->cells.count; id++) {
      const struct fs_cell *cell = &body->cells.at[id];
      if (cell->base != seed->base || cell->offset != seed->offset ||
          cell->type != LLVMTypeOf(seed->constant) || (seed->tag && seed->tag != cell->tag))
        continue;
      remember(walk, &walk->entry, id, seed->constant);
      walk->fixed |= seed->fixed ? bit(id) : 0;
    }
  }
  if (walk->region)
    fs_each (id, walk->region->derived)
      if (!walk->values[*id])
        walk->values[*id] = evaluate_pure(walk, &body->nodes[*id]);
}

/* Once the values are final, finds what each call requests and what the code returns. */
static void conclude(struct fs_walk *walk) {
  const struct fs_body *body = walk->body;
  bool returned = false;
  for (fs_id id = 0; id < body->node_count; id++)
    walk->requests[id] = FS_NONE;
  fs_each (block, walk->blocks) {
    if (!walk->live_blocks[*block])
      continue;
    struct fs_memory memory = memory_on_entry(walk, *block);
    for (fs_id id = fs_first_node(walk, *block); !walk->depth && id < body->blocks[*block].end;
         id++) {
      if (fs_is_call(&body->nodes[id]))
        walk->requests[id] = request_at(walk, id, memory);
      step_memory(walk, id, &memory);
    }
    const struct fs_node *last = fs_terminator(body, *block);
    if (last->opcode == LLVMRet && last->operand_count) {
      LLVMValueRef result = definite(walk, fs_operand(walk, last, 0));
      walk->result = !returned || result == walk->result ? result : NULL;
      returned = true;
    }
  }
}

struct fs_walk *fs_walk(struct fs_body *body, const struct fs_region *region, struct fs_seeds seeds,
                        struct fs_arena *arena) {
  struct fs_walk *walk = fs_new(arena, struct fs_walk, 1);
  *walk = (struct fs_walk){.body = body,
                           .region = region,
                           .arena = arena,
                           .depth = seeds.depth,
                           .facts = seeds.facts,
                           .reads_tables = seeds.reads_tables,
                           .seeded = fs_new(arena, bool, body->node_count),
                           .tested_address = seeds.tested_address,
                           .expected_loads = seeds.expected_loads,
                           .checked_late =
                               seeds.expected_loads ? fs_new(arena, bool, body->node_count) : NULL,
                           .values = fs_new(arena, LLVMValueRef, body->node_count),
                           .requests = fs_new(arena, fs_id, body->node_count),
                           .live_blocks = fs_new(arena, bool, body->block_count),
                           .live_edges = fs_new(arena, bool, body->edges.count),
                           .exits = fs_new(arena, struct fs_memory, body->block_count)};
  if (region)
    walk->blocks = region->blocks;
  for (fs_id block = 0; !region && block < body->block_count; block++)
    fs_push(arena, walk->blocks, block);

  apply_seeds(walk, seeds);
  walk->live_blocks[region ? region->blocks.at[0] : 0] = true;

  bool changed = true;
  for (int sweep = 0; changed; sweep++) {
    if (sweep == FS_MOST_WALK_SWEEPS)
      give_up(walk);
    changed = false;
    fs_each (block, walk->blocks)
      if (walk->live_blocks[*block])
        changed |= sweep_block(walk, *block);
  }
  conclude(walk);
  return walk;
}

static fs_id if_inside(const struct fs_walk *walk, fs_id header) {
  bool inside = header != FS_NONE &&
                (!walk->region || (walk->region->covers[header] && header != walk->blocks.at[0]));
  return inside ? header : FS_NONE;
}

fs_id fs_loop_in(const struct fs_walk *walk, fs_id block) {
  return if_inside(walk, walk->body->blocks[block].loop);
}

fs_id fs_outer_loop_in(const struct fs_walk *walk, fs_id header) {
  return if_inside(walk, walk->body->blocks[header].outer_loop);
}

void fs_walk_generically(struct fs_body *body) {
  body->generic = fs_walk(body, NULL, (struct fs_seeds){0}, body->arena);
  /* The original is not compiled again, so its indirect calls stay so. */
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    if (fs_direct_request(body, NULL, id) == FS_NONE || fs_has(body->function, "optnone"))
      body->generic->requests[id] = FS_NONE;
}
