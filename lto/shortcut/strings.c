/* Two strings differ in their first bytes, as they mostly do in a search through names.
 *
 * It is sound because a comparison reads those bytes, unless its limit is 0, and its sign is that
 * of the first difference. The test tells no more than the library's own timing may: these
 * functions stop where the strings differ or end. memcmp has no shortcut, since programs do rely on
 * it to take the same time for all keys of one length. */
#include "lto/shortcut/fast_path.h"

#include "lto/shortcut/tuning.h"

struct first_bytes {
  LLVMValueRef left, right; /* as ints */
};

static LLVMValueRef reads_any(const struct fs_fast_path *path) {
  unsigned limit = path->shortcut->limit;
  return LLVMBuildIsNotNull(path->builder, limit ? fs_argument(path, limit) : fs_word(path, 1), "");
}

static struct first_bytes load_from(const struct fs_fast_path *path, LLVMValueRef left,
                                    LLVMValueRef right) {
  left = fs_as_result(path, fs_load_byte(path, left));
  return (struct first_bytes){left, fs_as_result(path, fs_load_byte(path, right))};
}

static struct first_bytes load_for_shortcut(const struct fs_fast_path *path) {
  fs_require(path, reads_any(path));
  return load_from(path, fs_argument(path, 1), fs_argument(path, 2));
}

static struct first_bytes load_for_probe(const struct fs_fast_path *path) {
  LLVMValueRef any = reads_any(path), empty = LLVMBuildGlobalString(path->builder, "", "");
  LLVMValueRef left = LLVMBuildSelect(path->builder, any, fs_argument(path, 1), empty, "");
  return load_from(path, left,
                   LLVMBuildSelect(path->builder, any, fs_argument(path, 2), empty, ""));
}

static LLVMValueRef differ(const struct fs_fast_path *path, struct first_bytes bytes) {
  return LLVMBuildICmp(path->builder, LLVMIntNE, bytes.left, bytes.right, "");
}

static LLVMValueRef compare(const struct fs_fast_path *path) {
  struct first_bytes bytes = load_for_shortcut(path);
  fs_require(path, differ(path, bytes));
  return LLVMBuildSub(path->builder, bytes.left, bytes.right, "");
}

static LLVMValueRef probe(const struct fs_fast_path *path) {
  return differ(path, load_for_probe(path));
}

/* Which is the lesser depends on the locale, as for a Turkish I. */
static bool needs_no_order(const struct fs_fast_path *path) {
  return fs_is_only_tested_for_zero(path->call);
}

/* In every locale, two ASCII characters are equal but for case only if they differ in no bit but
 * the one for case. */
static LLVMValueRef differ_in_any_case(const struct fs_fast_path *path, struct first_bytes bytes) {
  enum { CASE_BIT = 0x20, ASCII_END = 0x80 };
  LLVMBuilderRef builder = path->builder;
  LLVMValueRef both = LLVMBuildOr(builder, bytes.left, bytes.right, "");
  LLVMValueRef ascii =
      LLVMBuildICmp(builder, LLVMIntULT, both, fs_as_result(path, fs_word(path, ASCII_END)), "");
  LLVMValueRef bits = LLVMBuildAnd(builder, LLVMBuildXor(builder, bytes.left, bytes.right, ""),
                                   fs_as_result(path, fs_word(path, ASCII_END - 1 - CASE_BIT)), "");
  return LLVMBuildAnd(builder, LLVMBuildIsNotNull(builder, bits, ""), ascii, "");
}

static LLVMValueRef compare_caseless(const struct fs_fast_path *path) {
  fs_require(path, differ_in_any_case(path, load_for_shortcut(path)));
  return fs_as_result(path, fs_word(path, 1));
}

static LLVMValueRef probe_caseless(const struct fs_fast_path *path) {
  return differ_in_any_case(path, load_for_probe(path));
}

const struct fs_usual_case fs_compare_strings = {
    "the first bytes", "different", FS_GLIBC, FS_COMPARE_CALL_CYCLES, compare, .applies = probe};
const struct fs_usual_case fs_compare_caseless = {
    "the first bytes", "different",    FS_GLIBC,      FS_COMPARE_CALL_CYCLES,
    compare_caseless,  needs_no_order, probe_caseless};
