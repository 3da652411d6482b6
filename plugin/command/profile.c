/* `funcspec profile`: prints profiles, and adds them up. */
#include "lto/profile/data/profile.h"
#include "plugin/command/commands.h"
#include "plugin/viewer/view.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static char *grouped(uint64_t count) {
  return fs_grouped(count > INT64_MAX ? INT64_MAX : (int64_t)count);
}

static const char *readable(const struct fs_identity *identity) {
  return fs_printable(fs_demangle(identity->name));
}

static void print_value(const struct fs_column *column, const struct fs_seen_value *value) {
  double wide;
  float narrow;
  memcpy(&wide, &value->number, sizeof wide);
  memcpy(&narrow, &(uint32_t){(uint32_t)value->number}, sizeof narrow);
  uint64_t sign = column->bits > 1 ? (uint64_t)1 << (column->bits - 1) : 0;

  printf("%s = ", fs_printable(column->label));
  if (value->kind == FS_SEEN_OTHER)
    fputs("other", stdout);
  else if (value->kind == FS_SEEN_ADDRESS && value->number)
    printf("&%s+%" PRIu64, readable(&value->symbol), value->number);
  else if (value->kind == FS_SEEN_ADDRESS)
    printf("&%s", readable(&value->symbol));
  else if (column->kind == FS_COLUMN_POINTER && !value->number)
    fputs("null", stdout);
  else if (column->kind == FS_COLUMN_FLOAT && column->bits == 32)
    printf("%.9g", narrow);
  else if (column->kind == FS_COLUMN_FLOAT)
    printf("%.17g", wide);
  else
    printf("%" PRId64, (int64_t)((value->number ^ sign) - sign));
}

static void print_probe(const struct fs_probe_record *probe, bool all) {
  printf("  probe reached %s time%s\n", grouped(probe->total), probe->total == 1 ? "" : "s");
  for (size_t i = 0; i < probe->tuple_count; i++) {
    double percent = 100 * (double)probe->tuples[i].count / (double)probe->total;
    if (percent < 1 && !all)
      break;
    printf("    %5.1f%%  ", percent);
    for (size_t column = 0; column < probe->width; column++) {
      fputs(column ? ", " : "", stdout);
      print_value(&probe->columns[column], &probe->tuples[i].values[column]);
    }
    putchar('\n');
  }
}

/* The counters are a part of the edges only, so the largest is a floor for the hottest block. */
static uint64_t peak_of(const struct fs_function_record *function) {
  uint64_t peak = 0;
  for (size_t i = 0; i < function->counter_count; i++)
    peak = function->counters[i] > peak ? function->counters[i] : peak;
  return peak;
}

static void print_profile(const struct fs_profile *profile, const char *query, bool all) {
  fs_ranking rows = {0}; /* a profile keeps its functions in order of name */
  size_t ran = 0;
  for (fs_id id = 0; id < profile->function_count; id++) {
    uint64_t peak = peak_of(&profile->functions[id]);
    ran += peak != 0;
    if (query ? fs_name_matches(query, profile->functions[id].identity.name) : all || peak)
      fs_add(rows, {(double)peak, id});
  }
  if (query && !rows.count)
    fs_die("the profile has no function '%s'", query);
  fs_sort(rows, fs_by_rank);

  printf("%s function%s, of which %s ran\n", grouped(profile->function_count),
         fs_plural((int64_t)profile->function_count), grouped(ran));
  fs_each (row, rows) {
    const struct fs_function_record *function = &profile->functions[row->id];
    printf("\n%s: entries %s, peak %s", readable(&function->identity),
           grouped(function->counters[0]), grouped(peak_of(function)));
    if (all)
      printf(", hash %016" PRIx64, function->identity.hash);
    putchar('\n');
    for (size_t i = 0; i < function->probe_count; i++)
      if (function->probes[i].total)
        print_probe(&function->probes[i], all);
  }
}

/* The sum of the files that the rest of the arguments name. */
static struct fs_profile read_operands(int argc, char **argv, bool of_other_inputs) {
  size_t count = (size_t)(argc - optind);
  struct fs_profile sum = {0}, *inputs = fs_allocate(count, sizeof *inputs);
  if (!count)
    fs_usage_error("no profile given");
  const char *error;
  for (size_t i = 0; i < count; i++)
    if ((error = fs_profile_read(of_other_inputs ? &inputs[i] : &sum, argv[optind + i])))
      fs_die("%s: %s", argv[optind + i], error);
  if (of_other_inputs && (error = fs_profile_merge_inputs(&sum, inputs, count)))
    fs_die("%s", error);
  return sum;
}

/* The sum of private profiles is private. */
static unsigned common_mode(int argc, char **argv) {
  unsigned mode = DEFFILEMODE;
  struct stat status;
  for (int i = optind; i < argc; i++)
    if (!stat(argv[i], &status))
      mode &= status.st_mode | S_IRUSR | S_IWUSR;
  return mode;
}

static int show(int argc, char **argv) {
  static const struct option flags[] = {
      {"all", no_argument, NULL, 'a'}, {"function", required_argument, NULL, 'f'}, {0}};
  const char *query = NULL;
  bool all = false;
  for (int flag; (flag = fs_next_flag(argc, argv, ":af:", flags)) != -1;) {
    all |= flag == 'a';
    query = flag == 'f' ? optarg : query;
  }
  struct fs_profile profile = read_operands(argc, argv, false);
  print_profile(&profile, query, all);
  fs_profile_free(&profile);
  return EXIT_SUCCESS;
}

static int merge(int argc, char **argv) {
  static const struct option flags[] = {
      {"output", required_argument, NULL, 'o'}, {"inputs", no_argument, NULL, 'i'}, {0}};
  const char *output = NULL;
  bool inputs = false;
  for (int flag; (flag = fs_next_flag(argc, argv, ":o:", flags)) != -1;) {
    inputs |= flag == 'i';
    output = flag == 'o' ? optarg : output;
  }
  if (!output)
    fs_usage_error("merge needs -o OUTPUT");
  struct fs_profile sum = read_operands(argc, argv, inputs);
  const char *error = fs_profile_write(&sum, output, common_mode(argc, argv));
  if (error)
    fs_die("will not write %s: %s", output, error);
  fs_profile_free(&sum);
  return EXIT_SUCCESS;
}

static int profile(int argc, char **argv) {
  if (argc < 2)
    fs_usage_error("say show or merge");
  if (fs_equal(argv[1], "show"))
    return show(argc - 1, argv + 1);
  if (fs_equal(argv[1], "merge"))
    return merge(argc - 1, argv + 1);
  fs_usage_error("unknown action '%s'; say show or merge", argv[1]);
}

const struct fs_command fs_profile_command = {
    "profile", "show [--all] [--function NAME] FILE... | merge [--inputs] -o OUTPUT FILE...",
    "Print profiles, or add them up",
    "A program linked with profile-generate=FILE writes a profile, and profile-use=FILE reads it.\n"
    "\n"
    "show prints the functions that ran, hottest first, with the values that they saw.\n"
    "  -a, --all            Also functions that never ran, rare values and hashes\n"
    "  -f, --function NAME  Only the functions of this name or glob\n"
    "\n"
    "merge writes the sum of the files.\n"
    "  -o, --output OUTPUT  A new file, or a profile to replace; it may be one of the FILEs\n"
    "      --inputs         Each FILE is of another input: distrust numbers that only one has\n",
    profile};
