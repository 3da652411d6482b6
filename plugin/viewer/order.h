/* A build links many programs, and few of them matter to its user. */
#ifndef FUNCSPEC_VIEWER_ORDER_H
#define FUNCSPEC_VIEWER_ORDER_H

#include <jansson.h>

/* Sorts an array of reports by the cycles that their clones save, and then by size. */
void fs_order_reports(json_t *reports);

#endif
