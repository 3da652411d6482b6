#include "lto/report/report.h"

#include "lto/bridge/describe.h"

#include <string.h>

enum { MOST_HOSTS = 8 };

struct search {
  struct fs_arena *arena;
  const struct fs_body *host;
  struct fs_table names;
  fs_inlined_list found; /* by name */
};

/* C++'s standard library would fill most of the report. */
static bool is_of_standard_library(const char *symbol) {
  if (!fs_starts_with(symbol, "_Z"))
    return false;
  const char *scope = symbol + strspn(symbol, "_ZNKRO");
  return *scope == 'S' || fs_starts_with(scope, "9__gnu_cxx");
}

static void note(void *context, const char *name) {
  struct search *search = context;
  if (!*name || is_of_standard_library(name))
    return;
  fs_id id = fs_intern(search->arena, &search->names, name, strlen(name));
  if (id == search->found.count)
    fs_push(search->arena, search->found, {.name = fs_format(search->arena, "%s", name)});
  struct fs_inlined *inlined = &search->found.at[id];
  uint32_t count = inlined->hosts.count;
  if (count < MOST_HOSTS && (!count || inlined->hosts.at[count - 1] != search->host))
    fs_push(search->arena, inlined->hosts, search->host);
}

fs_inlined_list fs_find_inlined(struct fs_program *program, const bool *cloned) {
  struct search search = {.arena = &program->arena};
  for (int with_clones = 1; with_clones >= 0; with_clones--)
    fs_each (body, program->bodies) {
      search.host = *body;
      if (cloned[(*body)->unit] == with_clones)
        fs_llvm_each_inlined((*body)->function, note, &search);
    }
  return search.found;
}
