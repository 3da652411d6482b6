/* The options, parsed from one table. They reach us through makefiles, shells and CI settings, so
 * the parser forgives what has one meaning (case, stray spaces, quotes that no shell removed) and
 * refuses the rest by name. */
#include "lto/options.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <locale.h>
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

/* A list of these ends in a null text. */
struct name {
  const char *text;
  int value;
};

static const struct name *find_name(const struct name *names, struct span text) {
  while (names->text && !spells(text, names->text))
    names++;
  return names->text ? names : NULL;
}

static struct span whole(const char *text) {
  return trimmed(text, strlen(text));
}

/* Reads an unsigned decimal and returns what follows it, or null. Plain strtod would follow the
 * host's locale, and take `nan`, `inf` and hexadecimal. */
static const char *read_decimal(const char *text, double *number) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  char *rest;
  *number = strtod_l(text, &rest, plain);
  freelocale(plain);
  return is_one_of(*text, DIGITS ".") && rest > text && strncasecmp(text, "0x", 2) != 0 ? rest
                                                                                        : NULL;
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
  static const struct name units[] = {{"%", 0},
                                      {"", 1},
                                      {"B", 1},
                                      {"bytes", 1},
                                      {"K", 1 << 10},
                                      {"KB", 1 << 10},
                                      {"KiB", 1 << 10},
                                      {"M", 1 << 20},
                                      {"MB", 1 << 20},
                                      {"MiB", 1 << 20},
                                      {0}};
  return find_name(units, text);
}

static bool parse_budget(struct fs_options *options, const char *value) {
  static const struct name kinds[] = {{"auto", FS_BUDGET_AUTO}, {"off", FS_BUDGET_OFF}, {0}};
  const struct name *kind = find_name(kinds, whole(value));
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

/* No shell expands the `~` inside `--funcspec=report=~/r.json`. */
static char *path_of(struct fs_options *options, const char *value) {
  const char *home = strncmp(value, "~/", 2) ? NULL : getenv("HOME");
  return fs_format(&options->arena, "%s%s", home ? home : "", home ? value + 1 : value);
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
  if (options->gain_count == options->gain_capacity)
    options->gains =
        fs_grow(&options->arena, options->gains, &options->gain_capacity, sizeof *options->gains);
  options->gains[options->gain_count++] =
      (struct fs_measured_gain){fs_format(&options->arena, "%.*s", (int)(colon - value), value),
                                (loss ? -percent : percent) / 100};
  return true;
}

static bool parse_dump(struct fs_options *options, const char *value) {
  static const struct name stages[] = {{"summaries", FS_DUMP_SUMMARIES}, {"hints", FS_DUMP_HINTS},
                                       {"estimate", FS_DUMP_ESTIMATE},   {"plan", FS_DUMP_PLAN},
                                       {"jobs", FS_DUMP_JOBS},           {0}};
  unsigned dump = options->dump;
  do {
    size_t length = strcspn(value, ",");
    const struct name *stage = find_name(stages, trimmed(value, length));
    if (!stage)
      return false;
    dump |= (unsigned)stage->value;
    value += length;
  } while (*value++);
  options->dump = dump;
  return true;
}

/* The first name of each is its own. */
/* clang-format off */
static const struct name cpu_names[] = {
    {"x86-64-v2", FS_X86_64_V2}, {"x86-64-v3", FS_X86_64_V3}, {"x86-64-v4", FS_X86_64_V4},
    {"dotprod", FS_DOTPROD}, {"i8mm", FS_I8MM}, {"sve", FS_SVE}, {"sve2", FS_SVE2},
    {"x86_64-v2", FS_X86_64_V2}, {"x86_64-v3", FS_X86_64_V3}, {"x86_64-v4", FS_X86_64_V4},
    {"v2", FS_X86_64_V2}, {"v3", FS_X86_64_V3}, {"v4", FS_X86_64_V4}, {0}};
/* clang-format on */
enum { AUTO_CPUS = 1 << FS_X86_64_V3 };

const char *fs_cpu_name(enum fs_cpu cpu) {
  return cpu_names[cpu].text;
}

/* `-Wl,` splits at commas, so a plus sign separates too. */
static bool parse_cpus(struct fs_options *options, const char *value) {
  static const char separators[] = ",+" SPACES;
  static const struct name sets[] = {{"auto", AUTO_CPUS}, {"none", 0}, {"off", 0}, {0}};
  const struct name *set = find_name(sets, whole(value));
  unsigned cpus = set ? (unsigned)set->value : 0;
  while (!set && *(value += strspn(value, separators))) {
    struct span word = {value, strcspn(value, separators)};
    const struct name *cpu = find_name(cpu_names, word);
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

static bool parse_stress(struct fs_options *options, const char *value) {
  if (!read_count(value, UINT64_MAX, &options->stress_seed))
    return false;
  options->stress = true;
  return true;
}

static bool parse_jobs(struct fs_options *options, const char *value) {
  uint64_t jobs = 0;
  if (!spells(whole(value), "all") && !read_count(value, MAX_JOBS, &jobs))
    return false;
  options->jobs = (int)jobs;
  return true;
}

/* Only the first counts, so that `funcspec train` can overrule the one that a build names. */
static bool parse_use(struct fs_options *options, const char *value) {
  char path[PATH_MAX];
  if (!options->use && realpath(path_of(options, value), path))
    options->use = fs_format(&options->arena, "%s", path);
  return options->use;
}

/* The words of the options that choose among a few. */
/* clang-format off */
static const struct name
    linkers[] = {{"gold", FS_LINKER_GOLD}, {"bfd", FS_LINKER_BFD}, {"lld", FS_LINKER_LLD},
                 {"mold", FS_LINKER_MOLD}, {0}},
    thin_modes[] = {{"auto", FS_THIN_AUTO}, {"merge", FS_THIN_MERGE}, {"split", FS_THIN_SPLIT},
                    {0}},
    value_modes[] = {{"small", false}, {"all", true}, {0}},
    math_modes[] = {{"exact", false}, {"fast", true}, {0}},
    states[] = {{"on", 1}, {"yes", 1}, {"true", 1}, {"1", 1},
                {"off", 0}, {"no", 0}, {"false", 0}, {"0", 0}, {0}};
/* clang-format on */

static bool parse_defer(struct fs_options *options, const char *value) {
  const struct name *state = find_name(states, whole(value));
  if (state)
    options->defer = state->value ? FS_DEFER_ON : FS_DEFER_OFF;
  return state;
}

/* How a value is stored: by a parser of its own, or in a member of one of these types. */
enum kind { PARSED, PATH, GLOBS, NUMBER, ENUM, BOOLEAN };
#define IN(type, member) .kind = (type), .offset = offsetof(struct fs_options, member)

static const struct option {
  const char *key;
  const char *placeholder; /* null for a switch, which is on when it has no value */
  const char *allowed;
  const char *help;
  bool (*parse)(struct fs_options *options, const char *value);
  enum kind kind;
  size_t offset;
  const struct name *names; /* of an ENUM or a BOOLEAN */
  bool neutral;             /* it cannot change the plan, so a cached one still holds */
} table[] = {
    {"budget", "SIZE",
     "auto, off, a size up to 1024M such as 600 or 4K, or a percentage up to 10000% such as 5%",
     "Most code growth: auto, off, 600, 4K or 5%", .parse = parse_budget},
    {"linker", "NAME", "gold, bfd, lld or mold", "The linker to run: gold, bfd, lld or mold",
     IN(ENUM, linker), .names = linkers, .neutral = true},
    {"report", "PATH", "a file or a directory", "Write what the link did as JSON", IN(PATH, report),
     .neutral = true},
    {"only", "GLOB", "a pattern such as 'fft_*'", "Clone only these functions", IN(GLOBS, only)},
    {"skip", "GLOB", "a pattern such as 'crypto_*'", "Never clone these functions",
     IN(GLOBS, skip)},
    {"drop", "GLOB", "a clone's symbol, or a pattern such as 'fft.funcspec.*'",
     "Leave out these clones, and spend nothing instead", IN(GLOBS, drop)},
    {"limit", "N", "a whole number from 0 to 2^63-1", "Stop after N clones", IN(NUMBER, limit)},
    {"min-gain", "N", "a number from 0 to 1e18 such as 0.5",
     "Least estimated cycles saved per byte", .parse = parse_min_gain},
    {"gain", "CLONE:N%", "a clone's symbol and a percentage, such as fft.funcspec.01234567:2.5%",
     "A clone's measured gain, for its estimate", .parse = parse_gain},
    {"cpus", "LIST",
     "auto, none, or some of x86-64-v2, x86-64-v3, x86-64-v4, dotprod, i8mm, sve and sve2, with "
     "commas or plus signs",
     "CPUs to clone for: auto, none or v2,v3", .parse = parse_cpus},
    {"cpu-math", "MODE", "exact or fast", "Results on each CPU: exact (same) or fast",
     IN(BOOLEAN, fast_cpu_math), .names = math_modes},
    {"defer", "MODE", "on or off", "Compilers leave loops to the link: on or off",
     .parse = parse_defer},
    {"use", "DIR", "a directory that `funcspec train` has written",
     "Build what `funcspec train` kept there", .parse = parse_use},
    {"profile-generate", "FILE", "a file, in a link that has no profile-use or count-clones",
     "Link a program that writes a profile", IN(PATH, profile_generate)},
    {"profile-use", "FILE", "a file, in a link that has no profile-generate",
     "Choose clones by that profile", IN(PATH, profile_use)},
    {"profile-values", "MODE", "small or all", "Values in profiles: small, or all (keys too)",
     IN(BOOLEAN, all_profile_values), .names = value_modes},
    {"min-match", "PERCENT", "a percentage up to 100% such as 90%",
     "Fail if less of the profile still matches", .parse = parse_min_match},
    {"untrained", "GLOB", "the name of a linked file, or a pattern",
     "Link these files without that profile", IN(GLOBS, untrained)},
    {"count-clones", "FILE", "a file, in a link that has no profile-generate",
     "Link a program that counts its clones' use", IN(PATH, count_clones)},
    {"switch-clones", "TAG", "any text", "For train: give each clone an off switch",
     IN(PATH, switch_clones)},
    {"thin", "MODE", "auto, merge or split", "ThinLTO input: auto, merge or split", IN(ENUM, thin),
     .names = thin_modes},
    {"slice", "N", "a whole number from 0 to 2^63-1", "Most instructions analysed in a split link",
     IN(NUMBER, slice)},
    {"jobs", "N", "a whole number up to 1024, or all", "Compile on N threads", .parse = parse_jobs,
     .neutral = true},
    {"cache-dir", "DIR", "a directory", "Reuse the steps of split links", IN(PATH, cache_directory),
     .neutral = true},
    {"cache-policy", "POLICY", "a ThinLTO cache policy such as prune_after=24h",
     "When to prune that directory", IN(PATH, cache_policy), .neutral = true},
    {"distributor", "PROGRAM", "a program such as funcspec-parallel",
     "Hand the steps to a DTLTO distributor", IN(PATH, distributor), .neutral = true},
    {"distributor-arg", "ARG", "any text", "An argument for it", IN(GLOBS, distributor_arguments),
     .neutral = true},
    {"verify", NULL, "on or off", "Measure the growth; fail if over budget", IN(BOOLEAN, verify),
     .names = states, .neutral = true},
    {"dump", "STAGE", "jobs, summaries, hints, estimate or plan, or several with commas",
     "Print jobs, summaries, hints, estimate or plan", .parse = parse_dump, .neutral = true},
    {"stress", "SEED", "a whole number from 0 to 2^64-1", "For testing: apply a large random plan",
     .parse = parse_stress},
};

static const struct option *find_option(struct span key) {
  for (size_t i = 0; i < COUNT(table); i++)
    if (spells(key, table[i].key))
      return &table[i];
  return NULL;
}

static bool refuse_key(struct fs_arena *arena, struct span key, const struct fs_sink *sink) {
  const char *keys = table[0].key;
  for (size_t i = 1; i < COUNT(table); i++)
    keys = fs_format(arena, "%s, %s", keys, table[i].key);
  fs_say(sink, FS_ERROR, "unknown option '%.*s'; the options are %s", (int)key.length, key.start,
         keys);
  return false;
}

/* A link either records a profile, or uses one and counts its clones. */
static bool conflicts(const struct fs_options *options, const void *field) {
  if (field == &options->profile_generate)
    return options->profile_use || options->count_clones;
  return options->profile_generate &&
         (field == &options->profile_use || field == &options->count_clones);
}

static void add_glob(struct fs_arena *arena, struct fs_globs *globs, const char *value) {
  if (globs->count == globs->capacity)
    globs->patterns =
        (char **)fs_grow(arena, (void *)globs->patterns, &globs->capacity, sizeof(char *));
  globs->patterns[globs->count++] = fs_format(arena, "%s", value);
}

static bool store(struct fs_options *options, const struct option *option, const char *value) {
  void *field = (char *)options + option->offset;
  const struct name *name = option->names ? find_name(option->names, whole(value)) : NULL;
  if (option->kind == PARSED)
    return option->parse(options, value);
  if (option->kind == NUMBER)
    return read_count(value, INT64_MAX, field);
  if (option->kind == GLOBS)
    add_glob(&options->arena, field, value);
  else if (option->kind == PATH && !conflicts(options, field))
    *(char **)field = path_of(options, value);
  else if (option->kind == ENUM && name)
    *(int *)field = name->value;
  else if (option->kind == BOOLEAN && name)
    *(bool *)field = name->value;
  else
    return false;
  return true;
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
  const char *path = fs_format(&options->arena, "%s/" FS_TRAINED_OPTIONS, options->use);
  char *earlier_profile = options->profile_use;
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
  options->old_training = options->defer == FS_DEFER_UNSAID;
  if (options->old_training)
    options->defer = earlier_defer == FS_DEFER_OFF ? FS_DEFER_OFF : FS_DEFER_ON;

  const char *profile = options->profile_use;
  options->profile_use =
      profile ? fs_format(&options->arena, "%s/%s", *profile == '/' ? "" : options->use, profile)
              : earlier_profile;
  return ok;
}

/* `value` is null where the word has no `=`. */
static bool apply(struct fs_options *options, struct span key, const char *value,
                  const struct fs_sink *sink) {
  const struct option *option = find_option(key);
  if (!option)
    return refuse_key(&options->arena, key, sink);
  if (!value && !option->placeholder)
    value = "on";
  if (!value || !*value) {
    fs_say(sink, FS_ERROR, "option '%s' needs a value: %s", option->key, option->allowed);
    return false;
  }
  bool had_directory = options->use;
  if (store(options, option, value)) {
    if (!option->neutral)
      options->digest = fs_hash(options->digest + (uint64_t)(option - table), value, strlen(value));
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
  const char *value = parts.value.start ? fs_format(&options->arena, "%.*s",
                                                    (int)parts.value.length, parts.value.start)
                                        : NULL;
  return apply(options, parts.key, value, sink);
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
  struct span key = trimmed(word, (size_t)(equals - word));
  if (spells(key, "cpus"))
    return *next == ',' || (word[strlen(word) - 1] == ',' &&
                            find_name(cpu_names, (struct span){next, strcspn(next, SPACES ",+")}));
  if (spells(key, "min-match"))
    return *next == '%';
  return spells(key, "budget") && find_unit((struct span){next, strcspn(next, SPACES)});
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
  char *word = fs_alloc(&options->arena, strlen(words) + 1); /* no word is longer */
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

void fs_options_free(struct fs_options *options) {
  fs_arena_free(&options->arena);
  fs_options_init(options);
}

bool fs_globs_match(const struct fs_globs *globs, const char *name) {
  for (size_t i = 0; i < globs->count; i++)
    if (!fnmatch(globs->patterns[i], name, 0))
      return true;
  return false;
}
