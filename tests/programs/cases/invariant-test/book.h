enum { LIMIT, MARKET, STOP };
struct order {
  int kind, side, price, size, owner, venue, best, partner;
};
struct fees {
  int taker, maker, away, short_sale, band, lot;
};
void pair_orders(struct order *book, int n, int depth, const struct fees *fees);
