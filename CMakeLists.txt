cmake_minimum_required(VERSION 3.20)
project(funcspec-lto VERSION 0.1.0 LANGUAGES C CXX)

set(default_llvm 22)
if(DEFINED ENV{FUNCSPEC_LLVM_MAJOR})
  set(default_llvm $ENV{FUNCSPEC_LLVM_MAJOR})
endif()
set(FUNCSPEC_LLVM_MAJOR ${default_llvm} CACHE STRING "Major version of the LLVM to build against")
option(FUNCSPEC_WERROR "Treat compiler warnings as errors" OFF)
option(FUNCSPEC_TESTS "Build the tests" OFF)
set(FUNCSPEC_SANITIZE OFF CACHE STRING "For testing: ON for AddressSanitizer and UBSan, or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# LLVM's package matches on major and minor, and every release since 18 has minor 1.
find_package(LLVM ${FUNCSPEC_LLVM_MAJOR}.1 REQUIRED CONFIG HINTS /usr/lib/llvm-${FUNCSPEC_LLVM_MAJOR})
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the installed layout, so everything runs from either.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Contracted floating point would make the plan depend on the machine that built the plugin.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${FUNCSPEC_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE FUNCSPEC_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

if(FUNCSPEC_SANITIZE)
  include(tests/sanitize.cmake)
endif()

# Only targets that link this see LLVM's headers.
add_library(funcspec_llvm INTERFACE)
target_include_directories(funcspec_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(funcspec_llvm INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
target_link_libraries(funcspec_llvm INTERFACE LLVM)

# funcspec_folder(TARGET FOLDER [USES...]): a library of every source in the folder.
function(funcspec_folder target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

add_subdirectory(lto)
add_subdirectory(plugin)
include(scripts/cmake/package.cmake)

if(FUNCSPEC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
