#include "lto/profile/data/profile.h"
#include "plugin/viewer/view.h"

static void read_counts(json_t *counts, const char *path) {
  struct fs_profile profile = {0};
  const char *error = fs_profile_read(&profile, path);
  if (error)
    fs_die("%s: %s", path, error);
  for (size_t i = 0; i < profile.function_count; i++)
    for (size_t at = 0; at < profile.functions[i].probe_count; at++) {
      const struct fs_probe_record *probe = &profile.functions[i].probes[at];
      const char *label = probe->columns[0].label;
      json_object_set_new_nocheck(counts, label,
                                  json_real(fs_json_number(counts, label) + (double)probe->total));
    }
  fs_profile_free(&profile);
}

static json_int_t count_of(const json_t *counts, const char *prefix, const json_t *clone) {
  double count = fs_json_number(counts, fs_sprintf("%s%s", prefix, fs_json_text(clone, "symbol")));
  return (json_int_t)(count < 0x1p62 ? count : 0x1p62);
}

bool fs_add_counts(const json_t *reports, const char *const *paths) {
  json_t *counts = fs_new_map();
  fs_each_string (path, paths)
    read_counts(counts, path);
  bool any = false;
  fs_each_item (report, reports)
    fs_each_entry (clone, report, "clones") {
      if (fs_is_shortcut(clone))
        continue;
      json_int_t entries = count_of(counts, FS_ENTRIES_LABEL, clone),
                 visits = count_of(counts, FS_GUARD_LABEL, clone);
      json_object_set_new(clone, "counted_entries", json_integer(entries));
      if (visits && json_is_true(json_object_get(clone, "guarded")))
        json_object_set_new(clone, "guard_visits", json_integer(visits));
      any |= entries || visits;
    }
  return any;
}
