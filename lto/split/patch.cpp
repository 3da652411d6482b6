// A patch leaves every symbol of the module with the name, linkage and place that it had. A local
// symbol that other modules need gains a hidden alias, so debuggers and assembly still find it.
#include "lto/split/patch.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Linker/IRMover.h>

using namespace llvm;
using namespace funcspec;

namespace {

constexpr size_t parts_per_edit = 4;

// What linking the patch's bitcode would change about one of the module's symbols.
struct Identity {
  WeakTrackingVH symbol;
  std::string name;
  GlobalValue::LinkageTypes linkage;
  GlobalValue::VisibilityTypes visibility;
  bool final;
  Comdat *comdat;

  explicit Identity(GlobalValue &global)
      : symbol(&global), name(global.getName()), linkage(global.getLinkage()),
        visibility(global.getVisibility()), final(global.isDSOLocal()), comdat(global.getComdat()) {
  }

  void restore() const {
    auto &global = *cast<GlobalValue>(symbol);
    global.setName(name);
    global.setLinkage(linkage);
    global.setVisibility(visibility);
    global.setDSOLocal(final);
    if (auto *function = dyn_cast<Function>(&global))
      function->setComdat(comdat);
  }
};

class Patcher {
  Module &module;
  std::vector<std::pair<Edit, WeakTrackingVH>> edits;
  std::vector<Identity> identities;

  template <typename Action> void for_each(Edit::Kind kind, Action action) {
    for (auto &[edit, symbol] : edits)
      if (edit.kind == kind)
        action(edit, *cast<GlobalValue>(symbol));
  }

  void retarget() {
    const GlobalValue *caller = nullptr;
    std::vector<CallBase *> calls;
    for_each(Edit::Retarget, [&](const Edit &edit, GlobalValue &function) {
      if (std::exchange(caller, &function) != &function)
        calls = calls_in(cast<Function>(function));
      CallBase &call = *calls.at(edit.call);
      GlobalValue *clone = module.getNamedValue(edit.other);
      if (!clone) {
        clone = declare_like(*cast<GlobalValue>(call.getCalledOperand()), module, edit.other);
        clone->setLinkage(GlobalValue::ExternalLinkage);
        clone->setVisibility(GlobalValue::HiddenVisibility);
      }
      call.setCalledOperand(clone);
    });
  }

  Error link(StringRef bitcode) {
    auto source = FS_TRY(parseBitcodeFile({bitcode, "patch"}, module.getContext()));
    std::vector<WeakTrackingVH> order;
    for (Function &function : module)
      order.emplace_back(&function);
    for_each(Edit::Borrow, [&](const Edit &edit, GlobalValue &local) {
      identities.emplace_back(local);
      local.setLinkage(GlobalValue::ExternalLinkage);
      local.setName(edit.other);
    });
    for_each(Edit::Replace, [&](const Edit &, GlobalValue &host) {
      identities.emplace_back(host);
      cast<Function>(host).deleteBody();
      cast<Function>(host).setComdat(nullptr);
    });

    std::vector<GlobalValue *> wanted;
    for (GlobalValue &global : source->global_values())
      if (!global.isDeclaration() && !global.hasLocalLinkage() &&
          !(global.hasAvailableExternallyLinkage() && module.getNamedValue(global.getName())))
        wanted.push_back(&global);
    FS_TRY(IRMover(module).move(
        std::move(source), wanted, [](GlobalValue &, const IRMover::ValueAdder &) {}, false));

    for (const Identity &identity : reverse(identities))
      identity.restore();
    auto &functions = module.getFunctionList();
    for (Value *each : reverse(order))
      if (auto *function = dyn_cast_or_null<Function>(each);
          function && function != &*module.begin())
        functions.splice(module.begin(), functions, function->getIterator());
    return Error::success();
  }

  Error remove() {
    for_each(Edit::Remove, [](const Edit &, GlobalValue &dead) {
      cast<Function>(dead).deleteBody();
      cast<Function>(dead).setComdat(nullptr);
    });
    // An unused declaration that is hidden would still ask the linker for its symbol.
    for (Function &function : make_early_inc_range(module)) {
      function.removeDeadConstantUsers();
      if (function.isDeclaration() && function.use_empty())
        function.eraseFromParent();
    }
    for (auto &[edit, symbol] : edits)
      if (edit.kind == Edit::Remove && symbol)
        return fault("the plan removes " + edit.symbol + ", which is still in use");
    return Error::success();
  }

public:
  explicit Patcher(Module &module) : module(module) {}

  Error add(Edit edit) {
    GlobalValue *symbol = module.getNamedValue(edit.symbol);
    if (!symbol && edit.kind != Edit::Confine)
      return fault("the patch names " + edit.symbol + ", which the module does not have");
    edits.emplace_back(std::move(edit), symbol);
    return Error::success();
  }

  Expected<bool> apply(StringRef bitcode) {
    for_each(Edit::Direct, [](const Edit &, GlobalValue &global) { global.setDSOLocal(true); });
    if (all_of(edits, [](const auto &pair) { return pair.first.kind == Edit::Direct; }) &&
        bitcode.empty())
      return false;
    retarget();
    if (!bitcode.empty())
      FS_TRY(link(bitcode));
    for_each(Edit::Export,
             [](const Edit &edit, GlobalValue &local) { add_hidden_alias(local, edit.other); });
    for (const auto &pair : edits)
      if (GlobalValue *clone = module.getNamedValue(pair.first.symbol);
          clone && pair.first.kind == Edit::Confine)
        clone->setLinkage(GlobalValue::InternalLinkage);
    FS_TRY(remove());
    return true;
  }
};

Expected<bool> embed_runtime(Module &module, const Edit &edit, const fs_sink &sink) {
  std::vector<fs_profile_part> parts;
  for (StringRef bytes : parts_of(edit.other)) {
    std::optional<fs_profile_part> part = read_part(bytes);
    if (!part)
      return fault("the patch is damaged");
    parts.push_back(*part);
  }
  return fs_embed_for_parts(wrap(&module), &sink, edit.symbol.c_str(), parts.data(), parts.size());
}

constexpr size_t part_head_bytes = offsetof(fs_profile_part, outline);

} // namespace

std::string funcspec::write_part(const fs_profile_part &part) {
  return std::string(reinterpret_cast<const char *>(&part), part_head_bytes)
      .append(reinterpret_cast<const char *>(part.outline), part.outline_bytes);
}

std::optional<fs_profile_part> funcspec::read_part(StringRef bytes) {
  if (bytes.size() < part_head_bytes)
    return std::nullopt;
  fs_profile_part part = {};
  memcpy(&part, bytes.data(), part_head_bytes);
  part.outline = const_cast<unsigned char *>(bytes.bytes_begin()) + part_head_bytes;
  part.outline_bytes = bytes.size() - part_head_bytes;
  return part;
}

std::string Patch::write() const {
  std::string whole;
  add_part(whole, bitcode);
  for (const Edit &edit : edits)
    whole += join_parts({std::string(1, edit.kind), edit.symbol, edit.other,
                         edit.kind == Edit::Retarget ? std::to_string(edit.call) : ""});
  return whole;
}

Expected<bool> funcspec::apply_patch(Module &module, StringRef patch, const fs_sink &sink) {
  std::vector<StringRef> parts = parts_of(patch);
  if (parts.size() % parts_per_edit != 1)
    return fault("the patch is damaged");
  Patcher patcher(module);
  std::optional<Edit> runtime;
  for (size_t i = 1; i < parts.size(); i += parts_per_edit) {
    Edit edit = {Edit::Kind(parts[i].str()[0]), parts[i + 1].str(), parts[i + 2].str()};
    parts[i + 3].getAsInteger(10, edit.call);
    if (edit.kind == Edit::Runtime)
      runtime = std::move(edit);
    else
      FS_TRY(patcher.add(std::move(edit)));
  }
  Expected<bool> changed = patcher.apply(parts[0]);
  return changed && runtime ? embed_runtime(module, *runtime, sink) : std::move(changed);
}

std::vector<CallBase *> funcspec::calls_in(Function &function) {
  std::vector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
      calls.push_back(cast<CallBase>(&instruction));
  return calls;
}

void funcspec::add_hidden_alias(GlobalValue &local, const Twine &name) {
  GlobalAlias *alias = GlobalAlias::create(GlobalValue::ExternalLinkage, name, &local);
  alias->setVisibility(GlobalValue::HiddenVisibility);
  alias->setThreadLocalMode(local.getThreadLocalMode());
}

GlobalValue *funcspec::declare_like(const GlobalValue &real, Module &module, const Twine &name) {
  auto linkage = real.hasExternalWeakLinkage() ? real.getLinkage() : GlobalValue::ExternalLinkage;
  GlobalValue *copy;
  if (auto *type = dyn_cast<FunctionType>(real.getValueType())) {
    Function *function = Function::Create(type, linkage, real.getAddressSpace(), name, &module);
    if (const auto *model = dyn_cast<Function>(&real)) {
      function->setAttributes(model->getAttributes());
      function->setCallingConv(model->getCallingConv());
    }
    copy = function;
  } else {
    auto *variable = new GlobalVariable(module, real.getValueType(), false, linkage, nullptr, name,
                                        nullptr, real.getThreadLocalMode(), real.getAddressSpace());
    if (const auto *model = dyn_cast<GlobalVariable>(&real)) {
      variable->copyAttributesFrom(model);
      variable->setConstant(model->isConstant());
      variable->setMetadata(LLVMContext::MD_absolute_symbol,
                            model->getMetadata(LLVMContext::MD_absolute_symbol));
    }
    copy = variable;
  }
  copy->setVisibility(real.getVisibility());
  copy->setDSOLocal(real.isDSOLocal());
  copy->setUnnamedAddr(real.getUnnamedAddr());
  return copy;
}

bool funcspec::is_plain_constant(const GlobalValue &global) {
  const auto *variable = dyn_cast<GlobalVariable>(&global);
  if (!variable || !variable->isConstant() || !variable->hasDefinitiveInitializer())
    return false;
  SmallVector<const Constant *> pending = {variable->getInitializer()};
  while (!pending.empty()) {
    const Constant *part = pending.pop_back_val();
    if (!isa<ConstantData, ConstantAggregate>(part))
      return false;
    for (const Value *operand : part->operand_values())
      pending.push_back(cast<Constant>(operand));
  }
  return true;
}
