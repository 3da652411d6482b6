#include "plugin/measure/workload.h"

#include "plugin/measure/tuning.h"

#include <math.h>
#include <unistd.h>

enum { LINE_BYTES = 4096 };

struct line {
  char text[LINE_BYTES + 1];
  size_t size;
};

struct run {
  struct fs_workload *workload;
  const struct fs_counter *counter; /* or null */
  void (*input_done)(void *context);
  void *context;
  struct fs_outputs outputs;

  fs_ids earlier_children;   /* such as a compiler's daemon */
  struct line lines[2];      /* of standard error and standard output, while incomplete */
  struct fs_reading reading; /* the latest of this command */
  double wall_seconds, cpu_seconds, log_score;
  size_t scores;
};

/* ---- What the commands print ---- */

/* A line with the score differs from run to run, so it is no part of the compared output. */
static void end_line(struct run *run, bool standard_output) {
  struct line *line = &run->lines[standard_output];
  line->text[line->size] = 0;
  if (line->size && !fs_read_score(run->workload->score, line->text, &run->reading) &&
      standard_output)
    fs_add_printed(&run->outputs, line->text, line->size);
  line->size = 0;
}

static void hear(void *context, bool standard_output, const char *data, size_t size) {
  struct run *run = context;
  if (!run->workload->score) {
    if (standard_output)
      fs_add_printed(&run->outputs, data, size);
    return;
  }
  struct line *line = &run->lines[standard_output];
  for (const char *end = data + size; data < end; data++) {
    line->text[line->size++] = *data;
    if (*data == '\n' || *data == '\r' || line->size == LINE_BYTES)
      end_line(run, standard_output);
  }
}

static const char *take_score(struct run *run, size_t command) {
  struct fs_workload *workload = run->workload;
  end_line(run, false);
  end_line(run, true);
  struct fs_reading reading = run->reading;
  run->reading = (struct fs_reading){0};
  if (!reading.unit)
    return NULL;
  if (reading.problem)
    return fs_sprintf("the workload's score %s", reading.problem);
  if (!workload->score_units)
    workload->score_units = (const char **)fs_allocate(workload->commands.count, sizeof(char *));
  const char **unit = &workload->score_units[command];
  if (*unit && !fs_equal(*unit, reading.unit))
    fs_die("the workload's score was in '%s' and is now in '%s'; print it in one unit", *unit,
           reading.unit);
  *unit = reading.unit;
  run->log_score += log(reading.value);
  run->scores++;
  return NULL;
}

/* ---- One run ---- */

static const char *const *wrapped(const struct run *run, const char *const *command) {
  return run->counter ? fs_under_counter(run->counter, command) : command;
}

static const char *fault_of(const char *what, int status) {
  return status ? fs_sprintf("%s failed with status %d", what, status) : NULL;
}

static const char *start(struct run *run) {
  fs_begin_step(wrapped(run, fs_in_shell(run->workload->start)));
  if (fs_await_step(FS_STARTUP_SECONDS) == FS_STILL_RUNNING)
    fs_warn("still waiting for --start, which must leave the server in the background");
  return fault_of("the start command", fs_await_step(INFINITY));
}

static const char *run_commands(struct run *run) {
  struct fs_workload *workload = run->workload;
  for (size_t i = 0; i < workload->commands.count; i++) {
    const char *const *command = wrapped(run, workload->commands.at[i]);
    double began = fs_wall_seconds();
    const char *fault = fault_of("the workload", fs_run_step(command));
    run->wall_seconds += fs_wall_seconds() - began;
    if (fault || (workload->score && (fault = take_score(run, i))))
      return fault;
    bool alone = fs_await_children(run->earlier_children, 0);
    workload->outlives |= !alone;
    if (i + 1 < workload->commands.count && !workload->start)
      fs_add_written(&run->outputs); /* before the next command writes over it */
    if (i + 1 < workload->commands.count && alone && run->input_done)
      run->input_done(run->context);
  }
  if (workload->score && !run->scores)
    return fs_sprintf("the workload printed no number for '%s'", workload->score->pattern);
  return NULL;
}

/* A server that was told to stop gets time for it. With no --stop, it is we who stop it. */
static void end_processes(struct run *run, bool failed) {
  struct fs_workload *workload = run->workload;
  bool patient = !failed && !workload->lingers && (workload->stop || !workload->start);
  if (patient && !fs_await_children(run->earlier_children, FS_SHUTDOWN_SECONDS)) {
    workload->lingers = true;
    fs_warn("a process of the workload is still running after %d seconds; each run now ends it by "
            "SIGTERM",
            FS_SHUTDOWN_SECONDS);
  }
  fs_end_children(run->earlier_children);
}

/* The stop command of the run that is under way, or null. */
static const char *pending_stop;

/* After a fault or an interrupt. It is no step, so the output of the step that failed is kept. */
static void stop_quietly(void) {
  if (pending_stop)
    fs_spawn(fs_in_shell(pending_stop), "/dev/null");
  pending_stop = NULL;
}

static const char *execute(struct run *run) {
  struct fs_workload *workload = run->workload;
  static bool registered;
  if (!registered)
    registered = !atexit(stop_quietly);
  pending_stop = workload->stop;
  run->earlier_children = fs_children_of(getpid(), (fs_ids){0});
  const char *fault = workload->start ? start(run) : NULL;
  double began = fs_cpu_seconds();
  fs_listen(hear, run);
  fault = fault ? fault : run_commands(run);
  /* Without --start and --stop, a server's whole life is a part of the workload. */
  if (!workload->start && !workload->stop)
    end_processes(run, fault);
  run->cpu_seconds = fs_cpu_seconds() - began;
  fs_listen(NULL, NULL);
  if (fault)
    stop_quietly();
  pending_stop = NULL;
  if (workload->stop && !fault)
    fault = fault_of("the stop command", fs_run_step(fs_in_shell(workload->stop)));
  end_processes(run, fault);

  if (!fault && run->input_done)
    run->input_done(run->context);
  fs_add_written(&run->outputs);
  const char *unwritten = fs_end_outputs(&run->outputs);
  return fault ? fault : unwritten;
}

/* ---- Its uses ---- */

const char *fs_exercise(struct fs_workload *workload, void (*input_done)(void *context),
                        void *context) {
  return execute(&(struct run){workload, .input_done = input_done, .context = context});
}

static const char *hash_outputs(struct fs_workload *workload, struct fs_outputs *outputs) {
  struct run run = {workload, .outputs = fs_begin_outputs(&workload->compared)};
  const char *fault = execute(&run);
  *outputs = run.outputs;
  return fault;
}

const char *fs_record_outputs(struct fs_workload *workload) {
  const char *fault = hash_outputs(workload, &workload->expected);
  workload->recorded = true;
  if (fault || !workload->compared.count)
    return fault;
  struct fs_outputs again;
  if ((fault = hash_outputs(workload, &again)))
    return fs_sprintf("%s when it was repeated", fault);
  const struct fs_output *difference = fs_first_difference(&again, &workload->expected);
  return difference ? fs_sprintf("%s differs between two runs of the same build; name the files "
                                 "that should not with --compare FILE, or give --no-compare",
                                 fs_output_title(difference))
                    : NULL;
}

const char *fs_check_outputs(struct fs_workload *workload) {
  struct fs_outputs outputs;
  const char *fault = hash_outputs(workload, &outputs);
  const struct fs_output *difference =
      fault ? NULL : fs_first_difference(&outputs, &workload->expected);
  return difference ? fs_sprintf("%s is not the plain build's", fs_output_title(difference))
                    : fault;
}

const char *fs_measure(struct fs_workload *workload, double *cost) {
  if (fs_is_counted(workload) && !workload->counter.directory)
    workload->counter = fs_open_counter(workload->measure == FS_WEIGHTED, workload->outlives);
  struct run run = {workload, .counter = fs_is_counted(workload) ? &workload->counter : NULL};
  const char *fault = execute(&run);
  if (run.counter)
    *cost = fs_take_count(run.counter);
  else if (workload->score)
    *cost = exp((workload->score->maximize ? -1 : 1) * run.log_score / fmax((double)run.scores, 1));
  else
    *cost = workload->measure == FS_CPU ? run.cpu_seconds : run.wall_seconds;
  return fault || *cost > 0 ? fault : "nothing of the workload was counted";
}
