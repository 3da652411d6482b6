/* Three libavl indexes, each with its own comparator, over one table.
 * usage: avlindex ROWS LOOKUPS */
#include "avl.h"
#include "common.h"

struct row {
  uint32_t id;
  double score;
  char name[8];
};

static int by_id(const void *a, const void *b) {
  const struct row *x = a, *y = b;
  return (x->id > y->id) - (x->id < y->id);
}

static int by_score(const void *a, const void *b) {
  const struct row *x = a, *y = b;
  return (x->score > y->score) - (x->score < y->score);
}

static int by_name(const void *a, const void *b) {
  const struct row *x = a, *y = b;
  return strcmp(x->name, y->name);
}

static uint64_t id_of(const avl_node_t *node) {
  return node ? ((const struct row *)node->item)->id : 0;
}

int main(int argc, char **argv) {
  if (argc != 3 || atol(argv[1]) < 1)
    die("usage: avlindex ROWS LOOKUPS");
  size_t n = atol(argv[1]), lookups = atol(argv[2]);
  struct row *rows = xmalloc(n * sizeof *rows);
  avl_tree_t *ids = avl_alloc_tree(by_id, NULL);
  avl_tree_t *scores = avl_alloc_tree(by_score, NULL);
  avl_tree_t *names = avl_alloc_tree(by_name, NULL);
  uint32_t seed = 1;
  uint64_t h = 0;

  for (size_t i = 0; i < n; i++) {
    rows[i].id = rnd(&seed);
    rows[i].score = rnd(&seed) / 7.0;
    for (int j = 0; j < 8; j++)
      rows[i].name[j] = j < 7 ? 'a' + rnd(&seed) % 26 : 0;
    avl_insert(ids, &rows[i]);
    avl_insert(scores, &rows[i]);
    avl_insert(names, &rows[i]);
  }
  for (size_t i = 0; i < n; i += 4) {
    avl_delete(ids, &rows[i]);
    avl_delete(scores, &rows[i]);
    avl_delete(names, &rows[i]);
  }
  for (size_t i = 0; i < lookups; i++) {
    const struct row *key = &rows[rnd(&seed) % n];
    h = mix(h, id_of(avl_search(ids, key)));
    h = mix(h, id_of(avl_search(scores, key)));
    h = mix(h, id_of(avl_search(names, key)));
  }
  report("avl", h);
  avl_free_tree(ids);
  avl_free_tree(scores);
  avl_free_tree(names);
  return 0;
}
