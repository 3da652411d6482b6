add_executable(class-flags Inputs/class_flags.c)
target_link_libraries(class-flags PRIVATE funcspec_gcc)
set_target_properties(class-flags PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
