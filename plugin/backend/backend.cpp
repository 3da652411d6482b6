// funcspec-backend: a step of a split link as a command. Links run it; people need not.
#include "plugin/backend/jobs.hpp"
#include "plugin/link/session.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

using namespace llvm;
using namespace funcspec;

namespace {

constexpr StringLiteral usage =
    "usage: funcspec-backend WORD... -- optimize MODULE INDEX OUTPUT [remarks=FILE]\n"
    "       funcspec-backend WORD... -- instrument MODULE GUIDE OUTPUT\n"
    "       funcspec-backend WORD... -- generate MODULE PATCH OUTPUT [dwo=FILE] [remarks=FILE]\n"
    "       funcspec-backend WORD... -- lld JOBS.json\n"
    "A link with thin=split runs these commands; see docs/thinlto.md.\n";

void emit(void *, fs_severity severity, const char *message) {
  if (severity == FS_ERROR)
    Jobs::remove_scratch();
  errs() << FS_MESSAGE_PREFIX << (severity == FS_ERROR ? "error: " : "warning: ") << message
         << "\n";
}

const fs_sink sink = {emit, nullptr};

struct Words {
  fs_settings settings = fs_default_settings;
  fs_options options;
  bool exports_all = false;
  const char *moves = nullptr;

  bool take(const char *word) {
    StringRef text = word;
    if (text == "fixed" || text == "pie" || text == "shared")
      settings.output_kind = text == "fixed" ? LDPO_EXEC : text == "pie" ? LDPO_PIE : LDPO_DYN;
    else if (text == "relocatable")
      settings.traits.relocatable = true;
    else if (text.consume_front("moved="))
      moves = text.data();
    else if (text == "lld")
      settings.for_lld = true;
    else if (text == "export-dynamic")
      exports_all = true;
    else if (unsigned bits; text.consume_front("traits=") && to_integer(text, bits))
      settings.traits = fs_unpack_traits(bits);
    else
      return fs_settings_take(&settings, &options, word, &sink);
    return true;
  }

  bool take_all(ArrayRef<const char *> words) {
    std::vector<const char *> for_llvm;
    for (const char *word : words)
      if (*word == '-')
        for_llvm.push_back(word);
      else if (!take(word))
        return false;
    if (settings.traits.relocatable)
      settings.output_kind = LDPO_REL;
    return fs_lto_set_llvm_options(for_llvm.data(), for_llvm.size(), &sink);
  }
};

std::optional<Step> parse_step(StringRef verb, ArrayRef<const char *> files) {
  const auto *known = find(Step::verbs, verb);
  if (known == std::end(Step::verbs) || files.size() < 3)
    return std::nullopt;
  Step step = {Step::Kind(known - Step::verbs), files[0], files[0], files[1], files[2]};
  for (StringRef word : files.drop_front(3))
    if (word.consume_front("dwo="))
      step.dwo = word;
    else if (word.consume_front("remarks="))
      step.remarks = word;
    else
      return std::nullopt;
  return step;
}

// On another machine the step's files are not at their paths, but those still name modules in the
// index and files in the object. `moves` lists each path and then its file, all ending in a zero.
Error run_step(Step step, fs_settings settings, const char *moves) {
  StringMap<std::string> files;
  Bytes list;
  if (moves)
    list = FS_TRY(read_file(moves));
  for (StringRef rest = list ? list->getBuffer() : "", path, file; !rest.empty();) {
    std::tie(path, rest) = rest.split('\0');
    std::tie(file, rest) = rest.split('\0');
    files[path] = file;
  }
  auto file_of = [&](StringRef path) -> const char * {
    return files.try_emplace(path, path).first->second.c_str();
  };
  for (const char **profile : {&settings.sample_profile, &settings.context_profile})
    *profile = *profile ? file_of(*profile) : nullptr;
  step.remarks = file_of(step.remarks);
  step.dwo_file = file_of(step.dwo);

  auto read = [&](StringRef path) -> Expected<Bytes> { return read_file(file_of(path)); };
  auto bytes = perform(step, settings, read, sink);
  return bytes ? write_file(file_of(step.output), *bytes)
               : createFileError(step.name, bytes.takeError());
}

} // namespace

int main(int argc, const char **argv) {
  ArrayRef<const char *> arguments = ArrayRef(argv, argc).drop_front();
  ArrayRef<const char *> given = arguments.take_until([](StringRef word) { return word == "--"; });
  ArrayRef<const char *> command = arguments.drop_front(given.size());
  StringRef verb = command.size() > 1 ? command[1] : "";
  ArrayRef<const char *> files = command.drop_front(std::min<size_t>(command.size(), 2));
  std::optional<Step> step = parse_step(verb, files);
  if (!step && !(verb == "lld" && files.size() == 1)) {
    errs() << usage;
    return 2;
  }

  fs_lto_start(&sink, [](const char *message) { errs() << message << "\n"; });
  Words words;
  fs_options_init(&words.options);
  bool good = (verb != "lld" || fs_options_read_environment(&words.options, &sink)) &&
              words.take_all(given) &&
              (verb != "lld" || fs_spares_inputs(&words.settings, &words.options, &sink));
  if (good)
    if (Error error =
            step
                ? run_step(*step, words.settings, words.moves)
                : serve_lld(files[0], words.settings, words.options, words.exports_all, sink,
                            sys::fs::getMainExecutable(argv[0], reinterpret_cast<void *>(&emit)))) {
      fs_say(&sink, FS_ERROR, "%s", toString(std::move(error)).c_str());
      good = false;
    }
  fs_options_free(&words.options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
