funcspec_folder(funcspec_viewer . funcspec_support funcspec_profile_format funcspec_command_bridge m)

# The page's style and script are compiled in, so that a page needs no other file.
function(embed_text variable file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(CONFIGURE OUTPUT ${variable}.c CONTENT "const char ${variable}[] = {${bytes}0};\n")
  target_sources(funcspec_viewer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${variable}.c)
endfunction()

embed_text(fs_report_css page.css)
embed_text(fs_report_js page.js)
