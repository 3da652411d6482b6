#include "lto/core/worth.h"

#include "lto/core/tuning.h"

#include <math.h>

double fs_full_price(double run_cycles, int64_t budget_bytes) {
  return FS_BUDGET_WORTH * run_cycles / (double)fs_max(budget_bytes, FS_AUTO_BUDGET_BYTES);
}

double fs_price_at_knee(double run_cycles, struct fs_price plan, double price) {
  if (plan.saved_cycles <= 0)
    return price;
  double average = plan.saved_cycles / (double)fs_max(plan.bytes, FS_LEAST_KNEE_BYTES);
  double doubt = pow(fmin(FS_DOUBTED_SHARE * run_cycles / plan.saved_cycles, 1), FS_DOUBT_POWER);
  return fmax(doubt * fmax(price, FS_MOST_KNEE * average), FS_LEAST_KNEE * average);
}
