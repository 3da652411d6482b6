/* What the usual cases are built with. */
#ifndef FUNCSPEC_SHORTCUT_FAST_PATH_H
#define FUNCSPEC_SHORTCUT_FAST_PATH_H

#include "lto/shortcut/shortcut.h"

/* One call, and the code that is being put before it. */
struct fs_fast_path {
  const struct fs_shortcut *shortcut;
  LLVMValueRef call;
  LLVMModuleRef module;
  LLVMTypeRef byte, word, pointer;
  LLVMBuilderRef builder;
  LLVMBasicBlockRef slow; /* which holds the call */
};

/* ---- fast_path.c ---- */

struct fs_fast_path fs_path_before(LLVMValueRef call, const struct fs_shortcut *shortcut);
/* A function type, from its spelling in struct fs_shortcut. */
LLVMTypeRef fs_spelled_type(const struct fs_fast_path *path, const char *spelling);
/* Goes on where the condition holds, and otherwise makes the call. Nothing that the program can see
 * may be stored before a case's last requirement. */
void fs_require(const struct fs_fast_path *path, LLVMValueRef condition);
void fs_require_order(const struct fs_fast_path *path, LLVMValueRef left, LLVMIntPredicate order,
                      LLVMValueRef right);
LLVMBasicBlockRef fs_add_block(const struct fs_fast_path *path);
LLVMValueRef fs_word(const struct fs_fast_path *path, int64_t number);
LLVMValueRef fs_advance(const struct fs_fast_path *path, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef fs_bytes_between(const struct fs_fast_path *path, LLVMValueRef from, LLVMValueRef to);
LLVMValueRef fs_load_byte(const struct fs_fast_path *path, LLVMValueRef pointer);
LLVMValueRef fs_least(const struct fs_fast_path *path, LLVMValueRef a, LLVMValueRef b);
void fs_copy_bytes(const struct fs_fast_path *path, LLVMValueRef to, LLVMValueRef from,
                   LLVMValueRef count);
/* The number, widened with zeros or cut to the type of the call's result. */
LLVMValueRef fs_as_result(const struct fs_fast_path *path, LLVMValueRef number);

/* Whether the program leaves to the C library each name that a shortcut may add a use of. */
bool fs_has_library(const struct fs_fast_path *path);
/* Calls one of the functions that fs_shortcuts_may_call accepts. */
LLVMValueRef fs_call_library(const struct fs_fast_path *path, const char *symbol,
                             LLVMValueRef *arguments);
/* The module's variable of that name, which is declared if it is new. */
LLVMValueRef fs_declare_variable(const struct fs_fast_path *path, const char *symbol,
                                 LLVMTypeRef type);

static inline LLVMValueRef fs_argument(const struct fs_fast_path *path, unsigned place) {
  return LLVMGetOperand(path->call, place - 1);
}

/* ---- gates.c ---- */

void fs_require_open_gate(const struct fs_fast_path *path);

/* ---- streams.c ---- */

/* The part of a stream's buffer that may be read or written with no call. */
struct fs_window {
  LLVMValueRef field; /* that holds `at` */
  LLVMValueRef at, end;
};
/* Both require that the call's stream has room: for putc, and for the other functions. */
struct fs_window fs_open_for_byte(const struct fs_fast_path *path);
struct fs_window fs_open_for_text(const struct fs_fast_path *path);
void fs_require_bytes(const struct fs_fast_path *path, struct fs_window window, LLVMValueRef bytes);
/* Moves the stream on. This comes last, so that an exit from a signal's handler flushes no junk. */
void fs_pass_bytes(const struct fs_fast_path *path, struct fs_window window, LLVMValueRef bytes);
/* The bytes that fread or fwrite is to move. Requires that there are some. */
LLVMValueRef fs_bytes_of_items(const struct fs_fast_path *path);

extern const struct fs_usual_case fs_get_byte, fs_unget_byte, fs_get_items, fs_get_line,
    fs_test_end, fs_test_error;

/* ---- output.c, strings.c and ctype.c ---- */

extern const struct fs_usual_case fs_put_byte, fs_put_items, fs_put_string, fs_print_to_stream,
    fs_print_to_string;
extern const struct fs_usual_case fs_compare_strings, fs_compare_caseless;
extern const struct fs_usual_case fs_find_ctype_table;

#endif
