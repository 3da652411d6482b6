// The guide is a list of words: the module's number, the options that say what probes record,
// an empty word, and the functions that must have no counters at all.
#include "plugin/backend/steps.hpp"

#include <llvm/Target/TargetMachine.h>

using namespace llvm;
using namespace funcspec;

std::string funcspec::guide_to_instrument(size_t number, ArrayRef<fs_placing> placings,
                                          const fs_options &options) {
  std::string guide = join_parts({std::to_string(number)});
  for (auto [key, globs] : {std::pair("only=", options.only), {"skip=", options.skip}})
    for (const char *pattern : ArrayRef(globs.patterns, globs.count))
      add_part(guide, std::string(key) + pattern);
  if (options.all_profile_values)
    add_part(guide, "profile-values=all");
  add_part(guide, "");
  for (const fs_placing &placing : placings)
    if (placing.early)
      add_part(guide, placing.name);
  return guide;
}

Expected<std::string> funcspec::instrument(Module &module, StringRef guide,
                                           const fs_settings &settings, const fs_sink &sink) {
  std::vector<StringRef> words = parts_of(guide);
  auto names = find(words, "");
  fs_profile_part part = {};
  if (names == words.end() || words.front().getAsInteger(10, part.number))
    return fault("the guide to instrumenting it is damaged");
  for (StringRef name : make_range(names + 1, words.end()))
    if (Function *function = module.getFunction(name))
      function->addFnAttr(Attribute::NoProfile);
  auto machine = FS_TRY(machine_for(module, settings));

  fs_options options;
  fs_options_init(&options);
  bool good = fs_options_set(&options, "profile-generate=unused", &sink);
  for (StringRef word : make_range(words.begin() + 1, names))
    good = good && fs_options_set(&options, word.str().c_str(), &sink);
  fs_link link = {};
  link.options = &options;
  link.sink = &sink;
  link.machine = reinterpret_cast<LLVMTargetMachineRef>(machine.get());
  link.part = &part;
  fs_outcome outcome;
  good = good && fs_run(wrap(&module), &link, &outcome);
  fs_options_free(&options);
  std::string result = good ? Optimized::write_with(module, write_part(part)) : "";
  free(part.outline);
  return result; // an error is in the sink
}

Error funcspec::add_runtime(ArrayRef<std::string> parts, StringRef path,
                            MutableArrayRef<Patch> patches) {
  std::string all;
  std::pair<uint64_t, size_t> carrier = {UINT64_MAX, 0};
  for (auto [index, bytes] : enumerate(parts)) {
    std::optional<fs_profile_part> part = read_part(bytes);
    if (!part)
      return fault("an instrumented module is damaged");
    carrier = std::min(carrier, {part->demands, index});
    add_part(all, bytes);
  }
  patches[carrier.second].edits.push_back({Edit::Runtime, path.str(), all});
  return Error::success();
}
