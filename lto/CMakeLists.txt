add_library(funcspec_options STATIC options.c sink.c)

# The core is built without LLVM's include path.
add_library(funcspec_core STATIC
  core/base.c core/flow.c core/graph.c core/heat.c core/moves.c core/plan.c core/propose.c
  core/reason.c core/select.c core/tuples.c)
target_link_libraries(funcspec_core PUBLIC m)

add_library(funcspec_bridge STATIC
  bridge/analysis.cpp bridge/clone.cpp bridge/compile.cpp bridge/describe.cpp bridge/edit.cpp
  bridge/values.cpp)
target_link_libraries(funcspec_bridge PUBLIC funcspec_llvm)

add_library(funcspec_engine STATIC
  findings.c ledger.c remedy.c report.c run.c
  ir/allocators.c ir/annotations.c ir/body.c ir/counters.c ir/demand.c ir/describe.c ir/dump.c ir/estimate.c ir/evaluate.c ir/flow_rules.c
  ir/frequency.c ir/guard.c ir/hints.c ir/hopes.c ir/legality.c ir/measure.c ir/memory.c ir/observed.c
  ir/probes.c ir/readings.c
  ir/outline.c ir/overlap.c ir/placement.c ir/places.c ir/slots.c ir/program.c ir/recheck.c ir/region.c ir/rewrite.c ir/summary.c ir/trial.c
  ir/trips.c ir/walk.c)
target_link_libraries(funcspec_engine PUBLIC
  funcspec_options funcspec_core funcspec_bridge funcspec_profile PkgConfig::JANSSON)

add_subdirectory(profile)
add_subdirectory(thin)
