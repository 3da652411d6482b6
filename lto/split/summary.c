/* The engine's own analysis runs on the module alone, and this keeps what choosing a slice needs.
 * Only who names whom, and what is portable, must be exact: the rest steers the choice. */
#include "lto/split/summary.h"

#include "lto/bridge/analysis.h"
#include "lto/bridge/values.h"
#include "lto/cpu/cpu.h"
#include "lto/heat/frequency.h"
#include "lto/legal/legal.h"
#include "lto/profile/match.h"
#include "lto/profile/use.h"
#include "lto/propose/summarize.h"
#include "lto/shortcut/shortcut.h"
#include "lto/split/portable.h"

#include <string.h>

struct writer {
  struct fs_program program;
  struct fs_analysis *analysis;
  struct fs_cpus *cpus;
  struct fs_symbols identities;
  fs_values globals;
  struct fs_map ids;  /* global -> symbol */
  struct fs_map seen; /* constant -> the last symbol that named it */
  fs_vec(struct fs_summary_symbol) symbols;
  fs_vec(struct fs_summary_use) uses;
  fs_vec(struct fs_summary_field) fields;
  fs_vec(char) names;
};

static struct fs_summary_symbol *current(const struct writer *writer) {
  return &writer->symbols.at[writer->symbols.count - 1];
}

static uint32_t bit_for(unsigned argument) {
  return 1U << fs_min(argument, 31);
}

static void add_name(struct writer *writer, const char *text, size_t length) {
  for (size_t i = 0; i <= length; i++)
    fs_push(&writer->program.arena, writer->names, i < length ? text[i] : 0);
}

/* Notes each global inside an operand, once for the current symbol. */
static void note_operand(struct writer *writer, LLVMValueRef value) {
  fs_id user = writer->symbols.count - 1;
  if (!value || LLVMIsAConstantInt(value) || (!LLVMIsAConstant(value) && !LLVMIsAInlineAsm(value)))
    return;
  if (fs_map_get(&writer->seen, (uintptr_t)value) == user)
    return;
  fs_map_put(&writer->program.arena, &writer->seen, (uintptr_t)value, user);
  if (LLVMIsAInlineAsm(value)) {
    current(writer)->flags |= FS_HAS_ASSEMBLY;
  } else if (LLVMIsAGlobalValue(value)) {
    fs_id symbol = fs_map_get(&writer->ids, (uintptr_t)value);
    if (symbol != FS_NONE)
      fs_push(&writer->program.arena, writer->uses, {.symbol = symbol});
  } else {
    if (LLVMIsABlockAddress(value))
      current(writer)->flags &= ~FS_IS_PORTABLE;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      note_operand(writer, LLVMGetOperand(value, (unsigned)i));
  }
}

static void note_call(struct writer *writer, LLVMValueRef call, fs_id callee, double frequency) {
  struct fs_summary_use use = {callee, true, .frequency = (float)frequency};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    LLVMValueRef source = fs_is_pointer(argument) ? fs_llvm_object(argument) : argument;
    if (LLVMIsAConstant(source) || LLVMIsAAllocaInst(source))
      use.constants |= bit_for(i);
    else if (LLVMIsAArgument(source) || LLVMIsALoadInst(source))
      use.forwarded |= bit_for(i);
  }
  fs_push(&writer->program.arena, writer->uses, use);
}

static void note_instruction(struct writer *writer, LLVMValueRef instruction, double frequency) {
  int count = LLVMGetNumOperands(instruction);
  if (fs_callee_of(instruction)) {
    fs_id callee = fs_map_get(&writer->ids, (uintptr_t)LLVMGetCalledValue(instruction));
    if (callee != FS_NONE) {
      note_call(writer, instruction, callee, frequency);
      count--;
    }
  }
  for (int i = 0; i < count; i++)
    note_operand(writer, LLVMGetOperand(instruction, (unsigned)i));
}

/* A tag is (struct type, accessed type, offset), and a type starts with its name. */
static const char *struct_of(LLVMValueRef tag, int64_t *offset) {
  if (!tag || !fs_llvm_tag_is_field(tag))
    return NULL;
  unsigned length;
  *offset = LLVMConstIntGetSExtValue(LLVMGetOperand(tag, 2));
  return LLVMGetMDString(LLVMGetOperand(LLVMGetOperand(tag, 0), 0), &length);
}

static void note_field(struct writer *writer, const struct fs_body *body,
                       const struct fs_node *access, struct fs_summary_field field) {
  struct fs_llvm_address address = fs_llvm_address(
      writer->program.llvm, LLVMGetOperand(access->value, access->opcode == LLVMStore));
  const char *name = struct_of(fs_tag_of(body, access), &address.offset);
  if (!name && LLVMIsAGlobalVariable(address.base))
    name = fs_name(address.base);
  if (!name)
    return;
  field.key = (uint32_t)fs_hash((uint64_t)address.offset, name, strlen(name));
  fs_push(&writer->program.arena, writer->fields, field);
}

static void note_profit(struct writer *writer, const struct fs_body *body,
                        const double *frequency) {
  for (fs_id id = 0; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->want == FS_STRONG && id < body->parameter_count)
      current(writer)->wanted_parameters |= bit_for(id);
    else if (node->want == FS_STRONG)
      current(writer)->profit += (float)frequency[node->block];
    if (node->want == FS_STRONG && node->opcode == LLVMLoad)
      note_field(writer, body, node, (struct fs_summary_field){.how = FS_FIELD_WANTED});
    if (node->opcode != LLVMStore)
      continue;
    LLVMValueRef stored = LLVMGetOperand(node->value, 0);
    if (LLVMIsAConstant(stored))
      note_field(writer, body, node, (struct fs_summary_field){.how = FS_FIELD_SET});
    else if (LLVMIsAArgument(stored) || LLVMIsALoadInst(stored))
      note_field(writer, body, node, (struct fs_summary_field){.how = FS_FIELD_FORWARDED});
  }
}

static void describe_body(struct writer *writer, const struct fs_body *body) {
  struct fs_summary_symbol *symbol = current(writer);
  const struct fs_unit *unit = fs_body_unit(body);
  const double *frequency = fs_frequency_of(writer->analysis, body);
  if (!frequency)
    frequency = fs_weigh(&writer->analysis->heat, body->generic).frequency;
  double entries;
  symbol->size = body->node_count - body->parameter_count;
  symbol->shape = fs_hash_shape(body->function);
  symbol->size_cost = (uint32_t)body->size_cost;
  if (unit->always_slots.count)
    symbol->flags |= FS_IS_REQUESTED;
  if (fs_calls_with_shortcuts(body).count)
    symbol->flags |= FS_HAS_SHORTCUT;
  if (fs_llvm_entry_count(body->function, &entries)) {
    symbol->flags |= FS_IS_COUNTED;
    symbol->entries = (float)entries;
  }
  fs_each_node (node, body)
    symbol->work += (float)frequency[node->block];
  symbol->cpu_share = (float)(fs_cpu_work(writer->cpus, body, frequency) / fs_max(symbol->work, 1));
  if (!unit->refusal || fs_may_hold_guard(body))
    note_profit(writer, body, frequency);
  fs_each_block (block, body->function) {
    fs_id id = fs_block_of(body, block); /* none if nothing reaches it */
    if (fs_llvm_is_address_taken(block))
      symbol->flags &= ~FS_IS_PORTABLE;
    fs_each_instruction (instruction, block)
      note_instruction(writer, instruction, id == FS_NONE ? 0 : frequency[id]);
  }
}

static uint32_t flags_of(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  bool defined = !LLVMIsDeclaration(global) && linkage != LLVMAvailableExternallyLinkage;
  bool annotations = !strcmp(fs_name(global), "llvm.global.annotations");
  bool variable = LLVMIsAGlobalVariable(global);
  bool portable = (variable || LLVMIsAFunction(global)) && linkage != LLVMCommonLinkage &&
                  (linkage != LLVMAppendingLinkage || annotations);
  bool alias =
      LLVMIsAGlobalIFunc(global) ||
      (LLVMIsAGlobalAlias(global) && !(LLVMIsAFunction(LLVMAliasGetAliasee(global)) &&
                                       LLVMGetUnnamedAddress(global) == LLVMGlobalUnnamedAddr));
  return (LLVMIsAFunction(global) ? FS_IS_FUNCTION : 0) | (alias ? FS_IS_ALIAS : 0) |
         (defined ? FS_IS_DEFINED : 0) | (fs_is_local(global) ? FS_IS_LOCAL : 0) |
         (variable && LLVMIsGlobalConstant(global) ? FS_IS_CONSTANT : 0) |
         (fs_llvm_is_final(global) ? FS_IS_FINAL : 0) |
         (LLVMGetVisibility(global) != LLVMDefaultVisibility ? FS_IS_HIDDEN : 0) |
         (defined && portable ? FS_IS_PORTABLE : 0) | (annotations ? FS_IS_ANNOTATIONS : 0);
}

static void identify(struct writer *writer, LLVMValueRef global) {
  struct fs_summary_symbol *symbol = current(writer);
  symbol->stable_name = symbol->name;
  fs_id id = fs_map_get(&writer->identities.by_global, (uintptr_t)global);
  if (id == FS_NONE)
    return;
  const struct fs_symbol *known = &writer->identities.all.at[id];
  symbol->hash = known->identity.hash;
  symbol->address_bytes = known->address_bytes;
  if (strcmp(known->identity.name, fs_name(global)) != 0) {
    symbol->stable_name = writer->names.count;
    add_name(writer, known->identity.name, strlen(known->identity.name));
  }
  if (known->countable) {
    fs_scratch(scratch);
    struct fs_counters counters = fs_place_counters(&scratch, global);
    symbol->counter_count = counters.count;
    symbol->counters_hash = counters.hash;
  } else if (fs_body_of(&writer->program, global) && !fs_has(global, "noprofile") &&
             !fs_has(global, "skipprofile")) {
    symbol->flags |= FS_RUNS_EARLY;
  }
}

static void describe(struct writer *writer, LLVMValueRef global) {
  struct fs_program *program = &writer->program;
  fs_push(&program->arena, writer->symbols,
          {writer->names.count, flags_of(global), .first_use = writer->uses.count,
           .first_field = writer->fields.count});
  add_name(writer, fs_name(global), strlen(fs_name(global)));
  identify(writer, global);
  if (fs_assembly_names(&program->assembly, global))
    current(writer)->flags |= FS_IS_IN_ASSEMBLY;
  if (fs_is_tied_by_assembly(&program->assembly, global))
    current(writer)->flags &= ~FS_IS_PORTABLE;
  /* An initializer, an alias's target, a resolver, or a function's personality and prefix. */
  for (int i = 0; (current(writer)->flags & FS_IS_DEFINED) && i < LLVMGetNumOperands(global); i++)
    note_operand(writer, LLVMGetOperand(global, (unsigned)i));
  if (LLVMIsAGlobalVariable(global) && !LLVMIsDeclaration(global))
    current(writer)->size =
        (uint32_t)fs_min(fs_bytes_of(program, LLVMGlobalGetValueType(global)), UINT32_MAX);
  if (fs_body_of(program, global))
    describe_body(writer, fs_body_of(program, global));
  current(writer)->end_use = writer->uses.count;
  current(writer)->end_field = writer->fields.count;
}

static void list_globals(struct writer *writer, LLVMValueRef first,
                         LLVMValueRef (*next)(LLVMValueRef)) {
  for (LLVMValueRef global = first; global; global = next(global)) {
    if (LLVMIsAFunction(global) && !strncmp(fs_name(global), "llvm.", strlen("llvm.")))
      continue;
    fs_map_put(&writer->program.arena, &writer->ids, (uintptr_t)global, writer->globals.count);
    fs_push(&writer->program.arena, writer->globals, global);
  }
}

static void describe_all(struct writer *writer, LLVMModuleRef module) {
  list_globals(writer, LLVMGetFirstFunction(module), LLVMGetNextFunction);
  list_globals(writer, LLVMGetFirstGlobal(module), LLVMGetNextGlobal);
  list_globals(writer, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias);
  list_globals(writer, LLVMGetFirstGlobalIFunc(module), LLVMGetNextGlobalIFunc);
  fs_each (global, writer->globals)
    describe(writer, *global);
}

#define bytes_of(vec) ((vec).count * sizeof *(vec).at)
#define append(to, vec) ((vec).count ? mempcpy(to, (vec).at, bytes_of(vec)) : (to))

const char *fs_summary_write(struct fs_arena *arena, LLVMModuleRef module,
                             LLVMTargetMachineRef machine, size_t *size) {
  struct fs_options options; /* the defaults, so that a cached summary serves any link */
  fs_options_init(&options);
  fs_options_set(&options, "cpus=none", &fs_silence); /* the analysis need not ask for clones */
  struct fs_link link = {.options = &options, .sink = &fs_silence, .machine = machine};
  struct writer writer = {0};
  fs_program_open(&writer.program, module, &link);
  struct fs_counts no_profile = {0};
  writer.analysis = fs_summarize(&writer.program, &no_profile);
  fs_options_set(&options, "cpus=auto", &fs_silence);
  writer.cpus = fs_open_cpus(&writer.program);
  writer.identities = fs_identify(&writer.program.arena, module);
  describe_all(&writer, module);
  uint32_t first_word = writer.names.count;
  fs_each (word, writer.program.assembly.words.keys)
    add_name(&writer, word->data, word->bytes);

  struct fs_summary_header header = {.version = FS_SUMMARY_VERSION,
                                     .field_count = writer.fields.count,
                                     .use_count = writer.uses.count,
                                     .symbol_count = writer.symbols.count,
                                     .name_bytes = writer.names.count,
                                     .first_word = first_word,
                                     .settings = fs_hash_module_settings(&writer.program.assembly)};
  *size = sizeof header + bytes_of(writer.symbols) + bytes_of(writer.fields) +
          bytes_of(writer.uses) + bytes_of(writer.names);
  char *bytes = fs_alloc(arena, *size), *end = mempcpy(bytes, &header, sizeof header);
  end = append(end, writer.symbols);
  end = append(end, writer.fields);
  end = append(end, writer.uses);
  (void)append(end, writer.names);
  fs_analysis_free(writer.analysis);
  fs_program_close(&writer.program);
  fs_options_free(&options);
  return bytes;
}

bool fs_summary_read(const char *bytes, size_t size, struct fs_summary *summary) {
  struct fs_summary_header *header = &summary->header;
  if (size < sizeof *header)
    return false;
  memcpy(header, bytes, sizeof *header);
  size_t fields = sizeof *header + header->symbol_count * sizeof *summary->symbols;
  size_t uses = fields + header->field_count * sizeof *summary->fields;
  size_t names = uses + header->use_count * sizeof *summary->uses;
  if (header->version != FS_SUMMARY_VERSION || names + header->name_bytes != size)
    return false;
  summary->fields = (const struct fs_summary_field *)(bytes + fields);
  summary->uses = (const struct fs_summary_use *)(bytes + uses);
  summary->symbols = (const struct fs_summary_symbol *)(bytes + sizeof *header);
  summary->names = bytes + names;
  return true;
}
