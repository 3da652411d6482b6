/* `funcspec doctor`: finds out whether this machine can use the plugin by using it. It links one
 * small program with each compiler and linker, runs it, and says how to mend what failed. */
#include "plugin/command/commands.h"

#include <string.h>
#include <unistd.h>

#define MAJOR FUNCSPEC_LLVM_MAJOR

struct doctor {
  const char *directory, *output, *log;
  int failures;
};

/* A divisor that only a clone can know. It is both C and C++. */
static const char c_source[] =
    "__attribute__((noinline)) static unsigned sum(unsigned count, unsigned divisor) {\n"
    "  unsigned total = 0;\n"
    "  for (unsigned i = 0; i < count; i++) total += (i ^ total) % divisor;\n"
    "  return total;\n"
    "}\n"
    "int main(int argc, char **argv) {\n"
    "  volatile unsigned seven = 7, ten = 10;\n"
    "  for (unsigned n = argc; n < 1000; n++)\n"
    "    if (sum(n, 7) != sum(n, seven) || sum(n, 10) != sum(n, ten)) return 1;\n"
    "  return 0;\n"
    "}\n";
static const char fortran_source[] = "program nothing\nend program\n";

static void say(const char *state, const char *subject, const char *finding) {
  printf("%-5s %s: %s\n", state, subject, finding);
}

static void fail(struct doctor *doctor, const char *subject, const char *finding) {
  doctor->failures++;
  say("FAIL", subject, finding);
}

static const char *first_line(const char *path) {
  const char *text = fs_read_file(path);
  return text ? fs_printable(fs_sprintf("%.*s", (int)strcspn(text, "\n"), text)) : "";
}

static const char *version_of(const struct doctor *doctor, const char *program) {
  fs_spawn(FS_LIST(program, "--version"), doctor->output);
  return first_line(doctor->output);
}

static bool is_our_llvm(const char *version) {
  const char *number = strpbrk(version, "0123456789");
  return number && fs_after(number, MAJOR ".");
}

struct route {
  const char *subject;
  const char *tool, *package; /* what the route needs installed */
  const char *wrapper, *file, *source, *linker;
  bool required;
};

/* Returns what went wrong, or null. */
static const char *try_link(const struct doctor *doctor, const struct route *route) {
  const char *source = fs_sprintf("%s/%s", doctor->directory, route->file);
  const char *program = fs_sprintf("%s/program", doctor->directory);
  fs_write_file(source, route->source);
  fs_write_file(doctor->log, "");
  const char *linker = route->linker ? fs_sprintf("-fuse-ld=%s", route->linker) : NULL;
  if (fs_spawn(FS_LIST(fs_installed(route->wrapper), "-O2", source, "-o", program, linker),
               doctor->output))
    return fs_sprintf("the link failed: %s", first_line(doctor->output));
  struct fs_log_totals totals = fs_log_total(fs_keep(fs_log_read(doctor->log)));
  if (!totals.links)
    return fs_sprintf("the plugin did not run: %s", first_line(doctor->output));
  if (route->source == c_source && !totals.clones)
    return "the plugin ran, but made no clone where it should";
  if (fs_spawn(FS_LIST(program), doctor->output))
    return "the linked program does not run correctly";
  return NULL;
}

static void check_route(struct doctor *doctor, const struct route *route) {
  const char *tool = fs_find_program(route->tool);
  if (!tool) {
    const char *finding = fs_sprintf("no %s; install the package %s", route->tool, route->package);
    if (route->required)
      fail(doctor, route->subject, finding);
    else
      say("note", route->subject, fs_sprintf("%s to use it", finding));
    return;
  }
  const char *version = version_of(doctor, tool), *problem = try_link(doctor, route);
  if (problem)
    fail(doctor, route->subject,
         fs_sprintf("%s\n      Install %s again (this is %s).", problem, route->package, version));
  else
    say("ok", route->subject, version);
}

static void check_routes(struct doctor *doctor) {
  const char *cc = "bin/funcspec-cc";
  const struct route routes[] = {
      {"C", fs_llvm_tool("clang"), "clang-" MAJOR, cc, "a.c", c_source, NULL, true},
      {"C++", fs_llvm_tool("clang++"), "clang-" MAJOR, "bin/funcspec-c++", "a.cpp", c_source, NULL,
       false},
      {"Fortran", fs_llvm_tool(FS_FLANG), "flang-" MAJOR, "bin/funcspec-fc", "a.f90",
       fortran_source, NULL, false},
      {"gold", "ld.gold", "binutils", cc, "a.c", c_source, "gold", false},
      {"bfd", "ld.bfd", "binutils", cc, "a.c", c_source, "bfd", false},
      {"lld", fs_llvm_tool("ld.lld"), "lld-" MAJOR, cc, "a.c", c_source, "lld", false},
      {"mold", "ld.mold", "mold", cc, "a.c", c_source, "mold", false},
  };
  /* If plain C does not link, the other routes would only repeat why. */
  int before = doctor->failures;
  check_route(doctor, &routes[0]);
  bool basics_work = doctor->failures == before;
  for (size_t i = 1; basics_work && i < FS_COUNT(routes) && !fs_interrupted(); i++)
    check_route(doctor, &routes[i]);
}

static void report_option(void *doctor, enum fs_severity severity, const char *message) {
  (void)severity;
  fail(doctor, "options", message);
}

static void check_options(struct doctor *doctor) {
  const char *words = getenv("FUNCSPEC_OPTIONS");
  if (fs_options_read_environment(fs_default_options(), &(struct fs_sink){report_option, doctor}) &&
      words)
    say("note", "options", fs_sprintf("every link gets FUNCSPEC_OPTIONS=%s", words));
  unsetenv("FUNCSPEC_OPTIONS");
}

/* Checks the tools on PATH. They matter only to a build that does not use the wrappers. */
static void check_path(const struct doctor *doctor) {
  if (!fs_find_program("ld.funcspec"))
    say("note", "PATH",
        fs_sprintf("clang -fuse-ld=funcspec needs '%s' on PATH", fs_installed("bin")));
  fs_each_string (name, FS_LIST("clang", "ld.lld")) {
    const char *tool = fs_find_program(name);
    if (tool && !is_our_llvm(version_of(doctor, tool)))
      say("note", "PATH",
          fs_sprintf("%s is not of LLVM " MAJOR "; use the wrappers, or %s-" MAJOR, tool, name));
  }
}

static int examine(int argc, char **argv) {
  if (argc > 1)
    fs_usage_error("unexpected argument '%s'", argv[1]);
  fs_defer_interrupts();
  struct doctor doctor = {fs_scratch_directory(), fs_scratch_file(), fs_scratch_file(), 0};
  setenv(FS_RUN_LOG, doctor.log, 1);
  check_options(&doctor);
  const char *plugin = fs_installed(FS_PLUGIN);
  if (access(plugin, R_OK)) {
    fail(&doctor, "plugin", fs_sprintf("cannot read '%s'; install funcspec-lto again", plugin));
  } else {
    say("ok", "plugin", fs_sprintf("%s, for LLVM " FUNCSPEC_LLVM_VERSION, plugin));
    check_routes(&doctor);
  }
  check_path(&doctor);
  if (fs_interrupted())
    fs_die("interrupted");
  if (doctor.failures)
    printf("%d problem%s to mend.\n", doctor.failures, fs_plural(doctor.failures));
  else
    puts("Ready. Try: make clean && funcspec run -- make");
  return doctor.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct fs_command fs_doctor_command = {
    "doctor", "", "Check the compilers and linkers with real links",
    "A line is `ok`, a `note` on something optional, or `FAIL` with its remedy. The status is 1\n"
    "if anything failed.\n",
    examine};
