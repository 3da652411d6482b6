# Lowest first: a folder uses only those before it. docs/design.md says what each is for.
funcspec_folder(funcspec_core core m) # built without LLVM's include path
add_library(funcspec_options STATIC options.c sink.c traits.c)
target_link_libraries(funcspec_options PUBLIC funcspec_core)
funcspec_folder(funcspec_bridge bridge funcspec_llvm)
funcspec_folder(funcspec_trial bridge/trial funcspec_bridge)
target_link_libraries(funcspec_bridge PUBLIC funcspec_trial) # for register_analyses
funcspec_folder(funcspec_ir ir funcspec_core funcspec_trial funcspec_options)
funcspec_folder(funcspec_legal legal funcspec_ir)
funcspec_folder(funcspec_prove prove funcspec_legal)
funcspec_folder(funcspec_hints hints funcspec_prove)
add_subdirectory(profile/data)
funcspec_folder(funcspec_profile profile funcspec_hints funcspec_profile_format)
funcspec_folder(funcspec_heat heat funcspec_profile)
funcspec_folder(funcspec_shortcut shortcut funcspec_heat)
funcspec_folder(funcspec_cpu cpu funcspec_shortcut)
funcspec_folder(funcspec_guard guard funcspec_cpu)
funcspec_folder(funcspec_facts facts funcspec_guard)
file(GLOB loop_facts CONFIGURE_DEPENDS facts/loops/*.c)
target_sources(funcspec_facts PRIVATE ${loop_facts})
funcspec_folder(funcspec_propose propose funcspec_facts)
funcspec_folder(funcspec_edit edit funcspec_propose)
funcspec_folder(funcspec_size size funcspec_cpu)
funcspec_folder(funcspec_clone clone funcspec_edit funcspec_size)
funcspec_folder(funcspec_feedback feedback funcspec_clone)
funcspec_folder(funcspec_report report funcspec_feedback PkgConfig::JANSSON)
add_library(funcspec_engine STATIC run.c)
target_link_libraries(funcspec_engine PUBLIC funcspec_report)
funcspec_folder(funcspec_split split funcspec_engine)

set_source_files_properties(profile/embed.c PROPERTIES
  OBJECT_DEPENDS ${FUNCSPEC_RUNTIME_BITCODE}
  COMPILE_DEFINITIONS FUNCSPEC_RUNTIME_BITCODE="${FUNCSPEC_RUNTIME_BITCODE}")
add_dependencies(funcspec_profile funcspec_runtime_bitcode)

# This C++ only sets LLVM to work, and takes twice as long to compile at -O3.
foreach(target funcspec_bridge funcspec_trial funcspec_split)
  target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-Og>)
endforeach()
