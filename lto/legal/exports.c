#include "lto/legal/legal.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

/* The names that stay open to another definition. */
struct exceptions {
  struct fs_arena arena;
  struct fs_table names;
  fs_vec(const char *) patterns;
};

static void add_exception(struct exceptions *exceptions, const char *text, size_t length) {
  const char *name = fs_format(&exceptions->arena, "%.*s", (int)length, text);
  /* What follows extern "C++" is demangled. This takes it to cover every C++ name. */
  if (!strcasecmp(name, "C++"))
    name = "_Z*";
  fs_intern(&exceptions->arena, &exceptions->names, name, strlen(name));
  if (strpbrk(name, "*?[\\"))
    fs_push(&exceptions->arena, exceptions->patterns, name);
}

/* Takes every word of the list for a name. A word too many only keeps a function interposable. */
static void add_script(struct exceptions *exceptions, const char *text) {
  static const char separators[] = " \t\r\n\v\f{};\"";
  while (*(text += strspn(text, separators))) {
    const char *comment_end = strncmp(text, "/*", 2) ? NULL : strstr(text + 2, "*/");
    if (comment_end || *text == '#') {
      text = comment_end ? comment_end + 2 : text + strcspn(text, "\n");
      continue;
    }
    size_t length = strcspn(text + 1, " \t\r\n\v\f{};\"#/:") + 1;
    add_exception(exceptions, text, length);
    text += length + (text[length] == ':');
  }
}

/* False if a list cannot be read. The linker has then said so, or has read it from a pipe. */
static bool find_exceptions(struct exceptions *exceptions, const char *const *arguments) {
  for (; arguments && *arguments; arguments++) {
    struct fs_exception exception = fs_exception_at(arguments);
    if (*exception.pattern)
      add_exception(exceptions, exception.pattern, strlen(exception.pattern));
    if (!*exception.script)
      continue;
    const char *script = fs_read_script(&exceptions->arena, exception.script);
    if (!*script)
      return false;
    add_script(exceptions, script);
  }
  return true;
}

static bool is_excepted(const struct exceptions *exceptions, const char *name) {
  fs_each (pattern, exceptions->patterns)
    if (!fnmatch(*pattern, name, 0))
      return true;
  /* A list may spell a versioned symbol, or one with an asm label, in another way. */
  return fs_find_key(&exceptions->names, name, strlen(name)) != FS_NONE || strpbrk(name, "@\1");
}

void fs_mark_bound_exports(struct fs_program *program) {
  const struct fs_traits *traits = &program->link->traits;
  struct exceptions exceptions = {0};
  if (traits->symbolic && find_exceptions(&exceptions, traits->exceptions))
    fs_each (each, program->bodies) {
      struct fs_body *body = *each;
      if (body->exact || LLVMGetLinkage(body->function) != LLVMExternalLinkage ||
          is_excepted(&exceptions, fs_name(body->function)) ||
          fs_assembly_names(&program->assembly, body->function))
        continue;
      fs_add_attribute(body->function, FS_WHOLE, FS_BOUND_WITHIN);
      body->exact = true;
    }
  fs_arena_free(&exceptions.arena);
}
