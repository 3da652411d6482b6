/* What the tests need of a profile, and no user does.
 *
 *   profile_tool marks IN.bc PROFILE    prints how often the profile says that each mark ran
 *   profile_tool scramble IN OUT SEED   writes a well-formed profile of wrong numbers
 *
 * A volatile store to hits[N] marks a block, so the program counts them too. */
#include "lto/profile/match.h"
#include "tests/profile/random.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MARKS = 64 };

static struct fs_arena arena;

static void check(const char *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", error);
    exit(EXIT_FAILURE);
  }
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

static void print_marks(LLVMModuleRef module, const struct fs_profile *profile) {
  struct fs_matcher matcher;
  double hits[MARKS] = {0};
  fs_matcher_init(&matcher, &arena, fs_identify(&arena, module), profile);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
    const struct fs_match *match = fs_profile_match(&matcher, at);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(at); match && block;
         block = LLVMGetNextBasicBlock(block))
      credit_marks(block, fs_match_block(match, block), hits);
  }
  for (int mark = 0; mark < MARKS; mark++)
    if (hits[mark] > 0)
      printf("mark %d: %.0f\n", mark, hits[mark]);
}

static uint64_t wild_number(uint64_t *seed) {
  static const uint64_t edges[] = {0, 1, UINT64_MAX, INT64_MAX, 1U << 31, 1000000000};
  return random_below(seed, 2) ? edges[random_below(seed, sizeof edges / sizeof *edges)]
                               : random_below(seed, 20);
}

/* A value stays as it is half the time, so that some guards still pass. */
static void scramble_probe(struct fs_probe_record *probe, const struct fs_profile *profile,
                           uint64_t *seed) {
  if (random_below(seed, 4) == 0)
    probe->key = wild_number(seed);
  if (random_below(seed, 4) == 0)
    probe->columns[0].key = probe->columns[random_below(seed, probe->width)].key;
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
  if (argc == 4 && strcmp(argv[1], "marks") == 0) {
    check(fs_profile_read(&profile, argv[3]));
    print_marks(read_module(argv[2]), &profile);
  } else if (argc == 5 && strcmp(argv[1], "scramble") == 0) {
    check(fs_profile_read(&profile, argv[2]));
    scramble(&profile, strtoull(argv[4], NULL, 10));
    check(fs_profile_write(&profile, argv[3], 0666));
  } else {
    check("see the usage at the top of tool.c");
  }
  fs_profile_free(&profile);
  return EXIT_SUCCESS;
}
