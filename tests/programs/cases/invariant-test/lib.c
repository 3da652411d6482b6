/* Each new order is tried against the earlier ones. Its kind and side are tested again and again,
   though they change only from one new order to the next. */
#include "book.h"
static void try_pair(const struct order *old, struct order *new, int index,
                     const struct fees *fees) {
  int edge, size = old->size < new->size ? old->size : new->size;
  if (new->kind == STOP && old->kind == STOP)
    return;
  if (new->kind == MARKET && old->kind == MARKET)
    return;
  if (new->side > 0 && old->side > 0)
    return;
  if (new->side <= 0 && old->side <= 0)
    return;
  if (new->kind == LIMIT && new->side > 0) {
    edge = new->price - old->price - fees->maker;
  } else if (new->kind == LIMIT && new->side <= 0) {
    edge = old->price - new->price - fees->maker;
  } else if (new->kind == MARKET && new->side > 0) {
    edge = fees->band - old->price - fees->taker;
  } else if (new->kind == MARKET && new->side <= 0) {
    edge = old->price - fees->taker;
  } else if (new->side > 0) {
    if (old->price < new->price || old->owner == new->owner)
      return;
    edge = fees->band - (old->price - new->price) * 2;
  } else {
    if (old->price > new->price || old->owner == new->owner)
      return;
    edge = fees->band - (new->price - old->price) * 3;
  }
  if (new->kind != LIMIT && old->venue != new->venue)
    edge -= fees->away;
  if (new->kind == STOP)
    size -= size % fees->lot;
  if (new->side <= 0 && new->kind != LIMIT)
    edge -= fees->short_sale;
  if (new->kind == STOP && new->side > 0 && size > fees->lot * 8)
    size = fees->lot * 8;
  if (new->kind == MARKET && new->side > 0)
    edge += old->size >> 6;
  if (edge * size > new->best) {
    new->best = edge * size;
    new->partner = index;
  }
}
__attribute__((noinline)) void pair_orders(struct order *book, int n, int depth,
                                           const struct fees *fees) {
  for (int j = 0; j < n; j++) {
    struct order *new = &book[j];
    int first = j > depth ? j - depth : 0;
    new->best = 0;
    new->partner = -1;
    for (int i = first; i < j; i++)
      try_pair(&book[i], new, i, fees);
  }
}
