/* The options, as they are meant and as people type them. */
#include "lto/options.h"
#include "tests/driver/fuzz.h"

static struct fs_options options;
static const char *last_error;
static int errors;

static void record(void *context, enum fs_severity severity, const char *message) {
  (void)context;
  assert_int_equal(severity, FS_ERROR);
  last_error = fs_sprintf("%s", message);
  errors++;
}

static const struct fs_sink sink = {record, NULL};

static void reset(void) {
  fs_options_free(&options);
  errors = 0;
}

static bool words(const char *text) {
  reset();
  return fs_options_set_words(&options, text, &sink);
}

static bool word(const char *text) {
  reset();
  return fs_options_set(&options, text, &sink);
}

static void defaults(void **state) {
  (void)state;
  assert_true(words(" \t\r\n"));
  assert_int_equal(options.budget.kind, FS_BUDGET_AUTO);
  assert_int_equal(options.linker, FS_LINKER_DEFAULT);
  assert_true(options.limit < 0 && options.min_gain < 0);
  assert_false(options.report || options.verify || options.stress || options.dump);
}

static void every_option(void **state) {
  (void)state;
  assert_true(words("budget=2.5% linker=mold report=r.json verify min-gain=2.5e-1 dump=plan "
                    "dump=hints,estimate limit=010 only=a* skip=b skip=c\\* profile-use=p "
                    "stress=18446744073709551615"));
  assert_true(options.budget.kind == FS_BUDGET_PERCENT && options.budget.percent == 2.5);
  assert_int_equal(options.linker, FS_LINKER_MOLD);
  assert_string_equal(options.report, "r.json");
  assert_true(options.verify && options.min_gain == 0.25);
  assert_int_equal(options.dump, FS_DUMP_PLAN | FS_DUMP_HINTS | FS_DUMP_ESTIMATE);
  assert_int_equal(options.limit, 10);
  assert_true(options.only.count == 1 && options.skip.count == 2);
  assert_string_equal(options.skip.patterns[1], "c\\*");
  assert_string_equal(options.profile_use, "p");
  assert_true(options.stress && options.stress_seed == UINT64_MAX);
}

static void spellings_of_4k(void **state) {
  (void)state;
  static const char *const spellings[] = {
      "budget=4096",  "budget=4k",      "budget=4K",     "budget=4KiB", "budget=4kb",
      "budget=4 KiB", " budget = 4K\r", "budget= 4k",    "budget =4 K", "BUDGET=4K",
      "budget='4K'",  "\"budget=4K\"",  "budget=4096 B", "budget=4.0K"};
  for (size_t i = 0; i < 2 * FS_COUNT(spellings); i++) {
    assert_true((i % 2 ? word : words)(spellings[i / 2]));
    assert_int_equal(options.budget.kind, FS_BUDGET_BYTES);
    assert_int_equal(options.budget.bytes, 4096);
  }
}

static void spellings_of_cpus(void **state) {
  (void)state;
  static const char *const spellings[] = {
      "cpus=x86-64-v2,x86-64-v4", "cpus=v4+v2",   "cpus=V2, v4",
      "cpus = x86_64-v2 ,v4",     "cpus='v2 v4'", "cpus=v2,v4,"};
  for (size_t i = 0; i < 2 * FS_COUNT(spellings); i++) {
    assert_true((i % 2 ? word : words)(spellings[i / 2]));
    assert_int_equal(options.cpus, 1 << FS_X86_64_V2 | 1 << FS_X86_64_V4);
  }
  assert_true(words("cpus=sve2, verify cpu-math=fast"));
  assert_true(options.cpus == 1 << FS_SVE2 && options.verify && options.fast_cpu_math);
  assert_true(words("cpus=auto cpus=none") && !options.cpus);
  assert_true(words("cpus=v2 cpus=auto") && options.cpus == 1 << FS_X86_64_V3);
}

static void paths(void **state) {
  (void)state;
  static const char *const spellings[] = {
      "report='mes données/é.json' verify", "report=\"mes données\"/é.json",
      "'report=mes données/é.json'", "report = mes\\ données/é.json"};
  for (size_t i = 0; i < FS_COUNT(spellings); i++) {
    assert_true(words(spellings[i]));
    assert_string_equal(options.report, "mes données/é.json");
  }
  assert_true(word("report=o'brien/a=b c.json"));
  assert_string_equal(options.report, "o'brien/a=b c.json");
  setenv("HOME", "/home/me", 1);
  assert_true(word("report=~/r.json"));
  assert_string_equal(options.report, "/home/me/r.json");
}

static void refusals_name_the_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"bugdet=4K", "unknown option 'bugdet'; the options are budget, linker, report"},
      {"budget", "'budget' needs a value: auto, off"},
      {"report= verify", "'report' needs a value"},
      {"budget=-1", "'budget=-1'"},
      {"budget=1025M", "up to 1024M"},
      {"budget=10001%", "up to 10000%"},
      {"budget=99999999999999999999999", "up to 1024M"},
      {"budget=16.000", "'budget=16.000'"},
      {"budget=4,096", "'budget=4,096'"},
      {"budget=4K,verify", "'budget=4K,verify'"},
      {"budget=nan", "'budget=nan'"},
      {"budget=1e999%", "'budget=1e999%'"},
      {"linker=ld", "gold, bfd, lld or mold"},
      {"limit=-1", "'limit=-1'"},
      {"limit=9223372036854775808", "2^63-1"},
      {"stress=18446744073709551616", "2^64-1"},
      {"min-gain=0,5", "such as 0.5"},
      {"min-gain=inf", "'min-gain=inf'"},
      {"cpus=haswell", "auto, none, or some of x86-64-v2"},
      {"cpus=none,v3", "'cpus=none,v3'"},
      {"cpus=,", "'cpus=,'"},
      {"cpu-math=on", "exact or fast"},
      {"defer=later", "on or off"},
      {"dump=plan,", "summaries, hints, estimate or plan"},
      {"verify=maybe", "on or off"},
      {"report='a b", "quote is not closed"},
      {"profile-use=a profile-generate=b", "no profile-use"},
      {"profile-generate=a profile-use=b", "no profile-generate"},
  };
  for (size_t i = 0; i < FS_COUNT(cases); i++) {
    assert_false(words(cases[i][0]));
    if (!strstr(last_error, cases[i][1]))
      fail_msg("%s gave: %s", cases[i][0], last_error);
  }
}

static void later_words_override_the_environment(void **state) {
  (void)state;
  reset();
  setenv("FUNCSPEC_OPTIONS", "budget=1K verify limit=3", 1);
  assert_true(fs_options_read_environment(&options, &sink));
  assert_true(fs_options_set_words(&options, "budget=off verify=off", &sink));
  assert_true(options.budget.kind == FS_BUDGET_OFF && !options.verify && options.limit == 3);
  setenv("FUNCSPEC_OPTIONS", "oops", 1);
  assert_false(fs_options_read_environment(&options, &sink));
  assert_non_null(fs_after(last_error, "FUNCSPEC_OPTIONS: unknown option 'oops'"));
}

static void knows_only_its_own_keys(void **state) {
  (void)state;
  assert_true(fs_options_knows("budget=nonsense") && fs_options_knows("verify"));
  assert_false(fs_options_knows("O2") || fs_options_knows("budgets=1") || fs_options_knows(""));
}

static const char *const pieces[] = {
    "budget=", "report=", "limit=", "min-gain=", "skip=", "dump=", "verify", "plan", "=", " ", "'",
    "\"",      "\\",      "4",      "99999",     ".",     "e",     "-",      "K",    "%", ",", "é"};

static void fuzz_gives_sane_values_or_one_error(void **state) {
  (void)state;
  int accepted = 0;
  for (int i = 0; i < 100000; i++) {
    bool ok = (i % 2 ? word : words)(RANDOM_TEXT(pieces, 6));
    accepted += ok;
    assert_int_equal(errors, !ok);
    assert_in_range(options.budget.bytes, 0, 1 << 30);
    assert_true(options.budget.percent >= 0 && options.budget.percent <= 10000);
    assert_true(options.min_gain <= 1e18 && (!options.report || *options.report));
  }
  assert_in_range(accepted, 10000, 90000);
}

static void fuzz_written_words_read_back(void **state) {
  (void)state;
  for (int i = 0; i < 20000; i++) {
    const char *original = fs_sprintf("report=%s", RANDOM_TEXT(pieces, 6));
    const char *expected = word(original) ? fs_sprintf("%s", options.report) : NULL;
    struct fs_text text;
    fs_text_open(&text);
    fs_options_write_word(text.out, original);
    assert_int_equal(words(fs_sprintf("%s verify", fs_text_close(&text))), expected != NULL);
    assert_true(!expected || (fs_equal(options.report, expected) && options.verify));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(defaults),
      cmocka_unit_test(every_option),
      cmocka_unit_test(spellings_of_4k),
      cmocka_unit_test(spellings_of_cpus),
      cmocka_unit_test(paths),
      cmocka_unit_test(refusals_name_the_cause),
      cmocka_unit_test(later_words_override_the_environment),
      cmocka_unit_test(knows_only_its_own_keys),
      cmocka_unit_test(fuzz_gives_sane_values_or_one_error),
      cmocka_unit_test(fuzz_written_words_read_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
