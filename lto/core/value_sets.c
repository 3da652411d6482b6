#include "lto/core/value_sets.h"

#include "lto/core/tuning.h"

fs_id fs_flow_node(struct fs_flow *flow) {
  fs_push(&flow->arena, flow->nodes, {.last_reader = FS_NONE});
  return flow->nodes.count - 1;
}

fs_id fs_flow_field(struct fs_flow *flow) {
  fs_flow_node(flow);
  return fs_flow_node(flow) - 1;
}

fs_id fs_flow_object(struct fs_flow *flow, struct fs_object object) {
  fs_push(&flow->scratch, flow->objects, fs_copy(&flow->scratch, &object, sizeof object));
  return flow->objects.count - 1;
}

static void wake(struct fs_flow *flow, fs_id node) {
  if (!flow->nodes.at[node].queued)
    fs_push(&flow->scratch, flow->queue, node);
  flow->nodes.at[node].queued = true;
}

void fs_flow_doubt(struct fs_flow *flow, fs_id node, unsigned doubt) {
  if (node != FS_NONE && (doubt & ~flow->nodes.at[node].doubt)) {
    flow->nodes.at[node].doubt |= doubt;
    wake(flow, node);
  }
}

/* Whether nothing more can be learnt of it. */
static bool is_saturated(const struct fs_flow *flow, fs_id id) {
  return flow->nodes.at[id].items.count == FS_MOST_FLOW_ITEMS &&
         (flow->nodes.at[id].doubt & FS_VARIES);
}

/* As fs_push would, but another set gets the room that this one has outgrown. */
static void widen(struct fs_flow *flow, fs_ids *items) {
  fs_ids old = *items;
  int size = old.capacity ? __builtin_ctz(old.capacity) + 1 : 1;
  items->capacity = 1U << size;
  items->at = flow->outgrown[size].count ? fs_pop(flow->outgrown[size])
                                         : fs_new(&flow->scratch, fs_id, items->capacity);
  for (uint32_t i = 0; i < old.count; i++)
    items->at[i] = old.at[i];
  if (old.capacity)
    fs_push(&flow->scratch, flow->outgrown[size - 1], old.at);
}

static void add_known(struct fs_flow *flow, fs_id id, fs_id item_id) {
  struct fs_flow_node *node = &flow->nodes.at[id];
  struct fs_item item = fs_flow_item(flow, item_id);
  if ((item.object == FS_NONE && (node->doubt & FS_VARIES)) || fs_contains(node->items, item_id))
    return;
  /* One value from many places is still one value, so the last room is kept for new ones. */
  if (node->items.count >= FS_MOST_FLOW_ITEMS - FS_MOST_HINT_VALUES)
    fs_each (held, node->items)
      if (fs_flow_item(flow, *held).number == item.number &&
          fs_flow_item(flow, *held).object == item.object &&
          fs_flow_item(flow, *held).bytes == item.bytes)
        return;
  if (node->items.count == FS_MOST_FLOW_ITEMS) {
    fs_flow_doubt(flow, id, FS_VARIES);
    return;
  }
  /* A pointer that steps through a buffer would fill the set and say nothing. */
  if (item.object != FS_NONE && !flow->objects.at[item.object]->bytes &&
      !flow->objects.at[item.object]->function) {
    uint32_t offsets = 0;
    fs_each (held, node->items)
      offsets += fs_flow_item(flow, *held).object == item.object;
    if (offsets >= FS_MOST_FLOW_OFFSETS) {
      fs_flow_doubt(flow, id, FS_STEPS);
      return;
    }
  }
  if (node->items.count == node->items.capacity)
    widen(flow, &node->items);
  node->items.at[node->items.count++] = item_id;
  wake(flow, id);
}

/* Two items with one hash would be confused, which a hint can afford. */
static fs_id id_of(struct fs_flow *flow, struct fs_item item) {
  uint64_t hash =
      fs_mix(fs_mix(fs_mix(fs_pair(item.bytes, item.steps)) + fs_pair(item.object, item.origin)) +
             (uint64_t)item.number);
  fs_id id = fs_map_get(&flow->item_ids, hash);
  if (id != FS_NONE)
    return id;
  fs_map_put(&flow->scratch, &flow->item_ids, hash, flow->items.count);
  fs_push(&flow->scratch, flow->items, item);
  return flow->items.count - 1;
}

void fs_flow_add(struct fs_flow *flow, fs_id node, struct fs_item item) {
  if (item.steps > FS_MOST_FLOW_STEPS)
    fs_flow_doubt(flow, node, FS_VARIES);
  else if (node != FS_NONE && !is_saturated(flow, node) &&
           (item.object != FS_NONE || !(flow->nodes.at[node].doubt & FS_VARIES)))
    add_known(flow, node, id_of(flow, item));
}

static bool reads_other(const struct fs_rule *rule) {
  return rule->other != FS_NONE && rule->operation != FS_LOAD && rule->operation != FS_STORE;
}

void fs_flow_rule(struct fs_flow *flow, struct fs_rule rule) {
  fs_id id = flow->rules.count;
  fs_push(&flow->scratch, flow->rules, fs_copy(&flow->scratch, &rule, sizeof rule));
  fs_push(&flow->scratch, flow->new_readers, {id, .is_rule = true});
}

/* A copy of the items that are `bytes` wide, or of all for 0. */
static void connect(struct fs_flow *flow, fs_id to, fs_id from, int64_t bytes) {
  if (to != FS_NONE && from != FS_NONE && to != from && !is_saturated(flow, to))
    fs_push(&flow->scratch, flow->new_readers, {to, .bytes = (unsigned)bytes, .link = from});
}

void fs_flow_copy(struct fs_flow *flow, fs_id to, fs_id from) {
  connect(flow, to, from, 0);
}

fs_id fs_flow_cell(struct fs_flow *flow, fs_id id, int64_t offset) {
  struct fs_object *object = flow->objects.at[id];
  fs_id node = fs_map_get(&flow->cells, fs_pair(id, offset));
  if (node != FS_NONE || object->cells.count == FS_MOST_FLOW_CELLS)
    return node;
  node = fs_flow_node(flow);
  fs_map_put(&flow->scratch, &flow->cells, fs_pair(id, offset), node);
  fs_push(&flow->scratch, object->cells, {offset, node});
  if (object->opaque)
    fs_flow_doubt(flow, node, FS_VARIES);
  /* Copies of the cell are made when the queue reaches this rule, so that no chain recurses. */
  if (object->copies.count)
    fs_flow_rule(flow, (struct fs_rule){FS_COPY_MEMORY, id, node, FS_NONE, .offset = offset});
  return node;
}

static void copy_cell(struct fs_flow *flow, struct fs_flow_copy copy, struct fs_flow_cell cell) {
  if (cell.offset >= copy.offset && cell.offset - copy.offset < copy.bytes)
    fs_flow_copy(flow, fs_flow_cell(flow, copy.to, cell.offset + copy.shift), cell.node);
}

static void copy_memory(struct fs_flow *flow, struct fs_item to, struct fs_item from,
                        int64_t bytes) {
  if (to.object == FS_NONE || from.object == FS_NONE)
    return;
  struct fs_object *source = flow->objects.at[from.object];
  struct fs_flow_copy copy = {from.number, bytes, to.number - from.number, to.object};
  if (source->copies.count == FS_MOST_FLOW_ITEMS || to.object == from.object)
    return;
  fs_push(&flow->scratch, source->copies, copy);
  for (uint32_t i = 0; i < source->cells.count; i++)
    copy_cell(flow, copy, source->cells.at[i]);
}

static int64_t resize(uint64_t number, int64_t bytes, bool is_signed) {
  if (bytes >= 8)
    return (int64_t)number;
  uint64_t sign = (uint64_t)1 << (8 * bytes - 1);
  number &= 2 * sign - 1;
  return (int64_t)(is_signed ? (number ^ sign) - sign : number);
}

static uint64_t compute(enum fs_operation operation, int64_t a, int64_t b) {
  uint64_t x = (uint64_t)a, y = (uint64_t)b;
  switch (operation) {
  case FS_ADD:
    return x + y;
  case FS_SUBTRACT:
    return x - y;
  case FS_MULTIPLY:
    return x * y;
  case FS_DIVIDE:
    return b > 0 ? (uint64_t)(a / b) : 0;
  case FS_REMAINDER:
    return b > 0 ? (uint64_t)(a % b) : 0;
  case FS_AND:
    return x & y;
  case FS_OR:
    return x | y;
  case FS_XOR:
    return x ^ y;
  case FS_SHIFT_LEFT:
    return x << (y & 63);
  case FS_SHIFT_RIGHT:
    return x >> (y & 63);
  case FS_LEAST:
    return a < b ? x : y;
  default:
    return a > b ? x : y;
  }
}

static bool has_origin(const struct fs_flow *flow, fs_id node, fs_id origin) {
  fs_each (item, flow->nodes.at[node].items)
    if (fs_flow_item(flow, *item).origin == origin)
      return true;
  return false;
}

static void add_address(struct fs_flow *flow, fs_id node, struct fs_item item) {
  int64_t size = flow->objects.at[item.object]->bytes;
  if (item.number >= 0 && item.number < (size ? size : INT32_MAX))
    fs_flow_add(flow, node, item);
}

static void index_address(struct fs_flow *flow, const struct fs_rule *rule, struct fs_item base,
                          struct fs_item index) {
  if (base.object == FS_NONE || index.object != FS_NONE || index.number != (int32_t)index.number ||
      (rule->operation == FS_INDEX && !flow->objects.at[base.object]->constant))
    return;
  base.number += rule->offset + index.number * rule->bytes;
  add_address(flow, rule->result, base);
}

static void combine(struct fs_flow *flow, const struct fs_rule *rule, struct fs_item a,
                    struct fs_item b) {
  if (rule->operation == FS_COPY_MEMORY) {
    copy_memory(flow, a, b, rule->bytes);
    return;
  }
  if (rule->operation == FS_INDEX || rule->operation == FS_END) {
    index_address(flow, rule, a, b);
    return;
  }
  if (rule->operation == FS_SUBTRACT && a.object == b.object) /* a length, from its two ends */
    a.object = b.object = FS_NONE;
  /* Where both operands were set together, they do not mix with the values set elsewhere. */
  bool apart = a.origin != b.origin && a.origin != FS_NONE && b.origin != FS_NONE &&
               (has_origin(flow, rule->other, a.origin) || has_origin(flow, rule->input, b.origin));
  if (a.object != FS_NONE || b.object != FS_NONE || apart)
    return;
  int64_t number = resize(compute(rule->operation, a.number, b.number), rule->bytes, true);
  fs_flow_add(flow, rule->result,
              (struct fs_item){number, FS_NONE, a.origin != FS_NONE ? a.origin : b.origin,
                               (uint32_t)rule->bytes, fs_max(a.steps, b.steps) + 1});
}

static void offset_address(struct fs_flow *flow, const struct fs_rule *rule, struct fs_item item) {
  int64_t size = flow->objects.at[item.object]->bytes, stride = rule->bytes, rows = 1;
  item.number += rule->offset;
  if (stride > 0 && size > item.number &&
      !(rule->operation == FS_FIRST_ROW && flow->objects.at[item.object]->constant)) {
    rows = (size - item.number + stride - 1) / stride;
    rows = rule->rows ? fs_min(rows, rule->rows) : rows;
  }
  /* In a long array the first element stands for all, unless their values are known to differ. */
  if (rows > FS_MOST_TABLE_ROWS) {
    rows = 1;
    fs_flow_doubt(flow, rule->result, flow->objects.at[item.object]->constant ? FS_VARIES : 0);
  }
  for (; rows-- > 0; item.number += stride)
    add_address(flow, rule->result, item);
}

static void call(struct fs_flow *flow, const struct fs_rule *rule, const struct fs_object *callee) {
  if (callee->first_parameter == FS_NONE) {
    fs_flow_doubt(flow, rule->result, FS_FROM_OUTSIDE);
  } else if (callee->parameter_count == rule->arguments.count) {
    for (uint32_t i = 0; i < callee->parameter_count; i++)
      fs_flow_copy(flow, callee->first_parameter + i, rule->arguments.at[i]);
    fs_flow_copy(flow, rule->result, callee->first_parameter + callee->parameter_count);
  }
}

static void use_address(struct fs_flow *flow, const struct fs_rule *rule, struct fs_item item) {
  const struct fs_object *object = flow->objects.at[item.object];
  if (object->function != (rule->operation == FS_CALL))
    return;
  if (rule->operation == FS_CALL)
    call(flow, rule, object);
  else if (rule->operation == FS_OFFSET || rule->operation == FS_FIRST_ROW)
    offset_address(flow, rule, item);
  else if (rule->operation == FS_LOAD)
    connect(flow, rule->result, fs_flow_cell(flow, item.object, item.number + rule->offset),
            rule->bytes);
  else
    fs_flow_copy(flow, fs_flow_cell(flow, item.object, item.number + rule->offset), rule->result);
}

/* Applies a rule to one item of `node`, which is one of its inputs. */
static void pass_item(struct fs_flow *flow, const struct fs_rule *rule, fs_id node, fs_id id) {
  struct fs_item item = fs_flow_item(flow, id);
  if (reads_other(rule)) {
    bool first = node == rule->input;
    fs_id other = first ? rule->other : rule->input;
    for (uint32_t i = 0; i < flow->nodes.at[other].items_passed; i++) {
      struct fs_item partner = fs_flow_item(flow, flow->nodes.at[other].items.at[i]);
      combine(flow, rule, first ? item : partner, first ? partner : item);
    }
  } else if (rule->operation == FS_RESIZE || rule->operation == FS_ZERO_EXTEND) {
    uint64_t number =
        (uint64_t)resize((uint64_t)item.number, item.bytes, rule->operation == FS_RESIZE);
    item.number = resize(number, rule->bytes, true);
    item.bytes = (uint32_t)rule->bytes;
    fs_flow_add(flow, rule->result, item);
  } else if (item.object != FS_NONE) {
    use_address(flow, rule, item);
  }
}

static void doubt_index(struct fs_flow *flow, const struct fs_rule *rule) {
  if (!flow->nodes.at[rule->other].doubt)
    return;
  if (rule->operation == FS_END)
    fs_flow_doubt(flow, rule->result, FS_STEPS);
  else
    fs_flow_rule(flow, (struct fs_rule){FS_OFFSET, rule->result, rule->input, FS_NONE,
                                        .offset = rule->offset, .bytes = rule->bytes,
                                        .rows = rule->rows});
}

static void pass_doubt(struct fs_flow *flow, const struct fs_rule *rule, unsigned doubt) {
  if (rule->operation == FS_SUBTRACT && (doubt & FS_STEPS))
    doubt |= FS_VARIES;
  if (rule->operation == FS_LOAD || rule->operation == FS_STORE || rule->operation == FS_CALL)
    doubt &= ~(unsigned)FS_STEPS;
  if (!doubt || rule->operation == FS_COPY_MEMORY)
    return;
  if (rule->operation == FS_INDEX || rule->operation == FS_END)
    doubt_index(flow, rule);
  else if (rule->operation == FS_STORE)
    fs_flow_copy(flow, rule->other == FS_NONE ? FS_NONE : rule->other + 1, rule->result);
  else if (rule->operation == FS_LOAD && rule->other != FS_NONE)
    connect(flow, rule->result, rule->other, rule->bytes);
  else
    fs_flow_doubt(flow, rule->result, doubt);
}

/* Tells a reader of a node's doubt, and of its items from the `first` to the last one passed. */
static void tell(struct fs_flow *flow, struct fs_flow_reader reader, fs_id node, unsigned doubt,
                 uint32_t first) {
  if (reader.is_rule)
    pass_doubt(flow, flow->rules.at[reader.target], doubt);
  else
    fs_flow_doubt(flow, reader.target, doubt);
  for (uint32_t i = first; i < flow->nodes.at[node].items_passed; i++) {
    fs_id item = flow->nodes.at[node].items.at[i];
    if (reader.is_rule)
      pass_item(flow, flow->rules.at[reader.target], node, item);
    else if (is_saturated(flow, reader.target))
      return;
    else if (!reader.bytes || reader.bytes == fs_flow_item(flow, item).bytes)
      add_known(flow, reader.target, item);
  }
}

static void subscribe(struct fs_flow *flow, struct fs_flow_reader reader, fs_id id) {
  struct fs_flow_node *node = &flow->nodes.at[id];
  if (is_saturated(flow, id) && !node->queued)
    return;
  reader.link = flow->readers.count;
  if (node->last_reader != FS_NONE) {
    reader.link = flow->readers.at[node->last_reader].link;
    flow->readers.at[node->last_reader].link = flow->readers.count;
  }
  node->last_reader = flow->readers.count;
  fs_push(&flow->scratch, flow->readers, reader);
}

static void start_reading(struct fs_flow *flow, struct fs_flow_reader reader, fs_id node) {
  tell(flow, reader, node, flow->nodes.at[node].doubt, 0);
  if (reader.is_rule || !is_saturated(flow, reader.target))
    subscribe(flow, reader, node);
}

/* Catches a new rule up with what its inputs have passed on, and subscribes it to the rest. */
static void start_rule(struct fs_flow *flow, struct fs_flow_reader reader) {
  const struct fs_rule *rule = flow->rules.at[reader.target];
  if (rule->operation == FS_COPY_MEMORY && rule->other == FS_NONE) { /* a new cell */
    const struct fs_object *object = flow->objects.at[rule->result];
    fs_each (copy, object->copies)
      copy_cell(flow, *copy, (struct fs_flow_cell){rule->offset, rule->input});
    return;
  }
  if (rule->operation == FS_STORE)
    fs_flow_copy(flow, rule->other, rule->result);
  if (rule->operation == FS_LOAD && rule->other != FS_NONE)
    connect(flow, rule->result, rule->other + 1, rule->bytes);
  if (reads_other(rule)) {
    subscribe(flow, reader, rule->other);
    pass_doubt(flow, rule, flow->nodes.at[rule->other].doubt);
  }
  start_reading(flow, reader, rule->input);
}

static void pass_news(struct fs_flow *flow, fs_id id) {
  struct fs_flow_node node = flow->nodes.at[id];
  flow->nodes.at[id].queued = false;
  flow->nodes.at[id].doubt_passed = node.doubt;
  flow->nodes.at[id].items_passed = (uint8_t)node.items.count;
  for (fs_id reader = node.last_reader; reader != FS_NONE;) {
    reader = flow->readers.at[reader].link;
    tell(flow, flow->readers.at[reader], id, node.doubt & ~node.doubt_passed, node.items_passed);
    if (reader == node.last_reader)
      break;
  }
}

/* The sets outlive the rules by far, and most of them equal some other. */
static void keep_only_answers(struct fs_flow *flow) {
  struct fs_flow answers = {.arena = flow->arena,
                            .nodes = {flow->nodes.at, flow->nodes.count, flow->nodes.capacity}};
  struct fs_table sets = {0};
  fs_each (node, answers.nodes) {
    if (!node->items.count)
      continue;
    fs_id set = fs_intern(&answers.arena, &sets, node->items.at, node->items.count * sizeof(fs_id));
    node->items.at = (fs_id *)sets.keys.at[set].data;
    node->items.capacity = node->items.count;
  }
  fs_reserve(&answers.arena, answers.items, flow->items.count);
  fs_each (item, flow->items)
    fs_push(&answers.arena, answers.items, *item);
  fs_arena_free(&flow->scratch);
  fs_return_memory();
  *flow = answers;
}

void fs_flow_solve(struct fs_flow *flow) {
  fs_ids wave = {0};
  while (flow->new_readers.count || flow->queue.count) {
    while (flow->new_readers.count) {
      struct fs_flow_reader reader = fs_pop(flow->new_readers);
      if (reader.is_rule)
        start_rule(flow, reader);
      else
        start_reading(flow, reader, reader.link);
    }
    fs_ids spare = wave;
    wave = flow->queue;
    flow->queue = (fs_ids){spare.at, 0, spare.capacity};
    fs_each (node, wave)
      pass_news(flow, *node);
  }
  keep_only_answers(flow);
}
