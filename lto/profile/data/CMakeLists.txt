# The format has no LLVM in it: `funcspec profile` and the run-time use it too.
set(format_sources file.c format.c profile.c)
add_library(funcspec_profile_format STATIC ${format_sources} sampler.c)

# The run-time, as one bitcode file of the LLVM that will read it. embed.c includes the file.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/runtime.bc)
set(parts)
foreach(source IN LISTS format_sources ITEMS runtime.c sampler.c)
  add_custom_command(OUTPUT ${source}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -std=c11 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}
      -O2 -fPIC -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-stack-protector
      -Wall -Wextra $<$<BOOL:${FUNCSPEC_WERROR}>:-Werror>
      -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${source}.bc
    DEPENDS ${source} profile.h runtime.h sampler.h COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND parts ${source}.bc)
endforeach()
add_custom_command(OUTPUT ${bitcode}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o ${bitcode} DEPENDS ${parts} VERBATIM)
add_custom_target(funcspec_runtime_bitcode DEPENDS ${bitcode})
set(FUNCSPEC_RUNTIME_BITCODE ${bitcode} PARENT_SCOPE)
# Never built: it puts the run-time in compile_commands.json, for clang-tidy and editors.
add_library(funcspec_profile_runtime OBJECT EXCLUDE_FROM_ALL runtime.c)
