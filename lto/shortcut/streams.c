/* The process has one thread, and a stream's buffer has the bytes or the room that a call needs.
 *
 * It is sound because glibc's getc, putc, feof and ferror are a lock around a test and a move,
 * which its header gives to programs as getc_unlocked and its kin. So that part of a FILE's layout
 * is in its ABI. C defines the other functions by repeated calls of getc or putc. With one thread
 * the lock has no effect, and the gate is open only then.
 *
 * The accesses to a FILE are volatile. LLVM takes what fopen returns for memory that nothing else
 * can reach, but the library keeps a list of its streams, and flushes them at exit. */
#include "lto/shortcut/fast_path.h"

#include "lto/shortcut/tuning.h"

/* The fields of a FILE, counted in pointers, and the bits of the first, which is an int. */
enum field { FLAGS, READ_POINTER, READ_END, READ_BASE, WRITE_BASE, WRITE_POINTER, WRITE_END };
enum { END_SEEN = 0x10, ERROR_SEEN = 0x20, LINE_BUFFERED = 0x200 };

static LLVMValueRef as_volatile(LLVMValueRef access) {
  LLVMSetVolatile(access, true);
  return access;
}

static LLVMValueRef field_of(const struct fs_fast_path *path, LLVMValueRef stream,
                             enum field field) {
  return LLVMBuildGEP2(path->builder, path->pointer, stream, (LLVMValueRef[]){fs_word(path, field)},
                       1, "");
}

static LLVMValueRef load_pointer(const struct fs_fast_path *path, LLVMValueRef field) {
  return as_volatile(LLVMBuildLoad2(path->builder, path->pointer, field, ""));
}

static LLVMValueRef masked_flags(const struct fs_fast_path *path, LLVMValueRef stream, int mask) {
  LLVMTypeRef type = LLVMInt32TypeInContext(LLVMGetTypeContext(path->byte));
  return LLVMBuildAnd(path->builder, as_volatile(LLVMBuildLoad2(path->builder, type, stream, "")),
                      LLVMConstInt(type, (uint64_t)mask, true), "");
}

static LLVMValueRef stream_of(const struct fs_fast_path *path) {
  if (path->shortcut->stream)
    return fs_argument(path, path->shortcut->stream);
  return LLVMBuildLoad2(path->builder, path->pointer,
                        fs_declare_variable(path, "stdout", path->pointer), "");
}

/* The field after each of the two pointers is its end. */
static struct fs_window open_window(const struct fs_fast_path *path, LLVMValueRef stream,
                                    enum field pointer) {
  struct fs_window window = {.field = field_of(path, stream, pointer)};
  window.at = load_pointer(path, window.field);
  window.end = load_pointer(path, field_of(path, stream, pointer + 1));
  fs_require_order(path, window.at, LLVMIntULT, window.end);
  return window;
}

/* A line-buffered stream's window is empty, so that the library sees each byte. But setvbuf only
 * sets a flag on a stream that is in use. putc ignores that until the next flush, and the functions
 * that write several bytes do not. */
struct fs_window fs_open_for_text(const struct fs_fast_path *path) {
  LLVMValueRef stream = stream_of(path);
  fs_require(path, LLVMBuildIsNull(path->builder, masked_flags(path, stream, LINE_BUFFERED), ""));
  return open_window(path, stream, WRITE_POINTER);
}

struct fs_window fs_open_for_byte(const struct fs_fast_path *path) {
  return open_window(path, stream_of(path), WRITE_POINTER);
}

static void move_to(const struct fs_fast_path *path, LLVMValueRef field, LLVMValueRef place) {
  as_volatile(LLVMBuildStore(path->builder, place, field));
}

void fs_require_bytes(const struct fs_fast_path *path, struct fs_window window,
                      LLVMValueRef bytes) {
  if (bytes != fs_word(path, 1)) /* an open window has that many */
    fs_require_order(path, bytes, LLVMIntULE, fs_bytes_between(path, window.at, window.end));
}

void fs_pass_bytes(const struct fs_fast_path *path, struct fs_window window, LLVMValueRef bytes) {
  move_to(path, window.field, fs_advance(path, window.at, bytes));
}

/* Factors of half a word cannot overflow. */
LLVMValueRef fs_bytes_of_items(const struct fs_fast_path *path) {
  LLVMValueRef size = fs_argument(path, 2), count = fs_argument(path, 3);
  fs_require_order(path, LLVMBuildOr(path->builder, size, count, ""), LLVMIntULT,
                   fs_word(path, (int64_t)1 << LLVMGetIntTypeWidth(path->word) / 2));
  LLVMValueRef bytes = LLVMBuildMul(path->builder, size, count, "");
  fs_require(path, LLVMBuildIsNotNull(path->builder, bytes, ""));
  return bytes;
}

static struct fs_window open_for_reading(const struct fs_fast_path *path) {
  return open_window(path, stream_of(path), READ_POINTER);
}

static LLVMValueRef get_byte(const struct fs_fast_path *path) {
  struct fs_window window = open_for_reading(path);
  fs_pass_bytes(path, window, fs_word(path, 1));
  return fs_as_result(path, fs_load_byte(path, window.at));
}

/* The byte that was read last is still in the buffer, so the stream only steps back. EOF equals no
 * byte. A stream that has seen its end is left to the library, which forgets that. */
static LLVMValueRef unget_byte(const struct fs_fast_path *path) {
  LLVMValueRef stream = stream_of(path), field = field_of(path, stream, READ_POINTER),
               at = load_pointer(path, field);
  fs_require_order(path, at, LLVMIntUGT, load_pointer(path, field_of(path, stream, READ_BASE)));
  at = fs_advance(path, at, fs_word(path, -1));
  fs_require_order(path, fs_as_result(path, fs_load_byte(path, at)), LLVMIntEQ,
                   fs_argument(path, 1));
  fs_require(path, LLVMBuildIsNull(path->builder, masked_flags(path, stream, END_SEEN), ""));
  move_to(path, field, at);
  return fs_argument(path, 1);
}

static LLVMValueRef get_items(const struct fs_fast_path *path) {
  LLVMValueRef bytes = fs_bytes_of_items(path);
  struct fs_window window = open_for_reading(path);
  fs_require_bytes(path, window, bytes);
  fs_pass_bytes(path, window, bytes);
  fs_copy_bytes(path, fs_argument(path, 1), window.at, bytes);
  return fs_argument(path, 3);
}

/* The window holds a whole line, which fits. */
static LLVMValueRef get_line(const struct fs_fast_path *path) {
  LLVMBuilderRef builder = path->builder;
  LLVMValueRef line = fs_argument(path, 1), size = fs_argument(path, 2), one = fs_word(path, 1);
  fs_require_order(path, size, LLVMIntSGT, LLVMConstInt(LLVMTypeOf(size), 1, false));
  struct fs_window window = open_for_reading(path);
  LLVMValueRef room =
      LLVMBuildSub(builder, LLVMBuildZExtOrBitCast(builder, size, path->word, ""), one, "");
  LLVMValueRef searched = fs_least(path, fs_bytes_between(path, window.at, window.end), room);
  LLVMValueRef found = fs_call_library(
      path, "memchr",
      (LLVMValueRef[]){window.at, LLVMConstInt(LLVMTypeOf(size), '\n', false), searched});
  fs_require(path, LLVMBuildIsNotNull(builder, found, ""));
  LLVMValueRef next = fs_advance(path, found, one), bytes = fs_bytes_between(path, window.at, next);
  move_to(path, window.field, next);
  fs_copy_bytes(path, line, window.at, bytes);
  LLVMBuildStore(builder, LLVMConstNull(path->byte), fs_advance(path, line, bytes));
  return line;
}

static LLVMValueRef test_flag(const struct fs_fast_path *path, int flag) {
  return fs_as_result(
      path, LLVMBuildIsNotNull(path->builder, masked_flags(path, stream_of(path), flag), ""));
}

static LLVMValueRef test_end(const struct fs_fast_path *path) {
  return test_flag(path, END_SEEN);
}

static LLVMValueRef test_error(const struct fs_fast_path *path) {
  return test_flag(path, ERROR_SEEN);
}

const struct fs_usual_case fs_get_byte = {"the byte", "in the buffer", FS_GLIBC_AND_ONE_THREAD,
                                          FS_BYTE_CALL_CYCLES, .build = get_byte};
const struct fs_usual_case fs_unget_byte = {"the byte", "in the buffer", FS_GLIBC_AND_ONE_THREAD,
                                            FS_LOCKED_CALL_CYCLES, .build = unget_byte};
const struct fs_usual_case fs_get_items = {"the items", "in the buffer", FS_GLIBC_AND_ONE_THREAD,
                                           FS_LOCKED_CALL_CYCLES, .build = get_items};
const struct fs_usual_case fs_get_line = {"the line", "in the buffer", FS_GLIBC_AND_ONE_THREAD,
                                          FS_LOCKED_CALL_CYCLES, .build = get_line};
const struct fs_usual_case fs_test_end = {"one thread", "running", FS_GLIBC_AND_ONE_THREAD,
                                          FS_LEAF_CALL_CYCLES, .build = test_end};
const struct fs_usual_case fs_test_error = {"one thread", "running", FS_GLIBC_AND_ONE_THREAD,
                                            FS_LEAF_CALL_CYCLES, .build = test_error};
