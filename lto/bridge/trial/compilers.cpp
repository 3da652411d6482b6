#include "lto/bridge/trial/compilers.hpp"

#include "lto/bridge/version.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Threading.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;
using namespace funcspec;

// A machine caches what it has learnt, so each thread needs its own.
Compilers::Compilers(TargetMachine &model, const Module &program, unsigned threads)
    : most_helpers(heavyweight_hardware_concurrency(threads).compute_thread_count() - 1) {
  make_machine = [&model, options = model.Options, threshold = program.getLargeDataThreshold()] {
    Machine machine(model.getTarget().createTargetMachine(
        triple_of(model), model.getTargetCPU(), model.getTargetFeatureString(), options,
        model.getRelocationModel(), model.getCodeModel(), model.getOptLevel()));
    if (threshold)
      machine->setLargeDataThreshold(*threshold);
    return machine;
  };
}

Compilers::~Compilers() {
  Lock lock(mutex);
  closing = true;
  lock.unlock();
  changed.notify_all();
  for (llvm::thread &helper : helpers)
    helper.join();
}

static bool holds_address(const MDNode &root) {
  SmallSetVector<const MDNode *, 8> nodes;
  nodes.insert(&root);
  for (size_t i = 0; i < nodes.size(); i++)
    for (const Metadata *operand : nodes[i]->operands()) {
      if (const auto *node = dyn_cast_or_null<MDNode>(operand))
        nodes.insert(node);
      else if (const auto *value = dyn_cast_or_null<ValueAsMetadata>(operand))
        if (!isa<ConstantData>(value->getValue()))
          return true;
    }
  return false;
}

// A copy shares its metadata with the program. Some, such as `callees`, names the program's own
// globals, which bitcode of another module cannot.
static void drop_foreign_metadata(Module &scratch) {
  DenseMap<const MDNode *, bool> known;
  auto is_foreign = [&](unsigned, MDNode *node) {
    auto [entry, fresh] = known.try_emplace(node);
    if (fresh)
      entry->second = holds_address(*node);
    return entry->second;
  };
  for (Function &function : scratch) {
    SmallVector<std::pair<unsigned, MDNode *>> attached;
    function.getAllMetadata(attached);
    for (auto [kind, node] : attached)
      if (is_foreign(kind, node))
        function.eraseMetadata(kind);
    for (Instruction &instruction : instructions(function))
      instruction.eraseMetadataIf(is_foreign);
  }
}

fs_llvm_compilation &Compilers::start(Module &scratch, Census::Originals originals,
                                      StringMap<fs_llvm_compilation::Symbol> symbols) {
  drop_foreign_metadata(scratch);
  // It has no debug information. At this version the reader does not verify it for that.
  scratch.setModuleFlag(Module::Warning, "Debug Info Version", uint32_t(0));
  SmallString<0> bitcode;
  raw_svector_ostream stream(bitcode);
  // The code generator breaks ties by the order of a value's uses.
  WriteBitcodeToFile(scratch, stream, /*ShouldPreserveUseListOrder=*/true);

  Lock lock(mutex);
  fs_llvm_compilation &compilation = compilations.emplace_back();
  compilation.symbols = std::move(symbols);
  compilation.bitcode = std::move(bitcode);
  compilation.originals = std::move(originals);
  if (helpers.size() < std::min<size_t>(most_helpers, compilations.size()))
    helpers.emplace_back([this] {
      Machine machine;
      for (Lock own(mutex); !closing;)
        run_next_or_wait(machine, own);
    });
  changed.notify_all();
  return compilation;
}

static void compile(fs_llvm_compilation &compilation, std::unique_ptr<TargetMachine> &machine) {
  auto context = std::make_unique<LLVMContext>();
  std::optional<Silence> silence(*context);
  std::unique_ptr<Module> module;
  Error error = parseBitcodeFile({compilation.bitcode, "trial"}, *context).moveInto(module);
  silence.reset();
  if (errorToBool(std::move(error)))
    return;
  Census census(*find_if(*module, [](const Function &each) { return !each.isDeclaration(); }),
                compilation.originals);
  compilation.compiled.emplace(*machine, *module, &census);
  compilation.counts = std::move(census.counts);
  if (compilation.compiled->abandoned) { // the stack of a stopped thread still points into these
    BuryPointer(std::move(module));
    BuryPointer(std::move(context));
    BuryPointer(std::move(machine));
  }
}

void Compilers::run(fs_llvm_compilation &compilation, Machine &machine, Lock &lock) {
  compilation.state = fs_llvm_compilation::Running;
  if (!machine)
    machine = make_machine();
  lock.unlock();
  compile(compilation, machine);
  lock.lock();
  compilation.state = fs_llvm_compilation::Done;
  changed.notify_all();
}

void Compilers::run_next_or_wait(Machine &machine, Lock &lock) {
  auto next = find_if(compilations, [](const fs_llvm_compilation &each) {
    return each.state == fs_llvm_compilation::Waiting;
  });
  if (next == compilations.end())
    changed.wait(lock);
  else
    run(*next, machine, lock);
}

void Compilers::wait_for(fs_llvm_compilation &compilation) {
  Lock lock(mutex);
  if (compilation.state == fs_llvm_compilation::Waiting)
    run(compilation, callers_machine, lock);
  while (compilation.state != fs_llvm_compilation::Done)
    run_next_or_wait(callers_machine, lock);
}

void Compilers::forget(const fs_llvm_compilation &done) {
  Lock lock(mutex);
  compilations.remove_if([&](const fs_llvm_compilation &each) { return &each == &done; });
}
