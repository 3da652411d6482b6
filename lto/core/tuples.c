#include "lto/core/tuples.h"

#include "lto/core/tuning.h"

static int by_binding(const void *a, const void *b) {
  fs_binding x = ((const struct fs_tuple *)a)->binding, y = ((const struct fs_tuple *)b)->binding;
  for (uint32_t i = 0; i < x.count && i < y.count; i++)
    if (x.at[i].slot != y.at[i].slot || x.at[i].value != y.at[i].value)
      return fs_order(fs_pair(x.at[i].slot, x.at[i].value), fs_pair(y.at[i].slot, y.at[i].value));
  return fs_order(x.count, y.count);
}

static int by_likelihood(const void *a, const void *b) {
  const struct fs_tuple *x = a, *y = b;
  return x->likelihood != y->likelihood ? fs_order(y->likelihood, x->likelihood) : by_binding(a, b);
}

void fs_rank_tuples(fs_tuples *tuples) {
  fs_sort(*tuples, by_binding);
  uint32_t kept = 0;
  fs_each (tuple, *tuples) {
    if (kept && !by_binding(&tuples->at[kept - 1], tuple))
      tuples->at[kept - 1].likelihood += tuple->likelihood;
    else
      tuples->at[kept++] = *tuple;
  }
  tuples->count = kept;
  fs_sort(*tuples, by_likelihood);
  tuples->count = fs_min(kept, FS_MOST_TUPLES);
}

static fs_tuples only(struct fs_arena *arena, double likelihood) {
  fs_tuples tuples = {0};
  fs_push(arena, tuples, {.likelihood = likelihood});
  return tuples;
}

fs_tuples fs_multiply_tuples(struct fs_arena *arena, fs_tuples a, fs_tuples b) {
  fs_tuples product = {0};
  fs_each (x, a)
    fs_each (y, b) {
      fs_binding both = {0};
      fs_each (fact, x->binding)
        fs_push(arena, both, *fact);
      fs_each (fact, y->binding)
        fs_push(arena, both, *fact);
      fs_sort(both, fs_by_slot);
      fs_push(arena, product, {both, x->likelihood * y->likelihood});
    }
  fs_rank_tuples(&product);
  return product;
}

static bool has_origin(const struct fs_hint *hint, fs_id origin) {
  fs_each (seen, hint->values)
    if (seen->origin == origin)
      return true;
  return false;
}

bool fs_are_related(const struct fs_hint *a, const struct fs_hint *b) {
  if (a->object != b->object && a->object != FS_NONE && b->object != FS_NONE)
    return false;
  fs_each (seen, a->values)
    if (has_origin(b, seen->origin))
      return true;
  return false;
}

/* The slot's values from one origin. If that origin sets none, these are its values from the
 * origins that the family's first slot lacks, which may go with any. */
static fs_tuples choices(struct fs_arena *arena, const struct fs_hint *hint, fs_id origin,
                         const struct fs_hint *first) {
  bool set_there = has_origin(hint, origin);
  fs_tuples tuples = {0};
  fs_each (seen, hint->values)
    if (set_there ? seen->origin == origin : !has_origin(first, seen->origin)) {
      fs_binding binding = {0};
      fs_push(arena, binding, {hint->slot, seen->value});
      fs_push(arena, tuples, {binding, 1});
    }
  fs_each (tuple, tuples)
    tuple->likelihood /= tuples.count;
  return tuples.count ? tuples : only(arena, 1);
}

/* The tuples of a family of related slots: some for each origin of the first slot. */
static fs_tuples combine_family(struct fs_arena *arena, fs_hints family) {
  const struct fs_hint *first = &family.at[0];
  double confidence = 1;
  fs_each (hint, family)
    confidence = fs_min(confidence, hint->confidence);
  fs_tuples all = {0};
  fs_each (seen, first->values) {
    fs_tuples tuples = only(arena, confidence / first->values.count);
    fs_push(arena, tuples.at[0].binding, {first->slot, seen->value});
    for (uint32_t i = 1; i < family.count; i++)
      tuples =
          fs_multiply_tuples(arena, tuples, choices(arena, &family.at[i], seen->origin, first));
    fs_each (tuple, tuples)
      fs_push(arena, all, *tuple);
  }
  fs_rank_tuples(&all);
  return all;
}

fs_tuples fs_combine_hints(struct fs_arena *arena, fs_hints hints) {
  /* The slot that is set in most places leads its family, so that no origin is lost. */
  fs_ranking order = {0};
  for (fs_id i = 0; i < hints.count; i++)
    fs_push(arena, order, {hints.at[i].values.count, i});
  fs_sort(order, fs_by_rank);

  bool *taken = fs_new(arena, bool, hints.count);
  fs_tuples tuples = only(arena, 1);
  fs_each (leader, order) {
    fs_hints family = {0};
    fs_each (member, order)
      if (!taken[member->id] && (family.count || member == leader) &&
          fs_are_related(&hints.at[leader->id], &hints.at[member->id])) {
        taken[member->id] = true;
        fs_push(arena, family, hints.at[member->id]);
      }
    if (family.count)
      tuples = fs_multiply_tuples(arena, tuples, combine_family(arena, family));
  }
  return tuples;
}
