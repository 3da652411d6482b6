# plugin-api.h comes with binutils.
find_path(FUNCSPEC_PLUGIN_API_DIR plugin-api.h REQUIRED)

# The C++ here only sets LLVM to work, and takes twice as long to compile at -O3.
add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-Og>)

# What the three ways into the engine share: gold/, pass/ and thin/.
funcspec_folder(funcspec_link link funcspec_thin)
target_include_directories(funcspec_link SYSTEM PUBLIC ${FUNCSPEC_PLUGIN_API_DIR})
add_library(funcspec_split STATIC
  thin/distribute.cpp thin/instrument.cpp thin/jobs.cpp thin/split.cpp thin/steps.cpp)
target_link_libraries(funcspec_split PUBLIC funcspec_link)

add_executable(funcspec-backend thin/backend.cpp thin/lld.cpp)
target_link_libraries(funcspec-backend PRIVATE funcspec_split)
set_target_properties(funcspec-backend PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(funcspec-parallel driver/wrappers/parallel.c)
target_link_libraries(funcspec-parallel PRIVATE funcspec_driver)
install(TARGETS funcspec-backend funcspec-parallel RUNTIME DESTINATION bin)

file(GLOB sources CONFIGURE_DEPENDS gold/*.c gold/*.cpp pass/*.cpp)
add_library(funcspec-lto MODULE ${sources})
target_link_libraries(funcspec-lto PRIVATE funcspec_split ${CMAKE_DL_LIBS})

# nodelete: LLVM keeps pointers to our option and handlers after a linker has closed the library.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(funcspec-lto PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(funcspec-lto PROPERTIES
  PREFIX "" LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS funcspec-lto LIBRARY DESTINATION lib)

add_subdirectory(driver)
