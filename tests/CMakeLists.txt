# Unit tests register themselves; every directory of .ll or .test files is one run of lit.
find_program(FUNCSPEC_LIT NAMES lit-${FUNCSPEC_LLVM_MAJOR} lit lit.py NAMES_PER_DIR REQUIRED
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/build/utils/lit)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
foreach(directory IN LISTS entries)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt)
    add_subdirectory(${directory})
  endif()
  file(GLOB_RECURSE lit_tests ${directory}/*.ll ${directory}/*.test)
  if(lit_tests)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${directory})
    add_test(NAME ${directory} COMMAND ${FUNCSPEC_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}/${directory})
    set_tests_properties(${directory} PROPERTIES LABELS lit ENVIRONMENT "${FUNCSPEC_LIT_ENVIRONMENT}")
  endif()
endforeach()
