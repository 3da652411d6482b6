#include "lto/legal/legal.h"

#include "lto/bridge/values.h"

#include <string.h>

enum trust {
  UNKNOWN,
  BINDING, /* it says how to call the function, or forbids something */
  PROMISE, /* it says what the function does not do */
  OWN,     /* it is as true of a copy, and a caller's optimizer has no need of it */
};

static const char *const listed[] = {
    [BINDING] = "alignstack builtin byref byval cold convergent elementtype hot immarg inalloca "
                "inreg nest nobuiltin nocf_check noduplicate noext noinline nomerge nonlazybind "
                "preallocated returns_twice signext sret strictfp swiftasync swifterror swiftself "
                "zeroext",
    [PROMISE] =
        "align captures dereferenceable dereferenceable_or_null memory mustprogress noalias "
        "nocallback nocapture nofree nonnull norecurse noreturn nosync noundef nounwind "
        "range readnone readonly returned willreturn writeonly",
    [OWN] = "allocalign allockind allocptr allocsize alwaysinline dead_on_return dead_on_unwind "
            "disable_sanitizer_instrumentation fn_ret_thunk_extern initializes inlinehint minsize "
            "nocreateundeforpoison nofpclass noimplicitfloat noprofile noredzone nosanitize_bounds "
            "nosanitize_coverage null_pointer_is_valid optdebug optforfuzzing optnone optsize "
            "safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory "
            "sanitize_memtag sanitize_numerical_stability sanitize_realtime "
            "sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile "
            "speculatable speculative_load_hardening ssp sspreq sspstrong uwtable vscale_range "
            "writable",
};

static const char listed_metadata[] =
    "align alias.scope annotation dbg dereferenceable dereferenceable_or_null DIAssignID fpmath "
    "invariant.load irr_loop llvm.access.group llvm.loop mmra noalias nonnull "
    "nontemporal nosanitize noundef pcsections prof range srcloc tbaa tbaa.struct unpredictable";

#define each_word(word, length, list)                                                              \
  for (const char *(word) = (list); ((length) = strcspn(word, " "));                               \
       (word) += (length) + ((word)[length] == ' '))

static enum trust trust_of(LLVMAttributeRef attribute) {
  static _Thread_local uint8_t trusts[UINT8_MAX + 1]; /* by kind; 0 is that of an unknown name */
  size_t length;
  for (int trust = trusts[0] ? OWN + 1 : BINDING; trust <= OWN; trust++)
    each_word(word, length, listed[trust])
        trusts[(uint8_t)LLVMGetEnumAttributeKindForName(word, length)] = (uint8_t)trust;
  trusts[0] = OWN;
  if (LLVMIsStringAttribute(attribute))
    return OWN;
  unsigned kind = LLVMGetEnumAttributeKind(attribute);
  return kind <= UINT8_MAX ? trusts[kind] : UNKNOWN;
}

static bool is_binding(struct fs_placed_attribute placed) {
  return trust_of(placed.attribute) == BINDING;
}

static bool is_binding_or_promise(struct fs_placed_attribute placed) {
  return is_binding(placed) || trust_of(placed.attribute) == PROMISE;
}

void fs_vet_stand_in(const struct fs_program *program, LLVMValueRef stand_in, LLVMValueRef real) {
  if (LLVMGetIntrinsicID(real))
    return;
  fs_filter_attributes(stand_in,
                       fs_is_unvouched(program, real) ? is_binding : is_binding_or_promise);
  if (fs_llvm_writes(real) & FS_LLVM_WRITES_INACCESSIBLE) /* errno, or a volatile flag */
    fs_drop_attribute(stand_in, FS_WHOLE, "memory");
}

void fs_vet_copy(LLVMValueRef copy, bool whole) {
  fs_drop_attribute(copy, FS_WHOLE,
                    "memory"); /* what was an argument's memory may now be a global's */
  if (!whole)
    fs_each_word (name, "allocsize", "allockind", "noreturn", "speculatable", "alwaysinline",
                  "alloc-family", "alloc-variant-zeroed")
      fs_drop_attribute(copy, FS_WHOLE, name);
}

void fs_vet_metadata(const struct fs_program *program, LLVMValueRef clone) {
  fs_scratch(scratch);
  fs_ids kinds = {0};
  size_t length;
  each_word(word, length, listed_metadata)
      fs_push(&scratch, kinds, LLVMGetMDKindIDInContext(program->context, word, (unsigned)length));
  fs_each_in_function (instruction, clone) {
    if (!LLVMHasMetadata(instruction))
      continue;
    size_t count;
    LLVMValueMetadataEntry *all =
        LLVMInstructionGetAllMetadataOtherThanDebugLoc(instruction, &count);
    for (unsigned i = 0; i < count; i++) {
      unsigned kind = LLVMValueMetadataEntriesGetKind(all, i);
      if (!fs_contains(kinds, kind) ||
          (kind == program->tag_kind && !fs_tag_within(clone, LLVMGetMetadata(instruction, kind))))
        LLVMSetMetadata(instruction, kind, NULL);
    }
    LLVMDisposeValueMetadataEntries(all);
  }
}

void fs_keep_selects(const struct fs_program *program, LLVMValueRef clone) {
  unsigned mark = fs_metadata_kind(clone, "unpredictable");
  fs_each_in_function (instruction, clone)
    if (LLVMIsASelectInst(instruction) && !fs_has_weights(instruction))
      LLVMSetMetadata(instruction, mark, LLVMMDNodeInContext(program->context, NULL, 0));
  fs_spread_conditions(clone);
}

static bool may_abandon_frame(LLVMValueRef instruction) {
  return fs_callee_of(instruction) && !LLVMIsAIntrinsicInst(instruction) &&
         !fs_has(instruction, "willreturn");
}

void fs_vet_restrict(const struct fs_program *program, LLVMValueRef clone) {
  unsigned scopes = fs_metadata_kind(clone, "noalias");
  bool may_leave = false;
  fs_each_in_function (instruction, clone)
    if (program->abandons_frames && may_abandon_frame(instruction)) {
      may_leave = true;
      LLVMSetMetadata(instruction, scopes, NULL);
    }
  for (unsigned i = 0; may_leave && i < LLVMCountParams(clone); i++)
    if (!fs_attribute(clone, i + 1, "readonly"))
      fs_drop_attribute(clone, i + 1, "noalias");
}

static bool has_unknown(LLVMValueRef function_or_call) {
  fs_scratch(scratch);
  fs_attributes all = fs_attributes_of(function_or_call, &scratch);
  fs_each (each, all)
    if (trust_of(each->attribute) == UNKNOWN)
      return true;
  return false;
}

bool fs_has_unknown_attribute(const struct fs_body *body) {
  fs_each_node (node, body)
    if (fs_is_call(node) && has_unknown(node->value))
      return true;
  return has_unknown(body->function);
}
