#include "lto/shortcut/format.h"

#include "lto/bridge/values.h"

struct parser {
  const struct fs_fast_path *path;
  const char *at, *end;
  unsigned next_argument; /* counted from 1 */
};

/* Consumes the next character and returns it, if it is one of these. */
static char accept(struct parser *parser, const char *characters) {
  if (parser->at == parser->end || !strchr(characters, *parser->at))
    return 0;
  return *parser->at++;
}

/* On Linux a long is a word. Null for a long long that is wider, whose digits would take calls. */
static LLVMTypeRef parse_length(struct parser *parser) {
  LLVMTypeRef word = parser->path->word;
  char length = accept(parser, "lz");
  if (length == 'l' && accept(parser, "l"))
    return LLVMGetIntTypeWidth(word) == 64 ? word : NULL;
  return length ? word : LLVMTypeOf(parser->path->call);
}

static bool parse_conversion(struct parser *parser, struct fs_piece *piece) {
  const struct fs_fast_path *path = parser->path;
  piece->flag = accept(parser, "-0");
  if (accept(parser, "0")) /* a second flag */
    return false;
  for (char digit; piece->width <= FS_MOST_FIELD_WIDTH && (digit = accept(parser, "0123456789"));)
    piece->width = 10 * piece->width + (unsigned)(digit - '0');
  LLVMTypeRef type = NULL;
  if (piece->flag != '0' && (piece->conversion = accept(parser, "s"))) {
    type = path->pointer;
  } else if (!piece->width && (piece->conversion = accept(parser, "c"))) {
    type = LLVMTypeOf(path->call);
  } else {
    type = parse_length(parser);
    piece->conversion = accept(parser, "diuxX");
  }
  unsigned place = parser->next_argument++;
  if (!piece->conversion || piece->width > FS_MOST_FIELD_WIDTH ||
      place > LLVMGetNumArgOperands(path->call) || fs_attribute(path->call, place, "byval"))
    return false;
  piece->value = fs_argument(path, place);
  return LLVMTypeOf(piece->value) == type;
}

/* glibc lets a program give the conversions other meanings. */
static bool may_redefine_conversions(LLVMModuleRef module) {
  fs_each_word (name, "register_printf_specifier", "register_printf_function",
                "register_printf_modifier")
    if (LLVMGetNamedFunction(module, name))
      return true;
  return false;
}

bool fs_parse_format(const struct fs_fast_path *path, struct fs_format *format) {
  unsigned place = LLVMCountParamTypes(LLVMGetCalledFunctionType(path->call));
  size_t length;
  const char *text = fs_llvm_string(fs_argument(path, place), &length);
  if (!text || may_redefine_conversions(path->module))
    return false;
  struct parser parser = {path, text, text + length, place + 1};
  for (format->count = 0; parser.at < parser.end; format->count++) {
    if (format->count == FS_MOST_FORMAT_PIECES)
      return false;
    struct fs_piece *piece = &format->at[format->count];
    *piece = (struct fs_piece){0};
    if (accept(&parser, "%") && (parser.at == parser.end || *parser.at != '%')) {
      if (!parse_conversion(&parser, piece))
        return false;
      continue;
    }
    /* Text, which may start with the second half of a %%. */
    piece->value = fs_argument(path, place);
    piece->offset = (size_t)(parser.at - text);
    const char *next = memchr(parser.at + 1, '%', (size_t)(parser.end - parser.at - 1));
    piece->width = (unsigned)((next ? next : parser.end) - parser.at);
    parser.at += piece->width;
  }
  return true;
}
