#include "lto/clone/shortcuts.h"

#include "lto/clone/measure.h"
#include "lto/clone/overhead.h"
#include "lto/ir/edits.h"
#include "lto/shortcut/tuning.h"

#include <inttypes.h>

struct chooser {
  struct fs_trials *trials;
  struct fs_program *program;
  struct fs_terms terms;
  int64_t room_bytes, fuel;
  struct fs_table imports; /* that the shortcuts so far have added */
  fs_gates gates;
  struct fs_map modules; /* a set: those with a shortcut, each of which gets an opener */
  struct fs_shortcuts chosen;
};

static const char *symbol_for(const struct fs_body *host, const struct fs_shortcut *shortcut) {
  const char *name = fs_name(host->function);
  return fs_format(&host->program->arena, "%s.funcspec.%08" PRIu64, shortcut->symbol,
                   fs_hash(0, name, strlen(name)) % 100000000);
}

/* `stress` takes the calls in loops, with no profile. */
static fs_ranking worthwhile_calls(const struct chooser *chooser, const struct fs_body *host) {
  struct fs_program *program = chooser->program;
  const struct fs_counts *counts = chooser->trials->analysis->heat.counts;
  fs_ranking ranking = {0};
  if (!program->options->stress && fs_counted_visits(counts, host, 0) <= 0)
    return ranking;
  fs_ids calls = fs_calls_with_shortcuts(host);
  fs_each (call, calls) {
    double saved = fs_shortcut_saving(counts, host, *call);
    bool taken = program->options->stress ? host->blocks[host->nodes[*call].block].loop != FS_NONE
                                          : saved > FS_SHORTCUT_BYTES * chooser->terms.min_gain;
    if (taken && !fs_globs_match(&program->options->drop,
                                 symbol_for(host, fs_shortcut_at(host->nodes[*call].value))))
      fs_push(&program->arena, ranking, {fs_max(saved, 0), *call});
  }
  fs_sort(ranking, fs_by_rank);
  return ranking;
}

static double saving_of(fs_ranking calls) {
  double cycles = 0;
  fs_each (call, calls)
    cycles += call->score;
  return cycles;
}

/* The calls of one function make one clone, so this leaves out those that would pass the limit. */
static fs_ranking within_limit(const struct chooser *chooser, const struct fs_body *host,
                               fs_ranking calls) {
  fs_scratch(scratch);
  struct fs_map callees = {0};
  uint32_t kept = 0;
  fs_each (call, calls) {
    uintptr_t callee = (uintptr_t)fs_callee_of(host->nodes[call->id].value);
    if (chooser->chosen.all.count + callees.count < chooser->terms.most_clones)
      fs_set_add(&scratch, &callees, callee);
    if (fs_map_has(&callees, callee))
      calls.at[kept++] = *call;
  }
  calls.count = kept;
  return calls;
}

static void mark(const struct fs_body *host, fs_ranking calls, bool marked) {
  fs_each (call, calls)
    fs_mark_call(host->nodes[call->id].value, marked);
}

/* Shares the host's growth evenly among its calls. */
static void record(struct chooser *chooser, const struct fs_body *host, fs_ranking calls,
                   int64_t bytes) {
  struct fs_shortcuts *chosen = &chooser->chosen;
  uint32_t first = chosen->all.count;
  chosen->bytes += bytes;
  chosen->saved_cycles += saving_of(calls);
  for (uint32_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = host->nodes[calls.at[i].id].value;
    const struct fs_shortcut *shortcut = fs_shortcut_at(call);
    uint32_t at = first;
    while (at < chosen->all.count && chosen->all.at[at].shortcut != shortcut)
      at++;
    if (at == chosen->all.count)
      fs_push(&chooser->program->arena, chosen->all,
              {host, shortcut, call, .symbol = symbol_for(host, shortcut)});
    int64_t share = bytes / (calls.count - i);
    chosen->all.at[at].bytes += share;
    chosen->all.at[at].saved_cycles += calls.at[i].score;
    bytes -= share;
  }
  fs_note_edit(chooser->program->link->edits, FS_REPLACED, host->function, NULL);
}

/* Adds to `imports` what the host calls only with its marks. False if the link may lack one. */
static bool add_imports(struct fs_arena *arena, struct fs_table *imports,
                        const struct fs_table *before, const struct fs_table *after) {
  fs_each (name, after->keys) {
    if (fs_has_key(before, name))
      continue;
    if (!fs_shortcuts_may_call(name->data))
      return false;
    fs_intern(arena, imports, name->data, name->bytes);
  }
  return true;
}

/* The most that one module's opener takes. It may be aligned and hardened otherwise than here, and
 * calls one function of the library. */
static int64_t opener_bytes(const struct fs_trials *trials, fs_gates gates) {
  enum { HARDENING_BYTES = 80 };
  if (!gates)
    return 0;
  LLVMModuleRef opener = fs_opener_for(trials->program->module, gates);
  int64_t bytes = fs_module_bytes(opener, trials->program->link->machine);
  LLVMDisposeModule(opener);
  return bytes < 0 ? INT32_MAX
                   : bytes + trials->padding.unit + HARDENING_BYTES + fs_plt_bytes(trials, 1);
}

/* Compiles the host with the calls marked, and leaves them so if they fit and pay. */
static bool try_calls(struct chooser *chooser, const struct fs_body *host, fs_ranking calls) {
  struct fs_trials *trials = chooser->trials;
  struct fs_arena *arena = &chooser->program->arena;
  mark(host, calls, true);
  struct fs_code_size before = trials->sizes[host->unit],
                      after = fs_code_size(chooser->program, trials->padding, host->function);
  chooser->fuel -= fs_fuel_to_compile(host);
  struct fs_table imports = {0};
  fs_intern_all(arena, &imports, &chooser->imports);
  bool links = add_imports(arena, &imports, &before.imports, &after.imports) &&
               add_imports(arena, &imports, &before.calls, &after.calls);
  fs_gates gates = chooser->gates;
  fs_each (call, calls)
    gates |= fs_gate_of(fs_shortcut_at(host->nodes[call->id].value));
  uint32_t module = fs_outside_of(chooser->program, host->function).module;
  int64_t modules = chooser->modules.count + !fs_map_has(&chooser->modules, module + 1ULL),
          bytes = fs_max(fs_growth_between(before, after), 0),
          shared_bytes =
              fs_plt_bytes(trials, imports.keys.count) + modules * opener_bytes(trials, gates);
  bool pays = chooser->program->options->stress ||
              saving_of(calls) > chooser->terms.min_gain * (double)bytes;
  if (!before.compiled || !after.compiled || !links || !pays ||
      chooser->chosen.bytes + bytes + shared_bytes > chooser->room_bytes ||
      fs_draws_frame_warning(host->function, after.frame_bytes) ||
      !fs_fits_stack(&trials->call_graph, host, host->function, before.frame_bytes,
                     after.frame_bytes)) {
    mark(host, calls, false);
    return false;
  }
  chooser->imports = imports;
  chooser->gates = gates;
  fs_set_add(arena, &chooser->modules, module + 1ULL);
  chooser->chosen.shared_bytes = shared_bytes;
  fs_set_original_size(trials, host, after);
  record(chooser, host, calls, bytes);
  return true;
}

struct fs_shortcuts fs_choose_shortcuts(struct fs_trials *trials, struct fs_terms terms,
                                        int64_t fuel) {
  struct fs_program *program = trials->program;
  struct chooser chooser = {trials, program, terms,
                            (int64_t)((double)terms.budget_bytes * FS_SHORTCUT_BUDGET_SHARE),
                            .fuel = fuel};
  fs_ranking hosts = {0}, *calls = fs_new(&program->arena, fs_ranking, program->bodies.count);
  for (fs_id unit = 0; unit < program->bodies.count; unit++) {
    calls[unit] = worthwhile_calls(&chooser, program->bodies.at[unit]);
    if (calls[unit].count)
      fs_push(&program->arena, hosts, {saving_of(calls[unit]), unit});
  }
  fs_sort(hosts, fs_by_rank);
  fs_each (each, hosts) {
    const struct fs_body *host = program->bodies.at[each->id];
    fs_ranking own = within_limit(&chooser, host, calls[each->id]);
    if (!own.count || chooser.chosen.bytes >= chooser.room_bytes)
      break;
    program->graph.limits_reached[FS_LIMIT_TRIAL_FUEL] += chooser.fuel <= 0;
    if (chooser.fuel <= 0)
      continue;
    chooser.fuel -= fs_measure_original(trials, host);
    while (own.count && !try_calls(&chooser, host, own))
      own.count /= 2;
  }
  return chooser.chosen;
}
