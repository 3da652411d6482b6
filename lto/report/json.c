#include "lto/report/report.h"

#include "lto/bridge/describe.h"
#include "lto/clone/rewrite.h"
#include "lto/ir/describe.h"
#include "lto/report/path.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, CYCLE_DIGITS = 6 };

/* A symbol or a path may hold any bytes. */
static json_t *text(const char *bytes) {
  char *valid = bytes ? fs_llvm_valid_utf8(bytes) : NULL;
  json_t *string = json_string(valid);
  LLVMDisposeMessage(valid);
  return string;
}

/* A null value leaves the field out. */
static void set(json_t *object, const char *key, json_t *value) {
  if (value)
    json_object_set_new(object, key, value);
}

static json_t *name_of(LLVMValueRef global) {
  return text(fs_name(global));
}

/* Of a function, a global variable or an instruction, if it has debug information. */
static void add_location(struct fs_program *program, json_t *entry, LLVMValueRef value) {
  unsigned length = 0, line = LLVMGetDebugLocLine(value);
  const char *file = LLVMGetDebugLocFilename(value, &length);
  if (!length)
    return;
  set(entry, "file", text(fs_format(&program->arena, "%.*s", (int)length, file)));
  set(entry, "line", line ? json_integer(line) : NULL);
}

static json_t *source_at(struct fs_program *program, LLVMValueRef place) {
  if (!place)
    return NULL;
  json_t *source = json_object();
  if (LLVMIsAInstruction(place))
    set(source, "function", name_of(fs_function_of(place)));
  else
    set(source, "global", name_of(place));
  add_location(program, source, place);
  return source;
}

/* `call` stands in for the origin of a constant that the value sets have lost. */
static json_t *constants_of(const struct fs_analysis *analysis, const struct fs_spec *spec,
                            LLVMValueRef call) {
  struct fs_program *program = analysis->program;
  struct fs_body *body = fs_host_of(program, spec->unit);
  json_t *constants = json_array();
  fs_each (fact, spec->binding) {
    LLVMValueRef origin = fs_origin_of(&analysis->hinter, body, *fact);
    json_array_append_new(
        constants, json_pack("{so so so* so*}", "name",
                             text(fs_describe_slot(body, &program->arena, fact->slot)), "value",
                             text(fs_describe_bound(body, &program->arena, *fact)), "phrase",
                             fs_kind_of(program, fact->slot)->is_phrase ? json_true() : NULL,
                             "source", source_at(program, origin ? origin : call)));
  }
  return constants;
}

static json_t *entry_for(struct fs_program *program, const struct fs_spec *spec) {
  LLVMValueRef function = fs_host_of(program, spec->unit)->function;
  json_t *entry = json_pack("{so}", "function", name_of(function));
  add_location(program, entry, fs_anchor_of(program, spec->unit));
  set(entry, "kind", text(fs_region_of(program, spec->unit) ? "region" : "function"));
  return entry;
}

struct callers {
  fs_values functions;
  LLVMValueRef first_call;
};

static void note_calls(struct fs_planner *planner, struct callers *callers, LLVMValueRef function,
                       fs_calls calls) {
  fs_each (call, calls) {
    struct callers *own = &callers[fs_target(&planner->plan, call->request)];
    if (!own->first_call)
      own->first_call = call->instruction;
    if (!own->functions.count || own->functions.at[own->functions.count - 1] != function)
      fs_push(&planner->program->arena, own->functions, function);
  }
}

/* The callers of each clone, by spec. */
static struct callers *find_callers(struct fs_planner *planner, struct fs_plan_effects effects) {
  struct fs_program *program = planner->program;
  struct callers *callers = fs_new(&program->arena, struct callers, program->graph.specs.count);
  bool *removed = fs_new(&program->arena, bool, program->bodies.count);
  fs_each (spec, effects.removed)
    removed[fs_spec(&program->graph, *spec)->unit] = true;
  fs_each (body, program->bodies)
    if (!removed[(*body)->unit])
      note_calls(planner, callers, (*body)->function, (*body)->calls);
  fs_each (spec, effects.clones) {
    const struct fs_clone *clone = fs_clone_of(planner->trials, *spec);
    const struct fs_region *region = fs_region_of(program, fs_spec(&program->graph, *spec)->unit);
    note_calls(planner, callers, clone->function, clone->calls);
    if (region)
      fs_push(&program->arena, callers[*spec].functions, region->body->function);
  }
  return callers;
}

static json_t *shortcut_entry(struct fs_program *program, const struct fs_marked_calls *calls) {
  const struct fs_usual_case *usual = calls->shortcut->usual;
  json_t *entry = json_pack(
      "{ss ss ss sb sI sf s[o] s[{ss ss sb}]}", "function", calls->shortcut->symbol, "kind",
      "shortcut", "symbol", calls->symbol, "guarded", true, "bytes", (json_int_t)calls->bytes,
      "saved_cycles", calls->saved_cycles, "callers", name_of(calls->host->function), "constants",
      "name", usual->subject, "value", usual->phrase, "phrase", true);
  add_location(program, entry, calls->hottest);
  return entry;
}

static json_t *list_clones(struct fs_planner *planner, struct fs_plan_effects effects) {
  struct fs_program *program = planner->program;
  const struct callers *callers = find_callers(planner, effects);
  json_t *clones = json_array();
  fs_each (id, effects.clones) {
    const struct fs_spec *spec = fs_spec(&program->graph, *id);
    const struct fs_region *region = fs_region_of(program, spec->unit);
    json_t *entry = entry_for(program, spec), *names = json_array();
    fs_each (caller, callers[*id].functions)
      json_array_append_new(names, name_of(*caller));
    set(entry, "symbol", name_of(fs_clone_of(planner->trials, *id)->function));
    set(entry, "guarded",
        json_boolean((region && !fs_satisfies(region->proved, spec->binding)) ||
                     fs_clone_of(planner->trials, *id)->checks_late));
    set(entry, "bytes", json_integer(spec->bytes));
    set(entry, "saved_cycles", json_real(fs_max(effects.entries[*id], 0) * spec->saved_cycles));
    set(entry, "saved_cycles_per_entry", json_real(spec->saved_cycles));
    set(entry, "always", spec->always ? json_true() : NULL);
    set(entry, "callers", names);
    set(entry, "constants", constants_of(planner->trials->analysis, spec, callers[*id].first_call));
    json_array_append_new(clones, entry);
  }
  fs_each (calls, planner->shortcuts.all)
    json_array_append_new(clones, shortcut_entry(program, calls));
  return clones;
}

static json_t *sized(const struct fs_body *body, int64_t bytes) {
  return json_pack("{so sI}", "function", name_of(body->function), "bytes", (json_int_t)bytes);
}

static json_t *list_hosts(struct fs_program *program, struct fs_plan_effects effects) {
  fs_guarded_hosts hosts = fs_find_hosts(program, effects.clones, &program->arena);
  json_t *list = json_array();
  fs_each (guarded, hosts) {
    int64_t bytes = 0;
    fs_each (spec, guarded->specs)
      bytes += fs_spec(&program->graph, *spec)->guard_bytes;
    json_array_append_new(list, sized(guarded->host, bytes));
  }
  return list;
}

static json_t *list_removed(const struct fs_program *program, struct fs_plan_effects effects) {
  json_t *list = json_array();
  fs_each (id, effects.removed) {
    const struct fs_spec *original = fs_spec(&program->graph, *id);
    json_array_append_new(
        list, sized(program->bodies.at[original->unit], original->bytes - original->unsure_bytes));
  }
  return list;
}

static json_t *list_rejected(const struct fs_planner *planner, fs_rejections rejections) {
  struct fs_program *program = planner->program;
  json_t *list = json_array();
  fs_each (rejection, rejections) {
    json_t *entry = entry_for(program, rejection->spec);
    set(entry, "reason", text(fs_reasons[rejection->verdict.reason].code));
    set(entry, "detail", text(fs_reasons[rejection->verdict.reason].detail));
    if (rejection->spec->binding.count) {
      set(entry, "constants", constants_of(planner->trials->analysis, rejection->spec, NULL));
      set(entry, "bytes", json_integer(rejection->verdict.bytes));
      set(entry, "saved_cycles", json_real(rejection->verdict.saved_cycles));
    }
    set(entry, "kind", rejection->part ? text("region") : NULL);
    set(entry, "remedy", text(rejection->remedy));
    set(entry, "advice",
        text(fs_advice_for(fs_host_of(program, rejection->spec->unit), rejection->verdict.reason)));
    json_array_append_new(list, entry);
  }
  return list;
}

static json_t *list_inlined(struct fs_program *program, const bool *cloned) {
  fs_inlined_list all = fs_find_inlined(program, cloned);
  json_t *list = json_array();
  fs_each (inlined, all) {
    json_t *hosts = json_array();
    fs_each (host, inlined->hosts)
      json_array_append_new(hosts, name_of((*host)->function));
    json_array_append_new(list,
                          json_pack("{so so}", "function", text(inlined->name), "into", hosts));
  }
  return list;
}

static void add_drift(const struct fs_drift *drift, json_t *report) {
  json_t *changed = json_array();
  fs_each (name, drift->changed)
    json_array_append_new(changed, text(*name));
  set(report, "matching_share", json_real(drift->matching_share));
  set(report, "changed", changed);
}

/* Every function with no clone: in `missed` if some constant would help it, else in `plain`. */
static void add_trails(struct fs_planner *planner, json_t *report) {
  struct fs_program *program = planner->program;
  const bool *cloned = fs_find_cloned(planner);
  json_t *missed = json_array(), *plain = json_array();
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    if (cloned[body->unit])
      continue;
    struct fs_trail trail = fs_follow_trail(planner->trials->analysis, body, &program->arena);
    if (!trail.reason) {
      json_array_append_new(plain, name_of(body->function));
      continue;
    }
    json_t *entry = entry_for(program, fs_original(&program->graph, body->unit)),
           *end = json_object();
    add_location(program, end, trail.end);
    set(entry, "reason", text(trail.reason));
    set(entry, "value", text(trail.value));
    set(entry, "detail", text(trail.detail));
    set(entry, "advice", text(trail.advice));
    set(entry, "source", end);
    json_array_append_new(missed, entry);
  }
  set(report, "missed", missed);
  set(report, "plain", plain);
  set(report, "inlined", list_inlined(program, cloned));
}

static void add_hottest(const struct fs_analysis *analysis, json_t *report) {
  fs_ranking hottest = fs_find_hottest(analysis);
  json_t *list = json_array();
  fs_each (hot, hottest)
    json_array_append_new(list, json_pack("{so sf}", "function",
                                          name_of(fs_host_of(analysis->program, hot->id)->function),
                                          "cycles", hot->score));
  set(report, "hottest", list);
  set(report, "vector_cycles", json_real(fs_vector_cycles(analysis)));
}

static json_t *list_curve(struct fs_planner *planner) {
  fs_curve curve = fs_trace_curve(&planner->plan, planner->terms);
  json_t *list = json_array();
  fs_each (point, curve) {
    if (!point->clones && planner->plan.price.clones)
      continue;
    point->bytes += fs_planned_growth(planner) - planner->plan.price.bytes;
    point->saved_cycles += planner->shortcuts.saved_cycles;
  }
  fs_each (point, curve)
    json_array_append_new(list, json_pack("{sI sf}", "bytes", (json_int_t)point->bytes,
                                          "saved_cycles", point->saved_cycles));
  return list;
}

static json_t *list_limits(const struct fs_graph *graph) {
  json_t *list = json_array();
  for (int limit = 0; limit < FS_LIMIT_COUNT; limit++)
    if (graph->limits_reached[limit])
      json_array_append_new(list, json_pack("{ss sI ss}", "limit", fs_limits[limit].code, "count",
                                            (json_int_t)graph->limits_reached[limit], "detail",
                                            fs_limits[limit].detail));
  return list;
}

static json_t *compose(struct fs_planner *planner, fs_rejections rejections, int64_t code_bytes) {
  struct fs_program *program = planner->program;
  struct fs_plan_effects effects = fs_plan_effects(&planner->plan);
  const struct fs_analysis *analysis = planner->trials->analysis;
  struct fs_price price = planner->plan.price;
  const struct fs_shortcuts *shortcuts = &planner->shortcuts;
  int64_t growth_bytes = fs_planned_growth(planner);
  json_t *report =
      json_pack("{si ss}", "version", FORMAT_VERSION, "tool_version", FUNCSPEC_VERSION);
  set(report, "output", text(program->link->output));
  set(report, "target", text(LLVMGetTarget(program->module)));
  set(report, "code_bytes", json_integer(code_bytes));
  set(report, "budget_bytes", json_integer(planner->budget_bytes));
  set(report, "growth_bytes", json_integer(growth_bytes));
  set(report, "library_bytes", json_integer(growth_bytes - price.bytes - shortcuts->bytes));
  set(report, "saved_cycles", json_real(price.saved_cycles + shortcuts->saved_cycles));
  /* The estimate of the run has no time for the library, of which shortcuts save a part. */
  set(report, "run_cycles", json_real(planner->run_cycles + shortcuts->saved_cycles));
  set(report, "profiled", json_boolean(analysis && analysis->counted_cycles > 0));
  set(report, "min_gain", json_real(planner->terms.min_gain));
  set(report, "clones", list_clones(planner, effects));
  set(report, "hosts", list_hosts(program, effects));
  set(report, "removed", list_removed(program, effects));
  set(report, "rejected", list_rejected(planner, rejections));
  if (analysis)
    add_trails(planner, report);
  if (analysis && analysis->counted_cycles > 0)
    add_hottest(analysis, report);
  if (program->drift)
    add_drift(program->drift, report);
  set(report, "limits", list_limits(&program->graph));
  set(report, "curve", list_curve(planner));
  return report;
}

static bool write_and_close(const json_t *report, FILE *file) {
  bool written = file &&
                 !json_dumpf(report, file, JSON_INDENT(1) | JSON_REAL_PRECISION(CYCLE_DIGITS)) &&
                 fputc('\n', file) != EOF;
  return file && !fclose(file) && written;
}

/* An earlier report stays until the new one is whole. A link, a pipe or a device is written to. */
static bool replace_file(struct fs_arena *arena, const json_t *report, const char *path) {
  struct stat old;
  bool exists = !lstat(path, &old);
  if (exists && !S_ISREG(old.st_mode))
    return write_and_close(report, fopen(path, "we"));
  const char *draft = fs_format(arena, "%s.%d.new", path, getpid());
  FILE *file = fopen(draft, "wxe");
  if (file && exists)
    (void)fchmod(fileno(file), old.st_mode & ACCESSPERMS);
  bool created = file, written = write_and_close(report, file) && !rename(draft, path);
  int cause = errno;
  if (created && !written)
    unlink(draft);
  errno = cause;
  return written;
}

bool fs_write_report(struct fs_planner *planner, fs_rejections rejections, int64_t code_bytes) {
  struct fs_program *program = planner->program;
  const char *path =
      fs_report_path(&program->arena, program->options->report, program->link->output);
  json_t *report = compose(planner, rejections, code_bytes);
  bool written = replace_file(&program->arena, report, path);
  if (!written)
    fs_say(program->link->sink, FS_ERROR,
           "cannot write the report %s: %s; give report= a path that can be written", path,
           strerror(errno));
  json_decref(report);
  return written;
}
