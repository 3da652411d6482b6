/* Room for one clone is not enough: whatever was left out and does more for its bytes would take
 * that room first. So the rejections are ranked as the selector ranks them, and each one's budget
 * holds all that come before it. */
#include "lto/report/report.h"

#include <inttypes.h>
#include <math.h>

static bool is_curable(enum fs_reason reason) {
  return reason == FS_REASON_BUDGET || reason == FS_REASON_MIN_GAIN || reason == FS_REASON_FUEL;
}

static double margin_of(const struct fs_spec *spec) {
  return spec->measured ? FS_MEASURED_REMEDY_MARGIN : FS_ESTIMATED_REMEDY_MARGIN;
}

static const char *budget_for(struct fs_planner *planner, enum fs_reason reason, int64_t bytes) {
  const int64_t kibibyte = 1024, budget_bytes = planner->terms.budget_bytes +
                                                planner->shortcuts.bytes +
                                                planner->shortcuts.shared_bytes;
  if (reason == FS_REASON_FUEL) /* a budget that the user sets brings fuel with it */
    bytes = fs_max(bytes, 2 * fs_max(budget_bytes, FS_AUTO_BUDGET_BYTES));
  if (reason != FS_REASON_BUDGET && bytes <= budget_bytes)
    return NULL;
  return fs_format(&planner->program->arena, "budget=%" PRId64 "K",
                   fs_max(bytes, budget_bytes) / kibibyte + 1);
}

/* A min-gain= that would admit the clone, rounded down to one digit; or null. */
static const char *min_gain_for(struct fs_planner *planner, const struct fs_rejection *rejection) {
  double gain = fs_gain_per_byte(rejection->verdict) / margin_of(rejection->spec);
  if (rejection->spec->always || gain <= 0 || gain >= planner->terms.min_gain)
    return NULL;
  int exponent = (int)floor(log10(gain));
  double unit = pow(10, exponent);
  return fs_format(&planner->program->arena, "min-gain=%.*f", fs_max(-exponent, 0),
                   floor(gain / unit) * unit);
}

static const char *both(struct fs_arena *arena, const char *a, const char *b) {
  if (a && b)
    return fs_format(arena, "%s %s", a, b);
  return a ? a : b;
}

void fs_find_remedies(struct fs_planner *planner, fs_rejections rejections) {
  struct fs_arena *arena = &planner->program->arena;
  fs_ranking ranking = {0};
  for (fs_id id = 0; id < rejections.count; id++)
    if (is_curable(rejections.at[id].verdict.reason))
      fs_push(
          arena, ranking,
          {rejections.at[id].spec->always ? INFINITY : fs_gain_per_byte(rejections.at[id].verdict),
           id});
  fs_sort(ranking, fs_by_rank);

  int64_t bytes = fs_planned_growth(planner);
  uint32_t counted = 0;
  fs_each (rank, ranking) {
    struct fs_rejection *rejection = &rejections.at[rank->id];
    /* Count the rejections ranked just below too: once compiled, they may turn out better. */
    for (; counted < ranking.count &&
           ranking.at[counted].score >= rank->score / margin_of(rejection->spec);
         counted++) {
      const struct fs_rejection *rival = &rejections.at[ranking.at[counted].id];
      bytes += (int64_t)((double)fs_max(rival->verdict.bytes, 0) * margin_of(rival->spec));
    }
    rejection->remedy = both(arena, budget_for(planner, rejection->verdict.reason, bytes),
                             min_gain_for(planner, rejection));
  }
}
