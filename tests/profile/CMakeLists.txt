pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(unit format sampler)
  add_executable(profile_${unit}_test ${unit}_test.c)
  target_link_libraries(profile_${unit}_test PRIVATE funcspec_profile_format PkgConfig::CMOCKA)
  add_test(NAME profile_${unit} COMMAND profile_${unit}_test)
endforeach()
target_compile_definitions(profile_format_test PRIVATE
  SAMPLE_PROFILE="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/version1.profile")

add_executable(profile_tool tool.c)
target_link_libraries(profile_tool PRIVATE funcspec_engine)
