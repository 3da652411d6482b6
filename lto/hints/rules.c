#include "lto/hints/rules.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/hints/allocators.h"

struct tracer {
  struct fs_program *program;
  struct fs_trace *trace;
  struct fs_sets *sets;
  struct fs_map objects; /* global -> object */
  struct fs_map fields;  /* alias tag -> its pair of sets */
  struct fs_table origins;
  fs_ids unread;    /* objects whose initializers have yet to be entered */
  fs_id *headings;  /* by unit: the first of its sets for parameters and result */
  bool *allocators; /* by unit */
  struct fs_body *body;
};

/* The id of an origin. Constants with the same key and detail count as set together. */
static fs_id origin(struct tracer *tracer, LLVMValueRef place, const void *key, int64_t detail) {
  int64_t words[] = {(int64_t)(uintptr_t)key, detail};
  fs_id id = fs_intern(&tracer->sets->scratch, &tracer->origins, words, sizeof words);
  if (id == tracer->trace->origins.count)
    fs_push(&tracer->program->arena, tracer->trace->origins, place);
  return id;
}

static fs_id add_object(struct tracer *tracer, LLVMValueRef global, struct fs_object object) {
  fs_push(&tracer->program->arena, tracer->trace->objects, global);
  return fs_sets_object(tracer->sets, object);
}

static fs_id object_of(struct tracer *tracer, LLVMValueRef global) {
  fs_id id = fs_map_get(&tracer->objects, (uintptr_t)global);
  if (id != FS_NONE)
    return id;
  const struct fs_body *body = fs_body_of(tracer->program, global);
  struct fs_object object = {.function = LLVMIsAFunction(global),
                             .first_parameter = body ? tracer->headings[body->unit] : FS_NONE,
                             .parameter_count = body ? body->parameter_count : 0};
  if (!object.function) {
    object.constant = LLVMIsGlobalConstant(global);
    object.bytes = fs_bytes_of(tracer->program, LLVMGlobalGetValueType(global));
    object.filled = !object.constant && !fs_is_local(global) && !tracer->program->link->rest;
    object.opaque = !LLVMGetInitializer(global) ||
                    (LLVMIsGlobalConstant(global) && object.bytes > FS_MOST_TABLE_BYTES);
  }
  id = add_object(tracer, global, object);
  fs_map_put(&tracer->sets->scratch, &tracer->objects, (uintptr_t)global, id);
  if (!object.function && !object.opaque && object.bytes <= FS_MOST_TABLE_BYTES)
    fs_push(&tracer->sets->scratch, tracer->unread, id);
  return id;
}

static uint32_t width_of(const struct tracer *tracer, LLVMValueRef value) {
  return (uint32_t)fs_bytes_of(tracer->program, LLVMTypeOf(value));
}

static void add_literal(struct tracer *tracer, fs_id set, LLVMValueRef constant, fs_id from) {
  struct fs_item item = {0, FS_NONE, from, width_of(tracer, constant), 0};
  if (LLVMIsUndef(constant) || !fs_is_scalar(LLVMTypeOf(constant)))
    return;
  if (LLVMIsAConstantFP(constant))
    constant =
        LLVMConstBitCast(constant, LLVMIntTypeInContext(tracer->program->context, 8 * item.bytes));
  if (LLVMIsAConstantInt(constant)) {
    item.number = LLVMGetIntTypeWidth(LLVMTypeOf(constant)) == 1
                      ? !LLVMIsNull(constant)
                      : LLVMConstIntGetSExtValue(constant);
  } else if (!LLVMIsNull(constant)) {
    struct fs_llvm_address address = fs_llvm_address(tracer->program->llvm, constant);
    if (!LLVMIsAFunction(address.base) && !LLVMIsAGlobalVariable(address.base)) {
      fs_sets_flag(tracer->sets, set, FS_FROM_OUTSIDE);
      return;
    }
    item.object = object_of(tracer, address.base);
    item.number = address.offset;
    if (LLVMIsAGlobalVariable(address.base) && !LLVMIsGlobalConstant(address.base))
      item.origin = FS_NONE;
  }
  fs_sets_add(tracer->sets, set, item);
}

/* An ifunc, such as a `target_clones` function, stands for whatever its resolver returns. */
static const struct fs_body *resolver_of(const struct fs_program *program, LLVMValueRef value) {
  if (LLVMIsAGlobalAlias(value))
    value = LLVMAliasGetAliasee(value);
  return LLVMIsAGlobalIFunc(value) ? fs_body_of(program, LLVMGetGlobalIFuncResolver(value)) : NULL;
}

static fs_id set_for(struct tracer *tracer, LLVMValueRef value, fs_id from) {
  fs_id node = fs_node_of(tracer->body, value);
  if (node != FS_NONE && !LLVMValueIsBasicBlock(value))
    return fs_set_of(tracer->trace, tracer->body, node);
  const struct fs_body *resolver = resolver_of(tracer->program, value);
  if (resolver)
    return tracer->headings[resolver->unit] + resolver->parameter_count;
  fs_id set = fs_sets_node(tracer->sets);
  if (LLVMIsAConstant(value))
    add_literal(tracer, set, value, from);
  return set;
}

/* `row` is where the innermost aggregate around the constant starts. */
static void read_initializer(struct tracer *tracer, fs_id object, LLVMValueRef constant,
                             int64_t offset, int64_t row) {
  const struct fs_program *program = tracer->program;
  LLVMValueRef global = tracer->trace->objects.at[object];
  LLVMTypeRef type = LLVMTypeOf(constant);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  /* A variable that starts as zero is usually set before it is used. */
  if (LLVMIsNull(constant) && !LLVMIsGlobalConstant(global))
    return;
  if (fs_is_scalar(type))
    add_literal(tracer, fs_sets_cell(tracer->sets, object, offset), constant,
                origin(tracer, global, global, row));
  if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind)
    return;
  LLVMValueRef part;
  for (unsigned i = 0; (part = LLVMGetAggregateElement(constant, i)); i++) {
    uint64_t at = kind == LLVMStructTypeKind
                      ? LLVMOffsetOfElement(program->layout, type, i)
                      : i * LLVMABISizeOfType(program->layout, LLVMTypeOf(part));
    read_initializer(tracer, object, part, offset + (int64_t)at, offset);
  }
}

static fs_id field_of(struct tracer *tracer, const struct fs_node *access) {
  LLVMValueRef tag = fs_tag_of(tracer->body, access);
  if (!tag || !fs_llvm_tag_is_field(tag))
    return FS_NONE;
  fs_id field = fs_map_get(&tracer->fields, (uintptr_t)tag);
  if (field == FS_NONE) {
    field = fs_sets_field(tracer->sets);
    fs_map_put(&tracer->sets->scratch, &tracer->fields, (uintptr_t)tag, field);
  }
  return field;
}

/* A rule about the memory at `offset` from `pointer`. */
static void access(struct tracer *tracer, struct fs_rule rule, LLVMValueRef pointer) {
  struct fs_llvm_address address = fs_llvm_address(tracer->program->llvm, pointer);
  rule.input = set_for(tracer, address.base, FS_NONE);
  rule.offset += address.offset;
  fs_sets_rule(tracer->sets, rule);
}

static void fill(struct tracer *tracer, LLVMValueRef pointer) {
  fs_sets_rule(tracer->sets, (struct fs_rule){FS_FILL, FS_NONE, set_for(tracer, pointer, FS_NONE),
                                              .other = FS_NONE});
}

/* Whether the address is of an element of an array, which holds data and not settings. */
static bool is_indexed(const struct tracer *tracer, LLVMValueRef pointer) {
  LLVMValueRef base = fs_llvm_address(tracer->program->llvm, pointer).base;
  fs_id id = fs_node_of(tracer->body, base);
  LLVMValueRef table = LLVMIsAGlobalVariable(fs_llvm_object(base));
  return !(table && LLVMIsGlobalConstant(table)) &&
         (LLVMIsAGetElementPtrInst(base) ||
          (LLVMIsAPHINode(base) &&
           tracer->body->blocks[tracer->body->nodes[id].block].loop != FS_NONE));
}

static void copy_memory(struct tracer *tracer, LLVMValueRef to, LLVMValueRef from, int64_t bytes) {
  fs_sets_rule(tracer->sets, (struct fs_rule){FS_COPY_MEMORY, FS_NONE, set_for(tracer, to, FS_NONE),
                                              set_for(tracer, from, FS_NONE), .bytes = bytes});
}

static void store_part(struct tracer *tracer, LLVMValueRef store, LLVMValueRef value,
                       int64_t offset, fs_id field) {
  LLVMValueRef pointer = LLVMGetOperand(store, 1),
               base = fs_llvm_address(tracer->program->llvm, pointer).base;
  /* Values that one block stores to globals, or to one object's fields, are guessed as a group. */
  fs_id from = origin(tracer, store, LLVMGetInstructionParent(store),
                      LLVMIsAGlobalVariable(base) ? 0 : (int64_t)(uintptr_t)base);
  access(tracer,
         (struct fs_rule){FS_STORE, set_for(tracer, value, from), .other = field, .offset = offset},
         pointer);
}

/* Optimization packs neighbouring fields into vectors and wide integers. */
static void trace_store(struct tracer *tracer, const struct fs_node *node) {
  LLVMValueRef store = node->value, value = LLVMGetOperand(store, 0);
  LLVMTypeRef type = LLVMTypeOf(value), half = LLVMInt32TypeInContext(tracer->program->context);
  bool wide = type == LLVMInt64TypeInContext(tracer->program->context);
  if (LLVMGetVolatile(store))
    fill(tracer, value);
  if (!LLVMIsAConstant(value) && is_indexed(tracer, LLVMGetOperand(store, 1)))
    fill(tracer, LLVMGetOperand(store, 1));
  if (fs_is_scalar(type))
    store_part(tracer, store, value, 0, field_of(tracer, node));
  if (LLVMIsALoadInst(value) && !LLVMGetVolatile(value) && (wide || !fs_is_scalar(type)))
    copy_memory(tracer, LLVMGetOperand(store, 1), LLVMGetOperand(value, 0),
                width_of(tracer, value));
  for (int64_t offset = 0; wide && LLVMIsAConstantInt(value) && offset < 8; offset += 4)
    store_part(tracer, store, fs_llvm_extract(tracer->program->llvm, value, offset, half), offset,
               FS_NONE);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind || LLVMGetVectorSize(type) > FS_MOST_TABLE_ROWS)
    return;
  int64_t lane_bytes = fs_bytes_of(tracer->program, LLVMGetElementType(type));
  for (unsigned lane = 0; lane < LLVMGetVectorSize(type) && !LLVMIsALoadInst(value); lane++) {
    LLVMValueRef scalar = fs_llvm_lane(value, lane);
    store_part(tracer, store, scalar ? scalar : value, lane * lane_bytes, FS_NONE);
  }
}

static void point_to_new_object(struct tracer *tracer, fs_id id, int64_t bytes) {
  fs_id object = add_object(tracer, NULL, (struct fs_object){.bytes = bytes});
  fs_sets_add(
      tracer->sets, fs_set_of(tracer->trace, tracer->body, id),
      (struct fs_item){0, object, FS_NONE, width_of(tracer, tracer->body->nodes[id].value), 0});
}

static void operate(struct tracer *tracer, fs_id id, enum fs_operation operation, bool binary) {
  LLVMValueRef value = tracer->body->nodes[id].value;
  fs_id result = fs_set_of(tracer->trace, tracer->body, id);
  if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind ||
      !fs_is_scalar(LLVMTypeOf(value)) || !fs_is_scalar(LLVMTypeOf(LLVMGetOperand(value, 0)))) {
    fs_sets_flag(tracer->sets, result, FS_VARIES);
    return;
  }
  fs_sets_rule(
      tracer->sets,
      (struct fs_rule){operation, result, set_for(tracer, LLVMGetOperand(value, 0), FS_NONE),
                       binary ? set_for(tracer, LLVMGetOperand(value, 1), FS_NONE) : FS_NONE,
                       .bytes = width_of(tracer, value)});
}

static bool is_literal(LLVMValueRef byte_or_address) {
  LLVMValueRef table = LLVMIsAGlobalVariable(fs_llvm_object(byte_or_address));
  return table ? LLVMIsGlobalConstant(table) : LLVMIsAConstantInt(byte_or_address) != NULL;
}

static void trace_intrinsic(struct tracer *tracer, fs_id id) {
  LLVMValueRef call = tracer->body->nodes[id].value;
  for (unsigned i = 0;
       LLVMIsAInlineAsm(LLVMGetCalledValue(call)) && i < LLVMGetNumArgOperands(call); i++)
    fill(tracer, LLVMGetOperand(call, i));
  if (LLVMIsAMemIntrinsic(call) && !is_literal(LLVMGetOperand(call, 1)))
    fill(tracer, LLVMGetOperand(call, 0));
  if (LLVMIsAMemCpyInst(call) || LLVMIsAMemMoveInst(call)) {
    if (LLVMIsAConstantInt(LLVMGetOperand(call, 2)))
      copy_memory(tracer, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                  LLVMConstIntGetSExtValue(LLVMGetOperand(call, 2)));
  } else if (fs_calls_named(call, "llvm.smin") || fs_calls_named(call, "llvm.umin")) {
    operate(tracer, id, FS_LEAST, true);
  } else if (fs_calls_named(call, "llvm.smax") || fs_calls_named(call, "llvm.umax")) {
    operate(tracer, id, FS_GREATEST, true);
  } else if (fs_calls_named(call, "llvm.threadlocal.address")) {
    fs_sets_copy(tracer->sets, fs_set_of(tracer->trace, tracer->body, id),
                 set_for(tracer, LLVMGetOperand(call, 0), FS_NONE));
  } else {
    fs_sets_flag(tracer->sets, fs_set_of(tracer->trace, tracer->body, id),
                 LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ? FS_VARIES | FS_HIDDEN : FS_VARIES);
  }
}

static fs_id argument_set(struct tracer *tracer, LLVMValueRef call, unsigned index) {
  LLVMValueRef argument = LLVMGetOperand(call, index);
  return set_for(tracer, argument,
                 LLVMIsAConstant(argument) ? origin(tracer, call, call, 0) : FS_NONE);
}

static fs_id load_pointer(struct tracer *tracer, fs_id address, unsigned index) {
  int64_t bytes = LLVMPointerSize(tracer->program->layout);
  fs_id loaded = fs_sets_node(tracer->sets);
  fs_sets_rule(tracer->sets, (struct fs_rule){FS_LOAD, loaded, address, FS_NONE,
                                              .offset = index * bytes, .bytes = bytes});
  return loaded;
}

/* Traces a hand-off as the call that the run-time library will make. */
static void trace_handoff(struct tracer *tracer, fs_id id, const struct fs_handoff *handoff) {
  LLVMValueRef call = tracer->body->nodes[id].value;
  struct fs_sets *sets = tracer->sets;
  fs_id own = fs_set_of(tracer->trace, tracer->body, id), unknown = fs_sets_node(sets);
  fs_id first =
      handoff->passing == FS_PASSES_RESULT ? own : argument_set(tracer, call, handoff->argument);
  struct fs_rule rule = {FS_CALL, fs_sets_node(sets), .other = FS_NONE};
  if (handoff->passing == FS_PASSES_OBJECT) {
    first = load_pointer(tracer, first, 0);
    rule.input = load_pointer(tracer, load_pointer(tracer, first, 0), handoff->callback);
  } else {
    rule.input = set_for(tracer, LLVMGetOperand(call, handoff->callback), FS_NONE);
  }
  fs_sets_flag(sets, unknown, FS_VARIES);
  for (unsigned i = 0; i <= handoff->parameter; i++)
    fs_push(&sets->scratch, rule.arguments, i < handoff->parameter ? unknown : first);
  for (unsigned i = handoff->argument + 1;
       handoff->passing == FS_PASSES_REST && i < LLVMGetNumArgOperands(call); i++)
    fs_push(&sets->scratch, rule.arguments, argument_set(tracer, call, i));
  fs_sets_rule(sets, rule);
  fs_map_put(&tracer->program->arena, &tracer->trace->onward, own, rule.input);
}

static void trace_call(struct tracer *tracer, fs_id id) {
  LLVMValueRef call = tracer->body->nodes[id].value, callee = LLVMGetCalledValue(call);
  const struct fs_body *body = fs_body_of(tracer->program, callee);
  fs_id result = fs_set_of(tracer->trace, tracer->body, id);
  unsigned traits = fs_library_named(fs_name(callee))->traits;
  bool dispatched = resolver_of(tracer->program, callee);
  bool native = !body && !dispatched && LLVMIsAConstant(callee);
  bool fresh = fs_attribute(call, LLVMAttributeReturnIndex, "noalias");
  if (fs_is_pointer(call) && (!body || tracer->allocators[body->unit]))
    point_to_new_object(tracer, id, 0);
  if (native && !fresh)
    fs_sets_flag(tracer->sets, result, traits & FS_PARSES_REAL ? FS_FROM_OPTION : FS_FROM_OUTSIDE);
  const struct fs_handoff *handoff = native ? fs_handoff_at(call) : NULL;
  if (handoff) {
    trace_handoff(tracer, id, handoff);
    return;
  }

  struct fs_rule rule = {FS_CALL, result, .other = FS_NONE};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    if (!native) {
      fs_push(&tracer->sets->scratch, rule.arguments, argument_set(tracer, call, i));
    } else if (fs_is_pointer(argument) && !fresh && fs_llvm_writes_argument(call, i) &&
               !(traits & FS_FREES) && !fs_attribute(call, i + 1, "allocptr")) {
      fs_id input = fs_sets_node(tracer->sets);
      fs_sets_flag(tracer->sets, input, FS_FROM_OUTSIDE);
      access(tracer, (struct fs_rule){FS_STORE, input, .other = FS_NONE}, argument);
      fill(tracer, argument);
    }
  }
  if (!native) {
    rule.input = set_for(tracer, callee, FS_NONE);
    fs_sets_rule(tracer->sets, rule);
  }
  if (dispatched)
    fs_map_put(&tracer->program->arena, &tracer->trace->onward, result, rule.input);
}

/* Whether `next` is a step from `pointer`, which then visits every row of an array. */
static bool steps_from(struct tracer *tracer, LLVMValueRef next, LLVMValueRef pointer, fs_id set) {
  if (fs_llvm_object(next) != pointer)
    return false;
  struct fs_llvm_address address = fs_llvm_address(tracer->program->llvm, next);
  int64_t stride = address.base == pointer
                       ? address.offset
                       : fs_llvm_element(tracer->program->llvm, address.base).stride;
  fs_sets_rule(tracer->sets, (struct fs_rule){FS_OFFSET, set, set, FS_NONE, .bytes = stride});
  return true;
}

static void trace_phi(struct tracer *tracer, fs_id id) {
  const struct fs_body *body = tracer->body;
  const struct fs_node *phi = &body->nodes[id];
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    const struct fs_node *step =
        phi->operands[i] == FS_NONE ? NULL : &body->nodes[phi->operands[i]];
    LLVMValueRef incoming = LLVMGetOperand(phi->value, i);
    LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi->value, i);
    if (step && fs_is_pointer(incoming) && step->opcode == LLVMGetElementPtr &&
        steps_from(tracer, incoming, phi->value, fs_set_of(tracer->trace, body, id)))
      continue;
    if (step && step->pure && step->opcode != LLVMSelect &&
        step->operands[0] == id) { /* a counter */
      fs_sets_flag(tracer->sets, fs_set_of(tracer->trace, body, id), FS_VARIES);
      continue;
    }
    fs_id made = step ? FS_NONE : origin(tracer, LLVMGetBasicBlockTerminator(from), from, 0);
    fs_sets_copy(tracer->sets, fs_set_of(tracer->trace, body, id), set_for(tracer, incoming, made));
  }
}

static bool is_stored(LLVMValueRef address) {
  fs_each_use (use, address)
    if (LLVMIsAStoreInst(LLVMGetUser(use)) && LLVMGetOperand(LLVMGetUser(use), 0) == address)
      return true;
  return false;
}

static void trace_address(struct tracer *tracer, fs_id id) {
  LLVMValueRef address = tracer->body->nodes[id].value;
  struct fs_llvm_element element = fs_llvm_element(tracer->program->llvm, address);
  struct fs_rule rule = {element.index ? FS_FIRST_ROW : FS_OFFSET,
                         fs_set_of(tracer->trace, tracer->body, id),
                         set_for(tracer, LLVMGetOperand(address, 0), FS_NONE),
                         FS_NONE,
                         .offset = element.offset,
                         .bytes = element.stride,
                         .rows = element.rows};
  fs_sets_rule(tracer->sets, rule);
  if (!element.index)
    return;
  rule.other = set_for(tracer, element.index, FS_NONE);
  rule.operation = FS_INDEX;
  fs_sets_rule(tracer->sets, rule);
  rule.operation = FS_END;
  if (is_stored(address))
    fs_sets_rule(tracer->sets, rule);
}

static void trace_node(struct tracer *tracer, fs_id id) {
  static const enum fs_operation binary[UINT8_MAX + 1] = {
      [LLVMAdd] = FS_ADD,         [LLVMSub] = FS_SUBTRACT,   [LLVMMul] = FS_MULTIPLY,
      [LLVMUDiv] = FS_DIVIDE,     [LLVMSDiv] = FS_DIVIDE,    [LLVMURem] = FS_REMAINDER,
      [LLVMSRem] = FS_REMAINDER,  [LLVMAnd] = FS_AND,        [LLVMOr] = FS_OR,
      [LLVMXor] = FS_XOR,         [LLVMShl] = FS_SHIFT_LEFT, [LLVMLShr] = FS_SHIFT_RIGHT,
      [LLVMAShr] = FS_SHIFT_RIGHT};
  const struct fs_body *body = tracer->body;
  const struct fs_node *node = &body->nodes[id];
  LLVMValueRef value = node->value, first = node->operand_count ? LLVMGetOperand(value, 0) : NULL;
  fs_id set = fs_set_of(tracer->trace, body, id);
  switch (node->opcode) {
  case LLVMAlloca:
    point_to_new_object(tracer, id,
                        node->operands[0] == FS_NONE
                            ? fs_bytes_of(tracer->program, LLVMGetAllocatedType(value))
                            : 0);
    break;
  case LLVMLoad:
    if (LLVMGetVolatile(value)) /* a pointer's targets are still needed, for their heat */
      fs_sets_flag(tracer->sets, set, fs_is_pointer(value) ? FS_HIDDEN : FS_FROM_OUTSIDE);
    if (LLVMGetVolatile(value) && !fs_is_pointer(value))
      break;
    fs_sets_flag(tracer->sets, set, is_indexed(tracer, first) ? FS_MAY_BE_DATA : 0);
    if (fs_is_scalar(LLVMTypeOf(value)))
      access(tracer,
             (struct fs_rule){FS_LOAD, set, .other = field_of(tracer, node),
                              .bytes = width_of(tracer, value)},
             first);
    else
      fs_sets_flag(tracer->sets, set, FS_VARIES);
    break;
  case LLVMStore:
    trace_store(tracer, node);
    break;
  case LLVMGetElementPtr:
    trace_address(tracer, id);
    break;
  case LLVMPHI:
    trace_phi(tracer, id);
    break;
  case LLVMSelect: /* a choice between literals is how constant-time code makes a mask */
    fs_sets_flag(tracer->sets, set, FS_MAY_BE_DATA);
    for (unsigned arm = 1; arm <= 2; arm++)
      fs_sets_copy(tracer->sets, set,
                   set_for(tracer, LLVMGetOperand(value, arm), origin(tracer, value, first, arm)));
    break;
  case LLVMFreeze:
  case LLVMPtrToInt:
  case LLVMIntToPtr:
  case LLVMBitCast:
  case LLVMFPTrunc:
    fs_sets_copy(tracer->sets, set, set_for(tracer, first, FS_NONE));
    break;
  case LLVMTrunc:
  case LLVMSExt:
  case LLVMZExt:
    operate(tracer, id, node->opcode == LLVMZExt ? FS_ZERO_EXTEND : FS_RESIZE, false);
    break;
  case LLVMRet:
    if (first && !tracer->allocators[body->unit])
      fs_sets_copy(tracer->sets, tracer->headings[body->unit] + body->parameter_count,
                   set_for(tracer, first, origin(tracer, value, value, 0)));
    break;
  case LLVMCall:
  case LLVMInvoke:
    if (fs_is_real_call(node))
      trace_call(tracer, id);
    else
      trace_intrinsic(tracer, id);
    break;
  default:
    if (binary[node->opcode] != FS_COPY)
      operate(tracer, id, binary[node->opcode], true);
    else
      fs_sets_flag(tracer->sets, set, FS_VARIES);
  }
}

/* A volatile number hides what its own function computes from it. To follow it through memory and
 * calls as well would hide much of a program behind one flag. */
static void hide_volatile_numbers(struct tracer *tracer) {
  const struct fs_body *body = tracer->body;
  struct fs_map *hidden = &tracer->trace->hidden;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    bool hides = node->opcode == LLVMLoad && LLVMGetVolatile(node->value);
    for (uint32_t i = 0; (node->pure || node->opcode == LLVMPHI) && i < node->operand_count; i++)
      hides |= node->operands[i] != FS_NONE &&
               fs_map_has(hidden, fs_set_of(tracer->trace, body, node->operands[i]));
    if (hides)
      fs_set_add(&tracer->program->arena, hidden, fs_set_of(tracer->trace, body, id));
  }
}

static fs_id add_sets(struct fs_sets *sets, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    fs_sets_node(sets);
  return sets->nodes.count - count;
}

struct fs_trace fs_trace_values(struct fs_program *program) {
  struct fs_trace trace = {.first_sets = fs_new(&program->arena, fs_id, program->bodies.count)};
  struct fs_sets *sets = &trace.sets;
  struct tracer tracer = {program, &trace, sets,
                          .headings = fs_new(&sets->scratch, fs_id, program->bodies.count),
                          .allocators = fs_new(&sets->scratch, bool, program->bodies.count)};
  /* Parameters, literals and cells seldom need as many sets again as the instructions. */
  fs_reserve(&sets->arena, sets->nodes, 2 * program->instructions);
  fs_each (body, program->bodies) {
    tracer.headings[(*body)->unit] = add_sets(sets, (*body)->parameter_count + 1);
    tracer.allocators[(*body)->unit] = fs_only_allocates(*body, &sets->scratch);
    trace.first_sets[(*body)->unit] = add_sets(sets, (*body)->node_count);
  }
  fs_each (each, program->bodies) {
    struct fs_body *body = tracer.body = *each;
    for (fs_id id = 0; id < body->parameter_count; id++) {
      fs_sets_copy(sets, fs_set_of(&trace, body, id), tracer.headings[body->unit] + id);
      if (fs_outside_of(program, body->function).named)
        fs_sets_flag(sets, fs_set_of(&trace, body, id), FS_FROM_OUTSIDE);
    }
    for (fs_id id = body->parameter_count; id < body->node_count; id++)
      trace_node(&tracer, id);
    hide_volatile_numbers(&tracer);
  }
  while (tracer.unread.count) {
    fs_id object = fs_pop(tracer.unread);
    read_initializer(&tracer, object, LLVMGetInitializer(trace.objects.at[object]), 0, 0);
  }
  fs_sets_solve(sets);
  return trace;
}

void fs_trace_free(struct fs_trace *trace) {
  fs_arena_free(&trace->sets.arena);
}
