// Trials on several threads. An LLVM context serves one thread, so each scratch module is written
// out as bitcode, and compiled in a context of its own. That is so for any number of threads, and
// the engine reads the results in an order of its own, so the number cannot show in the output.
#ifndef FUNCSPEC_BRIDGE_TRIAL_COMPILERS_HPP
#define FUNCSPEC_BRIDGE_TRIAL_COMPILERS_HPP

#include "lto/bridge/generate.hpp"
#include "lto/bridge/machine_code.hpp"

#include <llvm/Support/thread.h>

#include <condition_variable>
#include <list>
#include <mutex>

struct fs_llvm_compilation {
  // What a symbol of the scratch module stands for. Only the engine's thread may touch these.
  struct Symbol {
    llvm::WeakVH real;
    bool foreign_function; // another file may define it
  };
  llvm::StringMap<Symbol> symbols;

  llvm::SmallString<0> bitcode; // it defines one function
  funcspec::Census::Originals originals;

  enum { Waiting, Running, Done } state = Waiting;
  std::optional<funcspec::Compiled> compiled;
  llvm::SmallVector<funcspec::Census::Count, 0> counts;
};

namespace funcspec {

class Compilers {
public:
  // `threads` includes the caller's, and is 0 for one a core.
  Compilers(llvm::TargetMachine &model, const llvm::Module &program, unsigned threads);
  ~Compilers();

  fs_llvm_compilation &start(llvm::Module &scratch, Census::Originals originals,
                             llvm::StringMap<fs_llvm_compilation::Symbol> symbols);
  // Works on it, or on others, until it is done.
  void wait_for(fs_llvm_compilation &compilation);
  void forget(const fs_llvm_compilation &done);

private:
  using Lock = std::unique_lock<std::mutex>;
  using Machine = std::unique_ptr<llvm::TargetMachine>;
  void run(fs_llvm_compilation &compilation, Machine &machine, Lock &lock);
  void run_next_or_wait(Machine &machine, Lock &lock);

  std::function<Machine()> make_machine;
  Machine callers_machine;
  unsigned most_helpers;
  std::vector<llvm::thread> helpers;
  std::mutex mutex;
  std::condition_variable changed;
  std::list<fs_llvm_compilation> compilations;
  bool closing = false;
};

} // namespace funcspec

#endif
