/* The instrumenter and the matcher without the engine, so that a test chooses the probes.
 *
 *   profile_tool instrument IN.bc OUT.bc PROFILE   probes the parameters of each probed* function
 *   profile_tool match IN.bc PROFILE               prints what the profile says of the module
 *   profile_tool scramble IN OUT SEED              writes a well-formed profile of wrong numbers
 *
 * A volatile store to hits[N] marks a block. `match` prints how often each mark ran, which the
 * program can count for itself. */
#include "lto/profile/edit.h"
#include "lto/profile/instrument.h"
#include "lto/profile/match.h"
#include "tests/profile/random.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MARKS = 64, PROBE_KEY = 7 };

static struct fs_arena arena;

static void check(const char *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", error);
    exit(EXIT_FAILURE);
  }
}

static void emit(void *context, enum fs_severity severity, const char *message) {
  (void)context, (void)severity;
  check(message);
}

static LLVMModuleRef read_module(const char *path) {
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef module;
  char *error = NULL;
  LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error);
  check(error);
  check(LLVMParseBitcodeInContext2(LLVMContextCreate(), buffer, &module) ? "bad bitcode" : NULL);
  LLVMDisposeMemoryBuffer(buffer);
  return module;
}

static const char *name_of(LLVMValueRef value) {
  size_t length;
  return LLVMGetValueName2(value, &length);
}

static void instrument(LLVMModuleRef module, const char *output, const char *path) {
  static const struct fs_sink sink = {emit, NULL};
  struct fs_instrumenter *instrumenter = fs_instrument_begin(&arena, module, &sink);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
    struct fs_probe probe = {.key = PROBE_KEY};
    if (!LLVMIsDeclaration(at) && strstr(name_of(at), "probed")) {
      probe.before = fs_edit_block_start(LLVMGetEntryBasicBlock(at));
      for (; probe.width < LLVMCountParams(at); probe.width++)
        probe.values[probe.width] = (struct fs_probed_value){
            fs_format(&arena, "p%zu", probe.width), LLVMGetParam(at, probe.width), NULL, 0};
    }
    fs_instrument_function(instrumenter, at, &probe, probe.width != 0);
  }
  fs_instrument_finish(instrumenter, path);
  LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
  check(LLVMWriteBitcodeToFile(module, output) ? "cannot write" : NULL);
}

static void credit_marks(LLVMBasicBlockRef block, double count, double *hits) {
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    if (!LLVMIsAStoreInst(at) || !LLVMGetVolatile(at))
      continue;
    LLVMValueRef address = LLVMGetOperand(at, 1);
    uint64_t offset = 0;
    if (LLVMIsAConstantExpr(address)) {
      offset = LLVMConstIntGetZExtValue(LLVMGetOperand(address, 1));
      address = LLVMGetOperand(address, 0);
    }
    if (strcmp(name_of(address), "hits") == 0)
      hits[offset / sizeof(long)] += count;
  }
}

static void print_probe(const struct fs_matcher *matcher, const struct fs_match *match,
                        LLVMValueRef function) {
  LLVMTypeRef types[FS_PROBE_WIDTH];
  LLVMGetParamTypes(LLVMGlobalGetValueType(function), types);
  const struct fs_probe_record *probe =
      fs_match_probe(match, PROBE_KEY, types, LLVMCountParams(function));
  for (size_t i = 0; probe && i < probe->tuple_count; i++) {
    printf("%s %llu", name_of(function), (unsigned long long)probe->tuples[i].count);
    for (size_t column = 0; column < probe->width; column++) {
      LLVMValueRef value =
          fs_match_constant(matcher, &probe->tuples[i].values[column], types[column]);
      char *text = value && !LLVMIsAGlobalValue(value) ? LLVMPrintValueToString(value) : NULL;
      printf(" | %s", text ? text : value ? name_of(value) : "other");
      LLVMDisposeMessage(text);
    }
    putchar('\n');
  }
}

static void print_match(LLVMModuleRef module, const struct fs_profile *profile) {
  struct fs_matcher matcher;
  double hits[MARKS] = {0};
  fs_matcher_init(&matcher, &arena, module, profile);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
    const struct fs_match *match = fs_profile_match(&matcher, at);
    if (!match)
      continue;
    printf("%s entered %.0f\n", name_of(at), match->entries);
    if (strstr(name_of(at), "probed"))
      print_probe(&matcher, match, at);
    credit_marks(LLVMGetEntryBasicBlock(at), match->entries, hits);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(at); block;
         block = LLVMGetNextBasicBlock(block)) {
      LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
      for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        credit_marks(LLVMGetSuccessor(terminator, i), fs_match_edge(match, block, i), hits);
    }
  }
  for (int mark = 0; mark < MARKS; mark++)
    if (hits[mark] > 0)
      printf("mark %d: %.0f\n", mark, hits[mark]);
  printf("changed %lld\n", (long long)matcher.changed_count);
}

static uint64_t wild_number(uint64_t *seed) {
  static const uint64_t edges[] = {0, 1, UINT64_MAX, INT64_MAX, 1U << 31, 1000000000};
  return random_below(seed, 2) ? edges[random_below(seed, sizeof edges / sizeof *edges)]
                               : random_below(seed, 20);
}

/* The first tuple stays as it is half the time, so that some guards still pass. */
static void scramble_probe(struct fs_probe_record *probe, const struct fs_profile *profile,
                           uint64_t *seed) {
  probe->total = wild_number(seed) | 1U << 30;
  for (size_t i = 0; i < probe->tuple_count; i++) {
    probe->tuples[i].count = probe->total >> random_below(seed, 3);
    for (size_t column = 0; column < probe->width; column++) {
      struct fs_seen_value *value = &probe->tuples[i].values[column];
      if (random_below(seed, 2))
        continue;
      *value = (struct fs_seen_value){
          FS_SEEN_NUMBER, wild_number(seed) & UINT64_MAX >> (64 - probe->columns[column].bits),
          profile->functions[random_below(seed, profile->function_count)].identity};
      if (probe->columns[column].kind == FS_COLUMN_POINTER && random_below(seed, 4)) {
        value->kind = FS_SEEN_ADDRESS;
        value->number *= random_below(seed, 4) == 0;
      }
    }
  }
}

static void scramble(struct fs_profile *profile, uint64_t seed) {
  for (size_t i = 0; i < profile->function_count; i++) {
    struct fs_function_record *function = &profile->functions[i];
    for (size_t counter = 0; counter < function->counter_count; counter++)
      if (random_below(&seed, 4) == 0)
        function->counters[counter] = wild_number(&seed);
    for (size_t probe = 0; probe < function->probe_count; probe++)
      scramble_probe(&function->probes[probe], profile, &seed);
  }
}

int main(int argc, char **argv) {
  struct fs_profile profile = {0};
  if (argc == 5 && strcmp(argv[1], "instrument") == 0) {
    instrument(read_module(argv[2]), argv[3], argv[4]);
  } else if (argc == 4 && strcmp(argv[1], "match") == 0) {
    check(fs_profile_read(&profile, argv[3]));
    print_match(read_module(argv[2]), &profile);
  } else if (argc == 5 && strcmp(argv[1], "scramble") == 0) {
    check(fs_profile_read(&profile, argv[2]));
    scramble(&profile, strtoull(argv[4], NULL, 10));
    check(fs_profile_write(&profile, argv[3], FS_PROFILE_REPLACE));
  } else {
    check("see the usage at the top of tool.c");
  }
  fs_profile_free(&profile);
  return EXIT_SUCCESS;
}
