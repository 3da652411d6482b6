#include "plugin/viewer/order.h"

#include "plugin/support/run_log.h"
#include "plugin/support/support.h"

#include <stdlib.h>

struct ranked {
  json_t *report;
  double cycles;
  int64_t bytes;
  size_t index;
};

static int by_falling_gain(const void *left, const void *right) {
  const struct ranked *a = left, *b = right;
  if (a->cycles != b->cycles)
    return a->cycles > b->cycles ? -1 : 1;
  if (a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  return a->index < b->index ? -1 : 1;
}

void fs_order_reports(json_t *reports) {
  size_t count = json_array_size(reports), i;
  struct ranked *ranks = fs_allocate(count, sizeof *ranks);
  json_t *report;
  json_array_foreach (reports, i, report)
    ranks[i] = (struct ranked){json_incref(report), fs_json_number(report, "saved_cycles"),
                               fs_json_count(report, "code_bytes"), i};
  qsort(ranks, count, sizeof *ranks, by_falling_gain);
  for (i = 0; i < count; i++)
    json_array_set_new(reports, i, ranks[i].report);
}
