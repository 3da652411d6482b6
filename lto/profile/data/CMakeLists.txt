# The format has no LLVM in it: `funcspec profile` and the run-time use it too.
set(format_sources file.c format.c profile.c)
add_library(funcspec_profile_format STATIC ${format_sources} inputs.c sampler.c)

# The run-time, as bitcode of the LLVM that will read it. embed.c includes the files.
function(compile_to_bitcode source)
  add_custom_command(OUTPUT ${source}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -std=c11 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}
      -O2 -fPIC -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-stack-protector
      -Wall -Wextra $<$<BOOL:${FUNCSPEC_WERROR}>:-Werror> ${ARGN}
      -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${source}.bc
    DEPENDS ${source} bare.h profile.h runtime.h sampler.h COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/runtime.bc)
set(parts)
foreach(source IN LISTS format_sources ITEMS runtime.c sampler.c)
  compile_to_bitcode(${source})
  list(APPEND parts ${source}.bc)
endforeach()
compile_to_bitcode(bare.c -fno-builtin)
add_custom_command(OUTPUT ${bitcode} ${bitcode}.bare
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o ${bitcode}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} bare.c.bc -o ${bitcode}.bare
  DEPENDS ${parts} bare.c.bc VERBATIM)
add_custom_target(funcspec_runtime_bitcode DEPENDS ${bitcode})
set(FUNCSPEC_RUNTIME_BITCODE ${bitcode} PARENT_SCOPE)
# Never built: it puts the run-time in compile_commands.json, for clang-tidy and editors.
add_library(funcspec_profile_runtime OBJECT EXCLUDE_FROM_ALL bare.c runtime.c)
