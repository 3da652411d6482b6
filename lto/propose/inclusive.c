#include "lto/propose/inclusive.h"

/* Each callee's cycles are shared between its callers by their calls. */
static double cycles_below(const struct fs_graph *graph, const double *cycles, fs_id caller,
                           fs_sites sites) {
  double total = 0;
  fs_each (site, sites) {
    fs_id callee = fs_spec(graph, site->request)->unit;
    double calls = graph->units.at[caller]->heat * site->frequency;
    if (callee != caller && calls > 0)
      total += cycles[callee] * calls / fs_max(graph->units.at[callee]->heat, calls);
  }
  return total;
}

const double *fs_inclusive_cycles(const struct fs_analysis *analysis) {
  struct fs_program *program = analysis->program;
  const struct fs_graph *graph = &program->graph;
  double *cycles = fs_new(&program->arena, double, program->bodies.count);
  /* The second sweep is for the calls that close a recursion. */
  for (int sweep = 0; sweep < 2; sweep++)
    for (uint32_t i = analysis->order.count; i-- > 0;) {
      fs_id unit = analysis->order.at[i];
      const struct fs_body *body = program->bodies.at[unit];
      cycles[unit] = cycles_below(graph, cycles, unit, fs_original(graph, unit)->sites) +
                     cycles_below(graph, cycles, unit, graph->units.at[unit]->indirect);
      for (fs_id block = 0; block < body->block_count; block++)
        cycles[unit] += fs_block_cycles(analysis, body, block);
    }
  return cycles;
}
