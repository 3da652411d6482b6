// lld shows a pass plugin one ThinLTO module at a time, but hands a distributor all of them at
// once, each with its part of the index. So ld.funcspec names us as the distributor. We do not run
// the clang commands that lld lists: we only take the files' names from them, and write their
// outputs.
#include "plugin/backend/jobs.hpp"

#include "plugin/link/session.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

using namespace llvm;
using namespace funcspec;

namespace {

struct Command {
  std::vector<std::string> args, outputs;
};

bool fromJSON(const json::Value &value, Command &command, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("args", command.args) &&
         object.mapOptional("outputs", command.outputs);
}

struct List {
  std::string output;
  Command common;
  std::vector<Command> jobs;
};

bool fromJSON(const json::Value &value, List &list, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("common", list.common) && object.map("jobs", list.jobs) &&
         json::ObjectMapper(*value.getAsObject()->get("common"), path)
             .map("linker_output", list.output);
}

// What follows `prefix` in the last argument that has it, or null.
const char *value_of(const Command &command, StringRef prefix) {
  for (const std::string &argument : reverse(command.args))
    if (StringRef(argument).starts_with(prefix))
      return argument.c_str() + prefix.size();
  return nullptr;
}

bool names_one_file(StringRef report) {
  return !report.contains("%o") && !report.ends_with("/") && !sys::fs::is_directory(report);
}

} // namespace

Error funcspec::serve_lld(StringRef path, fs_settings settings, fs_options options,
                          bool exports_all, const fs_sink &sink, StringRef binary) {
  List list;
  Bytes text = FS_TRY(read_file(path));
  if (Error error = json::parse<List>(text->getBuffer()).moveInto(list))
    return createFileError(path, std::move(error));

  SplitLink link;
  link.exports_all = exports_all || settings.output_kind == LDPO_DYN;
  for (const Command &job : list.jobs) {
    const char *index = value_of(job, "-fthinlto-index=");
    if (!index || job.outputs.empty())
      return fault(path + " lists a job that is no ThinLTO backend");
    link.units.push_back({job.args.front(), job.args.front(), index});
  }
  if (link.units.empty())
    return Error::success();
  if (const char *level = value_of(list.common, "-O"))
    StringRef(level).getAsInteger(10, settings.level);
  if (settings.output_kind != LDPO_DYN && !settings.traits.relocatable)
    settings.output_kind = is_contained(list.common.args, "-fpic") ? LDPO_PIE : LDPO_EXEC;
  settings.sample_profile = value_of(list.common, "-fprofile-sample-use=");

  // The ThinLTO part gets what is left of the budget, and a report of its own.
  std::string report = or_empty(options.report);
  if (const char *spent = getenv(FS_SPENT_BYTES)) {
    if (options.budget.kind != FS_BUDGET_PERCENT)
      to_integer(spent, link.spent_bytes);
    list.output += ".thin";
    if (options.report && names_one_file(report))
      options.report = report.append(".thin").data();
  }
  settings.output = list.output.c_str();

  std::unique_ptr<Jobs> jobs = FS_TRY(Jobs::open(settings, options, sink, binary));
  std::vector<std::string> objects = FS_TRY(compile_split(link, *jobs));
  for (auto [job, object] : zip(list.jobs, objects)) {
    auto bytes = FS_TRY(jobs->read(object));
    FS_TRY(write_file(job.outputs.front(), bytes->getBuffer()));
  }
  return Error::success();
}
