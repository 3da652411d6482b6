/* llvm-c has four forms of each operation on attributes: for a function or a call, and for a name
 * that LLVM knows or any other string. These functions take all four. */
#include "lto/ir/values.h"

static unsigned kind_of(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name)); /* 0 for any other string */
}

LLVMAttributeRef fs_attribute(LLVMValueRef owner, unsigned index, const char *name) {
  unsigned kind = kind_of(name), length = (unsigned)strlen(name);
  if (LLVMIsAFunction(owner))
    return kind ? LLVMGetEnumAttributeAtIndex(owner, index, kind)
                : LLVMGetStringAttributeAtIndex(owner, index, name, length);
  LLVMAttributeRef own = kind ? LLVMGetCallSiteEnumAttribute(owner, index, kind)
                              : LLVMGetCallSiteStringAttribute(owner, index, name, length);
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(owner));
  return own || !callee ? own : fs_attribute(callee, index, name);
}

bool fs_has(LLVMValueRef owner, const char *name) {
  return fs_attribute(owner, FS_WHOLE, name);
}

bool fs_has_one_of(LLVMValueRef owner, const char *const *names) {
  return *names && (fs_has(owner, *names) || fs_has_one_of(owner, names + 1));
}

const char *fs_setting_of(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute = fs_attribute(function, FS_WHOLE, name);
  const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &(unsigned){0}) : NULL;
  return value ? value : "";
}

fs_attributes fs_attributes_of(LLVMValueRef owner, struct fs_arena *arena) {
  fs_attributes all = {0};
  bool call = !LLVMIsAFunction(owner);
  unsigned last = (call ? LLVMGetNumArgOperands : LLVMCountParams)(owner);
  for (unsigned index = FS_WHOLE; index != last + 1; index++) {
    unsigned count =
        (call ? LLVMGetCallSiteAttributeCount : LLVMGetAttributeCountAtIndex)(owner, index);
    LLVMAttributeRef found[count + 1];
    (call ? LLVMGetCallSiteAttributes : LLVMGetAttributesAtIndex)(owner, index, found);
    for (unsigned i = 0; i < count; i++)
      fs_push(arena, all, {index, found[i]});
  }
  return all;
}

void fs_add_attribute(LLVMValueRef owner, unsigned index, const char *name) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(owner));
  LLVMAttributeRef attribute =
      kind_of(name) ? LLVMCreateEnumAttribute(context, kind_of(name), 0)
                    : LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), "", 0);
  (LLVMIsAFunction(owner) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(owner, index,
                                                                                attribute);
}

void fs_copy_attribute(LLVMValueRef function, LLVMValueRef model, const char *name) {
  if (fs_has(model, name))
    LLVMAddAttributeAtIndex(function, FS_WHOLE, fs_attribute(model, FS_WHOLE, name));
}

void fs_drop_attribute(LLVMValueRef owner, unsigned index, const char *name) {
  bool call = !LLVMIsAFunction(owner);
  if (kind_of(name))
    (call ? LLVMRemoveCallSiteEnumAttribute : LLVMRemoveEnumAttributeAtIndex)(owner, index,
                                                                              kind_of(name));
  else
    (call ? LLVMRemoveCallSiteStringAttribute
          : LLVMRemoveStringAttributeAtIndex)(owner, index, name, (unsigned)strlen(name));
}

void fs_filter_attributes(LLVMValueRef function, bool (*keeps)(struct fs_placed_attribute)) {
  fs_scratch(scratch);
  fs_attributes all = fs_attributes_of(function, &scratch);
  fs_each (each, all) {
    if (keeps(*each))
      continue;
    if (LLVMIsStringAttribute(each->attribute))
      fs_drop_attribute(function, each->index,
                        LLVMGetStringAttributeKind(each->attribute, &(unsigned){0}));
    else
      LLVMRemoveEnumAttributeAtIndex(function, each->index,
                                     LLVMGetEnumAttributeKind(each->attribute));
  }
}

bool fs_is_sanitized(LLVMValueRef function) {
  return fs_has_any(function, "sanitize_address", "sanitize_hwaddress", "sanitize_memory",
                    "sanitize_thread", "sanitize_type", "sanitize_numerical_stability");
}
