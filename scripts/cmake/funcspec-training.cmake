# The part of funcspec_optimize that builds from a directory of `funcspec train`. The link reads
# that directory by itself, but clang's profile in it must reach the compiler.

# Takes the name of a list of options. If one is use=DIR, makes DIR absolute and prepares the target.
function(_funcspec_use_training target list)
  set(options "")
  foreach(option IN LISTS ${list})
    if(option MATCHES "^ *[Uu][Ss][Ee] *= *(.+)$")
      get_filename_component(directory "${CMAKE_MATCH_1}" ABSOLUTE)
      _funcspec_depend_on_training(${target} "${directory}")
      set(option "use=${directory}")
    endif()
    list(APPEND options "${option}")
  endforeach()
  set(${list} "${options}" PARENT_SCOPE)
endfunction()

function(_funcspec_depend_on_training target directory)
  # `funcspec train` overrules the directory in its own builds, so it may be yet to write it.
  if(NOT EXISTS "${directory}/options" AND NOT DEFINED ENV{FUNCSPEC_TRAINING})
    message(FATAL_ERROR "funcspec_optimize: '${directory}' was not written by `funcspec train`")
  endif()
  file(GLOB files CONFIGURE_DEPENDS
    "${directory}/options" "${directory}/*.profile" "${directory}/*.profdata")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${files})
  set(profile "${directory}/clang.profdata")
  if(EXISTS "${profile}")
    # plugin/wrappers/training.c gives the same flags, and the reasons for them.
    set(flags "-fprofile-use=${profile}" "SHELL:-mllvm -static-func-full-module-prefix=false")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:${flags}>"
      "$<$<COMPILE_LANGUAGE:C,CXX>:-Wno-backend-plugin>")
  endif()
endfunction()
