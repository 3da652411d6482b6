/* The code for the pieces of a format. All are measured first, so that nothing is written unless
 * all of it fits. */
#include "lto/shortcut/format.h"

#include "lto/heat/weights.h"

static bool is_number(const struct fs_piece *piece) {
  return piece->conversion && strchr("diuxX", piece->conversion);
}

/* A loop that runs once for each digit of a number, from its last. */
struct digit_loop {
  LLVMValueRef rest, quotient; /* the digits that are left, with this one and without */
  LLVMValueRef base;
  LLVMValueRef count; /* of the digits so far, with this one */
};

static struct digit_loop begin_digits(const struct fs_fast_path *path,
                                      const struct fs_piece *piece) {
  LLVMBuilderRef builder = path->builder;
  LLVMTypeRef type = LLVMTypeOf(piece->magnitude);
  LLVMBasicBlockRef ways[] = {LLVMGetInsertBlock(builder), fs_add_block(path)};
  LLVMBuildBr(builder, ways[1]);
  LLVMPositionBuilderAtEnd(builder, ways[1]);
  struct digit_loop loop = {
      .base = LLVMConstInt(type, strchr("xX", piece->conversion) ? 16 : 10, false)};
  loop.rest = LLVMBuildPhi(builder, type, "");
  LLVMValueRef earlier = LLVMBuildPhi(builder, path->word, "");
  loop.count = LLVMBuildAdd(builder, earlier, fs_word(path, 1), "");
  loop.quotient = LLVMBuildUDiv(builder, loop.rest, loop.base, "");
  LLVMAddIncoming(loop.rest, (LLVMValueRef[]){piece->magnitude, loop.quotient}, ways, 2);
  LLVMAddIncoming(earlier, (LLVMValueRef[]){fs_word(path, 0), loop.count}, ways, 2);
  return loop;
}

static void end_digits(const struct fs_fast_path *path, struct digit_loop loop) {
  LLVMBasicBlockRef after = fs_add_block(path);
  LLVMValueRef more = LLVMBuildICmp(path->builder, LLVMIntUGE, loop.rest, loop.base, "");
  fs_set_weights(LLVMBuildCondBr(path->builder, more, LLVMGetInsertBlock(path->builder), after),
                 (uint64_t[]){2, 1}, 2);
  LLVMPositionBuilderAtEnd(path->builder, after);
}

/* The least number is its own negation, which is right once it is read as unsigned. */
static void measure_number(const struct fs_fast_path *path, struct fs_piece *piece) {
  LLVMBuilderRef builder = path->builder;
  LLVMValueRef value = piece->magnitude = piece->value;
  if (strchr("di", piece->conversion)) {
    LLVMValueRef negative =
        LLVMBuildICmp(builder, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
    piece->sign = LLVMBuildZExt(builder, negative, path->word, "");
    piece->magnitude =
        LLVMBuildSelect(builder, negative, LLVMBuildNeg(builder, value, ""), value, "");
  }
  struct digit_loop loop = begin_digits(path, piece);
  end_digits(path, loop);
  piece->own_bytes = loop.count;
}

static void measure(const struct fs_fast_path *path, struct fs_piece *piece) {
  LLVMBuilderRef builder = path->builder;
  LLVMValueRef width = fs_word(path, piece->width);
  if (is_number(piece)) {
    measure_number(path, piece);
  } else if (piece->conversion == 's') { /* glibc prints a word for null */
    fs_require(path, LLVMBuildIsNotNull(builder, piece->value, ""));
    piece->own_bytes = fs_call_library(path, "strlen", &piece->value);
  } else {
    piece->own_bytes = piece->conversion ? fs_word(path, 1) : width;
  }
  LLVMValueRef bytes = piece->own_bytes;
  if (piece->sign)
    bytes = LLVMBuildAdd(builder, bytes, piece->sign, "");
  if (piece->width)
    bytes = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, bytes, width, ""), width,
                            bytes, "");
  piece->bytes = bytes;
}

/* The sum cannot wrap where a word has 64 bits. Elsewhere each string is bounded, so that it does
 * not. */
LLVMValueRef fs_measure_format(const struct fs_fast_path *path, struct fs_format *format) {
  LLVMValueRef total = fs_word(path, 0);
  for (struct fs_piece *piece = format->at; piece < format->at + format->count; piece++) {
    measure(path, piece);
    if (piece->conversion == 's' && LLVMGetIntTypeWidth(path->word) < 64)
      fs_require_order(path, piece->bytes, LLVMIntULT,
                       fs_word(path, INT32_MAX / FS_MOST_FORMAT_PIECES));
    total = LLVMBuildAdd(path->builder, total, piece->bytes, "");
  }
  return total;
}

static LLVMValueRef back_from(const struct fs_fast_path *path, LLVMValueRef place,
                              LLVMValueRef bytes) {
  return fs_advance(path, place, LLVMBuildNeg(path->builder, bytes, ""));
}

static LLVMValueRef character(const struct fs_fast_path *path, int code) {
  return LLVMConstInt(path->byte, (uint64_t)code, false);
}

static void write_digits(const struct fs_fast_path *path, const struct fs_piece *piece,
                         LLVMValueRef end) {
  LLVMBuilderRef builder = path->builder;
  struct digit_loop loop = begin_digits(path, piece);
  LLVMValueRef digit = LLVMBuildTrunc(
      builder,
      LLVMBuildSub(builder, loop.rest, LLVMBuildMul(builder, loop.quotient, loop.base, ""), ""),
      path->byte, "");
  LLVMValueRef zero = character(path, '0');
  if (strchr("xX", piece->conversion))
    zero =
        LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, digit, character(path, 10), ""),
                        zero, character(path, (piece->conversion == 'x' ? 'a' : 'A') - 10), "");
  LLVMBuildStore(builder, LLVMBuildAdd(builder, digit, zero, ""), back_from(path, end, loop.count));
  end_digits(path, loop);
}

/* A minus is stored in any case. Where none belongs, it goes under the first digit. */
static void write_number(const struct fs_fast_path *path, const struct fs_piece *piece,
                         LLVMValueRef field, LLVMValueRef first) {
  LLVMBuilderRef builder = path->builder;
  if (piece->sign)
    LLVMBuildStore(
        builder, character(path, '-'),
        piece->flag == '0'
            ? LLVMBuildSelect(builder, LLVMBuildIsNull(builder, piece->sign, ""), first, field, "")
            : back_from(path, first, piece->sign));
  write_digits(path, piece, fs_advance(path, first, piece->own_bytes));
}

/* The field is filled with padding, and then written over. */
static void write_conversion(const struct fs_fast_path *path, const struct fs_piece *piece,
                             LLVMValueRef field) {
  LLVMBuilderRef builder = path->builder;
  if (piece->width)
    LLVMBuildMemSet(builder, field, character(path, piece->flag == '0' ? '0' : ' '),
                    fs_word(path, piece->width), 1);
  LLVMValueRef first = field;
  if (piece->width && piece->flag != '-')
    first = back_from(path, fs_advance(path, field, piece->bytes), piece->own_bytes);
  else if (piece->sign)
    first = fs_advance(path, field, piece->sign);
  if (is_number(piece))
    write_number(path, piece, field, first);
  else if (piece->conversion == 's')
    fs_copy_bytes(path, first, piece->value, piece->own_bytes);
  else
    LLVMBuildStore(builder, LLVMBuildTrunc(builder, piece->value, path->byte, ""), first);
}

LLVMValueRef fs_write_format(const struct fs_fast_path *path, const struct fs_format *format,
                             LLVMValueRef at) {
  for (const struct fs_piece *piece = format->at; piece < format->at + format->count; piece++) {
    if (piece->conversion)
      write_conversion(path, piece, at);
    else
      fs_copy_bytes(path, at, fs_advance(path, piece->value, fs_word(path, (int64_t)piece->offset)),
                    piece->bytes);
    at = fs_advance(path, at, piece->bytes);
  }
  return at;
}
