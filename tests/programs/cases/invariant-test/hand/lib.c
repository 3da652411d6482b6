/* One inner loop for each usual outcome of the tests on the new order. A stop order takes the
 * generic loop. */
#include "../book.h"
static inline __attribute__((always_inline)) void try_pair(const struct order *old,
                                                           struct order *new, int index,
                                                           const struct fees *fees, int kind,
                                                           int buys) {
  int edge, size = old->size < new->size ? old->size : new->size;
  if (kind == STOP && old->kind == STOP)
    return;
  if (kind == MARKET && old->kind == MARKET)
    return;
  if (buys && old->side > 0)
    return;
  if (!buys && old->side <= 0)
    return;
  if (kind == LIMIT && buys) {
    edge = new->price - old->price - fees->maker;
  } else if (kind == LIMIT && !buys) {
    edge = old->price - new->price - fees->maker;
  } else if (kind == MARKET && buys) {
    edge = fees->band - old->price - fees->taker;
  } else if (kind == MARKET && !buys) {
    edge = old->price - fees->taker;
  } else if (buys) {
    if (old->price < new->price || old->owner == new->owner)
      return;
    edge = fees->band - (old->price - new->price) * 2;
  } else {
    if (old->price > new->price || old->owner == new->owner)
      return;
    edge = fees->band - (new->price - old->price) * 3;
  }
  if (kind != LIMIT && old->venue != new->venue)
    edge -= fees->away;
  if (kind == STOP)
    size -= size % fees->lot;
  if (!buys && kind != LIMIT)
    edge -= fees->short_sale;
  if (kind == STOP && buys && size > fees->lot * 8)
    size = fees->lot * 8;
  if (kind == MARKET && buys)
    edge += old->size >> 6;
  if (edge * size > new->best) {
    new->best = edge * size;
    new->partner = index;
  }
}
#define SCAN(kind, buys)                                                                           \
  for (int i = first; i < j; i++)                                                                  \
  try_pair(&book[i], new, i, fees, kind, buys)
__attribute__((noinline)) void pair_orders(struct order *book, int n, int depth,
                                           const struct fees *fees) {
  for (int j = 0; j < n; j++) {
    struct order *new = &book[j];
    int first = j > depth ? j - depth : 0;
    new->best = 0;
    new->partner = -1;
    if (new->kind == LIMIT && new->side > 0)
      SCAN(LIMIT, 1);
    else if (new->kind == LIMIT)
      SCAN(LIMIT, 0);
    else if (new->kind == MARKET && new->side > 0)
      SCAN(MARKET, 1);
    else if (new->kind == MARKET)
      SCAN(MARKET, 0);
    else
      SCAN(new->kind, new->side > 0);
  }
}
