#include "lto/core/value_sets.h"

#include "lto/core/tuning.h"

fs_id fs_sets_node(struct fs_sets *sets) {
  fs_push(&sets->arena, sets->nodes, {.last_reader = FS_NONE});
  return sets->nodes.count - 1;
}

fs_id fs_sets_field(struct fs_sets *sets) {
  fs_sets_node(sets);
  return fs_sets_node(sets) - 1;
}

fs_id fs_sets_object(struct fs_sets *sets, struct fs_object object) {
  fs_push(&sets->scratch, sets->objects, fs_copy(&sets->scratch, &object, sizeof object));
  return sets->objects.count - 1;
}

static void wake(struct fs_sets *sets, fs_id node) {
  if (!sets->nodes.at[node].queued)
    fs_push(&sets->scratch, sets->queue, node);
  sets->nodes.at[node].queued = true;
}

void fs_sets_flag(struct fs_sets *sets, fs_id node, unsigned flags) {
  if (node != FS_NONE && (flags & ~sets->nodes.at[node].flags)) {
    sets->nodes.at[node].flags |= flags;
    wake(sets, node);
  }
}

/* Whether the set is full, so that no rule can change it. */
static bool is_saturated(const struct fs_sets *sets, fs_id id) {
  return sets->nodes.at[id].items.count == FS_MOST_SET_ITEMS &&
         (sets->nodes.at[id].flags & FS_VARIES);
}

/* Grows the set's array, and keeps the old array for another set to reuse. */
static void widen(struct fs_sets *sets, fs_ids *items) {
  fs_ids old = *items;
  int size = old.capacity ? __builtin_ctz(old.capacity) + 1 : 1;
  items->capacity = 1U << size;
  items->at = sets->outgrown[size].count ? fs_pop(sets->outgrown[size])
                                         : fs_new(&sets->scratch, fs_id, items->capacity);
  for (uint32_t i = 0; i < old.count; i++)
    items->at[i] = old.at[i];
  if (old.capacity)
    fs_push(&sets->scratch, sets->outgrown[size - 1], old.at);
}

static void add_known(struct fs_sets *sets, fs_id id, fs_id item_id) {
  struct fs_sets_node *node = &sets->nodes.at[id];
  struct fs_item item = fs_sets_item(sets, item_id);
  if ((item.object == FS_NONE && (node->flags & FS_VARIES)) || fs_contains(node->items, item_id))
    return;
  /* The last places are kept for new values, and not for more origins of a known one. */
  if (node->items.count >= FS_MOST_SET_ITEMS - FS_MOST_HINT_VALUES)
    fs_each (held, node->items)
      if (fs_sets_item(sets, *held).number == item.number &&
          fs_sets_item(sets, *held).object == item.object &&
          fs_sets_item(sets, *held).bytes == item.bytes)
        return;
  if (node->items.count == FS_MOST_SET_ITEMS) {
    fs_sets_flag(sets, id, FS_VARIES);
    return;
  }
  /* A pointer that steps through a buffer would fill the set and say nothing. */
  if (item.object != FS_NONE && !sets->objects.at[item.object]->bytes &&
      !sets->objects.at[item.object]->function) {
    uint32_t offsets = 0;
    fs_each (held, node->items)
      offsets += fs_sets_item(sets, *held).object == item.object;
    if (offsets >= FS_MOST_SET_OFFSETS) {
      fs_sets_flag(sets, id, FS_STEPS);
      return;
    }
  }
  if (node->items.count == node->items.capacity)
    widen(sets, &node->items);
  node->items.at[node->items.count++] = item_id;
  wake(sets, id);
}

/* Two items with one hash would be confused, which a hint can afford. */
static fs_id id_of(struct fs_sets *sets, struct fs_item item) {
  uint64_t hash =
      fs_mix(fs_mix(fs_mix(fs_pair(item.bytes, item.steps)) + fs_pair(item.object, item.origin)) +
             (uint64_t)item.number);
  fs_id id = fs_map_get(&sets->item_ids, hash);
  if (id != FS_NONE)
    return id;
  fs_map_put(&sets->scratch, &sets->item_ids, hash, sets->items.count);
  fs_push(&sets->scratch, sets->items, item);
  return sets->items.count - 1;
}

void fs_sets_add(struct fs_sets *sets, fs_id node, struct fs_item item) {
  if (item.steps > FS_MOST_SET_STEPS)
    fs_sets_flag(sets, node, FS_VARIES);
  else if (node != FS_NONE && !is_saturated(sets, node) &&
           (item.object != FS_NONE || !(sets->nodes.at[node].flags & FS_VARIES)))
    add_known(sets, node, id_of(sets, item));
}

static bool reads_other(const struct fs_rule *rule) {
  return rule->other != FS_NONE && rule->operation != FS_LOAD && rule->operation != FS_STORE;
}

void fs_sets_rule(struct fs_sets *sets, struct fs_rule rule) {
  fs_id id = sets->rules.count;
  fs_push(&sets->scratch, sets->rules, fs_copy(&sets->scratch, &rule, sizeof rule));
  fs_push(&sets->scratch, sets->new_readers, {id, .is_rule = true});
}

/* Makes `to` receive the items of `from` that are `bytes` wide, or all of them if that is 0. */
static void connect(struct fs_sets *sets, fs_id to, fs_id from, int64_t bytes) {
  if (to != FS_NONE && from != FS_NONE && to != from && !is_saturated(sets, to))
    fs_push(&sets->scratch, sets->new_readers, {to, .bytes = (unsigned)bytes, .link = from});
}

void fs_sets_copy(struct fs_sets *sets, fs_id to, fs_id from) {
  connect(sets, to, from, 0);
}

fs_id fs_sets_cell(struct fs_sets *sets, fs_id id, int64_t offset) {
  struct fs_object *object = sets->objects.at[id];
  fs_id node = fs_map_get(&sets->cells, fs_pair(id, offset));
  if (node != FS_NONE || object->cells.count == FS_MOST_SET_CELLS)
    return node;
  node = fs_sets_node(sets);
  fs_map_put(&sets->scratch, &sets->cells, fs_pair(id, offset), node);
  fs_push(&sets->scratch, object->cells, {offset, node});
  fs_sets_flag(sets, node,
               (object->opaque ? FS_VARIES : 0) | (object->filled ? FS_MAY_BE_DATA : 0));
  /* Copies of the cell are made when the queue reaches this rule, so that no chain recurses. */
  if (object->copies.count)
    fs_sets_rule(sets, (struct fs_rule){FS_COPY_MEMORY, id, node, FS_NONE, .offset = offset});
  return node;
}

static void copy_cell(struct fs_sets *sets, struct fs_sets_copy copy, struct fs_sets_cell cell) {
  if (cell.offset >= copy.offset && cell.offset - copy.offset < copy.bytes)
    fs_sets_copy(sets, fs_sets_cell(sets, copy.to, cell.offset + copy.shift), cell.node);
}

static void copy_memory(struct fs_sets *sets, struct fs_item to, struct fs_item from,
                        int64_t bytes) {
  if (to.object == FS_NONE || from.object == FS_NONE)
    return;
  struct fs_object *source = sets->objects.at[from.object];
  struct fs_sets_copy copy = {from.number, bytes, to.number - from.number, to.object};
  if (source->copies.count == FS_MOST_SET_ITEMS || to.object == from.object)
    return;
  fs_push(&sets->scratch, source->copies, copy);
  for (uint32_t i = 0; i < source->cells.count; i++)
    copy_cell(sets, copy, source->cells.at[i]);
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

static bool has_origin(const struct fs_sets *sets, fs_id node, fs_id origin) {
  fs_each (item, sets->nodes.at[node].items)
    if (fs_sets_item(sets, *item).origin == origin)
      return true;
  return false;
}

static void add_address(struct fs_sets *sets, fs_id node, struct fs_item item) {
  int64_t size = sets->objects.at[item.object]->bytes;
  if (item.number >= 0 && item.number < (size ? size : INT32_MAX))
    fs_sets_add(sets, node, item);
}

static void index_address(struct fs_sets *sets, const struct fs_rule *rule, struct fs_item base,
                          struct fs_item index) {
  if (base.object == FS_NONE || index.object != FS_NONE || index.number != (int32_t)index.number ||
      (rule->operation == FS_INDEX && !sets->objects.at[base.object]->constant))
    return;
  base.number += rule->offset + index.number * rule->bytes;
  add_address(sets, rule->result, base);
}

static void combine(struct fs_sets *sets, const struct fs_rule *rule, struct fs_item a,
                    struct fs_item b) {
  if (rule->operation == FS_COPY_MEMORY) {
    copy_memory(sets, a, b, rule->bytes);
    return;
  }
  if (rule->operation == FS_INDEX || rule->operation == FS_END) {
    index_address(sets, rule, a, b);
    return;
  }
  if (rule->operation == FS_SUBTRACT && a.object == b.object) /* a length, from its two ends */
    a.object = b.object = FS_NONE;
  /* Where both operands were set together, they do not mix with the values set elsewhere. */
  bool apart = a.origin != b.origin && a.origin != FS_NONE && b.origin != FS_NONE &&
               (has_origin(sets, rule->other, a.origin) || has_origin(sets, rule->input, b.origin));
  if (a.object != FS_NONE || b.object != FS_NONE || apart)
    return;
  int64_t number = resize(compute(rule->operation, a.number, b.number), rule->bytes, true);
  fs_sets_add(sets, rule->result,
              (struct fs_item){number, FS_NONE, a.origin != FS_NONE ? a.origin : b.origin,
                               (uint32_t)rule->bytes, fs_max(a.steps, b.steps) + 1});
}

static void offset_address(struct fs_sets *sets, const struct fs_rule *rule, struct fs_item item) {
  int64_t size = sets->objects.at[item.object]->bytes, stride = rule->bytes, rows = 1;
  item.number += rule->offset;
  if (stride > 0 && size > item.number &&
      !(rule->operation == FS_FIRST_ROW && sets->objects.at[item.object]->constant)) {
    rows = (size - item.number + stride - 1) / stride;
    rows = rule->rows ? fs_min(rows, rule->rows) : rows;
  }
  /* In a long array the first element stands for all, unless their values are known to differ. */
  if (rows > FS_MOST_TABLE_ROWS) {
    rows = 1;
    fs_sets_flag(sets, rule->result, sets->objects.at[item.object]->constant ? FS_VARIES : 0);
  }
  for (; rows-- > 0; item.number += stride)
    add_address(sets, rule->result, item);
}

static void call(struct fs_sets *sets, const struct fs_rule *rule, const struct fs_object *callee) {
  if (callee->first_parameter == FS_NONE) {
    fs_sets_flag(sets, rule->result, FS_FROM_OUTSIDE);
  } else if (callee->parameter_count == rule->arguments.count) {
    for (uint32_t i = 0; i < callee->parameter_count; i++)
      fs_sets_copy(sets, callee->first_parameter + i, rule->arguments.at[i]);
    fs_sets_copy(sets, rule->result, callee->first_parameter + callee->parameter_count);
  }
}

static void fill(struct fs_sets *sets, struct fs_object *object) {
  if (object->filled || object->constant)
    return;
  object->filled = true;
  fs_each (cell, object->cells)
    fs_sets_flag(sets, cell->node, FS_MAY_BE_DATA);
}

static void use_address(struct fs_sets *sets, const struct fs_rule *rule, struct fs_item item) {
  struct fs_object *object = sets->objects.at[item.object];
  if (object->function != (rule->operation == FS_CALL))
    return;
  if (rule->operation == FS_CALL)
    call(sets, rule, object);
  else if (rule->operation == FS_FILL)
    fill(sets, object);
  else if (rule->operation == FS_OFFSET || rule->operation == FS_FIRST_ROW)
    offset_address(sets, rule, item);
  else if (rule->operation == FS_LOAD)
    connect(sets, rule->result, fs_sets_cell(sets, item.object, item.number + rule->offset),
            rule->bytes);
  else
    fs_sets_copy(sets, fs_sets_cell(sets, item.object, item.number + rule->offset), rule->result);
}

/* Applies a rule to one item of `node`, which is one of its inputs. */
static void pass_item(struct fs_sets *sets, const struct fs_rule *rule, fs_id node, fs_id id) {
  struct fs_item item = fs_sets_item(sets, id);
  if (reads_other(rule)) {
    bool first = node == rule->input;
    fs_id other = first ? rule->other : rule->input;
    for (uint32_t i = 0; i < sets->nodes.at[other].items_passed; i++) {
      struct fs_item partner = fs_sets_item(sets, sets->nodes.at[other].items.at[i]);
      combine(sets, rule, first ? item : partner, first ? partner : item);
    }
  } else if (rule->operation == FS_RESIZE || rule->operation == FS_ZERO_EXTEND) {
    uint64_t number =
        (uint64_t)resize((uint64_t)item.number, item.bytes, rule->operation == FS_RESIZE);
    item.number = resize(number, rule->bytes, true);
    item.bytes = (uint32_t)rule->bytes;
    fs_sets_add(sets, rule->result, item);
  } else if (item.object != FS_NONE) {
    use_address(sets, rule, item);
  }
}

static void flag_index(struct fs_sets *sets, const struct fs_rule *rule) {
  if (!(sets->nodes.at[rule->other].flags & ~FS_MAY_BE_DATA))
    return;
  if (rule->operation == FS_END)
    fs_sets_flag(sets, rule->result, FS_STEPS);
  else
    fs_sets_rule(sets, (struct fs_rule){FS_OFFSET, rule->result, rule->input, FS_NONE,
                                        .offset = rule->offset, .bytes = rule->bytes,
                                        .rows = rule->rows});
}

static void pass_flags(struct fs_sets *sets, const struct fs_rule *rule, unsigned flags) {
  if (rule->operation == FS_SUBTRACT && (flags & FS_STEPS))
    flags |= FS_VARIES;
  if (rule->operation == FS_LOAD && (flags & ~FS_MAY_BE_DATA)) /* from memory that is not known */
    fs_sets_flag(sets, rule->result, FS_MAY_BE_DATA);
  if (rule->operation == FS_LOAD || rule->operation == FS_STORE || rule->operation == FS_CALL)
    flags &= ~(unsigned)(FS_STEPS | FS_HIDDEN | FS_MAY_BE_DATA);
  if (!flags || rule->operation == FS_COPY_MEMORY || rule->operation == FS_FILL)
    return;
  if (rule->operation == FS_INDEX || rule->operation == FS_END)
    flag_index(sets, rule);
  else if (rule->operation == FS_STORE)
    fs_sets_copy(sets, rule->other == FS_NONE ? FS_NONE : rule->other + 1, rule->result);
  else if (rule->operation == FS_LOAD && rule->other != FS_NONE)
    connect(sets, rule->result, rule->other, rule->bytes);
  else
    fs_sets_flag(sets, rule->result, flags);
}

/* Passes a reader the node's flags, and its items from index `first` up to `items_passed`. */
static void tell(struct fs_sets *sets, struct fs_sets_reader reader, fs_id node, unsigned flags,
                 uint32_t first) {
  if (reader.is_rule)
    pass_flags(sets, sets->rules.at[reader.target], flags);
  else
    fs_sets_flag(sets, reader.target, flags);
  for (uint32_t i = first; i < sets->nodes.at[node].items_passed; i++) {
    fs_id item = sets->nodes.at[node].items.at[i];
    if (reader.is_rule)
      pass_item(sets, sets->rules.at[reader.target], node, item);
    else if (is_saturated(sets, reader.target))
      return;
    else if (!reader.bytes || reader.bytes == fs_sets_item(sets, item).bytes)
      add_known(sets, reader.target, item);
  }
}

static void subscribe(struct fs_sets *sets, struct fs_sets_reader reader, fs_id id) {
  struct fs_sets_node *node = &sets->nodes.at[id];
  if (is_saturated(sets, id) && !node->queued)
    return;
  reader.link = sets->readers.count;
  if (node->last_reader != FS_NONE) {
    reader.link = sets->readers.at[node->last_reader].link;
    sets->readers.at[node->last_reader].link = sets->readers.count;
  }
  node->last_reader = sets->readers.count;
  fs_push(&sets->scratch, sets->readers, reader);
}

static void start_reading(struct fs_sets *sets, struct fs_sets_reader reader, fs_id node) {
  tell(sets, reader, node, sets->nodes.at[node].flags, 0);
  if (reader.is_rule || !is_saturated(sets, reader.target))
    subscribe(sets, reader, node);
}

/* Catches a new rule up with what its inputs have passed on, and subscribes it to the rest. */
static void start_rule(struct fs_sets *sets, struct fs_sets_reader reader) {
  const struct fs_rule *rule = sets->rules.at[reader.target];
  if (rule->operation == FS_COPY_MEMORY && rule->other == FS_NONE) { /* a new cell */
    const struct fs_object *object = sets->objects.at[rule->result];
    fs_each (copy, object->copies)
      copy_cell(sets, *copy, (struct fs_sets_cell){rule->offset, rule->input});
    return;
  }
  if (rule->operation == FS_STORE)
    fs_sets_copy(sets, rule->other, rule->result);
  if (rule->operation == FS_LOAD && rule->other != FS_NONE)
    connect(sets, rule->result, rule->other + 1, rule->bytes);
  if (reads_other(rule)) {
    subscribe(sets, reader, rule->other);
    pass_flags(sets, rule, sets->nodes.at[rule->other].flags);
  }
  start_reading(sets, reader, rule->input);
}

static void pass_news(struct fs_sets *sets, fs_id id) {
  struct fs_sets_node node = sets->nodes.at[id];
  sets->nodes.at[id].queued = false;
  sets->nodes.at[id].flags_passed = node.flags;
  sets->nodes.at[id].items_passed = (uint8_t)node.items.count;
  for (fs_id reader = node.last_reader; reader != FS_NONE;) {
    reader = sets->readers.at[reader].link;
    tell(sets, sets->readers.at[reader], id, node.flags & ~node.flags_passed, node.items_passed);
    if (reader == node.last_reader)
      break;
  }
}

/* Keeps only the solved sets, which outlive the rules by far. Equal sets share one array. */
static void keep_only_answers(struct fs_sets *sets) {
  struct fs_sets answers = {.arena = sets->arena,
                            .nodes = {sets->nodes.at, sets->nodes.count, sets->nodes.capacity}};
  struct fs_table distinct = {0};
  fs_each (node, answers.nodes) {
    if (!node->items.count)
      continue;
    fs_id set =
        fs_intern(&answers.arena, &distinct, node->items.at, node->items.count * sizeof(fs_id));
    node->items.at = (fs_id *)distinct.keys.at[set].data;
    node->items.capacity = node->items.count;
  }
  fs_reserve(&answers.arena, answers.items, sets->items.count);
  fs_each (item, sets->items)
    fs_push(&answers.arena, answers.items, *item);
  fs_arena_free(&sets->scratch);
  fs_return_memory();
  *sets = answers;
}

void fs_sets_solve(struct fs_sets *sets) {
  fs_ids wave = {0};
  while (sets->new_readers.count || sets->queue.count) {
    while (sets->new_readers.count) {
      struct fs_sets_reader reader = fs_pop(sets->new_readers);
      if (reader.is_rule)
        start_rule(sets, reader);
      else
        start_reading(sets, reader, reader.link);
    }
    fs_ids spare = wave;
    wave = sets->queue;
    sets->queue = (fs_ids){spare.at, 0, spare.capacity};
    fs_each (node, wave)
      pass_news(sets, *node);
  }
  keep_only_answers(sets);
}
