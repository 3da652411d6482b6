#include "lto/profile/use.h"

#include "lto/ir/facts.h"
#include "lto/legal/legal.h"

#include <math.h>

struct row {
  double share;
  LLVMValueRef values[FS_PROBE_WIDTH]; /* null for "other" */
};

struct reading {
  fs_id block;
  double visits; /* 0 if unknown */
  uint32_t width;
  uint64_t keys[FS_PROBE_WIDTH];
  LLVMTypeRef types[FS_PROBE_WIDTH];
  fs_vec(struct row) rows;
};

struct fs_readings {
  struct fs_slot_keys keys;
  fs_vec(struct reading) all;
  fs_ids requests; /* that the program's calls make of the body */
};

/* ---- Reading ---- */

/* Drops a column of many values that hardly recur, such as the sizes of a growing table. */
static void drop_passing_values(struct reading *reading, uint32_t column) {
  uint32_t distinct = 0;
  fs_each (row, reading->rows) {
    const struct row *first = reading->rows.at;
    while (first->values[column] != row->values[column])
      first++;
    distinct += first == row;
  }
  if (distinct > FS_FEW_MEASURED_VALUES && reading->visits < distinct * FS_LEAST_RECURRENCE)
    fs_each (row, reading->rows)
      row->values[column] = NULL;
}

static double share_of(const struct reading *reading, uint32_t column, LLVMValueRef value) {
  double share = 0;
  fs_each (row, reading->rows)
    share += row->values[column] == value ? row->share : 0;
  return share;
}

/* Drops a number that was seen once and looks like no setting. It is likely one input's size. */
static void drop_lone_values(struct reading *reading, uint32_t column) {
  fs_each (row, reading->rows) {
    LLVMValueRef value = row->values[column];

    if (value && LLVMIsAConstantInt(value) && reading->visits > 1 &&
        lround(share_of(reading, column, value) * reading->visits) <= 1 &&
        !fs_looks_like_setting(LLVMConstIntGetSExtValue(value)))
      row->values[column] = NULL;
  }
}

static void read_probe(const struct fs_counts *counts, const struct fs_body *body,
                       const struct fs_probe_record *probe, struct fs_readings *readings) {
  struct fs_program *program = body->program;
  if (!probe->total || probe->key >= body->node_count)
    return;
  struct reading reading = {.block = body->nodes[probe->key].block,
                            .visits = (double)probe->total,
                            .width = (uint32_t)probe->width};
  for (uint32_t i = 0; i < reading.width; i++) {
    reading.keys[i] = probe->columns[i].key;
    reading.types[i] = fs_column_type(program->context, &probe->columns[i]);
  }
  /* The samples that the table lost are taken to be like those that it kept, if it kept enough. */
  double kept = 0;
  for (size_t tuple = 0; tuple < probe->tuple_count; tuple++)
    kept += (double)probe->tuples[tuple].count;
  kept = fs_max(kept, FS_KEPT_SAMPLE_SHARE * reading.visits);
  for (size_t tuple = 0; tuple < probe->tuple_count; tuple++) {
    struct row row = {.share = (double)probe->tuples[tuple].count / kept};
    for (uint32_t i = 0; i < reading.width; i++) {
      LLVMValueRef constant =
          fs_match_constant(counts->matcher, &probe->tuples[tuple].values[i], reading.types[i]);
      row.values[i] = fs_may_bind(program, constant) ? constant : NULL;
    }
    fs_push(&program->arena, reading.rows, row);
  }
  for (uint32_t i = 0; i < reading.width; i++)
    if (LLVMGetTypeKind(reading.types[i]) != LLVMPointerTypeKind) {
      drop_passing_values(&reading, i);
      drop_lone_values(&reading, i);
    }
  fs_push(&program->arena, readings->all, reading);
}

/* The function that a block's last branch tests `callee` for, if `next` is where the test fails. */
static LLVMValueRef promoted_target(const struct fs_body *body, fs_id block, fs_id next,
                                    fs_id callee) {
  const struct fs_node *branch = fs_terminator(body, block);
  if (branch->opcode != LLVMBr || branch->operands[0] == FS_NONE)
    return NULL;
  const struct fs_node *test = &body->nodes[branch->operands[0]];
  bool promoted = test->opcode == LLVMICmp && LLVMGetICmpPredicate(test->value) == LLVMIntEQ &&
                  test->operands[0] == callee &&
                  LLVMGetSuccessor(branch->value, 1) == body->blocks[next].block;
  return promoted ? LLVMIsAFunction(LLVMGetOperand(test->value, 1)) : NULL;
}

static void add_target(struct fs_program *program, struct reading *reading, LLVMValueRef target,
                       double share) {
  fs_push(&program->arena, reading->rows, {share, {fs_may_bind(program, target) ? target : NULL}});
}

/* LLVM has turned the hottest targets into tests before the call, and left the rest on it. */
static void read_call(const struct fs_body *body, const struct fs_node *call,
                      struct fs_call_targets *names, struct fs_readings *readings) {
  struct fs_program *program = body->program;
  fs_id callee = call->operands[fs_callee_operand(call)];
  struct reading reading = {
      .block = call->block, .width = 1, .types = {LLVMTypeOf(body->nodes[callee].value)}};
  struct fs_call_target targets[FS_MOST_CALL_TARGETS];
  unsigned count = fs_call_targets_of(names, call->value, targets, FS_MOST_CALL_TARGETS);
  for (unsigned i = 0; i < count; i++)
    add_target(program, &reading, targets[i].function, targets[i].share);
  while (body->blocks[reading.block].incoming.count == 1) {
    fs_id above = body->blocks[reading.block].dominator;
    LLVMValueRef target = promoted_target(body, above, reading.block, callee);
    if (!target)
      break;
    double share = fs_llvm_probability(program->llvm, body->blocks[above].block, 0);
    fs_each (row, reading.rows)
      row->share *= 1 - share;
    add_target(program, &reading, target, share);
    reading.block = above;
  }
  if (!reading.rows.count)
    return;
  if (!readings->keys.body)
    readings->keys = fs_slot_keys(body, &program->arena);
  reading.keys[0] = fs_slot_key(&readings->keys, callee);
  fs_push(&program->arena, readings->all, reading);
}

static void read_body(const struct fs_counts *counts, const struct fs_body *body,
                      struct fs_call_targets *names, struct fs_readings *readings) {
  const struct fs_match *match = fs_match_of(counts, body);
  double entries;
  if (!fs_counted_entries(counts, body, &entries) || entries <= 0)
    return;
  if (match) {
    readings->keys = fs_slot_keys(body, &body->program->arena);
    for (size_t i = 0; i < match->record->probe_count; i++)
      read_probe(counts, body, &match->record->probes[i], readings);
    return;
  }
  for (const struct fs_node *node = body->nodes; node < body->nodes + body->node_count; node++)
    if (fs_is_real_call(node) && node->operands[fs_callee_operand(node)] != FS_NONE)
      read_call(body, node, names, readings);
}

/* ---- Steady values ---- */

static bool is_steady(const struct reading *reading, uint32_t column) {
  fs_each (row, reading->rows)
    if (row->values[column] && share_of(reading, column, row->values[column]) >= FS_STEADY_SHARE)
      return true;
  return false;
}

static void mark_steady(struct fs_observed *observed, const struct fs_trace *trace,
                        const struct fs_body *body) {
  const struct fs_readings *readings = &observed->readings[body->unit];
  struct fs_program *program = body->program;
  fs_scratch(scratch);
  struct fs_map keys = {0};
  fs_each (reading, readings->all)
    for (uint32_t i = 0; i < reading->width; i++)
      if (is_steady(reading, i))
        fs_set_add(&scratch, &keys, reading->keys[i]);
  for (fs_id id = 0; keys.count && id < body->node_count + body->cells.count; id++) {
    fs_id slot = id < body->node_count ? id : fs_cell_slot(id - body->node_count, false);
    const struct fs_cell *cell = fs_slot_cell(body, slot);
    if (fs_map_has(&keys, fs_slot_key(&readings->keys, slot)))
      fs_set_add(&program->arena, &observed->steady,
                 cell ? cell->set : fs_set_of(trace, body, slot));
  }
}

struct fs_observed fs_observe_values(const struct fs_counts *counts, const struct fs_trace *trace,
                                     struct fs_program *program) {
  struct fs_observed observed = {
      counts, .readings = fs_new(&program->arena, struct fs_readings, program->bodies.count)};
  struct fs_call_targets *names = fs_call_targets_open(program->module);
  fs_each (body, program->bodies) {
    read_body(counts, *body, names, &observed.readings[(*body)->unit]);
    mark_steady(&observed, trace, *body);
  }
  fs_call_targets_close(names);
  return observed;
}

/* ---- Tuples ---- */

void fs_observe_requests(struct fs_observed *observed, struct fs_program *program) {
  fs_each (spec, program->graph.specs)
    if ((*spec)->heat > 0)
      fs_push(&program->arena, observed->readings[(*spec)->unit].requests, (*spec)->id);
}

static fs_id column_of(const struct fs_observed *observed, const struct fs_body *body,
                       const struct reading *reading, fs_id slot) {
  LLVMTypeRef type = fs_slot_type(body, slot);
  uint64_t key = fs_slot_key(&observed->readings[body->unit].keys, slot);
  for (fs_id i = 0; i < reading->width; i++)
    if (reading->keys[i] == key && reading->types[i] == type)
      return i;
  return FS_NONE;
}

/* The share of the samples that agree with the binding, and hold `value` unless that is null. */
static double share_with(const struct fs_observed *observed, const struct fs_body *body,
                         const struct reading *reading, fs_binding binding, fs_id column,
                         LLVMValueRef value) {
  double share = 0;
  fs_each (row, reading->rows) {
    bool agrees = !value || row->values[column] == value;
    fs_each (fact, binding) {
      fs_id bound = column_of(observed, body, reading, fact->slot);
      agrees &= bound == FS_NONE || row->values[bound] == body->program->constants.at[fact->value];
    }
    share += agrees ? row->share : 0;
  }
  return share;
}

LLVMValueRef fs_usual_value(const struct fs_observed *observed, const struct fs_body *body,
                            fs_binding binding, fs_id slot) {
  static const double usual_share = 0.85;
  fs_each (reading, observed->readings[body->unit].all) {
    fs_id column = column_of(observed, body, reading, slot);
    if (column == FS_NONE)
      continue;
    double all = share_with(observed, body, reading, binding, column, NULL);
    fs_each (row, reading->rows)
      if (row->values[column] && share_with(observed, body, reading, binding, column,
                                            row->values[column]) > usual_share * all)
        return row->values[column];
  }
  return NULL;
}

static bool is_measured(const struct fs_observed *observed, const struct fs_region *region,
                        fs_id slot) {
  fs_each (reading, observed->readings[region->body->unit].all)
    if (column_of(observed, region->body, reading, slot) != FS_NONE)
      return true;
  return false;
}

/* Whether the calls that enter the function know the slot's value nearly every time. */
static bool is_told(const struct fs_observed *observed, const struct fs_body *body, fs_id slot) {
  const struct fs_graph *graph = &body->program->graph;
  const struct fs_readings *readings = &observed->readings[body->unit];
  uint64_t key = fs_slot_key(&readings->keys, slot);
  double heat = 0;
  fs_each (id, readings->requests) {
    const struct fs_spec *request = fs_spec(graph, *id);
    bool tells = false;
    fs_each (fact, request->binding)
      tells |= fs_slot_key(&readings->keys, fact->slot) == key;
    heat += tells ? request->heat : 0;
  }
  return heat >= FS_TOLD_SHARE * fs_body_unit(body)->heat;
}

/* The reading's visits for each entry of the region. */
static double coverage_of(const struct fs_observed *observed, const struct fs_region *region,
                          const struct reading *reading) {
  double entries = fs_counted_visits(observed->counts, region->body, region->blocks.at[0]);
  return entries > 0 && reading->visits > 0 ? reading->visits / entries : 1;
}

/* A reading speaks best for a region if it is on the same path, and runs as often. Its
 * columns count most: slots from different readings must be taken as unrelated. */
static double fitness_of(const struct fs_observed *observed, const struct fs_region *region,
                         const struct reading *reading, fs_ids slots) {
  const struct fs_body *body = region->body;
  fs_id start = region->blocks.at[0];
  double columns = 0, coverage = coverage_of(observed, region, reading);
  fs_each (slot, slots)
    columns += column_of(observed, body, reading, *slot) != FS_NONE;
  int dominance =
      1 + fs_dominates(body, start, reading->block) + fs_dominates(body, reading->block, start);
  return columns * columns * dominance * fs_min(coverage, 1 / coverage);
}

/* Moves the slots that the reading has out of `slots`. What it did not see is one empty tuple. */
static fs_tuples project(const struct fs_observed *observed, const struct fs_region *region,
                         const struct reading *reading, fs_ids *slots, struct fs_arena *arena) {
  uint32_t count = reading->rows.count;
  fs_tuples tuples = {fs_new(arena, struct fs_tuple, count + 1), count + 1, count + 1};
  double unseen = 1;
  for (uint32_t i = 0; i < count; i++) {
    tuples.at[i].likelihood =
        reading->rows.at[i].share * fs_min(coverage_of(observed, region, reading), 1);
    unseen -= tuples.at[i].likelihood;
  }
  tuples.at[count].likelihood = fs_max(unseen, 0);
  uint32_t kept = 0;
  fs_each (slot, *slots) {
    fs_id column = column_of(observed, region->body, reading, *slot);
    if (column == FS_NONE)
      slots->at[kept++] = *slot;
    for (uint32_t i = 0; column != FS_NONE && i < count; i++) {
      LLVMValueRef constant = reading->rows.at[i].values[column];
      if (constant &&
          !(fs_kind_of(region->body->program, *slot)->likelihood && LLVMIsNull(constant)))
        fs_push(arena, tuples.at[i].binding,
                {*slot, fs_constant_id(region->body->program, constant)});
    }
  }
  slots->count = kept;
  return tuples;
}

/* Each of `tuples` with each measured tuple of the slots. */
static fs_tuples add_measured(const struct fs_observed *observed, const struct fs_region *region,
                              fs_tuples tuples, fs_ids slots, struct fs_arena *arena) {
  const struct fs_readings *readings = &observed->readings[region->body->unit];
  double unguessed = 1;
  fs_each (tuple, tuples)
    unguessed -= tuple->likelihood;
  fs_push(arena, tuples, {.likelihood = fs_max(unguessed, 0)});
  for (bool varied = false; slots.count;) {
    const struct reading *best = readings->all.at;
    fs_each (reading, readings->all)
      best =
          fitness_of(observed, region, reading, slots) > fitness_of(observed, region, best, slots)
              ? reading
              : best;
    /* Two probes do not show which of their values go together, so only one of them may vary. */
    fs_tuples own = project(observed, region, best, &slots, arena);
    fs_rank_tuples(&own);
    bool varies =
        own.count > 1 && own.at[1].binding.count && own.at[1].likelihood > FS_STEADY_SHARE;
    if (!varied || !varies)
      tuples = fs_multiply_tuples(arena, tuples, own);
    varied |= varies;
  }
  return tuples;
}

fs_tuples fs_observe_tuples(const struct fs_observed *observed, struct fs_hinter *hinter,
                            const struct fs_region *region, fs_ids slots, fs_guess *guess,
                            struct fs_arena *arena) {
  fs_ids measured = {0}, others = {0};
  bool told = true;
  fs_each (slot, slots) {
    bool proved = fs_bound_to(region->body->program, region->proved, *slot);
    if (!proved && is_measured(observed, region, *slot))
      fs_push(arena, measured, *slot);
    else
      fs_push(arena, others, *slot);
    told = told && (proved || (is_measured(observed, region, *slot) &&
                               is_told(observed, region->body, *slot)));
  }
  fs_tuples tuples = guess(hinter, region, others, arena), frequent = {0};
  if (!measured.count || told) /* a plain clone needs no test */
    return tuples;

  tuples = add_measured(observed, region, tuples, measured, arena);
  /* The unseen tuples do not lower the measured ones' shares. Entries taken from those would seem
   * to reach the guards further in, and buy clones there. */
  fs_tuples unseen = guess(hinter, region, slots, arena),
            broader = fs_broader_tuples(region->body->program, tuples, unseen, arena);
  fs_each (tuple, broader)
    fs_push(arena, tuples, *tuple);
  fs_each (tuple, unseen)
    fs_push(arena, tuples, {tuple->binding, tuple->likelihood * FS_UNSEEN_SHARE});
  fs_rank_tuples(&tuples);
  fs_each (tuple, tuples)
    if (tuple->binding.count && tuple->likelihood >= FS_LEAST_TUPLE_SHARE)
      fs_push(arena, frequent, *tuple);
  return frequent;
}
