add_library(funcspec_wrappers STATIC
  compile_line.c feature_test.c link_line.c real_linker.c training.c)
target_link_libraries(funcspec_wrappers PUBLIC funcspec_gcc)

add_executable(ld.funcspec linker.c link_thin.c slim.c)
# lld takes a distributor where its LLVM has this library.
find_file(FUNCSPEC_DTLTO_HEADER llvm/DTLTO/DTLTO.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
target_compile_definitions(ld.funcspec PRIVATE
  FUNCSPEC_LLD_DISTRIBUTES=$<BOOL:${FUNCSPEC_DTLTO_HEADER}>)
target_link_libraries(ld.funcspec PRIVATE funcspec_wrappers)

# Each has a second name, formed like clang-22, for scripts that choose flags by the name.
set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(MAKE_DIRECTORY ${bin})
function(add_compiler_wrapper name compiler alias)
  add_executable(${name} compiler.c)
  target_compile_definitions(${name} PRIVATE FUNCSPEC_COMPILER="${compiler}"
    FUNCSPEC_FLANG_MAKES_FAT=$<VERSION_GREATER_EQUAL:${LLVM_VERSION_MAJOR},22>)
  target_link_libraries(${name} PRIVATE funcspec_wrappers)
  file(CREATE_LINK ${name} ${bin}/${alias} SYMBOLIC)
  install(FILES ${bin}/${alias} DESTINATION bin)
endfunction()
add_compiler_wrapper(funcspec-cc clang clang-funcspec)
add_compiler_wrapper(funcspec-c++ clang++ clang++-funcspec)
add_compiler_wrapper(funcspec-fc flang-new flang-funcspec)

install(TARGETS ld.funcspec funcspec-cc funcspec-c++ funcspec-fc RUNTIME DESTINATION bin)

# The directory that `funcspec run` puts first on PATH: links under the names that builds use.
set(shims ${PROJECT_BINARY_DIR}/libexec/funcspec-lto)
file(MAKE_DIRECTORY ${shims}/include ${shims}/linkers)
function(add_shims target)
  foreach(name IN LISTS ARGN)
    file(CREATE_LINK ${target} ${shims}/${name} SYMBOLIC)
  endforeach()
endfunction()
# Debian's builds also call this machine's tools as x86_64-linux-gnu-gcc and so on.
function(add_gnu_shims target)
  add_shims(${target} ${ARGN})
  if(CMAKE_LIBRARY_ARCHITECTURE)
    list(TRANSFORM ARGN PREPEND ${CMAKE_LIBRARY_ARCHITECTURE}- OUTPUT_VARIABLE long_names)
    add_shims(${target} ${long_names})
  endif()
endfunction()
set(major ${LLVM_VERSION_MAJOR})
add_shims(../../bin/funcspec funcspec)
add_shims(../../bin/funcspec-cc funcspec-cc cc clang clang-${major} clang-funcspec)
add_shims(../../bin/funcspec-c++ funcspec-c++ c++ clang++ clang++-${major} clang++-funcspec)
add_shims(../../bin/funcspec-fc funcspec-fc f77 f95 flang flang-new flang-${major} flang-funcspec)
add_gnu_shims(../../bin/funcspec-cc gcc)
add_gnu_shims(../../bin/funcspec-c++ g++)
add_gnu_shims(../../bin/funcspec-fc gfortran)
add_shims(../../bin/ld.funcspec ld.funcspec ld ld.bfd ld.gold lld ld.lld ld.lld-${major})
# For a compiler's -B. Not on PATH, where ld.mold would pass for a sign that mold is installed.
foreach(name ld ld.bfd ld.gold ld.lld ld.lld-${major} ld.mold ld.funcspec)
  add_shims(../../../bin/ld.funcspec linkers/${name})
endforeach()
add_shims(../../../include/funcspec.h include/funcspec.h)
# GNU's versions read bitcode only with whichever LLVMgold the system happens to have.
foreach(tool ar nm ranlib)
  add_shims(${LLVM_TOOLS_BINARY_DIR}/llvm-${tool} ${tool} gcc-${tool} llvm-${tool})
endforeach()
install(DIRECTORY ${shims} DESTINATION libexec)
