/* The code that goes into each function. On entry it fetches its thread's slab; a counter is then
 * one addition to memory, and a probe one subtraction and a branch. */
#include "lto/profile/instrument.h"

#include "lto/bridge/edit.h"

struct fs_instrumenter {
  struct fs_arena *arena;
  struct fs_embedding embedding;
  struct fs_instrumented done;
  bool keeps_all_values, probes_pointers;
};

/* The work on one function. */
struct job {
  struct fs_instrumenter *instrumenter;
  LLVMBuilderRef builder;
  LLVMTypeRef word;
  LLVMValueRef slab;   /* the thread's struct fs_slab */
  LLVMValueRef counts; /* this module's range of its counts */
  struct fs_counters counters;
  uint64_t first_counter; /* its place in `counts` */
};

static struct fs_column column_of(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind:
    return (struct fs_column){.kind = FS_COLUMN_INTEGER, .bits = LLVMGetIntTypeWidth(type)};
  case LLVMFloatTypeKind:
    return (struct fs_column){.kind = FS_COLUMN_FLOAT, .bits = 32};
  case LLVMDoubleTypeKind:
    return (struct fs_column){.kind = FS_COLUMN_FLOAT, .bits = 64};
  default:
    return (struct fs_column){.kind = FS_COLUMN_POINTER, .bits = 64};
  }
}

static LLVMValueRef number(const struct job *job, uint64_t value) {
  return LLVMConstInt(job->word, value, false);
}

static LLVMValueRef word_at(const struct job *job, LLVMValueRef index) {
  return LLVMBuildInBoundsGEP2(job->builder, job->word, job->counts, &index, 1, "");
}

static LLVMValueRef field_at(const struct job *job, LLVMValueRef object, size_t offset_bytes) {
  LLVMValueRef index = number(job, offset_bytes / sizeof(uint64_t));
  return LLVMBuildInBoundsGEP2(job->builder, job->word, object, &index, 1, "");
}

static LLVMValueRef counter_at(const struct job *job, fs_id counter) {
  return word_at(job, number(job, job->first_counter + counter));
}

static LLVMValueRef add_to(const struct job *job, LLVMValueRef address, LLVMValueRef amount) {
  LLVMValueRef old = LLVMBuildLoad2(job->builder, job->word, address, "");
  LLVMValueRef sum = LLVMBuildAdd(job->builder, old, amount, "");
  LLVMBuildStore(job->builder, sum, address);
  return sum;
}

static void count_before(const struct job *job, LLVMValueRef instruction, fs_id counter) {
  LLVMPositionBuilderBefore(job->builder, instruction);
  add_to(job, counter_at(job, counter), number(job, 1));
}

typedef fs_vec(LLVMBasicBlockRef) block_list;

/* A predecessor is listed once for each of its edges, as a phi requires. */
static block_list predecessors(struct fs_arena *arena, LLVMBasicBlockRef block) {
  block_list list = {0};
  fs_each_use (use, LLVMBasicBlockAsValue(block))
    if (LLVMIsATerminatorInst(LLVMGetUser(use)))
      fs_push(arena, list, LLVMGetInstructionParent(LLVMGetUser(use)));
  return list;
}

static LLVMValueRef add_phi(const struct job *job, LLVMBasicBlockRef block, LLVMTypeRef type) {
  LLVMPositionBuilderBeforeInstrAndDbgRecords(job->builder, LLVMGetFirstInstruction(block));
  return LLVMBuildPhi(job->builder, type, "");
}

/* The loop's count is loaded before the invoke. That call might recurse and run the same loop,
 * whose turns would then be lost. */
static bool follows_invoke(struct fs_arena *arena, LLVMBasicBlockRef block) {
  block_list sources = predecessors(arena, block);
  fs_each (source, sources)
    if (LLVMIsAInvokeInst(LLVMGetBasicBlockTerminator(*source)))
      return true;
  return false;
}

/* An iteration of a one-block loop may take one cycle, far less than a load and a store of its
 * counter. So the count stays in a register, and each iteration only stores it. */
static void count_turns(const struct job *job, struct fs_arena *scratch, LLVMBasicBlockRef block,
                        fs_id counter) {
  struct fs_map values = {0};
  fs_values made = {0};
  LLVMValueRef turns = add_phi(job, block, job->word);
  block_list sources = predecessors(scratch, block);
  fs_each (source, sources) {
    if (!fs_map_has(&values, (uintptr_t)*source)) {
      fs_map_put(scratch, &values, (uintptr_t)*source, made.count);
      LLVMPositionBuilderBefore(job->builder, *source == block
                                                  ? fs_llvm_block_start(block)
                                                  : LLVMGetBasicBlockTerminator(*source));
      LLVMValueRef address = counter_at(job, counter);
      if (*source == block)
        LLVMBuildStore(job->builder, turns, address);
      fs_push(scratch, made,
              *source == block ? LLVMBuildAdd(job->builder, turns, number(job, 1), "")
                               : LLVMBuildLoad2(job->builder, job->word, address, ""));
    }
    LLVMAddIncoming(turns, &made.at[fs_map_get(&values, (uintptr_t)*source)], source, 1);
  }
}

/* Edges to a landing pad, or from a computed or assembly goto, have no room for code. Their target
 * picks a counter by where control came from, and adds nothing for the edges that have none. */
static void count_arrivals(const struct job *job, struct fs_arena *scratch, LLVMBasicBlockRef block,
                           const struct fs_map *counter_by_source) {
  LLVMValueRef index = add_phi(job, block, job->word), amount = add_phi(job, block, job->word);
  block_list sources = predecessors(scratch, block);
  fs_each (source, sources) {
    fs_id counter = fs_map_get(counter_by_source, (uintptr_t)*source);
    bool counted = counter != FS_NONE;
    LLVMValueRef place = number(job, job->first_counter + (counted ? counter : 0));
    LLVMValueRef step = number(job, counted);
    LLVMAddIncoming(index, &place, source, 1);
    LLVMAddIncoming(amount, &step, source, 1);
  }
  LLVMPositionBuilderBefore(job->builder, fs_llvm_block_start(block));
  add_to(job, word_at(job, index), amount);
}

/* Code after a tail call would make it an ordinary one, and the stack might then overflow. */
static LLVMValueRef block_end(LLVMValueRef terminator) {
  LLVMValueRef last = LLVMGetPreviousInstruction(terminator);
  bool returns_next =
      LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(LLVMGetSuccessor(terminator, 0)));
  return returns_next && last && LLVMIsACallInst(last) && LLVMIsTailCall(last) ? last : terminator;
}

static bool can_split(LLVMValueRef terminator, unsigned successor) {
  return LLVMIsABranchInst(terminator) || LLVMIsASwitchInst(terminator) ||
         (LLVMIsAInvokeInst(terminator) && successor == 0);
}

static void count_edges(const struct job *job, struct fs_arena *scratch) {
  const struct fs_counted_block *blocks = job->counters.blocks.at;
  struct fs_map *arrivals = fs_new(scratch, struct fs_map, job->counters.blocks.count);
  fs_each (edge, job->counters.edges) {
    if (edge->counter == FS_NONE)
      continue;
    const struct fs_counted_block *from = &blocks[edge->from], *to = &blocks[edge->to];
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(from->block);
    if (from->out_degree == 1)
      count_before(job, block_end(terminator), edge->counter);
    else if (to->in_degree == 1)
      count_before(job, fs_llvm_block_start(to->block), edge->counter);
    else if (from == to && !from->open && !follows_invoke(scratch, to->block))
      count_turns(job, scratch, to->block, edge->counter);
    else if (can_split(terminator, edge->successor))
      count_before(job, fs_llvm_block_start(fs_llvm_split_edges(terminator, edge->successor)),
                   edge->counter);
    else
      fs_map_put(scratch, &arrivals[edge->to], (uintptr_t)from->block, edge->counter);
  }
  for (fs_id block = 0; block < job->counters.blocks.count; block++)
    if (arrivals[block].count)
      count_arrivals(job, scratch, blocks[block].block, &arrivals[block]);
}

static LLVMValueRef read_as_word(const struct job *job, const struct fs_probed_value *probed,
                                 struct fs_column *column) {
  LLVMContextRef context = LLVMGetTypeContext(job->word);
  LLVMValueRef value = probed->read ? probed->read(probed->context, job->builder)
                                    : LLVMConstNull(LLVMInt1TypeInContext(context));
  *column = column_of(LLVMTypeOf(value));
  value = LLVMBuildFreeze(job->builder, value, "");
  if (column->kind == FS_COLUMN_POINTER)
    return LLVMBuildPtrToInt(job->builder, value, job->word, "");
  value = LLVMBuildBitCast(job->builder, value, LLVMIntTypeInContext(context, column->bits), "");
  return LLVMBuildZExtOrBitCast(job->builder, value, job->word, "");
}

static struct fs_probe_record add_probe(const struct job *job, const struct fs_probe *probe,
                                        LLVMValueRef before) {
  struct fs_instrumenter *instrumenter = job->instrumenter;
  struct fs_column *columns = fs_new(instrumenter->arena, struct fs_column, probe->width);
  uint64_t sampler = instrumenter->done.count_words;
  instrumenter->done.count_words += fs_sampler_words(probe->width);
  size_t shape_bytes = sizeof(struct fs_probe_shape) + probe->width * sizeof(struct fs_value_type);
  struct fs_probe_shape *shape = fs_alloc(instrumenter->arena, shape_bytes);
  *shape = (struct fs_probe_shape){(uint8_t)probe->width, instrumenter->keeps_all_values};

  LLVMPositionBuilderBefore(job->builder, before);
  LLVMValueRef left = add_to(job, word_at(job, number(job, sampler)), LLVMConstAllOnes(job->word));
  LLVMValueRef due = LLVMBuildICmp(job->builder, LLVMIntSLT, left, number(job, 0), "");
  LLVMPositionBuilderBefore(job->builder, fs_llvm_add_branch(due, before, false));
  for (size_t i = 0; i < probe->width; i++) {
    size_t place = offsetof(struct fs_slab, values) + i * sizeof(uint64_t);
    LLVMValueRef value = read_as_word(job, &probe->values[i], &columns[i]);
    LLVMBuildStore(job->builder, value, field_at(job, job->slab, place));
    columns[i].key = probe->values[i].key;
    columns[i].label = fs_format(instrumenter->arena, "%s", probe->values[i].label);
    shape->types[i] = (struct fs_value_type){columns[i].kind, (uint8_t)columns[i].bits};
    instrumenter->probes_pointers |= columns[i].kind == FS_COLUMN_POINTER;
  }
  fs_build_call(
      job->builder, instrumenter->embedding.sample,
      (LLVMValueRef[]){job->slab, word_at(job, number(job, sampler)),
                       fs_embed_bytes(instrumenter->embedding.module, shape, shape_bytes)});
  return (struct fs_probe_record){.key = probe->key, .width = probe->width, .columns = columns};
}

static LLVMValueRef load_shared(const struct job *job, LLVMTypeRef type, LLVMValueRef address) {
  LLVMValueRef load = LLVMBuildLoad2(job->builder, type, address, "");
  LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
  return load;
}

/* The value of `if (...) inside`, in the block that follows the `if`. `end` ends its body. */
static LLVMValueRef join(const struct job *job, LLVMValueRef end, LLVMValueRef inside,
                         LLVMValueRef otherwise) {
  LLVMBasicBlockRef body = LLVMGetInstructionParent(end);
  LLVMValueRef phi = add_phi(job, LLVMGetSuccessor(end, 0), LLVMTypeOf(inside));
  LLVMAddIncoming(phi, (LLVMValueRef[]){inside, otherwise},
                  (LLVMBasicBlockRef[]){body, LLVMGetPreviousBasicBlock(body)}, 2);
  LLVMPositionBuilderBefore(job->builder, job->slab);
  return phi;
}

static LLVMValueRef identify_thread(const struct job *job) {

  const struct fs_embedding *embedding = &job->instrumenter->embedding;
  LLVMTypeRef pointer = LLVMTypeOf(job->slab);
  LLVMValueRef flag = field_at(job, embedding->threads, offsetof(struct fs_threads, have_pointers));
  LLVMValueRef end = fs_llvm_add_branch(
      LLVMBuildIsNotNull(job->builder, load_shared(job, job->word, flag), ""), job->slab, true);
  LLVMPositionBuilderBefore(job->builder, end);
  LLVMValueRef intrinsic = fs_intrinsic(job->builder, "llvm.thread.pointer", &pointer, 1);
  LLVMValueRef thread =
      LLVMBuildPtrToInt(job->builder, fs_build_call(job->builder, intrinsic, NULL), job->word, "");
  return join(job, end, thread, number(job, FS_FIRST_THREAD));
}

/* By Fibonacci hashing, in 32 bits so that the factor fits an instruction. */
static LLVMValueRef table_entry(const struct job *job, LLVMValueRef thread) {
  enum { ALIGNMENT_BITS = 6, HASH_BITS = 32 };
  LLVMBuilderRef builder = job->builder;
  LLVMTypeRef half = LLVMIntTypeInContext(LLVMGetTypeContext(job->word), HASH_BITS);
  LLVMValueRef hash = LLVMBuildTrunc(
      builder, LLVMBuildLShr(builder, thread, number(job, ALIGNMENT_BITS), ""), half, "");
  hash = LLVMBuildMul(builder, hash, LLVMConstInt(half, 0x9e3779b1, false), "");
  hash =
      LLVMBuildLShr(builder, hash, LLVMConstInt(half, HASH_BITS - FS_SLAB_TABLE_BITS, false), "");
  LLVMValueRef table =
      field_at(job, job->instrumenter->embedding.threads, offsetof(struct fs_threads, slabs));
  return LLVMBuildInBoundsGEP2(builder, job->word, table, &hash, 1, "");
}

/* A child counts in its parent's recording until it next attaches, which any call of a function
 * makes it do. It may first stay a long time in the function that forked. */
static void attach_after_forks(const struct job *job, LLVMValueRef *arguments) {
  const struct fs_embedding *embedding = &job->instrumenter->embedding;
  LLVMValueRef fork = LLVMGetNamedFunction(embedding->module, "fork");
  fs_each_in_function (at, fs_function_of(job->slab))
    if (LLVMIsACallInst(at) && LLVMGetCalledValue(at) == fork &&
        LLVMGetTailCallKind(at) != LLVMTailCallKindMustTail) {
      LLVMPositionBuilderBefore(job->builder, LLVMGetNextInstruction(at));
      fs_build_call(job->builder, embedding->attach, arguments);
    }
}

/* Until now `job->slab` and `job->counts` have been stand-ins, which kept the entry block in one
 * piece. */
static void fetch_slab(const struct job *job) {
  const struct fs_embedding *embedding = &job->instrumenter->embedding;
  LLVMBuilderRef builder = job->builder;
  LLVMPositionBuilderBefore(builder, job->slab);
  LLVMValueRef thread = identify_thread(job), place = table_entry(job, thread);
  LLVMValueRef known = load_shared(job, LLVMTypeOf(job->slab), place);
  LLVMValueRef owner =
      LLVMBuildSelect(builder, LLVMBuildIsNull(builder, known, ""), embedding->threads, known, "");
  LLVMValueRef foreign =
      LLVMBuildICmp(builder, LLVMIntNE, LLVMBuildLoad2(builder, job->word, owner, ""), thread, "");
  LLVMValueRef end = fs_llvm_add_branch(foreign, job->slab, false), arguments[] = {place, thread};
  LLVMPositionBuilderBefore(builder, end);
  LLVMValueRef slab =
      join(job, end, fs_build_call(job->builder, embedding->attach, arguments), known);
  LLVMValueRef counts = field_at(job, slab, offsetof(struct fs_slab, counts));
  if (embedding->part) {
    LLVMValueRef start = LLVMBuildLoad2(builder, job->word, embedding->start, "");
    counts = LLVMBuildInBoundsGEP2(builder, job->word, counts, &start, 1, "");
  }
  attach_after_forks(job, arguments);
  fs_replace(job->slab, slab);
  fs_replace(job->counts, counts);
}

void fs_instrument_function(struct fs_instrumenter *instrumenter, LLVMValueRef function,
                            const struct fs_probe *probes, size_t probe_count) {
  const struct fs_symbol *symbol = fs_countable(&instrumenter->done.symbols, function);
  if (!symbol)
    return;
  fs_scratch(scratch);
  struct fs_arena *arena = instrumenter->arena;
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  fs_builder(builder, context);
  struct job job = {.instrumenter = instrumenter,
                    .builder = builder,
                    .word = LLVMInt64TypeInContext(context),
                    .counters = fs_place_counters(&scratch, function),
                    .first_counter = instrumenter->done.count_words};
  instrumenter->done.count_words += job.counters.count;
  struct fs_function_record record = {
      .identity = {symbol->identity.name, symbol->identity.hash ^ job.counters.hash},
      .counter_count = job.counters.count,
      .counters = fs_new(arena, uint64_t, job.counters.count),
      .probe_count = probe_count,
      .probes = fs_new(arena, struct fs_probe_record, probe_count)};

  LLVMValueRef start = fs_llvm_gather_allocas(function);
  LLVMPositionBuilderBefore(job.builder, start);
  job.slab = LLVMBuildFreeze(job.builder, LLVMGetPoison(LLVMPointerTypeInContext(context, 0)), "");
  job.counts = LLVMBuildFreeze(job.builder, job.slab, "");
  count_before(&job, start, 0);
  count_edges(&job, &scratch);
  for (size_t i = 0; i < probe_count; i++) {
    LLVMValueRef before = probes[i].before;
    while (LLVMIsAAllocaInst(before))
      before = LLVMGetNextInstruction(before);
    record.probes[i] = add_probe(&job, &probes[i], before);
  }
  fetch_slab(&job);

  fs_push(arena, instrumenter->done.outline, record);
}

struct fs_instrumenter *fs_instrument_begin(struct fs_arena *arena, LLVMModuleRef module,
                                            const struct fs_link *link) {
  struct fs_instrumenter *instrumenter = fs_new(arena, struct fs_instrumenter, 1);
  *instrumenter = (struct fs_instrumenter){
      .arena = arena,
      .done = {.symbols = fs_identify(arena, module), .literals = fs_list_literals(arena, module)},
      .keeps_all_values = link->options->all_profile_values};
  return fs_embed_begin(&instrumenter->embedding, module, link->part, link->sink) ? instrumenter
                                                                                  : NULL;
}

/* Counters make these false of a function and of whatever calls it. */
static void withdraw_promises(LLVMValueRef function) {
  fs_each_word (promise, "memory", "speculatable", "nosync") {
    fs_drop_attribute(function, FS_WHOLE, promise);
    fs_each_in_function (at, function) {
      LLVMValueRef callee = fs_callee_of(at);
      if (callee && !LLVMIsAInlineAsm(callee) &&
          !(LLVMIsAFunction(callee) && LLVMIsDeclaration(callee)))
        fs_drop_attribute(at, FS_WHOLE, promise);
    }
  }
}

bool fs_instrument_finish(struct fs_instrumenter *instrumenter, const char *path) {
  fs_each (symbol, instrumenter->done.symbols.all)
    if (LLVMIsAFunction(symbol->global) && !LLVMIsDeclaration(symbol->global))
      withdraw_promises(symbol->global);
  /* The table of symbols would keep alive code that the linker could drop. */
  if (!instrumenter->probes_pointers && !instrumenter->embedding.part)
    instrumenter->done.symbols = (struct fs_symbols){0};
  return fs_embed_finish(&instrumenter->embedding, path, instrumenter->done);
}
