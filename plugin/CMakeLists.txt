# plugin-api.h comes with binutils.
find_path(FUNCSPEC_PLUGIN_API_DIR plugin-api.h REQUIRED)

# The C++ here only sets LLVM to work, and takes twice as long to compile at -O3.
add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-Og>)

# What the plugin shares with funcspec-backend.
add_library(funcspec_link STATIC
  gold/config.cpp gold/settings.c pass/run_log.c
  thin/distribute.cpp thin/jobs.cpp thin/split.cpp thin/steps.cpp)
target_include_directories(funcspec_link SYSTEM PUBLIC ${FUNCSPEC_PLUGIN_API_DIR})
target_link_libraries(funcspec_link PUBLIC funcspec_thin)

add_executable(funcspec-backend thin/backend.cpp thin/lld.cpp)
target_link_libraries(funcspec-backend PRIVATE funcspec_link)
set_target_properties(funcspec-backend PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(funcspec-parallel thin/parallel.c)
target_link_libraries(funcspec-parallel PRIVATE funcspec_driver)
install(TARGETS funcspec-backend funcspec-parallel RUNTIME DESTINATION bin)

add_library(funcspec-lto MODULE
  gold/command_line.cpp gold/input.cpp gold/lto.cpp gold/objects.c gold/protocol.c gold/resolve.c
  pass/pass.cpp pass/session.c)
target_link_libraries(funcspec-lto PRIVATE funcspec_link ${CMAKE_DL_LIBS})

# nodelete: LLVM keeps pointers to our option and handlers after a linker has closed the library.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(funcspec-lto PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(funcspec-lto PROPERTIES
  PREFIX "" LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS funcspec-lto LIBRARY DESTINATION lib)

add_subdirectory(driver)
