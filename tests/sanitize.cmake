# FUNCSPEC_SANITIZE: the project's C and C++ under AddressSanitizer and UBSan, or with the value
# `thread` under ThreadSanitizer. LLVM, opt and the linkers are not instrumented, so whatever loads
# the plugin runs with the sanitizer's runtime preloaded.
if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
  message(FATAL_ERROR "FUNCSPEC_SANITIZE needs GCC, whose shared runtime can be preloaded into opt")
endif()
if(FUNCSPEC_SANITIZE STREQUAL thread)
  set(runtime libtsan.so)
  set(sanitizers -fsanitize=thread)
  set(settings
    TSAN_OPTIONS=halt_on_error=1:suppressions=${CMAKE_CURRENT_LIST_DIR}/thread-races.supp)
else()
  set(runtime libasan.so)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr
    -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-O1>")
  # The runtime reaches every tool in a test, and leaks are looked for only in the one whose name
  # (%b) has a file of options.
  file(WRITE ${PROJECT_BINARY_DIR}/asan/opt "detect_leaks=1\n")
  set(settings UBSAN_OPTIONS=print_stacktrace=1
    "ASAN_OPTIONS=detect_leaks=0:include_if_exists='${PROJECT_BINARY_DIR}/asan/%b'")
endif()
add_compile_options(${sanitizers} -g1)
add_link_options(${sanitizers})

# Most code is not optimized, to build quickly. If LLVM's headers knew of AddressSanitizer, their
# allocators would poison memory that the library's own copies of them hand out again.
set(CMAKE_BUILD_TYPE Sanitized)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-DNDEBUG;-U__SANITIZE_ADDRESS__>")

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${runtime}
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(FUNCSPEC_LIT_ENVIRONMENT LD_PRELOAD=${runtime} ${settings})
# The same, a line for each variable, for .ci/link.
list(JOIN FUNCSPEC_LIT_ENVIRONMENT "\n" lines)
file(WRITE ${PROJECT_BINARY_DIR}/sanitizer.env "${lines}\n")
