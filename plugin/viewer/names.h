/* Symbols as their authors wrote them. */
#ifndef FUNCSPEC_VIEWER_NAMES_H
#define FUNCSPEC_VIEWER_NAMES_H

#include <stdbool.h>

/* Demangles C++, Rust and flang's Fortran; any other name comes back as it is. */
const char *fs_demangle(const char *symbol);

/* Whether a user who typed `query` means this symbol: by its mangled or demangled name, with or
 * without its scope, parameters and template arguments, by the name of a clone, or by a glob. */
bool fs_name_matches(const char *query, const char *symbol);

/* The text with each control character replaced, so that it cannot steer a terminal. */
const char *fs_printable(const char *text);

#endif
