# What is installed beside the programs, and the packages that `cpack` makes of it all.

include(CMakePackageConfigHelpers)
set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/funcspec-lto)
configure_file(${CMAKE_CURRENT_LIST_DIR}/funcspec-lto-config.cmake.in
  ${package_dir}/funcspec-lto-config.cmake @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/funcspec-training.cmake ${package_dir} COPYONLY)
write_basic_package_version_file(${package_dir}/funcspec-lto-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package_dir} DESTINATION lib/cmake)

configure_file(plugin/funcspec.h include/funcspec.h COPYONLY)
install(FILES plugin/funcspec.h DESTINATION include)

# The debhelper add-on.
set(debhelper ${CMAKE_CURRENT_LIST_DIR}/../debhelper)
set(sequences share/perl5/Debian/Debhelper/Sequence)
configure_file(${debhelper}/funcspec.pm ${sequences}/funcspec.pm COPYONLY)
configure_file(${debhelper}/dh_funcspec bin/dh_funcspec COPYONLY)
install(FILES ${debhelper}/funcspec.pm DESTINATION ${sequences})
install(PROGRAMS ${debhelper}/dh_funcspec DESTINATION bin)

configure_file(docs/funcspec.1.in share/man/man1/funcspec.1 @ONLY)
foreach(name ld.funcspec funcspec-cc funcspec-c++ funcspec-fc clang-funcspec clang++-funcspec
    flang-funcspec)
  file(WRITE ${PROJECT_BINARY_DIR}/share/man/man1/${name}.1 ".so man1/funcspec.1\n")
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/man DESTINATION share)
install(DIRECTORY docs DESTINATION share/doc/funcspec-lto FILES_MATCHING PATTERN *.md)
install(FILES LICENSE DESTINATION share/doc/funcspec-lto RENAME copyright)
install(FILES README.md DESTINATION share/doc/funcspec-lto OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "link-time function specialization under a size budget")
set(CPACK_PACKAGE_DESCRIPTION
  "A plugin for gold, bfd, mold and lld that clones hot code on the constants\nthat reach it.")
set(CPACK_PACKAGE_CONTACT "The funcspec-lto project" CACHE STRING "Maintainer field of the .deb")
set(CPACK_STRIP_FILES ON)

# /usr/lib is on the loader's path, which is where gold looks for a bare -plugin=funcspec-lto.so.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, llvm-${LLVM_VERSION_MAJOR}, binutils")
set(CPACK_DEBIAN_PACKAGE_PROVIDES dh-sequence-funcspec)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lld-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "flang-${LLVM_VERSION_MAJOR}, libomp-${LLVM_VERSION_MAJOR}-dev, mold, debhelper")
include(CPack)
