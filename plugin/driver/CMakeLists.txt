# What the wrappers need. It has no LLVM in it, because a build starts them thousands of times.
add_library(funcspec_driver STATIC
  link_line.c process.c report_names.c response.c run_log.c support.c)
target_compile_definitions(funcspec_driver PUBLIC
  FUNCSPEC_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  FUNCSPEC_LLVM_MAJOR="${LLVM_VERSION_MAJOR}"
  FUNCSPEC_LLVM_VERSION="${LLVM_PACKAGE_VERSION}")
target_link_libraries(funcspec_driver PUBLIC funcspec_options PkgConfig::JANSSON)

add_executable(ld.funcspec linker.c link_thin.c)
# lld takes a distributor where its LLVM has this library.
find_file(FUNCSPEC_DTLTO_HEADER llvm/DTLTO/DTLTO.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
target_compile_definitions(ld.funcspec PRIVATE
  FUNCSPEC_LLD_DISTRIBUTES=$<BOOL:${FUNCSPEC_DTLTO_HEADER}>)
target_link_libraries(ld.funcspec PRIVATE funcspec_driver)

function(add_compiler_wrapper name compiler)
  add_executable(${name} compiler.c)
  target_compile_definitions(${name} PRIVATE FUNCSPEC_COMPILER="${compiler}")
  target_link_libraries(${name} PRIVATE funcspec_driver)
endfunction()
add_compiler_wrapper(funcspec-cc clang)
add_compiler_wrapper(funcspec-c++ clang++)
add_compiler_wrapper(funcspec-fc flang-new)

# The page's style and script are compiled in, so that a page needs no other file.
function(embed_text variable file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(CONFIGURE OUTPUT ${variable}.c CONTENT "const char ${variable}[] = {${bytes}0};\n")
  target_sources(funcspec_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${variable}.c)
endfunction()

find_library(FUNCSPEC_LIBLTO LTO PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
add_library(funcspec_commands STATIC
  llvm_bridge.cpp names.c report_html.c report_text.c report_view.c verdict.c)
embed_text(fs_report_css report.css)
embed_text(fs_report_js report.js)
target_link_libraries(funcspec_commands PUBLIC funcspec_driver funcspec_llvm m)

add_executable(funcspec doctor.c inspect.c main.c profile.c report.c run.c tune.c)
target_link_libraries(funcspec PRIVATE funcspec_commands funcspec_profile_format ${FUNCSPEC_LIBLTO})
set_target_properties(funcspec PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})

install(TARGETS funcspec ld.funcspec funcspec-cc funcspec-c++ funcspec-fc RUNTIME DESTINATION bin)

# The directory that `funcspec run` puts first on PATH: links under the names that builds use.
set(shims ${PROJECT_BINARY_DIR}/libexec/funcspec-lto)
file(MAKE_DIRECTORY ${shims})
function(add_shims target)
  foreach(name IN LISTS ARGN)
    file(CREATE_LINK ${target} ${shims}/${name} SYMBOLIC)
  endforeach()
endfunction()
set(major ${LLVM_VERSION_MAJOR})
add_shims(../../bin/funcspec funcspec)
add_shims(../../bin/funcspec-cc funcspec-cc cc gcc clang clang-${major})
add_shims(../../bin/funcspec-c++ funcspec-c++ c++ g++ clang++ clang++-${major})
add_shims(../../bin/funcspec-fc funcspec-fc f95 gfortran flang flang-new flang-${major})
add_shims(../../bin/ld.funcspec ld.funcspec ld lld ld.lld ld.lld-${major})
add_shims(../../lib/funcspec-lto.so funcspec-lto.so)
# GNU's versions read bitcode only with whichever LLVMgold the system happens to have.
foreach(tool ar nm ranlib)
  add_shims(${LLVM_TOOLS_BINARY_DIR}/llvm-${tool} ${tool} gcc-${tool} llvm-${tool})
endforeach()
install(DIRECTORY ${shims} DESTINATION libexec)
