#include "plugin/measure/workload.h"

#include "plugin/measure/tuning.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>
#include <unistd.h>

/* Without --no-scale, perf scales the count of each kind of core up to the whole run. A forked
 * child inherits callgrind's counts, so they are written out and cleared just before a fork. */
const char *const *fs_under_counter(const struct fs_counter *counter, const char *const *command) {
  static unsigned commands;
  const char *file = fs_sprintf("%s/%u", counter->directory, commands++);
  struct fs_strings whole = {0};
  if (counter->by_perf)
    fs_append_all(&whole, FS_LIST("perf", "stat", "--no-scale", "-x;", "-e", "instructions:u", "-o",
                                  file, "--"));
  else
    fs_append_all(&whole, FS_LIST("valgrind", "--tool=callgrind", "--quiet", "--vgdb=no",
                                  "--trace-children=yes", "--dump-before=fork",
                                  "--dump-before=_Fork", "--dump-instr=yes", "--dump-line=no",
                                  "--compress-pos=no", "--compress-strings=no",
                                  fs_sprintf("--callgrind-out-file=%s.%%p", file)));
  fs_append_all(&whole, command);
  return whole.items;
}

/* ---- The weight of an instruction ---- */

/* Callgrind names an instruction by its ELF file and its address there, before relocation. */
static ssize_t read_code(int file, uint64_t address, uint8_t *bytes, size_t size) {
  ElfW(Ehdr) header;
  ElfW(Phdr) segment;
  if (pread(file, &header, sizeof header, 0) != sizeof header)
    return 0;
  for (size_t i = 0; i < header.e_phnum; i++)
    if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) ==
            sizeof segment &&
        segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      return pread(file, bytes, size, (off_t)(address - segment.p_vaddr + segment.p_offset));
  return 0;
}

static double weight_of(int file, uint64_t address) {
  static LLVMDisasmContextRef disassembler;
  if (!disassembler) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeDisassembler();
    disassembler = LLVMCreateDisasm(fs_keep(LLVMGetDefaultTargetTriple()), NULL, 0, NULL, NULL);
    if (!disassembler)
      fs_die("LLVM cannot disassemble this machine's code; give --measure instructions");
  }
  uint8_t bytes[16];
  char text[128];
  ssize_t size = read_code(file, address, bytes, sizeof bytes);
  if (size <= 0 ||
      !LLVMDisasmInstruction(disassembler, bytes, (uint64_t)size, address, text, sizeof text))
    return 1;
  /* Such as idivl, vdivps, udiv, remu and fsqrt. An rsqrt is only an estimate, and quick. */
  bool slow = strstr(text, "div") || strstr(text, "\trem") ||
              (strstr(text, "sqrt") && !strstr(text, "rsqrt"));
  return slow ? FS_DIVISION_WEIGHT : 1;
}

/* ---- Reading the counts ---- */

/* perf writes a line for each kind of core. Callgrind writes `ADDRESS COUNT` for each instruction,
 * except that the line after `calls=` repeats the cost of the callee. */
static double count_in(const struct fs_counter *counter, FILE *in) {
  double total = 0;
  char *line = NULL;
  size_t capacity = 0;
  int code = -1;
  for (bool is_call = false; getline(&line, &capacity, in) > 0;
       is_call = fs_after(line, "calls=")) {
    char *rest;
    if (counter->by_perf) {
      total += (double)strtoull(line, NULL, 10);
    } else if (counter->weighted && fs_after(line, "ob=")) {
      if (code >= 0)
        close(code);
      line[strcspn(line, "\n")] = 0;
      code = open(fs_after(line, "ob="), O_RDONLY | O_CLOEXEC);
    } else if (!is_call && fs_after(line, "0x")) {
      uint64_t address = strtoull(line, &rest, 16);
      total += (double)strtoull(rest, NULL, 10) * (code < 0 ? 1 : weight_of(code, address));
    }
  }
  if (code >= 0)
    close(code);
  free(line);
  return total;
}

double fs_take_count(const struct fs_counter *counter) {
  double total = 0;
  fs_each_string (path, fs_list_directory(counter->directory)) {
    FILE *in = fopen(path, "re");
    if (in) {
      total += count_in(counter, in);
      fclose(in);
    }
  }
  fs_empty_scratch(counter->directory);
  return total;
}

struct fs_counter fs_open_counter(bool weighted, bool outlives) {
  struct fs_counter counter = {!weighted && !outlives && fs_find_program("perf"), weighted,
                               fs_scratch_directory()};
  if (counter.by_perf) {
    fs_run_step(fs_under_counter(&counter, FS_LIST("true")));
    counter.by_perf = fs_take_count(&counter) > 0;
  }
  if (!counter.by_perf && !fs_find_program("valgrind"))
    fs_die("counting instructions needs valgrind%s",
           weighted || outlives ? "" : ", or perf and a processor that lets it count");
  return counter;
}
