#include "plugin/train/training.h"

#include <string.h>

#define FIRST_LINE "# Written by `funcspec train`."
#define USE_PROFILE "profile-use=" FS_TRAINED_PROFILE
#define FOUND_BEGINS "# From here, found on the workload. A refresh finds these again."
#define FOUND_ENDS "# End of what was found."

const char *fs_with_option(const char *lines, const char *option) {
  return fs_sprintf("%s%s\n", lines ? lines : "",
                    strpbrk(option, " \t#\"'\\") ? fs_option_word(option) : option);
}

void fs_write_recipe(const char *directory, const struct fs_recipe *recipe) {
  fs_empty_scratch(directory);
  fs_write_file(fs_sprintf("%s/" FS_TRAINED_OPTIONS, directory),
                fs_sprintf(FIRST_LINE " Build with: funcspec run use=DIRECTORY -- make\n%s%s%s",
                           recipe->profile ? USE_PROFILE "\n" : "",
                           recipe->found
                               ? fs_sprintf(FOUND_BEGINS "\n%s" FOUND_ENDS "\n", recipe->found)
                               : "",
                           recipe->lines));
  if (recipe->profile)
    fs_copy_to_scratch(recipe->profile, fs_sprintf("%s/" FS_TRAINED_PROFILE, directory));
  if (recipe->clang_profile)
    fs_copy_to_scratch(recipe->clang_profile,
                       fs_sprintf("%s/" FS_TRAINED_CLANG_PROFILE, directory));
}

const char *fs_read_recipe_lines(const char *directory) {
  const char *text = fs_read_file(fs_sprintf("%s/" FS_TRAINED_OPTIONS, directory)), *lines = "";
  if (!text)
    fs_die("'%s' holds no training to refresh", directory);
  bool found = false;
  fs_each_string (line, fs_split(fs_without_bom(text), "\r\n")) {
    found |= fs_equal(line, FOUND_BEGINS);
    if (*line && !found && !fs_after(line, FIRST_LINE) && !fs_after(line, USE_PROFILE))
      lines = fs_sprintf("%s%s\n", lines, line);
    found &= !fs_equal(line, FOUND_ENDS);
  }
  if (found)
    fs_die("'%s/" FS_TRAINED_OPTIONS "' has lost its line '" FOUND_ENDS "'", directory);
  return lines;
}

static void make_paths_relative(json_t *value) {
  fs_each_item (item, value)
    make_paths_relative(item);
  fs_each_key (key, value) {
    json_t *member = json_object_get(value, key);
    if (json_is_string(member) && (fs_equal(key, "file") || fs_equal(key, "output")))
      json_string_set(member, fs_relative(json_string_value(member)));
    make_paths_relative(member);
  }
}

void fs_write_reports(const char *folder, json_t *reports) {
  enum { DIGITS = 6 };
  fs_each_key (link, reports) {
    json_t *report = json_object_get(reports, link);
    fs_make_directory(folder);
    make_paths_relative(report);
    const char *path = fs_sprintf("%s/%s.json", folder, fs_name_of_link(link));
    for (unsigned number = 2; *fs_file_stamp(path); number++) /* links may share a name */
      path = fs_sprintf("%s/%s-%u.json", folder, fs_name_of_link(link), number);
    char *text = fs_keep(json_dumps(report, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS)));
    fs_write_file(path, fs_sprintf("%s\n", text));
  }
}

void fs_check_training_directory(const char *directory) {
  fs_check_destination(directory, FS_TRAINED_OPTIONS, FIRST_LINE);
}

void fs_publish_training(const char *staged, const char *directory) {
  /* A repository's rule for line ends would otherwise damage the profiles. */
  fs_write_file(fs_sprintf("%s/.gitattributes", staged), "* -text\n");
  fs_publish(staged, directory, FS_LIST(FS_TRAINED_PROFILE, FS_TRAINED_CLANG_PROFILE));
}
