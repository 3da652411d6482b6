// LLVM's DTLTO protocol, from the linker's side. The distributor's last argument is a JSON file
// that lists commands, each as the common arguments and then its own, with the files that it reads
// and writes. It returns when all have run, and with status 0 if all succeeded.
#include "plugin/backend/jobs.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>

using namespace llvm;
using namespace funcspec;

namespace {

// JSON has no way to carry other bytes, and LLVM would replace them.
json::Array texts(ArrayRef<std::string> strings, std::string &refused) {
  json::Array array;
  for (const std::string &text : strings)
    if (json::isUTF8(text))
      array.push_back(text);
    else
      refused = text;
  return array;
}

Error call(const fs_options &options, StringRef backend, StringRef list) {
  StringRef name = options.distributor;
  ErrorOr<std::string> program = sys::findProgramByName(name);
  if (!program) // ours is found even where the build's PATH lacks it
    program = sys::findProgramByName(name, {backend.rsplit('/').first});
  if (!program)
    return fault("cannot find the distributor " + name);
  const fs_globs &own = options.distributor_arguments;
  std::vector<StringRef> arguments = {name};
  arguments.insert(arguments.end(), own.patterns, own.patterns + own.count);
  arguments.push_back(list);
  std::string complaint;
  int status = sys::ExecuteAndWait(*program, arguments, std::nullopt, {}, 0, 0, &complaint);
  if (status)
    return fault("the distributor " + name +
                 " failed: " + (status > 0 ? "status " + std::to_string(status) : complaint));
  return Error::success();
}

} // namespace

Error Jobs::distribute(ArrayRef<Job *> jobs) {
  std::string refused;
  json::Array entries;
  for (const Job *job : jobs) {
    for (const std::string &path : job->needs.inputs)
      if (auto found = held.find(path); found != held.end() && spilled.insert(path).second)
        FS_TRY(write_file(path, found->second->getBuffer()));
    const Step &step = *job->step;
    std::vector<std::string> arguments = {step.verb(), step.module, step.guide, step.output};
    std::vector<std::string> outputs = {step.output};
    for (const auto &[key, path] : {std::pair("dwo=", step.dwo), {"remarks=", step.remarks}})
      if (!path.empty()) {
        arguments.push_back(key + path);
        outputs.push_back(path);
      }
    entries.push_back(json::Object{{"args", texts(arguments, refused)},
                                   {"inputs", texts(job->needs.inputs, refused)},
                                   {"outputs", texts(outputs, refused)}});
  }
  std::vector<std::string> command = {backend};
  append_range(command, words_of(settings));
  command.emplace_back("--");
  json::Object common{{"linker_output", json::fixUTF8(settings.output)},
                      {"args", texts(command, refused)},
                      {"inputs", texts(files_of(settings), refused)}};
  if (!refused.empty())
    return fault("a distributor cannot be told of '" + refused + "', which is not UTF-8");

  std::string list = scratch + "/jobs.json", text;
  raw_string_ostream(text) << json::Value(
      json::Object{{"common", std::move(common)}, {"jobs", std::move(entries)}});
  FS_TRY(write_file(list, text));
  FS_TRY(call(options, backend, list));
  for (const Job *job : jobs) {
    auto bytes = read_file(job->step->output);
    if (!bytes)
      return fault("the distributor did not " + Twine(job->step->verb()) + " " + job->step->name +
                   ": " + toString(bytes.takeError()));
    if (!is_result_of(*job->step, **bytes))
      return fault("the distributor returned a damaged file for " + job->step->name);
    if (cache && !job->needs.digest.empty())
      FS_TRY(job->keep((*bytes)->getBuffer()));
  }
  return Error::success();
}
