#include "lto/legal/legal.h"

#include "lto/bridge/values.h"
#include "lto/ir/values.h"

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

static void drop(LLVMValueRef function, unsigned index, LLVMAttributeRef attribute) {
  unsigned length;
  const char *name =
      LLVMIsStringAttribute(attribute) ? LLVMGetStringAttributeKind(attribute, &length) : NULL;
  if (name)
    LLVMRemoveStringAttributeAtIndex(function, index, name, length);
  else
    LLVMRemoveEnumAttributeAtIndex(function, index, LLVMGetEnumAttributeKind(attribute));
}

static void drop_named(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute = fs_attribute(function, FS_WHOLE, name);
  if (attribute)
    drop(function, FS_WHOLE, attribute);
}

void fs_vet_stand_in(const struct fs_program *program, LLVMValueRef stand_in, LLVMValueRef real) {
  if (LLVMGetIntrinsicID(real))
    return;
  bool vouched = !fs_is_unvouched(program, real);
  for (int index = LLVMAttributeFunctionIndex; index <= (int)LLVMCountParams(stand_in); index++) {
    unsigned count = LLVMGetAttributeCountAtIndex(stand_in, (unsigned)index);
    LLVMAttributeRef attributes[count + 1];
    LLVMGetAttributesAtIndex(stand_in, (unsigned)index, attributes);
    for (unsigned i = 0; i < count; i++)
      if (trust_of(attributes[i]) != BINDING && !(trust_of(attributes[i]) == PROMISE && vouched))
        drop(stand_in, (unsigned)index, attributes[i]);
  }
  if (fs_llvm_writes(real) & FS_LLVM_WRITES_INACCESSIBLE) /* errno, or a volatile flag */
    drop_named(stand_in, "memory");
}

void fs_vet_copy(LLVMValueRef copy, bool whole) {
  static const char *const of_whole[] = {"allocsize",           "allockind",    "noreturn",
                                         "speculatable",        "alwaysinline", "alloc-family",
                                         "alloc-variant-zeroed"};
  drop_named(copy, "memory"); /* what was an argument's memory may now be a global's */
  for (size_t i = 0; !whole && i < sizeof of_whole / sizeof *of_whole; i++)
    drop_named(copy, of_whole[i]);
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

/* x86 branches on one condition that picks between two vectors, but blends on one for each lane. */
static void spread_condition(LLVMValueRef select) {
  LLVMValueRef condition = LLVMGetOperand(select, 0);
  LLVMTypeRef type = LLVMTypeOf(select), bit = LLVMTypeOf(condition);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind || LLVMGetTypeKind(bit) == LLVMVectorTypeKind)
    return;
  LLVMContextRef context = LLVMGetTypeContext(type);
  LLVMTypeRef word = LLVMInt32TypeInContext(context);
  unsigned lanes = LLVMGetVectorSize(type);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderBefore(builder, select);
  LLVMValueRef none = LLVMGetPoison(LLVMVectorType(bit, lanes)),
               first = LLVMBuildInsertElement(builder, none, condition, LLVMConstNull(word), "");
  LLVMSetOperand(
      select, 0,
      LLVMBuildShuffleVector(builder, first, none, LLVMConstNull(LLVMVectorType(word, lanes)), ""));
  LLVMDisposeBuilder(builder);
}

void fs_keep_selects(const struct fs_program *program, LLVMValueRef clone) {
  unsigned weights = LLVMGetMDKindIDInContext(program->context, "prof", strlen("prof"));
  unsigned mark =
      LLVMGetMDKindIDInContext(program->context, "unpredictable", strlen("unpredictable"));
  fs_each_in_function (instruction, clone)
    if (LLVMIsASelectInst(instruction) && !LLVMGetMetadata(instruction, weights)) {
      LLVMSetMetadata(instruction, mark, LLVMMDNodeInContext(program->context, NULL, 0));
      spread_condition(instruction);
    }
}

static bool may_abandon_frame(LLVMValueRef instruction) {
  return fs_callee_of(instruction) && !LLVMIsAIntrinsicInst(instruction) &&
         !fs_has(instruction, "willreturn");
}

void fs_vet_restrict(const struct fs_program *program, LLVMValueRef clone) {
  unsigned scopes = LLVMGetMDKindIDInContext(program->context, "noalias", strlen("noalias"));
  bool may_leave = false;
  fs_each_in_function (instruction, clone)
    if (program->abandons_frames && may_abandon_frame(instruction)) {
      may_leave = true;
      LLVMSetMetadata(instruction, scopes, NULL);
    }
  for (unsigned i = 0; may_leave && i < LLVMCountParams(clone); i++) {
    LLVMAttributeRef noalias = fs_attribute(clone, i + 1, "noalias");
    if (noalias && !fs_attribute(clone, i + 1, "readonly"))
      drop(clone, i + 1, noalias);
  }
}

static bool has_unknown(LLVMValueRef function_or_call) {
  bool call = LLVMIsAInstruction(function_or_call);
  unsigned last =
      call ? LLVMGetNumArgOperands(function_or_call) : LLVMCountParams(function_or_call);
  for (int index = LLVMAttributeFunctionIndex; index <= (int)last; index++) {
    unsigned count = (call ? LLVMGetCallSiteAttributeCount
                           : LLVMGetAttributeCountAtIndex)(function_or_call, (unsigned)index);
    LLVMAttributeRef attributes[count + 1];
    (call ? LLVMGetCallSiteAttributes : LLVMGetAttributesAtIndex)(function_or_call, (unsigned)index,
                                                                  attributes);
    for (unsigned i = 0; i < count; i++)
      if (trust_of(attributes[i]) == UNKNOWN)
        return true;
  }
  return false;
}

bool fs_has_unknown_attribute(const struct fs_body *body) {
  fs_each_node (node, body)
    if (fs_is_call(node) && has_unknown(node->value))
      return true;
  return has_unknown(body->function);
}
