#include "lto/profile/use.h"

#include "lto/core/output_name.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *fs_counts_path(struct fs_arena *arena, const struct fs_link *link) {
  const struct fs_options *options = link->options;
  const char *path = fs_with_output_name(
      arena, options->profile_generate ? options->profile_generate : options->count_clones,
      link->output);
  char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
  if (directory)
    path = fs_format(arena, "%s/%s", directory, path);
  free(directory);
  return path;
}

/* Outputs may share a name, so a glob may also match the real path. */
bool fs_is_untrained(const struct fs_link *link) {
  fs_scratch(scratch);
  const char *name = fs_output_name(link->output);
  const struct fs_globs *globs = &link->options->untrained;
  const char *path =
      fs_format(&scratch, "%s/%s", fs_output_directory(&scratch, link->output), name);
  bool untrained = fs_globs_match(globs, name);
  for (size_t i = 0; i < globs->count; i++)
    untrained |= strchr(globs->patterns[i], '/') && !fnmatch(globs->patterns[i], path, 0);
  return untrained;
}

bool fs_uses_profile(const struct fs_link *link) {
  return link->options->profile_use && !fs_is_untrained(link);
}

bool fs_read_link_profile(const struct fs_link *link, struct fs_profile *profile) {
  const char *path = link->options->profile_use, *error = fs_profile_read(profile, path);
  if (error)
    fs_say(link->sink, FS_ERROR, "cannot use %s: %s", path, error);
  return !error;
}

bool fs_counts_open(struct fs_counts *counts, struct fs_program *program) {
  struct fs_arena *arena = &program->arena;
  const struct fs_link *link = program->link;
  *counts = (struct fs_counts){0};
  if (!fs_uses_profile(link))
    return true;
  counts->profile = fs_new(arena, struct fs_profile, 1);
  if (link->rest) /* the records are lent, so none of their memory is ours to free */
    *counts->profile = (struct fs_profile){link->rest->profile->function_count,
                                           link->rest->profile->functions, NULL};
  else if (!fs_read_link_profile(link, counts->profile))
    return false;
  if (!link->options->all_profile_values)
    fs_withhold_values(counts->profile, program->module);
  counts->matcher = fs_new(arena, struct fs_matcher, 1);
  counts->matches = fs_new(arena, const struct fs_match *, program->bodies.count);
  fs_matcher_init(counts->matcher, arena,
                  link->rest ? *link->rest->symbols : fs_identify(arena, program->module),
                  counts->profile);
  fs_each (body, program->bodies)
    counts->matches[(*body)->unit] = fs_profile_match(counts->matcher, (*body)->function);
  struct fs_drift *drift = fs_new(arena, struct fs_drift, 1);
  program->drift = link->rest ? link->rest->drift : drift;
  return link->rest || fs_check_drift(drift, &counts->matcher->matching, link, arena);
}

void fs_counts_close(struct fs_counts *counts) {
  if (counts->profile)
    fs_profile_free(counts->profile);
}

const struct fs_match *fs_match_of(const struct fs_counts *counts, const struct fs_body *body) {
  return counts->matches && body->unit != FS_NONE ? counts->matches[body->unit] : NULL;
}

bool fs_counted_entries(const struct fs_counts *counts, const struct fs_body *body,
                        double *entries) {
  const struct fs_match *match = fs_match_of(counts, body);
  if (match)
    *entries = match->entries;
  return match || fs_llvm_entry_count(body->function, entries);
}

double fs_counted_visits(const struct fs_counts *counts, const struct fs_body *body, fs_id block) {
  const struct fs_match *match = fs_match_of(counts, body);
  return match ? fs_match_block(match, body->blocks[block].block) : -1;
}

/* A loop that was left by `exit` or `longjmp` has more entries than exits, and would look endless.
 * The difference is spread over its exit edges. */
static void close_loops(const struct fs_counts *counts, const struct fs_body *body, double *taken,
                        struct fs_arena *scratch) {
  struct loop {
    double unexplained;
    fs_ids exits;
  } *loops = fs_new(scratch, struct loop, body->block_count);
  for (fs_id id = 0; id < body->edges.count; id++) {
    struct fs_edge edge = body->edges.at[id];
    if (body->blocks[edge.to].loop == edge.to && !fs_in_loop(body, edge.from, edge.to))
      loops[edge.to].unexplained += taken[id];
    for (fs_id header = body->blocks[edge.from].loop; !fs_in_loop(body, edge.to, header);
         header = body->blocks[header].outer_loop) {
      loops[header].unexplained -= taken[id];
      fs_push(scratch, loops[header].exits, id);
    }
  }
  for (const struct loop *loop = loops; loop < loops + body->block_count; loop++)
    fs_each (exit, loop->exits)
      if (fs_counted_visits(counts, body, body->edges.at[*exit].from) > 0)
        taken[*exit] += fs_max(loop->unexplained, 0) / loop->exits.count;
}

bool fs_counted_branches(const struct fs_counts *counts, const struct fs_body *body,
                         double *probabilities) {
  const struct fs_match *match = fs_match_of(counts, body);
  double entries;
  if (!fs_counted_entries(counts, body, &entries) || entries <= 0)
    return false;
  if (!match)
    return true;
  fs_scratch(scratch);
  const struct fs_block *end = body->blocks + body->block_count;
  double *taken = fs_new(&scratch, double, body->edges.count);
  for (const struct fs_block *block = body->blocks; block < end; block++)
    for (unsigned i = 0; i < block->successors.count; i++)
      taken[block->successors.at[i]] += fs_match_edge(match, block->block, i);
  close_loops(counts, body, taken, &scratch);
  for (const struct fs_block *block = body->blocks; block < end; block++) {
    double total = 0;
    fs_each_edge (edge, block)
      total += taken[edge];
    for (fs_id edge = block->first_edge; total > 0 && edge < block->end_edge; edge++)
      probabilities[edge] = taken[edge] / total;
  }
  return true;
}

void fs_counted_frequencies(const struct fs_counts *counts, const struct fs_body *body,
                            double *frequency) {
  const struct fs_match *match = fs_match_of(counts, body);
  for (fs_id block = 0; match && match->entries > 0 && block < body->block_count; block++)
    frequency[block] = fs_counted_visits(counts, body, block) / match->entries;
}
