# plugin-api.h comes with binutils.
find_path(FUNCSPEC_PLUGIN_API_DIR plugin-api.h REQUIRED)

# The C++ here only sets LLVM to work, and takes twice as long to compile at -O3.
add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-Og>)

# What the three ways into the engine share: gold/, pass/ and backend/.
funcspec_folder(funcspec_link link funcspec_split)
target_include_directories(funcspec_link SYSTEM PUBLIC ${FUNCSPEC_PLUGIN_API_DIR})
add_library(funcspec_backend STATIC backend/distribute.cpp backend/instrument.cpp backend/jobs.cpp
  backend/split.cpp backend/steps.cpp)
target_link_libraries(funcspec_backend PUBLIC funcspec_link)

add_executable(funcspec-backend backend/backend.cpp backend/lld.cpp)
target_link_libraries(funcspec-backend PRIVATE funcspec_backend)
set_target_properties(funcspec-backend PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(funcspec-parallel wrappers/parallel.c)
target_link_libraries(funcspec-parallel PRIVATE funcspec_support)
install(TARGETS funcspec-backend funcspec-parallel RUNTIME DESTINATION bin)

add_library(funcspec_fat STATIC fat/fat.cpp)
target_link_libraries(funcspec_fat PUBLIC funcspec_llvm)
add_library(funcspec-fat MODULE fat/preload.cpp)
target_link_libraries(funcspec-fat PRIVATE funcspec_fat)
set_target_properties(funcspec-fat PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS funcspec-fat LIBRARY DESTINATION lib)

file(GLOB sources CONFIGURE_DEPENDS gold/*.c gold/*.cpp pass/*.cpp)
add_library(funcspec-lto MODULE ${sources})
target_link_libraries(funcspec-lto PRIVATE funcspec_backend funcspec_fat ${CMAKE_DL_LIBS})

# nodelete: LLVM keeps pointers to our option and handlers after a linker has closed the library.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(funcspec-lto PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(funcspec-lto PROPERTIES
  PREFIX "" LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS funcspec-lto LIBRARY DESTINATION lib)

# What every command and wrapper needs. It has no LLVM in it, because a build starts the wrappers
# thousands of times.
funcspec_folder(funcspec_support support funcspec_options PkgConfig::JANSSON)
target_sources(funcspec_support PRIVATE link/run_log.c)
target_compile_definitions(funcspec_support PUBLIC
  FUNCSPEC_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  FUNCSPEC_LLVM_MAJOR="${LLVM_VERSION_MAJOR}"
  FUNCSPEC_LLVM_VERSION="${LLVM_PACKAGE_VERSION}")

funcspec_folder(funcspec_command_bridge bridge funcspec_fat)
funcspec_folder(funcspec_gcc gcc funcspec_support)
add_subdirectory(wrappers)
add_subdirectory(viewer)
add_subdirectory(command)
