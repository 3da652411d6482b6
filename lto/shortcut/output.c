/* The output fits, in a stream's buffer or in sprintf's array, so it is stored there directly.
 * streams.c says why that is sound for a stream. Each case returns what glibc does, where C leaves
 * a choice. */
#include "lto/shortcut/format.h"

static LLVMValueRef put_byte(const struct fs_fast_path *path) {
  struct fs_window window = fs_open_for_byte(path);
  LLVMValueRef byte = LLVMBuildTrunc(path->builder, fs_argument(path, 1), path->byte, "");
  LLVMBuildStore(path->builder, byte, window.at);
  fs_pass_bytes(path, window, fs_word(path, 1));
  return fs_as_result(path, byte);
}

static LLVMValueRef put_items(const struct fs_fast_path *path) {
  LLVMValueRef bytes = fs_bytes_of_items(path);
  struct fs_window window = fs_open_for_text(path);
  fs_require_bytes(path, window, bytes);
  fs_copy_bytes(path, window.at, fs_argument(path, 1), bytes);
  fs_pass_bytes(path, window, bytes);
  return fs_argument(path, 3);
}

/* Requires that the count of bytes fits the call's result. */
static void require_countable(const struct fs_fast_path *path, LLVMValueRef bytes) {
  fs_require_order(path, bytes, LLVMIntULT, fs_word(path, INT32_MAX));
}

/* puts, which has no stream, ends the line and returns the count. fputs returns 1. */
static LLVMValueRef put_string(const struct fs_fast_path *path) {
  struct fs_window window = fs_open_for_text(path);
  LLVMValueRef string = fs_argument(path, 1), length = fs_call_library(path, "strlen", &string);
  if (path->shortcut->stream) {
    fs_require_bytes(path, window, length);
    fs_copy_bytes(path, window.at, string, length);
    fs_pass_bytes(path, window, length);
    return fs_as_result(path, fs_word(path, 1));
  }
  LLVMValueRef bytes = LLVMBuildAdd(path->builder, length, fs_word(path, 1), "");
  require_countable(path, bytes);
  fs_require_bytes(path, window, bytes);
  fs_copy_bytes(path, window.at, string, length);
  LLVMBuildStore(path->builder, LLVMConstInt(path->byte, '\n', false),
                 fs_advance(path, window.at, length));
  fs_pass_bytes(path, window, bytes);
  return fs_as_result(path, bytes);
}

static bool has_plain_format(const struct fs_fast_path *path) {
  return fs_parse_format(path, &(struct fs_format){0});
}

static LLVMValueRef print_to_stream(const struct fs_fast_path *path) {
  struct fs_format format;
  fs_parse_format(path, &format);
  struct fs_window window = fs_open_for_text(path);
  LLVMValueRef bytes = fs_measure_format(path, &format);
  require_countable(path, bytes);
  fs_require_bytes(path, window, bytes);
  fs_write_format(path, &format, window.at);
  fs_pass_bytes(path, window, bytes);
  return fs_as_result(path, bytes);
}

/* C leaves it undefined to print a string into itself, but glibc lets programs append that way. So
 * any overlap is left to the library. */
static LLVMValueRef print_to_string(const struct fs_fast_path *path) {
  struct fs_format format;
  fs_parse_format(path, &format);
  LLVMValueRef array = fs_argument(path, 1), bytes = fs_measure_format(path, &format);
  require_countable(path, bytes);
  if (path->shortcut->limit)
    fs_require_order(path, bytes, LLVMIntULT, fs_argument(path, path->shortcut->limit));
  for (const struct fs_piece *piece = format.at; piece < format.at + format.count; piece++)
    if (piece->conversion == 's') {
      fs_require_order(path, fs_bytes_between(path, array, piece->value), LLVMIntUGT, bytes);
      fs_require_order(path, fs_bytes_between(path, piece->value, array), LLVMIntUGT,
                       piece->own_bytes);
    }
  LLVMBuildStore(path->builder, LLVMConstNull(path->byte), fs_write_format(path, &format, array));
  return fs_as_result(path, bytes);
}

const struct fs_usual_case fs_put_byte = {"room", "in the buffer", FS_GLIBC_AND_ONE_THREAD,
                                          FS_BYTE_CALL_CYCLES, .build = put_byte};
const struct fs_usual_case fs_put_items = {"room", "in the buffer", FS_GLIBC_AND_ONE_THREAD,
                                           FS_LOCKED_CALL_CYCLES, .build = put_items};
const struct fs_usual_case fs_put_string = {"room", "in the buffer", FS_GLIBC_AND_ONE_THREAD,
                                            FS_LOCKED_CALL_CYCLES, .build = put_string};
const struct fs_usual_case fs_print_to_stream = {
    "the format",         "as written",    FS_GLIBC_AND_ONE_THREAD,
    FS_PRINT_CALL_CYCLES, print_to_stream, .fits = has_plain_format};
const struct fs_usual_case fs_print_to_string = {"the format",    "as written",
                                                 FS_GLIBC,        FS_PRINT_CALL_CYCLES,
                                                 print_to_string, .fits = has_plain_format};
