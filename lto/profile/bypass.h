/* A callee that is inlined into a clone leaves its guards behind, and with them its own clones.
 * The selector does not always see that loss, and where it does it can only give up the caller's
 * clone. So such a callee is called, and not inlined. */
#ifndef FUNCSPEC_PROFILE_BYPASS_H
#define FUNCSPEC_PROFILE_BYPASS_H

#include "lto/core/graph.h"

/* Whether, by a profile, a guard of the request's function saves more than the call costs, on
 * values that the request does not know. */
bool fs_needs_its_guards(const struct fs_graph *graph, const struct fs_spec *request);

#endif
