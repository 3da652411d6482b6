/* The `key=value` options, parsed from one table. The plugin and the wrappers share this file,
 * so it knows nothing of LLVM. docs/options.md is the reference. */
#ifndef FUNCSPEC_OPTIONS_H
#define FUNCSPEC_OPTIONS_H

#include "lto/core/base.h"
#include "lto/sink.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum fs_budget_kind { FS_BUDGET_AUTO, FS_BUDGET_OFF, FS_BUDGET_BYTES, FS_BUDGET_PERCENT };

struct fs_budget {
  enum fs_budget_kind kind;
  int64_t bytes;  /* for FS_BUDGET_BYTES */
  double percent; /* for FS_BUDGET_PERCENT */
};

enum fs_linker { FS_LINKER_DEFAULT, FS_LINKER_GOLD, FS_LINKER_BFD, FS_LINKER_LLD, FS_LINKER_MOLD };

enum fs_thin { FS_THIN_AUTO, FS_THIN_MERGE, FS_THIN_SPLIT };

enum fs_defer { FS_DEFER_UNSAID, FS_DEFER_OFF, FS_DEFER_ON };

/* What cpus= can name. Within an architecture, a guard prefers the later. */
enum fs_cpu {
  FS_X86_64_V2,
  FS_X86_64_V3,
  FS_X86_64_V4,
  FS_DOTPROD,
  FS_I8MM,
  FS_SVE,
  FS_SVE2,
  FS_CPU_COUNT
};
const char *fs_cpu_name(enum fs_cpu cpu);

/* Bits of `dump`. */
enum fs_stage {
  FS_DUMP_SUMMARIES = 1,
  FS_DUMP_HINTS = 2,
  FS_DUMP_ESTIMATE = 4,
  FS_DUMP_PLAN = 8,
  FS_DUMP_JOBS = 16
};

struct fs_globs {
  char **patterns;
  uint32_t count, capacity;
};
bool fs_globs_match(const struct fs_globs *globs, const char *name);

/* The files of a directory that `funcspec train` writes and use= reads. The first is always there.
 */
#define FS_TRAINED_OPTIONS "options"
#define FS_TRAINED_PROFILE "funcspec.profile"
#define FS_TRAINED_CLANG_PROFILE "clang.profdata"

/* In a file linked with switch-clones=, each clone has a byte that is 1 while it is on. This text
 * follows the byte, and then the clone's symbol and a line end. */
#define FS_SWITCH_MARK "funcspec switches "

struct fs_measured_gain {
  char *symbol;
  double share; /* of the time that the linked file takes with no clones; a loss is negative */
};

struct fs_options {
  struct fs_budget budget;
  enum fs_linker linker;
  char *report;                         /* a path, or null */
  char *profile_generate, *profile_use; /* paths, or null; never both set */
  bool all_profile_values;    /* even those that may be secret: see profile/data/secrets.h */
  double min_match_percent;   /* the least share of a profile's counts that must fit the code */
  char *count_clones;         /* a path, or null; never with profile_generate */
  char *switch_clones;        /* any text, or null */
  char *use;                  /* an absolute directory, whose options have been applied */
  struct fs_globs only, skip; /* of the functions to clone, and not to clone */
  struct fs_globs drop;       /* of the clones to leave out of the plan */
  struct fs_globs untrained;  /* outputs whose links leave the profile unread */
  int64_t limit;              /* most clones; negative for no limit */
  double min_gain; /* estimated cycles saved per byte; negative for the engine's default */
  unsigned cpus;   /* a bit for each enum fs_cpu, of any architecture; 0 for none */
  bool names_cpus; /* cpus= was given */
  enum fs_defer defer;
  bool old_training;  /* the directory of use= has no defer= line: see link/session.h */
  bool fast_cpu_math; /* floating-point results may depend on the CPU */
  struct fs_measured_gain *gains;
  uint32_t gain_count, gain_capacity;
  unsigned dump;
  bool verify;
  bool stress;
  uint64_t stress_seed;

  enum fs_thin thin;
  int jobs;                                           /* 0 for one a core; negative if not given */
  int64_t slice;                                      /* instructions; negative for the default */
  char *cache_directory, *cache_policy, *distributor; /* or null */
  struct fs_globs distributor_arguments;

  uint64_t digest;       /* a hash of the options that may change the plan */
  struct fs_arena arena; /* holds the strings and lists */
};

void fs_options_init(struct fs_options *options);
void fs_options_free(struct fs_options *options);

/* The CPUs for which the compiler leaves vectorizing to the link (cpu/defer.h): a bit each, of any
 * architecture. If it is 0, the objects are the same as without the plugin. */
unsigned fs_cpus_to_defer_for(const struct fs_options *options);
/* A module flag of each object that was compiled to defer for some CPU, even if it has no loops. */
#define FS_DEFERRAL_FLAG "funcspec.asked-to-defer"

/* Whether the key of `word` is one of ours. */
bool fs_options_knows(const char *word);

/* Each returns false after an error that names the bad word and what is allowed. A `word` is one
 * option, and its value may hold spaces. `words` are split at spaces outside quotes. */
bool fs_options_set(struct fs_options *options, const char *word, const struct fs_sink *sink);
bool fs_options_set_words(struct fs_options *options, const char *words,
                          const struct fs_sink *sink);
bool fs_options_read_environment(struct fs_options *options, const struct fs_sink *sink);

/* Writes `word` so that fs_options_set_words reads it as fs_options_set would. */
void fs_options_write_word(FILE *out, const char *word);

/* Writes one line of help for each option. */
void fs_options_write_help(FILE *out);

#ifdef __cplusplus
}
#endif
#endif
