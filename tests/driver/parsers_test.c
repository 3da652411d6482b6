/* What the wrappers read: response files, link lines and the run log. */
#include "plugin/support/build.h"
#include "plugin/support/process.h"
#include "plugin/wrappers/wrappers.h"
#include "tests/driver/fuzz.h"

static const char *barred(const struct fs_strings *list) {
  const char *text = "";
  for (size_t i = 0; i < list->count; i++)
    text = fs_sprintf("%s%s|", text, list->items[i]);
  return text;
}

static struct fs_strings split(const char *text) {
  struct fs_strings words = {0};
  fs_response_split(text, &words);
  return words;
}

static struct fs_link_line parse(const char *text) {
  struct fs_strings words = split(text);
  return fs_link_line_parse(&words);
}

static void response_quoting(void **state) {
  (void)state;
  struct fs_strings words = split("\xEF\xBB\xBF"
                                  "a\r\n\"b c\" 'd\"' e\\ f \"\" g\"h\"i\r\n");
  assert_string_equal(barred(&words), "a|b c|d\"|e f||ghi|");
}

static void fuzz_response_round_trip(void **state) {
  (void)state;
  static const char *const pieces[] = {"a", " ", "\n", "\"", "'", "\\", "@", "é"};
  for (int i = 0; i < 10000; i++) {
    struct fs_strings words = split(RANDOM_TEXT(pieces, 12));
    fs_append(&words, RANDOM_TEXT(pieces, 6));
    struct fs_strings again = split(fs_response_join(words.items));
    assert_string_equal(barred(&again), barred(&words));
  }
}

static void link_line_from_clang(void **state) {
  (void)state;
  struct fs_link_line line = parse(
      "-m elf_x86_64 -o --version -plugin /l/LLVMgold.so -plugin-opt=O2 --funcspec=budget=1K "
      "a.o -plugin-opt limit=2 --lto-pass funcspec -mllvm -x -mllvm -funcspec-lto=verify -lm");
  assert_string_equal(barred(&line.rest),
                      "-m|elf_x86_64|-o|--version|-plugin-opt=O2|a.o|-mllvm|-x|-lm|");
  assert_string_equal(barred(&line.options), "budget=1K|limit=2|linker=lld|");
  assert_string_equal(barred(&line.lld_words), "verify|");
  assert_string_equal(line.output, "--version");
  assert_string_equal(line.emulation, "elf_x86_64");
  assert_false(line.probe || line.from_gcc || line.unknown_pass);
}

static void link_line_kinds(void **state) {
  (void)state;
  assert_true(parse("-plugin /g/liblto_plugin.so a.o").from_gcc);
  assert_true(parse("-v").probe && parse("a.o --version").probe);
  assert_false(parse("-v a.o").probe);
  assert_true(parse("/tmp/conftest-1a2b3c.o").probe);
  assert_true(parse("-o /b/CMakeFiles/CMakeScratch/x/cmTC_1 a.o").probe);
  assert_false(parse("-o /b/conftest-tool CMakeFiles/app.dir/a.o").probe);
  assert_string_equal(parse("--lto-pass=inline").unknown_pass, "inline");
}

static void fuzz_link_line_keeps_inputs(void **state) {
  (void)state;
  static const char *const flags[] = {
      "-o", "--lto-pass", "-plugin", "--funcspec", "-flavor", "-mllvm", "-m", "-plugin-opt",
      "-",  "--",         "=",       "funcspec",   "verify",  " ",      " "};
  for (int i = 0; i < 10000; i++) {
    struct fs_strings words = {0}, noise = split(RANDOM_TEXT(flags, 12));
    fs_append(&words, "first.o");
    fs_append_all(&words, noise.items);
    struct fs_link_line line = fs_link_line_parse(&words);
    assert_string_equal(line.rest.items[0], "first.o");
    size_t kept = 0; /* what is left is a subsequence of what came */
    for (size_t j = 0; j < words.count; j++)
      kept += words.items[j] == line.rest.items[kept];
    assert_int_equal(kept, line.rest.count);
  }
}

static void fuzz_log_survives_damaged_lines(void **state) {
  (void)state;
  static const char *const pieces[] = {
      "{", "}", "[", "\"clones\":", "\"event\":", "\"skipped\"", "1e300", "null", ",", "\n"};
  const char *good = "{\"event\":\"link\",\"clones\":2,\"growth_bytes\":-5,\"saved_cycles\":1.5}";
  for (int i = 0; i < 10000; i++) {
    json_t *events = fs_log_parse(fs_sprintf("%s\n%s\n%s", good, RANDOM_TEXT(pieces, 8), good));
    struct fs_log_totals totals = fs_log_total(events);
    assert_true(totals.links == 2 && totals.clones == 4 && totals.growth_bytes == -10 &&
                totals.saved_cycles == 3);
    json_decref(events);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(response_quoting),
      cmocka_unit_test(fuzz_response_round_trip),
      cmocka_unit_test(link_line_from_clang),
      cmocka_unit_test(link_line_kinds),
      cmocka_unit_test(fuzz_link_line_keeps_inputs),
      cmocka_unit_test(fuzz_log_survives_damaged_lines),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
