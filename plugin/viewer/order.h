/* A build links many programs, and few of them matter to its user. A link does not know what will
 * be installed, so the output's path stands in for that. */
#ifndef FUNCSPEC_VIEWER_ORDER_H
#define FUNCSPEC_VIEWER_ORDER_H

#include <jansson.h>

/* Sorts an array of reports: shared libraries and what lies in a bin or lib folder, then other
 * programs, then tests, examples and generators. Within each, the largest comes first. */
void fs_order_reports(json_t *reports);

#endif
