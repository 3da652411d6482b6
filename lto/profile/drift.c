#include "lto/profile/match.h"

#include <inttypes.h>
#include <string.h>

double fs_sum_of_counters(const struct fs_function_record *record) {
  double sum = 0;
  for (size_t i = 0; i < record->counter_count; i++)
    sum += (double)record->counters[i];
  return sum;
}

static uint64_t name_key(const char *name) {
  return fs_hash(0, name, strlen(name));
}

/* Gives each unmatched function a record that is left, if there is one. Its score is their sum. */
static fs_ranking find_changed(struct fs_matching *matching, struct fs_arena *arena) {
  const struct fs_function_record *records = matching->profile->functions;
  fs_id count = (fs_id)matching->profile->function_count;
  struct fs_map by_name = {0}, by_code = {0};
  for (fs_id at = count; at--;) {
    if (matching->claimed[at])
      continue;
    fs_map_put(arena, &by_name, name_key(records[at].identity.name), at);
    if (records[at].counter_count > 1) /* functions with no branch are often alike */
      fs_map_put(arena, &by_code, records[at].identity.hash, at);
  }
  fs_ranking changed = {0};
  fs_each (function, matching->unmatched) {
    fs_id at = fs_map_get(&by_name, name_key(function->name));
    while (at < count && matching->claimed[at])
      at++;
    if (at >= count || strcmp(records[at].identity.name, function->name) != 0)
      at = fs_map_get(&by_code, function->hash);
    if (at == FS_NONE || matching->claimed[at])
      continue;
    matching->claimed[at] = true;
    fs_push(arena, changed,
            {fs_sum_of_counters(&records[at]), (fs_id)(function - matching->unmatched.at)});
  }
  fs_sort(changed, fs_by_rank);
  return changed;
}

static struct fs_drift measure(struct fs_matching *matching, struct fs_arena *arena) {
  double kept = 0, lost = 0;
  for (size_t at = 0; at < matching->profile->function_count; at++)
    kept += matching->claimed[at] ? fs_sum_of_counters(&matching->profile->functions[at]) : 0;
  struct fs_drift drift = {0};
  fs_ranking changed = find_changed(matching, arena);
  fs_each (function, changed) {
    lost += function->score;
    fs_push(arena, drift.changed, matching->unmatched.at[function->id].name);
  }
  drift.matching_share = lost > 0 ? kept / (kept + lost) : matching->matched_count > 0;
  return drift;
}

static const char *describe(const struct fs_drift *drift, int64_t matched, struct fs_arena *arena) {
  enum { MOST_NAMED = 3 };
  uint32_t count = drift->changed.count;
  if (!count)
    return "the profile knows no function of this link";
  const char *names = drift->changed.at[0];
  for (uint32_t i = 1; i < count && i <= MOST_NAMED; i++)
    names = fs_format(arena, "%s, %s", names, i < MOST_NAMED ? drift->changed.at[i] : "...");
  return fs_format(arena,
                   "%" PRIu32 " of %" PRId64 " functions %s changed since the profile was made; %s "
                   "ignored, and %d%% of the counts still match (changed: %s)",
                   count, count + matched, count == 1 ? "has" : "have",
                   count == 1 ? "its record is" : "their records are",
                   (int)(100 * drift->matching_share), names);
}

bool fs_check_drift(struct fs_drift *drift, struct fs_matching *matching,
                    const struct fs_link *link, struct fs_arena *arena) {
  const struct fs_options *options = link->options;
  *drift = measure(matching, arena);
  if (!drift->changed.count && (matching->matched_count || !matching->unmatched.count))
    return true;
  const char *text = describe(drift, matching->matched_count, arena);
  bool enough = 100 * drift->matching_share >= options->min_match_percent;
  if (enough)
    fs_say(link->sink, FS_WARNING, "%s: %s", options->profile_use, text);
  else
    fs_say(link->sink, FS_ERROR, "%s: %s; min-match asks for %g%%, so record the profile again",
           options->profile_use, text, options->min_match_percent);
  return enough;
}
