pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

foreach(unit options parsers report verdict)
  add_executable(driver_${unit}_test ${unit}_test.c)
  target_link_libraries(driver_${unit}_test PRIVATE funcspec_commands funcspec_wrappers
    PkgConfig::CMOCKA)
  set_target_properties(driver_${unit}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME driver_${unit} COMMAND driver_${unit}_test)
endforeach()
target_compile_definitions(driver_report_test PRIVATE
  SAMPLE_REPORT="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/report.json")
