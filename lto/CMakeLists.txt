# Lowest first. docs/design.md says what each folder is for.
add_library(funcspec_options STATIC options.c sink.c)
funcspec_folder(funcspec_core core m) # built without LLVM's include path
funcspec_folder(funcspec_bridge bridge funcspec_llvm)
add_subdirectory(profile/data)

file(GLOB sources CONFIGURE_DEPENDS
  ir/*.c prove/*.c hints/*.c profile/*.c heat/*.c guard/*.c propose/*.c clone/*.c report/*.c)
add_library(funcspec_engine STATIC run.c ${sources})
target_link_libraries(funcspec_engine PUBLIC
  funcspec_options funcspec_core funcspec_bridge funcspec_profile_format PkgConfig::JANSSON)
set_source_files_properties(profile/embed.c PROPERTIES
  OBJECT_DEPENDS ${FUNCSPEC_RUNTIME_BITCODE}
  COMPILE_DEFINITIONS FUNCSPEC_RUNTIME_BITCODE="${FUNCSPEC_RUNTIME_BITCODE}")
add_dependencies(funcspec_engine funcspec_runtime_bitcode)

funcspec_folder(funcspec_thin thin funcspec_engine)
target_compile_options(funcspec_thin PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-Og>)
