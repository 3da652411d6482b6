#include "plugin/viewer/view.h"

#include "plugin/bridge/bridge.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* flang writes `_Q`, then a capital letter before each lower-case part: `_QMboardPfill`. */
static const char *demangle_fortran(const char *symbol) {
  char *name = fs_allocate(strlen(symbol) + 1, 2), *to = name;
  for (const char *from = symbol + strlen("_Q"); *from; from++) {
    if (!isupper((unsigned char)*from))
      *to++ = *from;
    else if (to != name && to[-1] != ':')
      to = stpcpy(to, "::");
  }
  return *name ? name : symbol;
}

const char *fs_demangle(const char *symbol) {
  return fs_after(symbol, "_Q") ? demangle_fortran(symbol) : fs_keep(fs_llvm_demangle(symbol));
}

/* `int ns::f<long>(char) const` becomes `int ns::f const`. */
static const char *without_brackets(const char *name) {
  char *bare = fs_sprintf("%s", name), *to = bare;
  int depth = 0;
  for (; *name; name++) {
    if (*name == '(' || *name == '<')
      depth++;
    else if (depth && (*name == ')' || *name == '>'))
      depth--;
    else if (!depth)
      *to++ = *name;
  }
  *to = 0;
  return bare;
}

/* What may follow a function's own name: a static's number, a qualifier, a tag or Rust's hash. */
static bool is_suffix(const char *rest) {
  return !*rest || *rest == '.' || *rest == '[' || fs_after(rest, " const") ||
         fs_after(rest, " &") || fnmatch("::h????????????????", rest, 0) == 0;
}

static bool names_function(const char *query, const char *name) {
  for (const char *at = name; *query && (at = strstr(at, query)); at++)
    if ((at == name || strchr(" :*&", at[-1])) && is_suffix(at + strlen(query)))
      return true;
  return false;
}

bool fs_name_matches(const char *query, const char *symbol) {
  const char *name = fs_demangle(symbol), *rest = fs_after(query, symbol);
  return (rest && (!*rest || fs_after(rest, ".funcspec."))) || fs_equal(query, name) ||
         names_function(query, without_brackets(name)) || fnmatch(query, symbol, 0) == 0 ||
         fnmatch(query, name, 0) == 0;
}
