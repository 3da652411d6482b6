# The format has no LLVM in it: `funcspec profile` uses it too.
set(shared_sources sampler.c secrets.c)
add_library(funcspec_profile_format STATIC
  file.c format.c inputs.c profile.c recording.c ${shared_sources})

# The run-time, as bitcode of the LLVM that will read it. embed.c includes the file.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/runtime.bc)
set(parts)
file(GLOB headers CONFIGURE_DEPENDS *.h)
foreach(source IN LISTS shared_sources ITEMS claim.c runtime.c)
  add_custom_command(OUTPUT ${source}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -std=c11 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}
      -O2 -fPIC -fno-builtin -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
      -fno-stack-protector -Wall -Wextra $<$<BOOL:${FUNCSPEC_WERROR}>:-Werror>
      -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${source}.bc
    DEPENDS ${source} ${headers} COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND parts ${source}.bc)
endforeach()
add_custom_command(OUTPUT ${bitcode}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o ${bitcode} DEPENDS ${parts} VERBATIM)
add_custom_target(funcspec_runtime_bitcode DEPENDS ${bitcode})
set(FUNCSPEC_RUNTIME_BITCODE ${bitcode} PARENT_SCOPE)
# Never built: it puts the run-time in compile_commands.json, for clang-tidy and editors.
add_library(funcspec_profile_runtime OBJECT EXCLUDE_FROM_ALL claim.c runtime.c)
