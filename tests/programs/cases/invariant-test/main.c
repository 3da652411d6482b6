/* Buyers and sellers come in waves. The side is a signed position with many values, and stop orders
 * are few. */
#include "../common.h"
#include "book.h"
static struct order book[2048];
int main(void) {
  uint32_t h = 1, r[2048];
  fill(r, 2048, 5);
  for (int i = 0; i < 2048; i++) {
    int wave = i / 64, position = 1 + (r[i] >> 9) % 900;
    book[i] = (struct order){i % 97 == 0     ? STOP
                             : wave % 3 == 2 ? MARKET
                                             : LIMIT,
                             wave % 2 ? position : -position,
                             900 + (r[i] >> 12) % 200,
                             1 + (r[i] >> 20) % 500,
                             r[i] >> 27,
                             wave % 5};
  }
  for (int day = 0; day < 50; day++) {
    struct fees fees = {3 + h % 5, 1 + h % 3, 2 + h % 7, 4 + h % 11, 1200 + h % 100, 5 + h % 13};
    pair_orders(book, 2048 - day % 16, 400 + day % 32, &fees);
    for (int i = 0; i < 2048; i++)
      h = h * 31 + book[i].best + book[i].partner;
  }
  printf("%08x\n", h);
}
