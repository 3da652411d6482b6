// Optimize each module; choose a slice from their summaries; run the engine on it; cut the result
// into patches; generate each module's code. Only the middle is serial, and it is cached as a
// whole.
#include "plugin/backend/jobs.hpp"

#include "lto/size/object_size.h"
#include "lto/split/slice.hpp"
#include "lto/split/tuning.h"
#include "plugin/backend/steps.hpp"
#include "plugin/link/session.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MD5.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;
using namespace funcspec;

namespace {

using Unit = SplitLink::Unit;

std::vector<std::string> written(ArrayRef<Patch> patches) {
  std::vector<std::string> all;
  for (const Patch &patch : patches)
    all.push_back(patch.write());
  return all;
}

struct Plan {
  fs_outcome outcome = {};
  std::vector<std::string> patches;

  std::string write() const {
    std::string whole = join_parts({{reinterpret_cast<const char *>(&outcome), sizeof outcome}});
    for (const std::string &patch : patches)
      add_part(whole, patch);
    return whole;
  }

  static Expected<Plan> read(MemoryBufferRef bytes, size_t count) {
    std::vector<StringRef> parts = parts_of(bytes.getBuffer());
    if (parts.size() != 1 + count || parts[0].size() != sizeof outcome)
      return fault(bytes.getBufferIdentifier() + " is no plan, or is damaged");
    Plan plan = {{}, {parts.begin() + 1, parts.end()}};
    memcpy(&plan.outcome, parts[0].data(), sizeof outcome);
    return plan;
  }
};

Expected<std::vector<Unit>> optimize_all(ArrayRef<Unit> units, Jobs &jobs) {
  std::vector<Unit> optimized;
  std::vector<Step> steps;
  for (auto [index, unit] : enumerate(units)) {
    std::string path = unit.index.empty() ? unit.module : jobs.scratch_path(index, "optimized");
    if (!unit.index.empty())
      steps.push_back({Step::Optimize, unit.name, unit.module, unit.index, path, "",
                       remarks_path(jobs.settings, Twine(index + 1))});
    optimized.push_back({unit.name, path, ""});
  }
  FS_TRY(jobs.run(steps));
  return optimized;
}

// The objects of all units under some patches.
struct Objects {
  std::vector<std::string> patches, paths;

  // Generates only the units whose patches have changed. Objects that are only to be measured have
  // paths of their own, and no other outputs.
  Error update(ArrayRef<Unit> units, ArrayRef<std::string> wanted, Jobs &jobs,
               bool only_to_measure = false) {
    const char *dwo_directory = only_to_measure ? nullptr : jobs.settings.dwo_directory;
    if (dwo_directory)
      if (std::error_code code = sys::fs::create_directories(dwo_directory))
        return createFileError(dwo_directory, code);
    std::string stage = only_to_measure ? "plain." : "";
    patches.resize(units.size());
    paths.resize(units.size());
    std::vector<Step> steps;
    for (auto [index, unit] : enumerate(units)) {
      if (std::exchange(patches[index], wanted[index]) == wanted[index])
        continue;
      paths[index] = jobs.scratch_path(index, stage + "o");
      steps.push_back({Step::Generate, unit.name, unit.module,
                       jobs.scratch_path(index, stage + "patch"), paths[index]});
      if (dwo_directory)
        steps.back().dwo = (dwo_directory + ("/" + Twine(index)) + ".dwo").str();
      if (!only_to_measure)
        steps.back().remarks = remarks_path(jobs.settings, Twine(index + 1) + ".code");
      jobs.hold(steps.back().guide, MemoryBuffer::getMemBufferCopy(wanted[index]));
    }
    return jobs.run(steps);
  }

  Expected<fs_layout> lay_out(Jobs &jobs) const {
    fs_layout layout = {};
    for (const std::string &path : paths) {
      auto file = FS_TRY(jobs.read(path));
      if (!fs_place_object(&layout, file->getBufferStart(), file->getBufferSize()))
        return fault(path + " is no object file");
    }
    return layout;
  }
};

class Planner {
  const SplitLink &link;
  ArrayRef<Unit> units;
  Jobs &jobs;
  std::vector<std::string> summary_bytes, digests;
  std::vector<fs_summary> summaries;
  std::unique_ptr<fs_records, decltype(&fs_records_free)> records = {nullptr, fs_records_free};
  std::optional<int64_t> plain_bytes; // of the objects with no clones

  fs_sink advice = fs_advice_sink(&jobs.sink);

  fs_link link_with(const fs_sink &sink) const {
    fs_link engine_link = {};
    engine_link.options = &jobs.options;
    engine_link.sink = &sink;
    engine_link.output = jobs.settings.output;
    engine_link.traits = fs_unpack_traits(fs_pack_traits(jobs.settings.traits)); // as in the key
    return engine_link;
  }

  fs_choice choose(fs_arena &arena, int64_t most_instructions) const {
    auto is_visible = [](const void *context, const char *name) {
      return static_cast<const SplitLink *>(context)->visible->contains(
          MD5Hash(GlobalValue::dropLLVMManglingEscape(name)));
    };
    fs_split_terms terms = {jobs.settings.traits,
                            most_instructions,
                            fs_is_executable(&jobs.settings),
                            link.exports_all,
                            link.visible ? +is_visible : nullptr,
                            &link,
                            records.get(),
                            jobs.options.cpus != 0};
    return fs_choose_slice(&arena, summaries.data(), summaries.size(), terms);
  }

  ArrayRef<fs_placing> placings(const fs_choice &choice, size_t index) const {
    return {choice.placings + choice.firsts[index], summaries[index].header.symbol_count};
  }

  // With budget=off too: a module alone cannot tell that what it declares is in the same output.
  std::vector<Patch> mark_direct(const fs_choice &choice) const {
    std::vector<Patch> patches(units.size());
    for (auto [index, patch] : enumerate(patches))
      for (const fs_placing &placing : placings(choice, index))
        if (placing.direct)
          patch.edits.push_back({Edit::Direct, placing.name});
    return patches;
  }

  int64_t slice_limit() const {
    const fs_options &options = jobs.options;
    // After -r, the hidden names that patches add could clash in a later link.
    if (jobs.settings.output_kind == LDPO_REL)
      return 0;
    if (options.budget.kind == FS_BUDGET_OFF || options.profile_generate)
      return 0;
    if (options.slice >= 0)
      return options.slice;
    return options.thin == FS_THIN_MERGE ? INT64_MAX : FS_SLICE_INSTRUCTIONS;
  }

  Error load(Slice &slice, const fs_choice &choice) {
    for (auto [index, unit] : enumerate(units)) {
      Optimized optimized = FS_TRY(Optimized::read(unit.module, jobs));
      if (Error error = slice.add(index, {optimized.bitcode, unit.name}, placings(choice, index)))
        return createFileError(unit.name, std::move(error));
    }
    slice.close();
    return Error::success();
  }

  Expected<Plan> make(HeldErrors &held, int64_t cut_bytes) {
    fs_scratch(arena);
    fs_choice choice = choose(arena, slice_limit());
    LLVMContext context;
    context.setDiscardValueNames(true);
    context.enableDebugTypeODRUniquing();
    auto diagnose = [](const DiagnosticInfo *diagnostic, void *errors) {
      static_cast<HeldErrors *>(errors)->warned = true; // a remark, too, would be lost to the cache
      relay(*diagnostic, static_cast<HeldErrors *>(errors)->sink);
    };
    context.setDiagnosticHandlerCallBack(diagnose, &held, /*RespectFilters=*/true);
    Slice slice(context, fs_is_executable(&jobs.settings));
    FS_TRY(load(slice, choice));
    if (Triple(slice.module.getTargetTriple()).getArch() == Triple::UnknownArch)
      FS_TRY(take_target(slice.module));
    auto machine = FS_TRY(machine_for(slice.module, jobs.settings));

    auto outside = [](const void *context, LLVMValueRef global) {
      return static_cast<const Slice *>(context)->outside(*unwrap<GlobalValue>(global));
    };
    fs_rest rest = {};
    rest.size_cost = choice.rest_size_cost;
    rest.spent_bytes = link.spent_bytes;
    rest.cut_bytes = cut_bytes;
    rest.outside = outside;
    rest.context = &slice;
    rest.counted_share = choice.counted_share;
    if (records)
      fs_lend_records(records.get(), choice.placings, wrap(&slice.module), &rest);
    fs_edits edits = {};
    std::unique_ptr<fs_edits, decltype(&fs_edits_free)> owner(&edits, fs_edits_free);
    HeldErrors engines(advice);
    fs_link engine_link = link_with(engines.sink);
    engine_link.machine = reinterpret_cast<LLVMTargetMachineRef>(machine.get());
    fs_options options = jobs.options;
    options.verify = false;                               // the objects are checked instead
    if (std::exchange(options.profile_generate, nullptr)) // each module is instrumented by itself
      options.budget.kind = FS_BUDGET_OFF;
    engine_link.options = &options;
    engine_link.rest = &rest;
    engine_link.edits = &edits;
    Plan plan;
    FS_TRY(with_remarks(context, remarks_path(jobs.settings, "0"), jobs.settings, [&] {
      fs_run(wrap(&slice.module), &engine_link, &plan.outcome);
      return joinErrors(engines.take(), held.take());
    }));
    held.warned |= engines.warned;
    std::vector<Patch> patches = mark_direct(choice);
    if (plan.outcome.clones || jobs.options.count_clones)
      FS_TRY(slice.cut({edits.at, edits.count}, patches));
    plan.patches = written(patches);
    return plan;
  }

  // An empty slice still gets its report.
  Error take_target(Module &empty) {
    Optimized optimized = FS_TRY(Optimized::read(units.front().module, jobs));
    auto first =
        FS_TRY(getLazyBitcodeModule({optimized.bitcode, "optimized"}, empty.getContext(), true));
    empty.setTargetTriple(first->getTargetTriple());
    empty.setDataLayout(first->getDataLayout());
    return Error::success();
  }

  // Empty when the user wants to hear from the engine itself, or the plan holds a path.
  std::string digest() const {
    const fs_options &options = jobs.options;
    if (options.report || options.verify || (options.dump & ~FS_DUMP_JOBS) ||
        jobs.settings.remarks_file || options.count_clones)
      return "";
    std::vector<uint64_t> numbers;
    if (link.visible)
      numbers.assign(link.visible->begin(), link.visible->end());
    sort(numbers);
    numbers.insert(numbers.end(), {options.digest, link.exports_all, uint64_t(link.spent_bytes),
                                   fs_pack_traits(jobs.settings.traits)});
    SmallVector<StringRef> parts(digests.begin(), digests.end());
    parts.emplace_back(reinterpret_cast<const char *>(numbers.data()),
                       numbers.size() * sizeof numbers[0]);
    size_t size = 0;
    const char *counts = records ? fs_records_bytes(records.get(), &size) : "";
    parts.emplace_back(counts, size);
    return digest_of(parts);
  }

  // The slice only approximates each module, so the plan's growth is taken from real objects.
  Expected<int64_t> bytes_without_clones(const Objects &objects) {
    if (!plain_bytes) {
      Objects plain = objects;
      fs_scratch(arena);
      std::vector<std::string> patches = written(mark_direct(choose(arena, 0)));
      FS_TRY(plain.update(units, patches, jobs, /*only_to_measure=*/true));
      plain_bytes = FS_TRY(plain.lay_out(jobs)).end;
    }
    return plain_bytes.value_or(0);
  }

  // A plan that may have passed the budget is compiled and measured. If it has, the engine runs
  // again with less room.
  Expected<Plan> make_to_fit(HeldErrors &held, Objects &objects) {
    const fs_options &options = jobs.options;
    for (int64_t cut_bytes = 0;;) {
      Expected<Plan> plan = make(held, cut_bytes);
      fs_return_memory();
      if (!plan || !plan->outcome.clones || options.stress || options.count_clones ||
          options.switch_clones)
        return plan;
      const fs_outcome &outcome = plan->outcome;
      bool may_be_over = outcome.near_budget || cut_bytes;
      if (!may_be_over && !options.verify)
        return plan;
      FS_TRY(objects.update(units, plan->patches, jobs));
      fs_layout layout = FS_TRY(objects.lay_out(jobs));
      int64_t growth = layout.end - FS_TRY(bytes_without_clones(objects));
      if (!may_be_over && growth > outcome.budget_bytes)
        return fault("verify: the code grew by " + Twine(growth) + " bytes, past the budget of " +
                     Twine(outcome.budget_bytes));
      // Where the first object starts is unknown, and so is the padding before the most aligned
      // section, both with the clones and without.
      growth += outcome.linker_bytes + 2 * layout.alignment;
      if (!may_be_over || growth <= outcome.budget_bytes)
        return plan;
      cut_bytes = std::max(growth - outcome.growth_bytes, 2 * cut_bytes);
    }
  }

public:
  Planner(const SplitLink &link, ArrayRef<Unit> units, Jobs &jobs)
      : link(link), units(units), jobs(jobs), summary_bytes(units.size()), summaries(units.size()) {
  }

  Error read_summaries() {
    for (auto [unit, bytes, summary] : zip(units, summary_bytes, summaries)) {
      Optimized optimized = FS_TRY(Optimized::read(unit.module, jobs));
      bytes = optimized.summary;
      digests.emplace_back(optimized.digest);
      if (!fs_summary_read(bytes.data(), bytes.size(), &summary))
        return fault("the summary of " + unit.name + " is of another version of funcspec-lto");
    }
    HeldErrors held(advice);
    fs_link engine_link = link_with(held.sink);
    records.reset(fs_find_records(&engine_link, summaries.data(), summaries.size()));
    return held.take();
  }

  // Returns the instrumented modules, and gives the plan their patches.
  Expected<std::vector<Unit>> instrument_all(Plan &plan) {
    fs_scratch(arena);
    fs_choice choice = choose(arena, 0);
    std::vector<Unit> instrumented;
    std::vector<Step> steps;
    for (auto [index, unit] : enumerate(units)) {
      instrumented.push_back({unit.name, jobs.scratch_path(index, "instrumented"), ""});
      steps.push_back({Step::Instrument, unit.name, unit.module, jobs.scratch_path(index, "guide"),
                       instrumented.back().module});
      jobs.hold(steps.back().guide, MemoryBuffer::getMemBufferCopy(guide_to_instrument(
                                        index, placings(choice, index), jobs.options)));
    }
    FS_TRY(jobs.run(steps));
    std::vector<std::string> parts;
    for (const Unit &unit : instrumented) {
      Optimized module = FS_TRY(Optimized::read(unit.module, jobs));
      parts.emplace_back(module.summary);
    }
    fs_link engine_link = link_with(jobs.sink);
    std::vector<Patch> patches = mark_direct(choice);
    FS_TRY(add_runtime(parts, fs_recording_path(&arena, &engine_link), patches));
    plan.patches = written(patches);
    return instrumented;
  }

  // Takes the plan from the cache, or makes it. Making it may fill in `objects` too.
  Expected<Plan> plan(Objects &objects) {
    std::string path = jobs.scratch_path(0, "plan");
    Jobs::Keep keep;
    bool cached = FS_TRY(jobs.recall(digest(), path, keep));
    jobs.trace("plan", jobs.settings.output, cached);
    if (cached) {
      Bytes file = FS_TRY(jobs.read(path));
      return Plan::read(*file, units.size());
    }
    HeldErrors held(jobs.sink);
    fs_return_memory(); // what the threads have freed is of no use to this one
    Plan plan = FS_TRY(make_to_fit(held, objects));
    if (!held.warned)
      FS_TRY(keep(plan.write()));
    return plan;
  }
};

} // namespace

Expected<std::vector<std::string>> funcspec::compile_split(const SplitLink &link, Jobs &jobs) {
  std::vector<Unit> units = FS_TRY(optimize_all(link.units, jobs));
  Planner planner(link, units, jobs);
  Objects objects;
  FS_TRY(planner.read_summaries());
  Plan plan = FS_TRY(planner.plan(objects));
  if (jobs.options.profile_generate)
    units = FS_TRY(planner.instrument_all(plan));
  FS_TRY(objects.update(units, plan.patches, jobs));
  fs_sink advice = fs_advice_sink(&jobs.sink);
  fs_log_link(jobs.settings.output, &plan.outcome, &advice);
  return objects.paths;
}

Expected<std::vector<std::string>> funcspec::compile_as_is(ArrayRef<Unit> units, Jobs &jobs) {
  Objects objects;
  FS_TRY(objects.update(units, std::vector(units.size(), Patch().write()), jobs));
  return objects.paths;
}
