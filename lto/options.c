/* The options, parsed from one table. They reach us through makefiles, shells and CI settings, so
 * the parser forgives what has one meaning (case, stray spaces, quotes that no shell removed) and
 * refuses the rest by name. */
#include "lto/options.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SPACES " \t\r\n"
#define QUOTES "\"'"
#define DIGITS "0123456789"

/* Far past any program, and small enough that sums of budgets cannot overflow. */
#define MAX_BUDGET_BYTES 0x1p30
#define MAX_BUDGET_PERCENT 10000
#define MAX_MIN_GAIN 1e18
#define MAX_JOBS 1024

static bool is_one_of(char c, const char *set) {
  return c && strchr(set, c);
}

/* A part of a longer string. */
struct span {
  const char *start;
  size_t length;
};

static struct span trimmed(const char *start, size_t length) {
  while (length && is_one_of(*start, SPACES))
    start++, length--;
  while (length && is_one_of(start[length - 1], SPACES))
    length--;
  return (struct span){start, length};
}

static struct span unquoted(const char *start, size_t length) {
  struct span text = trimmed(start, length);
  if (text.length >= 2 && is_one_of(*text.start, QUOTES) &&
      text.start[text.length - 1] == *text.start)
    return (struct span){text.start + 1, text.length - 2};
  return text;
}

static bool spells(struct span text, const char *name) {
  return strlen(name) == text.length && !strncasecmp(text.start, name, text.length);
}

/* Values. Each parser returns false for a bad value, and then leaves the options as they were. */

struct name {
  const char *text;
  int value;
};

static const struct name *find_name(const struct name *names, size_t count, struct span text) {
  for (size_t i = 0; i < count; i++)
    if (spells(text, names[i].text))
      return &names[i];
  return NULL;
}

static struct span whole(const char *text) {
  return trimmed(text, strlen(text));
}

/* Reads an unsigned decimal and returns what follows it, or null. strtod would follow the host's
 * locale, and take `nan` and `inf`; without the point, a number is the same in every locale. */
static const char *read_decimal(const char *text, double *number) {
  int units = (int)strspn(text, DIGITS);
  const char *fraction = text + units + (text[units] == '.');
  int decimals = (int)strspn(fraction, DIGITS);
  if (units + decimals == 0)
    return NULL;
  const char *rest = fraction + decimals;
  long exponent = 0;
  if (is_one_of(*rest, "eE") && is_one_of(rest[1 + is_one_of(rest[1], "+-")], DIGITS)) {
    char *end;
    exponent = strtol(rest + 1, &end, 10);
    if (exponent < -999 || exponent > 999)
      return NULL;
    rest = end;
  }
  char *plain;
  if (asprintf(&plain, "%.*s%.*se%ld", units, text, decimals, fraction, exponent - decimals) < 0)
    return NULL;
  *number = strtod(plain, NULL);
  free(plain);
  return rest;
}

static bool read_count(const char *text, uint64_t most, uint64_t *count) {
  if (!is_one_of(*text, DIGITS))
    return false;
  char *end;
  errno = 0;
  uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
  if (errno || *end || value > most)
    return false;
  *count = value;
  return true;
}

/* The bytes in one of each unit; a percentage has none. */
static const struct name *find_unit(struct span text) {
  static const struct name units[] = {
      {"%", 0},        {"", 1},          {"B", 1},       {"bytes", 1},    {"K", 1 << 10},
      {"KB", 1 << 10}, {"KiB", 1 << 10}, {"M", 1 << 20}, {"MB", 1 << 20}, {"MiB", 1 << 20}};
  return find_name(units, COUNT(units), text);
}

static bool parse_budget(struct fs_options *options, const char *value) {
  static const struct name kinds[] = {{"auto", FS_BUDGET_AUTO}, {"off", FS_BUDGET_OFF}};
  const struct name *kind = find_name(kinds, COUNT(kinds), whole(value));
  if (kind) {
    options->budget = (struct fs_budget){.kind = (enum fs_budget_kind)kind->value};
    return true;
  }
  double number;
  const char *rest = read_decimal(value, &number);
  const struct name *unit = rest ? find_unit(whole(rest)) : NULL;
  if (!unit)
    return false;
  if (!unit->value) {
    if (number > MAX_BUDGET_PERCENT)
      return false;
    options->budget = (struct fs_budget){.kind = FS_BUDGET_PERCENT, .percent = number};
    return true;
  }
  /* `0.1` may be meant as a share, and `16.000` as sixteen thousand. */
  if ((unit->value == 1 && strchr(value, '.')) || number * unit->value > MAX_BUDGET_BYTES)
    return false;
  options->budget =
      (struct fs_budget){.kind = FS_BUDGET_BYTES, .bytes = (int64_t)(number * unit->value)};
  return true;
}

static bool parse_linker(struct fs_options *options, const char *value) {
  static const struct name linkers[] = {{"gold", FS_LINKER_GOLD},
                                        {"bfd", FS_LINKER_BFD},
                                        {"lld", FS_LINKER_LLD},
                                        {"mold", FS_LINKER_MOLD}};
  const struct name *linker = find_name(linkers, COUNT(linkers), whole(value));
  if (linker)
    options->linker = (enum fs_linker)linker->value;
  return linker;
}

/* No shell expands the `~` inside `--funcspec=report=~/r.json`. */
static bool parse_path(char **path, const char *value) {
  const char *home = strncmp(value, "~/", 2) ? NULL : getenv("HOME");
  char *copy;
  if (asprintf(&copy, "%s%s", home ? home : "", home ? value + 1 : value) < 0)
    return false;
  free(*path);
  *path = copy;
  return true;
}

static bool parse_report(struct fs_options *options, const char *value) {
  return parse_path(&options->report, value);
}

static bool parse_profile_generate(struct fs_options *options, const char *value) {
  return !options->profile_use && !options->count_clones &&
         parse_path(&options->profile_generate, value);
}

static bool parse_count_clones(struct fs_options *options, const char *value) {
  return !options->profile_generate && parse_path(&options->count_clones, value);
}

static bool parse_switch_clones(struct fs_options *options, const char *value) {
  return parse_path(&options->switch_clones, value);
}

static bool parse_profile_use(struct fs_options *options, const char *value) {
  return !options->profile_generate && parse_path(&options->profile_use, value);
}

static bool parse_profile_values(struct fs_options *options, const char *value) {
  static const struct name modes[] = {{"small", false}, {"all", true}};
  const struct name *mode = find_name(modes, COUNT(modes), whole(value));
  if (mode)
    options->all_profile_values = mode->value;
  return mode;
}

/* `0.9` may be meant as a share, so a fraction needs its percent sign. */
static bool parse_min_match(struct fs_options *options, const char *value) {
  double percent;
  const char *rest = read_decimal(value, &percent);
  if (!rest || percent > 100 || (!spells(whole(rest), "%") && (*rest || strchr(value, '.'))))
    return false;
  options->min_match_percent = percent;
  return true;
}

static bool add_glob(struct fs_globs *globs, const char *value) {
  char **patterns =
      (char **)reallocarray((void *)globs->patterns, globs->count + 1, sizeof(char *));
  if (!patterns)
    return false;
  globs->patterns = patterns;
  patterns[globs->count] = strdup(value);
  if (!patterns[globs->count])
    return false;
  globs->count++;
  return true;
}

bool fs_globs_match(const struct fs_globs *globs, const char *name) {
  for (size_t i = 0; i < globs->count; i++)
    if (!fnmatch(globs->patterns[i], name, 0))
      return true;
  return false;
}

static bool parse_drop(struct fs_options *options, const char *value) {
  return add_glob(&options->drop, value);
}

static bool parse_untrained(struct fs_options *options, const char *value) {
  return add_glob(&options->untrained, value);
}

static bool parse_only(struct fs_options *options, const char *value) {
  return add_glob(&options->only, value);
}

static bool parse_skip(struct fs_options *options, const char *value) {
  return add_glob(&options->skip, value);
}

static bool parse_limit(struct fs_options *options, const char *value) {
  uint64_t limit;
  if (!read_count(value, INT64_MAX, &limit))
    return false;
  options->limit = (int64_t)limit;
  return true;
}

static bool parse_min_gain(struct fs_options *options, const char *value) {
  double gain;
  const char *rest = read_decimal(value, &gain);
  if (!rest || *rest || gain > MAX_MIN_GAIN)
    return false;
  options->min_gain = gain;
  return true;
}

static bool parse_gain(struct fs_options *options, const char *value) {
  const char *colon = strrchr(value, ':');
  if (!colon || colon == value)
    return false;
  bool loss = colon[1] == '-';
  double percent;
  const char *rest = read_decimal(colon + 1 + loss, &percent);
  if (!rest || !spells(whole(rest), "%") || percent > MAX_MIN_GAIN)
    return false;
  struct fs_measured_gain *gains =
      reallocarray(options->gains, options->gain_count + 1, sizeof *gains);
  if (!gains)
    return false;
  options->gains = gains;
  char *symbol = strndup(value, (size_t)(colon - value));
  if (symbol)
    gains[options->gain_count++] =
        (struct fs_measured_gain){symbol, (loss ? -percent : percent) / 100};
  return symbol;
}

static bool parse_dump(struct fs_options *options, const char *value) {
  static const struct name stages[] = {{"summaries", FS_DUMP_SUMMARIES},
                                       {"hints", FS_DUMP_HINTS},
                                       {"estimate", FS_DUMP_ESTIMATE},
                                       {"plan", FS_DUMP_PLAN},
                                       {"jobs", FS_DUMP_JOBS}};
  unsigned dump = options->dump;
  do {
    size_t length = strcspn(value, ",");
    const struct name *stage = find_name(stages, COUNT(stages), trimmed(value, length));
    if (!stage)
      return false;
    dump |= (unsigned)stage->value;
    value += length;
  } while (*value++);
  options->dump = dump;
  return true;
}

/* The first name of each is its own. */
static const struct name cpu_names[] = {
    {"x86-64-v2", FS_X86_64_V2}, {"x86-64-v3", FS_X86_64_V3}, {"x86-64-v4", FS_X86_64_V4},
    {"dotprod", FS_DOTPROD},     {"i8mm", FS_I8MM},           {"sve", FS_SVE},
    {"sve2", FS_SVE2},           {"x86_64-v2", FS_X86_64_V2}, {"x86_64-v3", FS_X86_64_V3},
    {"x86_64-v4", FS_X86_64_V4}, {"v2", FS_X86_64_V2},        {"v3", FS_X86_64_V3},
    {"v4", FS_X86_64_V4}};
enum { AUTO_CPUS = 1 << FS_X86_64_V3 };

const char *fs_cpu_name(enum fs_cpu cpu) {
  return cpu_names[cpu].text;
}

/* `-Wl,` splits at commas, so a plus sign separates too. */
static bool parse_cpus(struct fs_options *options, const char *value) {
  static const char separators[] = ",+" SPACES;
  static const struct name sets[] = {{"auto", AUTO_CPUS}, {"none", 0}, {"off", 0}};
  const struct name *set = find_name(sets, COUNT(sets), whole(value));
  unsigned cpus = set ? (unsigned)set->value : 0;
  while (!set && *(value += strspn(value, separators))) {
    struct span word = {value, strcspn(value, separators)};
    const struct name *cpu = find_name(cpu_names, COUNT(cpu_names), word);
    if (!cpu)
      return false;
    cpus |= 1U << cpu->value;
    value += word.length;
  }
  if (!set && !cpus)
    return false;
  options->cpus = cpus;
  options->names_cpus = true;
  return true;
}

unsigned fs_cpus_to_defer_for(const struct fs_options *options) {
  if (options->defer != FS_DEFER_ON)
    return options->defer == FS_DEFER_UNSAID && options->names_cpus ? options->cpus : 0;
  /* With cpus=none as well, training links the same objects without CPU clones. */
  return (options->cpus ? options->cpus : AUTO_CPUS) | (options->old_training ? 1U << FS_SVE2 : 0);
}

static bool parse_cpu_math(struct fs_options *options, const char *value) {
  static const struct name modes[] = {{"exact", false}, {"fast", true}};
  const struct name *mode = find_name(modes, COUNT(modes), whole(value));
  if (mode)
    options->fast_cpu_math = mode->value;
  return mode;
}

static bool parse_switch(bool *on, const char *value) {
  static const struct name states[] = {{"on", 1},  {"yes", 1}, {"true", 1},  {"1", 1},
                                       {"off", 0}, {"no", 0},  {"false", 0}, {"0", 0}};
  const struct name *state = find_name(states, COUNT(states), whole(value));
  if (state)
    *on = state->value;
  return state;
}

static bool parse_defer(struct fs_options *options, const char *value) {
  bool on;
  if (!parse_switch(&on, value))
    return false;
  options->defer = on ? FS_DEFER_ON : FS_DEFER_OFF;
  return true;
}

static bool parse_verify(struct fs_options *options, const char *value) {
  return parse_switch(&options->verify, value);
}

static bool parse_stress(struct fs_options *options, const char *value) {
  if (!read_count(value, UINT64_MAX, &options->stress_seed))
    return false;
  options->stress = true;
  return true;
}

static bool parse_thin(struct fs_options *options, const char *value) {
  static const struct name modes[] = {
      {"auto", FS_THIN_AUTO}, {"merge", FS_THIN_MERGE}, {"split", FS_THIN_SPLIT}};
  const struct name *mode = find_name(modes, COUNT(modes), whole(value));
  if (mode)
    options->thin = (enum fs_thin)mode->value;
  return mode;
}

static bool parse_jobs(struct fs_options *options, const char *value) {
  uint64_t jobs = 0;
  if (!spells(whole(value), "all") && !read_count(value, MAX_JOBS, &jobs))
    return false;
  options->jobs = (int)jobs;
  return true;
}

static bool parse_slice(struct fs_options *options, const char *value) {
  uint64_t instructions;
  if (!read_count(value, INT64_MAX, &instructions))
    return false;
  options->slice = (int64_t)instructions;
  return true;
}

static bool parse_cache_directory(struct fs_options *options, const char *value) {
  return parse_path(&options->cache_directory, value);
}

/* LLVM checks it, where it is used. */
static bool parse_cache_policy(struct fs_options *options, const char *value) {
  return parse_path(&options->cache_policy, value);
}

static bool parse_distributor(struct fs_options *options, const char *value) {
  return parse_path(&options->distributor, value);
}

static bool parse_distributor_argument(struct fs_options *options, const char *value) {
  return add_glob(&options->distributor_arguments, value);
}

/* Only the first counts, so that `funcspec train` can overrule the one that a build names. */
static bool parse_use(struct fs_options *options, const char *value) {
  char *given = NULL;
  if (!options->use && parse_path(&given, value))
    options->use = realpath(given, NULL);
  free(given);
  return options->use;
}

static const struct option {
  const char *key;
  const char *placeholder; /* null for a switch, which is on when it has no value */
  bool (*parse)(struct fs_options *options, const char *value);
  const char *allowed;
  const char *help;
} table[] = {
    {"budget", "SIZE", parse_budget,
     "auto, off, a size up to 1024M such as 600 or 4K, or a percentage up to 10000% such as 5%",
     "Most code growth: auto, off, 600, 4K or 5%"},
    {"linker", "NAME", parse_linker, "gold, bfd, lld or mold",
     "The linker to run: gold, bfd, lld or mold"},
    {"report", "PATH", parse_report, "a file or a directory", "Write what the link did as JSON"},
    {"only", "GLOB", parse_only, "a pattern such as 'fft_*'", "Clone only these functions"},
    {"skip", "GLOB", parse_skip, "a pattern such as 'crypto_*'", "Never clone these functions"},
    {"drop", "GLOB", parse_drop, "a clone's symbol, or a pattern such as 'fft.funcspec.*'",
     "Leave out these clones, and spend nothing instead"},
    {"limit", "N", parse_limit, "a whole number from 0 to 2^63-1", "Stop after N clones"},
    {"min-gain", "N", parse_min_gain, "a number from 0 to 1e18 such as 0.5",
     "Least estimated cycles saved per byte"},
    {"gain", "CLONE:N%", parse_gain,
     "a clone's symbol and a percentage, such as fft.funcspec.01234567:2.5%",
     "A clone's measured gain, for its estimate"},
    {"cpus", "LIST", parse_cpus,
     "auto, none, or some of x86-64-v2, x86-64-v3, x86-64-v4, dotprod, i8mm, sve and sve2, with "
     "commas or plus signs",
     "CPUs to clone for: auto, none or v2,v3"},
    {"cpu-math", "MODE", parse_cpu_math, "exact or fast",
     "Results on each CPU: exact (same) or fast"},
    {"defer", "MODE", parse_defer, "on or off", "Compilers leave loops to the link: on or off"},
    {"use", "DIR", parse_use, "a directory that `funcspec train` has written",
     "Build what `funcspec train` kept there"},
    {"profile-generate", "FILE", parse_profile_generate,
     "a file, in a link that has no profile-use or count-clones",
     "Link a program that writes a profile"},
    {"profile-use", "FILE", parse_profile_use, "a file, in a link that has no profile-generate",
     "Choose clones by that profile"},
    {"profile-values", "MODE", parse_profile_values, "small or all",
     "Values in profiles: small, or all (keys too)"},
    {"min-match", "PERCENT", parse_min_match, "a percentage up to 100% such as 90%",
     "Fail if less of the profile still matches"},
    {"untrained", "GLOB", parse_untrained, "the name of a linked file, or a pattern",
     "Link these files without that profile"},
    {"count-clones", "FILE", parse_count_clones, "a file, in a link that has no profile-generate",
     "Link a program that counts its clones' use"},
    {"switch-clones", "TAG", parse_switch_clones, "any text",
     "For train: give each clone an off switch"},
    {"thin", "MODE", parse_thin, "auto, merge or split", "ThinLTO input: auto, merge or split"},
    {"slice", "N", parse_slice, "a whole number from 0 to 2^63-1",
     "Most instructions analysed in a split link"},
    {"jobs", "N", parse_jobs, "a whole number up to 1024, or all", "Compile on N threads"},
    {"cache-dir", "DIR", parse_cache_directory, "a directory", "Reuse the steps of split links"},
    {"cache-policy", "POLICY", parse_cache_policy, "a ThinLTO cache policy such as prune_after=24h",
     "When to prune that directory"},
    {"distributor", "PROGRAM", parse_distributor, "a program such as funcspec-parallel",
     "Hand the steps to a DTLTO distributor"},
    {"distributor-arg", "ARG", parse_distributor_argument, "any text", "An argument for it"},
    {"verify", NULL, parse_verify, "on or off", "Measure the growth; fail if over budget"},
    {"dump", "STAGE", parse_dump,
     "jobs, summaries, hints, estimate or plan, or several with commas",
     "Print jobs, summaries, hints, estimate or plan"},
    {"stress", "SEED", parse_stress, "a whole number from 0 to 2^64-1",
     "For testing: apply a large random plan"},
};

static const struct option *find_option(struct span key) {
  for (size_t i = 0; i < COUNT(table); i++)
    if (spells(key, table[i].key))
      return &table[i];
  return NULL;
}

static bool out_of_memory(const struct fs_sink *sink) {
  fs_say(sink, FS_ERROR, "out of memory while reading options");
  return false;
}

static bool refuse_key(struct span key, const struct fs_sink *sink) {
  char *keys;
  size_t size;
  FILE *out = open_memstream(&keys, &size);
  if (!out)
    return out_of_memory(sink);
  for (size_t i = 0; i < COUNT(table); i++)
    fprintf(out, "%s%s", i ? ", " : "", table[i].key);
  fclose(out);
  fs_say(sink, FS_ERROR, "unknown option '%.*s'; the options are %s", (int)key.length, key.start,
         keys);
  free(keys);
  return false;
}

/* A cached plan is good only for the same digest. An option counts unless it is listed here. */
static void add_to_digest(struct fs_options *options, const char *key, const char *value) {
  static const char *const neutral[] = {"linker",       "report",      "verify",
                                        "dump",         "jobs",        "cache-dir",
                                        "cache-policy", "distributor", "distributor-arg"};
  for (size_t i = 0; i < COUNT(neutral); i++)
    if (!strcmp(key, neutral[i]))
      return;
  const char *texts[] = {key, value};
  for (size_t i = 0; i < COUNT(texts); i++)
    for (size_t at = 0, length = strlen(texts[i]); at <= length; at++) /* FNV-1a */
      options->digest = (options->digest ^ (unsigned char)texts[i][at]) * 0x100000001b3;
}

/* A setting made long ago is easy to forget, so its errors say where it is. */
struct origin {
  const char *name;
  const struct fs_sink *sink;
};

static void emit_with_origin(void *context, enum fs_severity severity, const char *message) {
  const struct origin *origin = context;
  fs_say(origin->sink, severity, "%s: %s", origin->name, message);
}

static bool set_words(struct fs_options *options, const char *words, bool in_file,
                      const struct fs_sink *sink);

/* Even a training that chose no option wrote a comment, so an empty file has been damaged. */
static bool apply_lines(struct fs_options *options, FILE *file, const struct fs_sink *sink) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  char *text = NULL;
  ssize_t size = getdelim(&text, &(size_t){0}, 0, file);
  size_t mark = strlen(byte_order_mark);
  char *rest = size <= 0 ? NULL : text + (strncmp(text, byte_order_mark, mark) ? 0 : mark);
  const char *fault = ferror(file)              ? strerror(errno)
                      : rest && !text[size - 1] ? "the file is not plain text; save it as UTF-8"
                      : !rest || !whole(rest).length
                          ? "the file is empty; restore it, or train again"
                          : NULL;
  if (fault)
    fs_say(sink, FS_ERROR, "%s", fault);
  bool ok = !fault;
  while (ok && rest)
    ok = set_words(options, strsep(&rest, "\r\n"), true, sink);
  free(text);
  return ok;
}

/* Applies the options that are kept in the directory of use=. Their profile is in it too. */
static bool apply_directory(struct fs_options *options, const struct fs_sink *sink) {
  char *path, *earlier_profile = options->profile_use;
  if (asprintf(&path, "%s/" FS_TRAINED_OPTIONS, options->use) < 0)
    return out_of_memory(sink);
  enum fs_defer earlier_defer = options->defer;
  options->profile_use = NULL;
  options->defer = FS_DEFER_UNSAID;
  FILE *file = fopen(path, "re");
  if (!file)
    fs_say(sink, FS_ERROR, "cannot read %s: %s; use takes a directory that `funcspec train` wrote",
           path, strerror(errno));
  bool ok = file && apply_lines(options, file,
                                &(struct fs_sink){emit_with_origin, &(struct origin){path, sink}});
  if (file)
    fclose(file);
  free(path);
  options->old_training = options->defer == FS_DEFER_UNSAID;
  if (options->old_training)
    options->defer = earlier_defer == FS_DEFER_OFF ? FS_DEFER_OFF : FS_DEFER_ON;

  char *profile = options->profile_use;
  options->profile_use = earlier_profile;
  if (!profile)
    return ok;
  free(earlier_profile);
  if (asprintf(&options->profile_use, "%s/%s", *profile == '/' ? "" : options->use, profile) < 0) {
    options->profile_use = NULL;
    ok = out_of_memory(sink);
  }
  free(profile);
  return ok;
}

/* `value` is null where the word has no `=`. */
static bool apply(struct fs_options *options, struct span key, const char *value,
                  const struct fs_sink *sink) {
  const struct option *option = find_option(key);
  if (!option)
    return refuse_key(key, sink);
  if (!value && !option->placeholder)
    value = "on";
  if (!value || !*value) {
    fs_say(sink, FS_ERROR, "option '%s' needs a value: %s", option->key, option->allowed);
    return false;
  }
  bool had_directory = options->use;
  if (option->parse(options, value)) {
    add_to_digest(options, option->key, value);
    return had_directory || !options->use || apply_directory(options, sink);
  }
  fs_say(sink, FS_ERROR, "bad option '%s=%s'; %s takes %s", option->key, value, option->key,
         option->allowed);
  return false;
}

/* One word. */

struct word {
  struct span key;
  struct span value; /* starts at null where there is no `=` */
};

static struct word split_word(const char *text) {
  struct span all = unquoted(text, strlen(text));
  const char *equals = memchr(all.start, '=', all.length);
  if (!equals)
    return (struct word){.key = trimmed(all.start, all.length)};
  size_t key_length = (size_t)(equals - all.start);
  return (struct word){trimmed(all.start, key_length),
                       unquoted(equals + 1, all.length - key_length - 1)};
}

bool fs_options_knows(const char *word) {
  return find_option(split_word(word).key);
}

bool fs_options_set(struct fs_options *options, const char *word, const struct fs_sink *sink) {
  struct word parts = split_word(word);
  char *value = parts.value.start ? strndup(parts.value.start, parts.value.length) : NULL;
  if (parts.value.start && !value)
    return out_of_memory(sink);
  bool ok = apply(options, parts.key, value, sink);
  free(value);
  return ok;
}

void fs_options_write_word(FILE *out, const char *word) {
  struct word parts = split_word(word);
  fprintf(out, "%.*s", (int)parts.key.length, parts.key.start);
  if (!parts.value.start)
    return;
  fputs("=\"", out);
  for (size_t i = 0; i < parts.value.length; i++) {
    if (is_one_of(parts.value.start[i], "\"\\"))
      fputc('\\', out);
    fputc(parts.value.start[i], out);
  }
  fputc('"', out);
}

/* Many words. */

static const char *skip_spaces(const char *text) {
  return text + strspn(text, SPACES);
}

/* Copies up to a space outside quotes, and returns the end of the copy, or null if a quote stays
 * open. A backslash before anything but a space, a quote or itself is kept for the globs. */
static char *copy_token(const char **text, char *to) {
  const char *from = *text;
  char quote = 0;
  for (; *from && (quote || !is_one_of(*from, SPACES)); from++) {
    if (*from == quote)
      quote = 0;
    else if (!quote && is_one_of(*from, QUOTES))
      quote = *from;
    else if (*from == '\\' && quote != '\'' && is_one_of(from[1], SPACES QUOTES "\\"))
      *to++ = *++from;
    else
      *to++ = *from;
  }
  *to = 0;
  *text = skip_spaces(from);
  return quote ? NULL : to;
}

/* Whether the next token belongs to the word so far, as in `budget = 4 K` or `cpus=v2, v3`. */
static bool continues(const char *word, const char *next) {
  const char *equals = strchr(word, '=');
  if (!*next || !equals)
    return *next == '=';
  if (!equals[1])
    return !find_option((struct span){next, strcspn(next, SPACES "=")});
  if (spells(trimmed(word, (size_t)(equals - word)), "cpus"))
    return *next == ',' || (word[strlen(word) - 1] == ',' &&
                            find_name(cpu_names, COUNT(cpu_names),
                                      (struct span){next, strcspn(next, SPACES ",+")}));
  if (spells(trimmed(word, (size_t)(equals - word)), "min-match"))
    return *next == '%';
  return spells(trimmed(word, (size_t)(equals - word)), "budget") &&
         find_unit((struct span){next, strcspn(next, SPACES)});
}

static bool has_key(const char *word, const char *const *keys) {
  while (*keys && !spells(trimmed(word, strcspn(word, "=")), *keys))
    keys++;
  return *keys;
}

/* In a file, a name may have spaces without quotes. It runs up to a comment or the next option. */
static bool continues_name(const char *word, const char *next) {
  static const char *const keys[] = {"report",      "untrained",       "profile-use", "cache-dir",
                                     "distributor", "distributor-arg", NULL};
  size_t length = strcspn(next, SPACES "=");
  return has_key(word, keys) && length && *next != '#' && next[length] != '=' &&
         !find_option((struct span){next, length});
}

/* Such a pattern would match no symbol, and the function would silently be cloned. */
static bool refuse_list(const char *word, const struct fs_sink *sink) {
  static const char *const keys[] = {"only", "skip", "drop", NULL};
  bool list = has_key(word, keys) && strpbrk(word, ",;#");
  if (list)
    fs_say(sink, FS_ERROR,
           "bad option '%s'; give each pattern an option of its own, and put a space "
           "between options and before a comment",
           word);
  return list;
}

/* Copies one option. Returns false if a quote stays open. */
static bool copy_word(const char **text, char *word, bool in_file) {
  for (char *end = word; (end = copy_token(text, end));) {
    if (in_file && **text == '#')
      return true;
    if (continues(word, *text))
      continue;
    if (!in_file || !continues_name(word, *text))
      return true;
    const char *gap = *text;
    while (is_one_of(gap[-1], SPACES))
      gap--;
    end = mempcpy(end, gap, (size_t)(*text - gap));
  }
  return false;
}

static bool set_words(struct fs_options *options, const char *words, bool in_file,
                      const struct fs_sink *sink) {
  char *word = strdup(words); /* no word is longer */
  if (!word)
    return out_of_memory(sink);
  bool ok = true;
  for (const char *next = skip_spaces(words); ok && *next && !(in_file && *next == '#');) {
    if (!copy_word(&next, word, in_file)) {
      fs_say(sink, FS_ERROR, "a quote is not closed in the options: %s", words);
      ok = false;
    } else if (*word) {
      size_t key_length = strcspn(word, "=");
      ok = !(in_file && refuse_list(word, sink)) &&
           apply(options, trimmed(word, key_length),
                 word[key_length] ? word + key_length + 1 : NULL, sink);
    }
  }
  free(word);
  return ok;
}

bool fs_options_set_words(struct fs_options *options, const char *words,
                          const struct fs_sink *sink) {
  return set_words(options, words, false, sink);
}

bool fs_options_read_environment(struct fs_options *options, const struct fs_sink *sink) {
  const char *words = getenv("FUNCSPEC_OPTIONS");
  struct origin origin = {"FUNCSPEC_OPTIONS", sink};
  return !words ||
         fs_options_set_words(options, words, &(struct fs_sink){emit_with_origin, &origin});
}

void fs_options_write_help(FILE *out) {
  enum { HELP_COLUMN = 26 };
  for (const struct option *option = table; option < table + COUNT(table); option++) {
    int width = option->placeholder ? fprintf(out, "  %s=%s", option->key, option->placeholder)
                                    : fprintf(out, "  %s", option->key);
    fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", option->help);
  }
}

void fs_options_init(struct fs_options *options) {
  *options =
      (struct fs_options){.limit = -1, .min_gain = -1, .cpus = AUTO_CPUS, .jobs = -1, .slice = -1};
}

static void free_globs(struct fs_globs *globs) {
  for (size_t i = 0; i < globs->count; i++)
    free(globs->patterns[i]);
  free((void *)globs->patterns);
}

void fs_options_free(struct fs_options *options) {
  free(options->report);
  free(options->profile_generate);
  free(options->profile_use);
  free(options->count_clones);
  free(options->switch_clones);
  for (size_t i = 0; i < options->gain_count; i++)
    free(options->gains[i].symbol);
  free(options->gains);
  free(options->use);
  free(options->cache_directory);
  free(options->cache_policy);
  free(options->distributor);
  free_globs(&options->distributor_arguments);
  free_globs(&options->only);
  free_globs(&options->skip);
  free_globs(&options->drop);
  free_globs(&options->untrained);
  fs_options_init(options);
}
