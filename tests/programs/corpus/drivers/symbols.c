/* libiberty: a linker's symbols, hashed by name and by address, and ordered in a splay tree.
   usage: symbols N */
#include "common.h"
#include "hashtab.h"
#include "splay-tree.h"

struct symbol {
  char name[12];
  unsigned address;
};

static hashval_t hash_name(const void *symbol) {
  return htab_hash_string(((const struct symbol *)symbol)->name);
}

static int same_name(const void *a, const void *b) {
  return !strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

static hashval_t hash_address(const void *symbol) {
  return ((const struct symbol *)symbol)->address * 2654435761u;
}

static int same_address(const void *a, const void *b) {
  return ((const struct symbol *)a)->address == ((const struct symbol *)b)->address;
}

int main(int argc, char **argv) {
  unsigned count = argc == 2 ? (unsigned)atoi(argv[1]) : 1, state = 1;
  struct symbol *symbols = calloc(count, sizeof *symbols);
  htab_t by_name = htab_create(64, hash_name, same_name, NULL);
  htab_t by_address = htab_create(64, hash_address, same_address, NULL);
  splay_tree ordered = splay_tree_new(splay_tree_compare_ints, NULL, NULL);
  unsigned long found = 0;

  for (struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
    state = state * 1664525 + 1013904223;
    symbol->address = state >> 8;
    for (int i = 0; i < 6; i++)
      symbol->name[i] = (char)('a' + (state >> (4 * i + 8) & 15));
    *htab_find_slot(by_name, symbol, INSERT) = symbol;
    *htab_find_slot(by_address, symbol, INSERT) = symbol;
    splay_tree_insert(ordered, symbol->address, (splay_tree_value)symbol);
  }
  for (unsigned i = 0; i < 10 * count; i++) {
    state = state * 1664525 + 1013904223;
    struct symbol wanted = symbols[(state >> 8) % count];
    wanted.address += i & 1;
    found += (htab_find(by_name, &wanted) != NULL) + (htab_find(by_address, &wanted) != NULL);
    if (i % 4 == 0)
      found += splay_tree_successor(ordered, wanted.address) != NULL;
  }
  printf("%lu\n", found);
}
