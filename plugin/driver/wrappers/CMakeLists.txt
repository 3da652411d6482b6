add_library(funcspec_wrappers STATIC link_line.c training.c)
target_link_libraries(funcspec_wrappers PUBLIC funcspec_driver)

add_executable(ld.funcspec linker.c link_thin.c)
# lld takes a distributor where its LLVM has this library.
find_file(FUNCSPEC_DTLTO_HEADER llvm/DTLTO/DTLTO.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
target_compile_definitions(ld.funcspec PRIVATE
  FUNCSPEC_LLD_DISTRIBUTES=$<BOOL:${FUNCSPEC_DTLTO_HEADER}>)
target_link_libraries(ld.funcspec PRIVATE funcspec_wrappers)

function(add_compiler_wrapper name compiler)
  add_executable(${name} compiler.c)
  target_compile_definitions(${name} PRIVATE FUNCSPEC_COMPILER="${compiler}")
  target_link_libraries(${name} PRIVATE funcspec_wrappers)
endfunction()
add_compiler_wrapper(funcspec-cc clang)
add_compiler_wrapper(funcspec-c++ clang++)
add_compiler_wrapper(funcspec-fc flang-new)

install(TARGETS ld.funcspec funcspec-cc funcspec-c++ funcspec-fc RUNTIME DESTINATION bin)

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
