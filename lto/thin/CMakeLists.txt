add_library(funcspec_thin STATIC choice.c cut.cpp partition.cpp patch.cpp slice.cpp summary.c)
target_compile_options(funcspec_thin PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-Og>)
target_link_libraries(funcspec_thin PUBLIC funcspec_engine)
