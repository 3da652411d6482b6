# Only the commands use these.
funcspec_folder(funcspec_measure ../measure funcspec_viewer)
funcspec_folder(funcspec_train ../train funcspec_measure funcspec_profile_format)

# The tests link this too, and have a main of their own.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main.c$")
add_library(funcspec_commands STATIC ${sources})
target_link_libraries(funcspec_commands PUBLIC funcspec_train)

add_executable(funcspec main.c)
target_link_libraries(funcspec PRIVATE funcspec_commands)
set_target_properties(funcspec PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
install(TARGETS funcspec RUNTIME DESTINATION bin)
