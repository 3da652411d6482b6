add_library(funcspec_options STATIC options.c sink.c)

add_library(funcspec_engine STATIC run.c)
target_link_libraries(funcspec_engine PUBLIC funcspec_options funcspec_llvm)
