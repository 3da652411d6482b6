# plugin-api.h comes with binutils.
find_path(FUNCSPEC_PLUGIN_API_DIR plugin-api.h REQUIRED)

add_library(funcspec-lto MODULE
  gold/command_line.cpp gold/input.cpp gold/lto.cpp gold/objects.c gold/protocol.c gold/resolve.c
  gold/settings.c
  pass/pass.cpp pass/run_log.c pass/session.c)
target_include_directories(funcspec-lto SYSTEM PRIVATE ${FUNCSPEC_PLUGIN_API_DIR})
target_link_libraries(funcspec-lto PRIVATE funcspec_engine PkgConfig::JANSSON ${CMAKE_DL_LIBS})

# nodelete: LLVM keeps pointers to our option and handlers after a linker has closed the library.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(funcspec-lto PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(funcspec-lto PROPERTIES
  PREFIX "" LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS funcspec-lto LIBRARY DESTINATION lib)

add_subdirectory(driver)
