/* An identity is a name and a hash. The name drops the numbers that LLVM appends to tell private
 * symbols apart, since those depend on the rest of the program; the hash then does that job. A
 * function's hash covers its operations and how they are connected. It leaves out what edits
 * elsewhere can change: names, attributes, metadata, field offsets, and constants that are merely
 * passed along, such as line numbers. */
#include "lto/profile/identity.h"

#include "lto/bridge/edit.h"

#include <string.h>

enum { MOST_HASHED_ELEMENTS = 256 }; /* of one constant: enough to tell tables apart */

/* Stored hashes depend on this, so it is not the engine's own hash, which is free to change. */
static void stir(uint64_t *hash, uint64_t word) {
  *hash = (*hash ^ word) * 0x9e3779b97f4a7c15;
  *hash ^= *hash >> 29;
}

static uint64_t text_hash(const char *text, size_t length) {
  return fs_profile_checksum((const unsigned char *)text, length);
}

static const char *stable_name(struct fs_arena *arena, LLVMValueRef global) {
  size_t length, kept = 0;
  const char *name = LLVMGetValueName2(global, &length);
  char *stable = fs_new(arena, char, length + 1);
  for (size_t i = 0; i < length; i++) {
    size_t digits = name[i] == '.' ? strspn(name + i + 1, "0123456789") : 0;
    if (digits && (i + 1 + digits == length || name[i + 1 + digits] == '.'))
      i += digits;
    else
      stable[kept++] = name[i];
  }
  return stable;
}

uint64_t fs_address_hash(LLVMValueRef constant, uint32_t number, int64_t offset) {
  uint64_t hash = 0;
  if (constant) {
    fs_scratch(scratch);
    const char *name = stable_name(&scratch, constant);
    hash = text_hash(name, strlen(name));
  }
  stir(&hash, number);
  stir(&hash, (uint64_t)offset);
  return hash;
}

static void stir_type(uint64_t *hash, LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  stir(hash, kind);
  if (kind == LLVMIntegerTypeKind)
    stir(hash, LLVMGetIntTypeWidth(type));
  if (kind == LLVMVectorTypeKind)
    stir(hash, LLVMGetVectorSize(type));
}

static void stir_integer(uint64_t *hash, LLVMValueRef value) {
  if (LLVMIsAConstantInt(value) && fs_is_scalar(LLVMTypeOf(value)))
    stir(hash, LLVMConstIntGetZExtValue(value));
}

static void stir_instruction(uint64_t *hash, LLVMValueRef instruction,
                             const struct fs_map *numbers) {
  bool computes = LLVMIsABinaryOperator(instruction) || LLVMIsAICmpInst(instruction);
  stir(hash, LLVMGetInstructionOpcode(instruction));
  stir_type(hash, LLVMTypeOf(instruction));
  if (LLVMIsAICmpInst(instruction))
    stir(hash, LLVMGetICmpPredicate(instruction));
  /* Summed for a phi, whose operands come in no particular order. */
  uint64_t operands = 0;
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
    uint64_t one = LLVMIsAPHINode(instruction) ? 0 : (uint64_t)i << 32;
    stir(&one, fs_map_get(numbers, (uintptr_t)operand));
    if (computes)
      stir_integer(&one, operand);
    operands += one;
  }
  stir(hash, operands);
}

static uint64_t function_hash(LLVMValueRef function) {
  fs_scratch(scratch);
  struct fs_map numbers = {0};
  fs_values instructions = {0};
  for (LLVMValueRef at = LLVMGetFirstParam(function); at; at = LLVMGetNextParam(at))
    fs_map_put(&scratch, &numbers, (uintptr_t)at, numbers.count);
  fs_each_block (block, function) {
    fs_map_put(&scratch, &numbers, (uintptr_t)LLVMBasicBlockAsValue(block), numbers.count);
    fs_each_instruction (at, block) {
      fs_map_put(&scratch, &numbers, (uintptr_t)at, numbers.count);
      fs_push(&scratch, instructions, at);
    }
  }
  uint64_t hash = 0;
  fs_each (instruction, instructions)
    stir_instruction(&hash, *instruction, &numbers);
  return hash;
}

static void stir_constant(uint64_t *hash, LLVMValueRef constant, int *fuel) {
  stir_integer(hash, constant);
  if (LLVMIsAConstantDataSequential(constant)) {
    size_t length;
    const char *data = fs_llvm_raw_data(constant, &length);
    stir(hash, text_hash(data, length));
  } else if (LLVMIsAConstantStruct(constant) || LLVMIsAConstantArray(constant)) {
    for (int i = 0; i < LLVMGetNumOperands(constant) && --*fuel > 0; i++)
      stir_constant(hash, LLVMGetOperand(constant, (unsigned)i), fuel);
  }
}

static bool has_usable_address(LLVMValueRef global) {
  if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage ||
      LLVMGetPointerAddressSpace(LLVMTypeOf(global)))
    return false;
  if (LLVMIsAGlobalVariable(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
    return true; /* in a split link, the module that uses it does not know its size */
  return fs_is_address_taken(global);
}

static bool may_add_code(LLVMValueRef function) {
  return fs_is_defined_here(function) &&
         !fs_has_any(function, "naked", "noprofile", "skipprofile", "presplitcoroutine");
}

static struct fs_symbol *find(const struct fs_symbols *symbols, LLVMValueRef global) {
  fs_id id = global ? fs_map_get(&symbols->by_global, (uintptr_t)global) : FS_NONE;
  return id == FS_NONE ? NULL : &symbols->all.at[id];
}

const struct fs_symbol *fs_countable(const struct fs_symbols *symbols, LLVMValueRef function) {
  const struct fs_symbol *symbol = find(symbols, function);
  return symbol && symbol->countable ? symbol : NULL;
}

/* For code that runs before the run-time's own data is relocated, and all that it calls. */
static void exempt(struct fs_arena *arena, struct fs_symbols *symbols, LLVMValueRef root) {
  fs_values pending = {0};
  fs_push(arena, pending, root);
  while (pending.count) {
    struct fs_symbol *symbol = find(symbols, fs_pop(pending));
    if (!symbol || !symbol->countable)
      continue;
    symbol->countable = false;
    fs_each_in_function (at, symbol->global)
      if (fs_callee_of(at))
        fs_push(arena, pending, LLVMGetCalledValue(at));
  }
}

/* Symbols with one name and hash, such as the copies of a static function from a header, are told
 * apart by their order. */
static void add_symbol(struct fs_arena *arena, struct fs_symbols *symbols, struct fs_map *copies,
                       struct fs_symbol symbol) {
  symbol.identity.name = stable_name(arena, symbol.global);
  uint64_t key = text_hash(symbol.identity.name, strlen(symbol.identity.name));
  stir(&key, symbol.identity.hash);
  fs_id earlier = fs_map_get(copies, key);
  earlier = earlier == FS_NONE ? 0 : earlier;
  fs_map_put(arena, copies, key, earlier + 1);
  symbol.identity.hash += earlier;
  fs_map_put(arena, &symbols->by_global, (uintptr_t)symbol.global, symbols->all.count);
  fs_push(arena, symbols->all, symbol);
}

struct fs_symbols fs_identify(struct fs_arena *arena, LLVMModuleRef module) {
  struct fs_symbols symbols = {0};
  struct fs_map copies = {0};
  fs_each_function (at, module)
    add_symbol(arena, &symbols, &copies,
               (struct fs_symbol){
                   at, {NULL, function_hash(at)}, has_usable_address(at), may_add_code(at)});

  for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at)) {
    if (!LLVMIsGlobalConstant(at) || LLVMIsDeclaration(at) || LLVMIsThreadLocal(at) ||
        !has_usable_address(at) || LLVMGetSection(at))
      continue;
    uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(at));
    uint64_t hash = bytes;
    int fuel = MOST_HASHED_ELEMENTS;
    stir_constant(&hash, LLVMGetInitializer(at), &fuel);
    add_symbol(arena, &symbols, &copies, (struct fs_symbol){at, {NULL, hash}, bytes, false});
  }

  for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at))
    exempt(arena, &symbols, LLVMGetGlobalIFuncResolver(at));
  return symbols;
}
