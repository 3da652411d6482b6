#include "lto/shortcut/fast_path.h"

#include "lto/bridge/values.h"
#include "lto/legal/legal.h"
#include "lto/shortcut/tuning.h"

/* Whether the call may go to a shared glibc, and the compiler may assume what it does. The gate
 * settles the first at run time. */
static bool may_reach_glibc(const struct fs_body *body, LLVMValueRef call) {
  const struct fs_program *program = body->program;
  LLVMValueRef callee = fs_callee_of(call);
  return !program->link->traits.lacks_libc && !program->link->traits.relocatable &&
         strstr(LLVMGetTarget(program->module), "-linux-gnu") && !fs_llvm_is_final(callee) &&
         !fs_has(callee, FS_UNSEEN_BODY) && !fs_is_sanitized(body->function) &&
         !fs_has(body->function, "no-builtins") && !fs_has(call, "nobuiltin") &&
         !fs_llvm_disowns_call(program->llvm, call);
}

/* A library reaches its thread-local variables by a call. And if it is loaded with RTLD_DEEPBIND,
 * its stdout need not be the one that glibc prints to. */
static bool needs_executable(const struct fs_shortcut *shortcut) {
  return shortcut->usual == &fs_find_ctype_table ||
         (shortcut->usual->needs == FS_GLIBC_AND_ONE_THREAD && !shortcut->stream);
}

static bool has_shortcut(const struct fs_body *body, const struct fs_node *node) {
  const struct fs_shortcut *shortcut = fs_is_call(node) ? fs_shortcut_at(node->value) : NULL;
  const struct fs_traits *traits = &body->program->link->traits;
  return shortcut && may_reach_glibc(body, node->value) && !traits->wraps_helpers &&
         !(traits->makes_library && needs_executable(shortcut));
}

fs_ids fs_calls_with_shortcuts(const struct fs_body *body) {
  fs_ids calls = {0};
  fs_each_node (node, body)
    if (has_shortcut(body, node))
      fs_push(&body->program->arena, calls, (fs_id)(node - body->nodes));
  return calls.count && fs_may_hold_shortcuts(body) ? calls : (fs_ids){0};
}

/* The 1 keeps it apart from the key of a guard's probe, which is just the node. */
static uint64_t key_of(fs_id call) {
  return fs_pair(1, call);
}

static LLVMValueRef read_applies(const void *context, LLVMBuilderRef builder) {
  struct fs_fast_path path = *(const struct fs_fast_path *)context;
  path.builder = builder;
  return path.shortcut->usual->applies(&path);
}

bool fs_probe_shortcut(const struct fs_body *body, fs_id call, struct fs_probe *probe) {
  const struct fs_shortcut *shortcut = fs_shortcut_at(body->nodes[call].value);
  if (!shortcut->usual->applies)
    return false;
  struct fs_arena *arena = &body->program->arena;
  struct fs_fast_path path = fs_path_before(body->nodes[call].value, shortcut);
  const char *label = fs_format(arena, "%s: %s %s", shortcut->symbol, shortcut->usual->subject,
                                shortcut->usual->phrase);
  *probe =
      (struct fs_probe){key_of(call),
                        path.call,
                        1,
                        {{key_of(call), label, read_applies, fs_copy(arena, &path, sizeof path)}}};
  return true;
}

/* The share of the call's samples in which its usual case applied; 0 if there are none. */
static double measured_share(const struct fs_function_record *record, fs_id call) {
  double applied = 0, all = 0;
  for (const struct fs_probe_record *probe = record->probes;
       probe && probe < record->probes + record->probe_count; probe++)
    for (size_t i = 0; probe->key == key_of(call) && probe->width && i < probe->tuple_count; i++) {
      const struct fs_seen_value *seen = probe->tuples[i].values;
      all += (double)probe->tuples[i].count;
      applied += seen->kind == FS_SEEN_NUMBER && seen->number ? (double)probe->tuples[i].count : 0;
    }
  return all > 0 ? applied / all : 0;
}

/* A test is taken to be mispredicted each time that it goes its rarer way. */
double fs_shortcut_saving(const struct fs_counts *counts, const struct fs_body *body, fs_id call) {
  const struct fs_usual_case *usual = fs_shortcut_at(body->nodes[call].value)->usual;
  double calls = fs_counted_visits(counts, body, body->nodes[call].block);
  if (calls < FS_LEAST_SHORTCUT_CALLS)
    return 0;
  double share = usual->applies ? measured_share(fs_match_of(counts, body)->record, call) : 1;
  return calls * (share * usual->saved_cycles - (1 - share) * FS_FAILED_TEST_CYCLES -
                  fs_min(share, 1 - share) * FS_MISPREDICTION_CYCLES);
}
