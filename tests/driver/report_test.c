/* Names as users type them, and reports with any field damaged. */
#include "plugin/viewer/view.h"
#include "tests/driver/fuzz.h"

static void numbers(void **state) {
  (void)state;
  assert_string_equal(fs_grouped(-1002003), "-1,002,003");
  assert_string_equal(fs_grouped(999), "999");
  assert_string_equal(fs_rounded(999600), "1M");
  assert_string_equal(fs_rounded(12345), "12.3K");
}

static void names_match_as_typed(void **state) {
  (void)state;
  const char *blur = "_ZN3img4blurIfEEvPT_i";
  static const char *const queries[] = {"blur", "img::blur", "void img::blur<float>(float*, int)",
                                        "*blur*", "_ZN3img4blurIfEEvPT_i.funcspec.1f"};
  for (size_t i = 0; i < FS_COUNT(queries); i++)
    assert_true(fs_name_matches(queries[i], blur));
  assert_false(fs_name_matches("lur", blur) || fs_name_matches("img", blur) ||
               fs_name_matches("void", blur) || fs_name_matches("", blur));
  assert_false(fs_name_matches("sort", "qsort") || fs_name_matches("sort", "sort_all"));
  assert_true(fs_name_matches("sort", "sort.12"));
  assert_true(fs_name_matches("size", "_ZNK3Box4sizeEv"));
  assert_true(fs_name_matches("sum", "_ZN4main3sum17h0123456789abcdefE"));
  assert_true(fs_name_matches("fill", "_QMboardPfill"));
  assert_string_equal(fs_demangle("_QMboardPfill"), "board::fill");
}

static void fuzz_a_symbol_matches_itself(void **state) {
  (void)state;
  static const char *const pieces[] = {"_Q", "_ZN", "M", "P",  "3abc", "E",
                                       "<",  ")",   "[", "::", "*"};
  for (int i = 0; i < 10000; i++) {
    const char *symbol = RANDOM_TEXT(pieces, 8);
    assert_true(fs_name_matches(symbol, symbol) && fs_name_matches(fs_demangle(symbol), symbol));
    assert_false(fs_name_matches("absent_name", symbol));
  }
}

static json_t *random_value(void) {
  static const char *const values[] = {"null",
                                       "[]",
                                       "{}",
                                       "[[1]]",
                                       "0",
                                       "-7",
                                       "1e308",
                                       "-1e308",
                                       "\"\"",
                                       "9223372036854775807",
                                       "\"<i>\\u001b[2J\"",
                                       "\"<i>\\u001b[2J\""};
  return json_loads(RANDOM_ITEM(values), JSON_DECODE_ANY, NULL);
}

static void damage(json_t *node) {
  const char *key;
  size_t i;
  json_t *child;
  json_object_foreach (node, key, child) {
    if (random_below(30))
      damage(child);
    else
      json_object_set_new(node, key, random_value());
  }
  json_array_foreach (node, i, child) {
    if (random_below(30))
      damage(child);
    else
      json_array_set_new(node, i, random_value());
  }
}

static void fuzz_text_stays_text(void **state) {
  (void)state;
  int accepted = 0;
  for (int i = 0; i < 2000; i++) {
    json_t *report = json_load_file(SAMPLE_REPORT, 0, NULL), *reports = json_pack("[o]", report);
    damage(report);
    if (!fs_report_check(report)) {
      accepted++;
      struct fs_text terminal, page;
      fs_text_open(&terminal);
      fs_print_report(terminal.out, report, true);
      fs_print_why(terminal.out, report, "*");
      assert_null(strchr(fs_text_close(&terminal), '\033'));
      fs_text_open(&page);
      fs_print_html(page.out, reports);
      assert_null(strstr(fs_text_close(&page), "<i>"));
    }
    json_decref(reports);
  }
  assert_in_range(accepted, 200, 1800);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers),
      cmocka_unit_test(names_match_as_typed),
      cmocka_unit_test(fuzz_a_symbol_matches_itself),
      cmocka_unit_test(fuzz_text_stays_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
