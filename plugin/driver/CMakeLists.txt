# What every program here needs. It has no LLVM in it, because a build starts the wrappers
# thousands of times.
funcspec_folder(funcspec_driver support funcspec_options PkgConfig::JANSSON)
target_compile_definitions(funcspec_driver PUBLIC
  FUNCSPEC_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  FUNCSPEC_LLVM_MAJOR="${LLVM_VERSION_MAJOR}"
  FUNCSPEC_LLVM_VERSION="${LLVM_PACKAGE_VERSION}")

funcspec_folder(funcspec_driver_bridge bridge funcspec_llvm)
funcspec_folder(funcspec_gcc gcc funcspec_driver)
add_subdirectory(wrappers)
add_subdirectory(report)
add_subdirectory(commands)
