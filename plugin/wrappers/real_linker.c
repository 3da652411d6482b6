#include "plugin/wrappers/wrappers.h"

#include <sys/utsname.h>

const char *fs_linker_kind(const char *name) {
  static const char *const kinds[] = {"gold", "bfd", "lld", "mold", NULL};
  fs_each_string (kind, kinds)
    if (fs_matches(fs_base_name(name), fs_sprintf("?(ld.)%s?(-*)", kind)))
      return kind;
  return NULL;
}

/* An emulation, the machines whose own GNU ld has it, and the GNU name of its cross binutils. */
static const struct target {
  const char *emulation, *machine, *triple;
} targets[] = {
    {"elf_x86_64", "x86_64", "x86_64-linux-gnu"},
    {"elf32_x86_64", "x86_64", "x86_64-linux-gnux32"},
    {"elf_i386", "[xi]*86*", "i686-linux-gnu"},
    {"aarch64*", "aarch64", "aarch64-linux-gnu"},
    {"armelf_linux*", "arm*", "arm-linux-gnueabihf"},
    {"armelf", "", "arm-none-eabi"},
    {"elf64lriscv*", "riscv64", "riscv64-linux-gnu"},
    {"elf32lriscv*", "", "riscv64-unknown-elf"},
    {"elf64lppc", "ppc64le", "powerpc64le-linux-gnu"},
    {"elf64ppc", "ppc64", "powerpc64-linux-gnu"},
    {"elf32ppc*", "ppc", "powerpc-linux-gnu"},
    {"elf64_s390", "s390x", "s390x-linux-gnu"},
    {"elf64loongarch", "loongarch64", "loongarch64-linux-gnu"},
    {"elf64ltsmip", "mips64", "mips64el-linux-gnuabi64"},
    {"elf32ltsmip", "mips*", "mipsel-linux-gnu"},
    {"elf64_sparc", "sparc64", "sparc64-linux-gnu"},
};

/* Null if the link is for this machine. One that is not in the table has no triple. */
static const struct target *foreign_target(const char *emulation) {
  static const struct target unknown;
  struct utsname running;
  if (!emulation || uname(&running))
    return NULL;
  for (size_t i = 0; i < FS_COUNT(targets); i++)
    if (fs_matches(emulation, targets[i].emulation))
      return fs_matches(running.machine, targets[i].machine) ? NULL : &targets[i];
  return &unknown;
}

bool fs_is_foreign_triple(const char *triple) {
  struct utsname running;
  return *triple && !uname(&running) && !fs_after(triple, fs_sprintf("%s-", running.machine)) &&
         !(fs_equal(running.machine, "x86_64") && fs_matches(triple, "i?86-*"));
}

/* Whether gold takes the argument on every target and GNU ld does not. The patterns are: options
 * with or without `no-`, options of which GNU ld has only the opposite, and the words of -z. */
static bool only_gold_takes(const char *argument) {
  return fs_matches(
             argument,
             "+(-)?(no-)@(apply-dynamic-relocs|build-id-*-for-treehash|ctors-in-init-array|debug|"
             "detect-odr-violations|gdb-index|gnu-unique|hash-bucket-empty-fraction|"
             "icf?(-iterations)|incremental*|keep-@(files-mapped|unique)|mmap-output-file|optimize|"
             "posix-fallocate|preread-archive-symbols|print-@(icf-sections|symbol-counts)|"
             "rosegment*|section-ordering-file|split-stack-adjust-size|start-lib|"
             "strip-@(debug-gdb|debug-non-line|lto-sections)|text-reorder|thread@(s|-count*)|"
             "warn-drop-version|weak-unresolved-symbols)?(=*)") ||
         fs_matches(argument,
                    "--@(define-common|warn-search-mismatch|no-@(allow-multiple-definition|"
                    "cref|pic-executable|warn-@(common|constructors|shared-textrel)))") ||
         fs_matches(argument, "?(-z)?(no)@(keep-text-section-prefix|text-unlikely-segment)");
}

static const char *on_path(const char *name) {
  return fs_find_shadowed(getenv("PATH"), name);
}

enum fs_linker fs_default_linker(const struct fs_link_line *line) {
  if (foreign_target(line->emulation)) /* the only one that links for every target */
    return FS_LINKER_LLD;
  for (size_t i = 0; i < line->rest.count; i++)
    if (only_gold_takes(line->rest.items[i])) /* lld has the ones that builds use */
      return on_path("ld.gold") ? FS_LINKER_GOLD : FS_LINKER_LLD;
  return FS_LINKER_BFD;
}

static const char *found(const char *path, const char *name, const char *package) {
  if (!path)
    fs_die("cannot find %s; install %s, or choose another linker with linker=", name, package);
  return path;
}

const char *fs_find_linker(enum fs_linker linker, const struct fs_link_line *line) {
  /* The lld on PATH may be of another LLVM, and could not load the plugin. */
  const char *lld = fs_llvm_tool("ld.lld");
  if (linker == FS_LINKER_LLD)
    return found(fs_find_program(lld), lld, "lld-" FUNCSPEC_LLVM_MAJOR);
  if (linker == FS_LINKER_MOLD)
    return found(on_path("ld.mold"), "ld.mold", "mold");

  const char *name = linker == FS_LINKER_GOLD ? "ld.gold" : "ld.bfd";
  const struct target *target = foreign_target(line->emulation);
  if (!target || !target->triple)
    return found(on_path(name), name, "binutils");
  name = fs_sprintf("%s-%s", target->triple, name);
  return found(on_path(name), name, fs_sprintf("binutils for %s", target->triple));
}

/* GCC's collect2 puts all the directories in which it looked for a linker into COMPILER_PATH. */
const char *fs_linker_of_gcc(const char *name) {
  const char *path = getenv("COMPILER_PATH");
  return getenv("COLLECT_GCC") && path ? fs_find_shadowed(path, name) : NULL;
}
