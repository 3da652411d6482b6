pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(core_fixtures STATIC oracle.c world.c)
target_link_libraries(core_fixtures PUBLIC funcspec_core PkgConfig::CMOCKA)

foreach(unit base faults heat planner optimum propose select tuples value_sets)
  add_executable(core_${unit}_test ${unit}_test.c)
  target_link_libraries(core_${unit}_test PRIVATE core_fixtures)
  set_target_properties(core_${unit}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME core_${unit} COMMAND core_${unit}_test)
endforeach()

# The planner runs against a pretended compiler, so it needs LLVM's type names but not its library.
target_sources(core_planner_test PRIVATE ${PROJECT_SOURCE_DIR}/lto/clone/decide.c)
target_include_directories(core_planner_test SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
