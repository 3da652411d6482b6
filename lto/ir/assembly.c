#include "lto/ir/assembly.h"

#include "lto/bridge/values.h"
#include "lto/ir/values.h"

#include <ctype.h>
#include <string.h>

enum role {
  DEFINED = 1 << 0,
  GLOBAL = 1 << 1,
  ALTERED = 1 << 2, /* a reference to it from this object differs from one elsewhere */
};

static const struct {
  const char *name;
  uint8_t first, rest; /* the roles of its operands */
} directives[] = {
    {".globl", GLOBAL, GLOBAL}, {".global", GLOBAL, GLOBAL},  {".weak", ALTERED, ALTERED},
    {".weakref", ALTERED, 0},   {".local", ALTERED, ALTERED}, {".lcomm", DEFINED, 0},
    {".set", DEFINED, 0},       {".equ", DEFINED, 0},         {".equiv", DEFINED, 0},
    {".eqv", DEFINED, 0},       {".thumb_set", DEFINED, 0},   {".lto_set_conditional", DEFINED, 0},
};

struct span {
  const char *at, *end;
};

/* ---- Words ---- */

static bool is_letter(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$' || (c & 0x80);
}

static bool starts_with(struct span text, const char *prefix) {
  return (size_t)(text.end - text.at) >= strlen(prefix) && !memcmp(text.at, prefix, strlen(prefix));
}

static bool equals(struct span text, const char *word) {
  return (size_t)(text.end - text.at) == strlen(word) && starts_with(text, word);
}

static const char *past(struct span text, const char *mark) {
  const char *found = memmem(text.at, (size_t)(text.end - text.at), mark, strlen(mark));
  return found ? found + strlen(mark) : text.end;
}

static void skip_blanks(struct span *text) {
  while (text->at < text->end)
    if (starts_with(*text, "/*"))
      text->at = past(*text, "*/");
    else if (starts_with(*text, "$(")) /* opens the alternatives for each syntax */
      text->at += strlen("$(");
    else if (*text->at != '\n' && isspace((unsigned char)*text->at))
      text->at++;
    else
      return;
}

/* Takes a word or a quoted string. At anything else it takes one character, and the result is
 * empty. An operand of inline assembly, such as ${0:c}, is part of its word. */
static struct span take_word(struct span *text) {
  const char *start = text->at, *at = start;
  if (*start == '"') {
    for (at++; at < text->end && *at != '"' && *at != '\n'; at++)
      at += *at == '\\' && at + 1 < text->end;
    text->at = at + (at < text->end && *at == '"');
    return (struct span){start + 1, at};
  }
  while (at < text->end && is_letter(*at))
    at = starts_with((struct span){at, text->end}, "${") ? past((struct span){at, text->end}, "}")
                                                         : at + 1;
  text->at = at > start ? at : start + 1;
  return (struct span){start, at};
}

/* Numbered labels and those made unique by %= may stand in a module any number of times. */
static bool is_repeatable_label(struct span word) {
  return isdigit((unsigned char)*word.at) ||
         memmem(word.at, (size_t)(word.end - word.at), "${:uid}", strlen("${:uid}"));
}

/* ---- Statements ---- */

struct scan {
  struct fs_arena *arena;
  struct fs_assembly *assembly;
  fs_vec(struct span) versions; /* each .symver, from its first operand on */
  bool has_directives, has_macros;
};

static void note(struct scan *scan, const char *prefix, struct span word, uint8_t roles) {
  struct fs_assembly *assembly = scan->assembly;
  const char *key = fs_format(scan->arena, "%s%.*s", prefix, (int)(word.end - word.at), word.at);
  fs_id id = fs_intern(scan->arena, &assembly->words, key, strlen(key));
  if (id == assembly->roles.count)
    fs_push(scan->arena, assembly->roles, 0);
  assembly->roles.at[id] |= roles;
}

static void note_symbol(struct scan *scan, struct span word, uint8_t roles) {
  while (word.at < word.end && *word.at == '$') /* an immediate operand */
    word.at++;
  if (word.at < word.end && *word.at != '{' && !is_repeatable_label(word))
    note(scan, "", word, roles);
}

static bool ends_statement(struct span text) {
  return text.at == text.end || *text.at == '\n' || *text.at == ';';
}

static void scan_operands(struct scan *scan, struct span *text, uint8_t first, uint8_t rest) {
  for (skip_blanks(text); !ends_statement(*text); skip_blanks(text)) {
    bool is_register = *text->at == '%' && text->at + 1 < text->end && is_letter(text->at[1]);
    text->at += is_register;
    struct span word = take_word(text);
    if (is_register || word.at == word.end)
      continue;
    note_symbol(scan, word, first);
    first = rest;
  }
}

static void scan_directive(struct scan *scan, struct span name, struct span *text) {
  const char *operands = text->at;
  uint8_t first = 0, rest = 0;
  for (size_t i = 0; i < sizeof directives / sizeof *directives; i++)
    if (equals(name, directives[i].name))
      first = directives[i].first, rest = directives[i].rest;
  if (equals(name, ".macro") && !ends_statement(*text))
    note(scan, " ", take_word(text), DEFINED);
  scan->has_directives = true;
  scan->has_macros |= equals(name, ".macro") || starts_with(name, ".irp");
  scan->assembly->includes_file |= equals(name, ".include");
  scan_operands(scan, text, first, rest);
  if (equals(name, ".symver") && text->at > operands)
    fs_push(scan->arena, scan->versions, {operands, text->at});
}

static void scan_text(struct scan *scan, const char *bytes, size_t length) {
  struct span text = {bytes, bytes + length};
  for (skip_blanks(&text); text.at < text.end; skip_blanks(&text)) {
    if (ends_statement(text)) {
      text.at++;
      continue;
    }
    struct span word = take_word(&text);
    skip_blanks(&text);
    if (word.at == word.end) {
      scan_operands(scan, &text, 0, 0);
    } else if (starts_with(text, ":")) {
      note_symbol(scan, word, DEFINED);
      text.at++;
    } else if (starts_with(text, "=") || starts_with(text, ".req")) {
      note_symbol(scan, word, DEFINED);
      scan_operands(scan, &text, 0, 0);
    } else if (*word.at == '.') {
      scan_directive(scan, word, &text);
    } else {
      note(scan, " ", word, 0);
      scan_operands(scan, &text, 0, 0);
    }
  }
}

static void scan_piece(struct scan *scan, LLVMValueRef inline_assembly) {
  size_t length;
  const char *text = LLVMGetInlineAsmAsmString(inline_assembly, &length);
  scan_text(scan, text, length);
}

/* ---- The module ---- */

static void scan_functions(struct scan *scan, LLVMModuleRef module) {
  struct fs_map seen = {0};
  fs_each_function (function, module)
    fs_each_in_function (at, function) {
      LLVMValueRef piece = fs_assembly_of(at);
      if (piece && fs_set_add(scan->arena, &seen, (uintptr_t)piece))
        scan_piece(scan, piece);
    }
}

/* A macro can build a name from parts, which only an assembler finds. */
static void note_assembled(void *scan, struct fs_llvm_assembled symbol) {
  note_symbol(scan, (struct span){symbol.name, symbol.name + symbol.length},
              (symbol.defined ? DEFINED : 0) | (symbol.global ? GLOBAL : 0) |
                  (symbol.weak || symbol.versioned ? ALTERED : 0));
}

static uint8_t roles_of(const struct fs_assembly *assembly, const char *word, size_t length) {
  fs_id id = fs_find_key(&assembly->words, word, length);
  return id == FS_NONE ? 0 : assembly->roles.at[id];
}

/* Sorts the .symver lines. One for a defined symbol may rename it, and so binds that name. */
static void sort_versions(struct scan *scan) {
  struct fs_assembly *assembly = scan->assembly;
  fs_vec(char) imports = {0};
  fs_each (line, scan->versions) {
    struct span rest = *line, name = take_word(&rest);
    size_t length = (size_t)(name.end - name.at);
    LLVMValueRef global = fs_llvm_assembly_global(assembly->module, name.at, length);
    if ((roles_of(assembly, name.at, length) & DEFINED) || (global && fs_is_defined_here(global))) {
      note_symbol(scan, name, ALTERED);
      continue;
    }
    for (const char *c =
             fs_format(scan->arena, ".symver %.*s\n", (int)(line->end - line->at), line->at);
         *c; c++)
      fs_push(scan->arena, imports, *c);
  }
  fs_push(scan->arena, imports, 0);
  assembly->import_versions = imports.at;
}

struct fs_assembly fs_scan_assembly(struct fs_arena *arena, LLVMModuleRef module) {
  struct fs_assembly assembly = {.module = module};
  struct scan scan = {.arena = arena, .assembly = &assembly};
  size_t length;
  const char *text = LLVMGetModuleInlineAsm(module, &length);
  scan_text(&scan, text, length);
  if (scan.has_macros || assembly.includes_file)
    fs_llvm_assemble(module, note_assembled, &scan);
  scan_functions(&scan, module);
  sort_versions(&scan);
  return assembly;
}

/* ---- Questions ---- */

const char *fs_assembly_name(LLVMValueRef global) {
  const char *name = fs_name(global);
  return name + (*name == '\1'); /* LLVM's mark for a name from an asm label */
}

bool fs_assembly_names(const struct fs_assembly *assembly, LLVMValueRef global) {
  if (!assembly->roles.count)
    return false;
  fs_scratch(scratch);
  const char *name = fs_assembly_name(global);
  if (LLVMGetLinkage(global) == LLVMPrivateLinkage)
    name = fs_format(&scratch, ".L%s", name);
  return fs_find_key(&assembly->words, name, strlen(name)) != FS_NONE;
}

static bool is_binding(uint8_t roles) {
  return (roles & ALTERED) || (roles & (DEFINED | GLOBAL)) == DEFINED;
}

bool fs_assembly_binds(const struct fs_assembly *assembly, const char *name) {
  return is_binding(roles_of(assembly, name, strlen(name)));
}

bool fs_assembly_binds_word(const struct fs_assembly *assembly, fs_id word) {
  return is_binding(assembly->roles.at[word]);
}

static bool is_local_symbol(const struct fs_assembly *assembly, struct fs_key word) {
  LLVMValueRef global = fs_llvm_assembly_global(assembly->module, word.data, word.bytes);
  return global && fs_is_local(global);
}

/* A second copy of a label, an assignment or a directive's data could break the assembly, and a
 * macro may expand to any of them. */
static bool judge_piece(const struct fs_assembly *assembly, LLVMValueRef inline_assembly,
                        bool moving) {
  fs_scratch(scratch);
  struct fs_assembly piece = {0};
  struct scan scan = {.arena = &scratch, .assembly = &piece};
  scan_piece(&scan, inline_assembly);
  bool good = moving || !scan.has_directives;
  for (fs_id id = 0; good && id < piece.roles.count; id++) {
    struct fs_key word = piece.words.keys.at[id];
    bool bound = is_binding(roles_of(assembly, word.data, word.bytes));
    if (*(const char *)word.data == ' ')
      good = !bound && !assembly->includes_file;
    else
      good = !piece.roles.at[id] && !(moving && (bound || is_local_symbol(assembly, word)));
  }
  return good;
}

bool fs_may_copy_assembly(const struct fs_assembly *assembly, LLVMValueRef inline_assembly) {
  return judge_piece(assembly, inline_assembly, false);
}

bool fs_may_move_assembly(const struct fs_assembly *assembly, LLVMValueRef inline_assembly) {
  return judge_piece(assembly, inline_assembly, true);
}
