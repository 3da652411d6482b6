#include "plugin/link/command_line.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

const char *const *fs_command_line(const fs_sink *sink) {
  static BumpPtrAllocator strings;
  static SmallVector<const char *> arguments;

  auto text = MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!text) {
    fs_say(sink, FS_ERROR, "cannot read /proc/self/cmdline: %s; mount /proc",
           text.getError().message().c_str());
    return nullptr;
  }
  arguments.clear();
  for (StringRef argument : split((*text)->getBuffer(), '\0'))
    arguments.push_back(StringSaver(strings).save(argument).begin());
  cl::ExpansionContext expansion(strings, cl::TokenizeGNUCommandLine);
  if (Error error = expansion.expandResponseFiles(arguments)) {
    fs_say(sink, FS_ERROR, "%s", toString(std::move(error)).c_str());
    return nullptr;
  }
  arguments.push_back(nullptr);
  return arguments.data();
}
