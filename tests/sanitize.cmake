# FUNCSPEC_SANITIZE: the project's C under AddressSanitizer and UBSan. The C++ is glue to an LLVM
# that is not instrumented, so it is left as it is.
if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
  message(FATAL_ERROR "FUNCSPEC_SANITIZE needs GCC, whose shared runtime can be preloaded into opt")
endif()
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${sanitizers};-O1;-g;-UNDEBUG>")
add_link_options(${sanitizers})

# opt is not instrumented, so lit runs with the runtime preloaded. That reaches every tool in a
# test, and leaks are looked for only in the one whose name (%b) has a file of options.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${PROJECT_BINARY_DIR}/asan/opt "detect_leaks=1\n")
set(FUNCSPEC_LIT_ENVIRONMENT
  LD_PRELOAD=${runtime}
  "ASAN_OPTIONS=detect_leaks=0:include_if_exists='${PROJECT_BINARY_DIR}/asan/%b'"
  UBSAN_OPTIONS=print_stacktrace=1)
