#include "lto/bridge/generate.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/thread.h>
#include <llvm/Target/TargetMachine.h>

#include <future>
#include <unistd.h>

using namespace llvm;
using namespace funcspec;

namespace {

struct Listener : DiagnosticHandler {
  Heard &heard;
  explicit Listener(Heard &heard) : heard(heard) {}
  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    if (const auto *frame = dyn_cast<DiagnosticInfoStackSize>(&diagnostic)) {
      heard.frame_bytes = int64_t(frame->getStackSize());
      return true;
    }
    heard.failed |= diagnostic.getSeverity() == DS_Error;
    heard.warned |= diagnostic.getSeverity() == DS_Warning;
    return true;
  }
};

fatal_error_handler_t hosts_handler;
void *hosts_context;
thread_local std::promise<bool> *ending; // of the work that this thread is for

// LLVM ends the process if this returns, and objects on this stack are still linked to the context.
// So the thread stays as it is for good.
void abandon_work(void * /*context*/, const char *reason, bool crash) {
  if (!ending) {
    if (hosts_handler)
      hosts_handler(hosts_context, reason, crash);
    errs() << "LLVM ERROR: " << reason << "\n";
    return;
  }
  ending->set_value(false);
  for (;;)
    pause();
}

// Returns false if the work ends in a fatal error, such as "Cannot select".
bool survives(function_ref<void()> work) {
  constexpr unsigned stack_bytes = 64 << 20;
  remove_fatal_error_handler();
  install_fatal_error_handler(abandon_work);
  std::promise<bool> end;
  std::future<bool> ended = end.get_future();
  llvm::thread worker(std::optional<unsigned>(stack_bytes), [work, end = std::move(end)]() mutable {
    ending = &end;
    work();
    end.set_value(true);
  });
  bool survived = ended.get();
  survived ? worker.join() : worker.detach();
  on_fatal_error(hosts_handler, hosts_context);
  return survived;
}

} // namespace

void funcspec::on_fatal_error(fatal_error_handler_t handler, void *context) {
  hosts_handler = handler;
  hosts_context = context;
  remove_fatal_error_handler();
  if (handler)
    install_fatal_error_handler(handler, context);
}

Silence::Silence(LLVMContext &context) : context(context), hosts(context.getDiagnosticHandler()) {
  context.setDiagnosticHandler(std::make_unique<Listener>(*this));
}

Silence::~Silence() {
  context.setDiagnosticHandler(std::move(hosts), /*RespectFilters=*/true);
}

Compiled::Compiled(TargetMachine &machine, Module &module, InstructionCounter *counter) {
  Silence silence(module.getContext());
  bool survived = survives([&] {
    raw_svector_ostream stream(bytes);
    CountingPasses passes(counter);
    passes.add(new TargetLibraryInfoWrapperPass(Triple(module.getTargetTriple())));
    if (!machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
      passes.run(module);
  });
  Heard::operator=(silence);
  if (!survived || failed)
    return;
  auto file = object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "trial"));
  if (Error error = std::move(file).moveInto(object))
    consumeError(std::move(error));
}
