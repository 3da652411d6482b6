#include "lto/ir/values.h"

#include "lto/bridge/values.h"

#include <string.h>

struct text {
  const char *at;
  size_t length;
};

static struct text root_of(LLVMValueRef tag) {
  struct text root = {"", 0};
  if (tag)
    root.at = fs_llvm_tag_root(tag, &root.length);
  return root;
}

static bool skip(struct text *text, const char *prefix) {
  size_t length = strlen(prefix);
  if (text->length < length || memcmp(text->at, prefix, length) != 0)
    return false;
  *text = (struct text){text->at + length, text->length - length};
  return true;
}

LLVMValueRef fs_portable_tag(LLVMValueRef tag) {
  struct text root = root_of(tag);
  return skip(&root, "Simple C") ? tag : NULL;
}

static bool is_named(struct text text, const char *name, size_t length) {
  return text.length == length && !memcmp(text.at, name, length);
}

LLVMValueRef fs_tag_within(LLVMValueRef function, LLVMValueRef tag) {
  struct text root = root_of(tag);
  if (!skip(&root, "Flang function root "))
    return fs_portable_tag(tag);
  const char *name = fs_name(function);
  size_t length = strcspn(name, ".");
  /* The symbol of the external procedure _QPname is name_. */
  bool own = is_named(root, name, length) ||
             (length && skip(&root, "_QP") && is_named(root, name, length - 1));
  return own ? tag : NULL;
}
