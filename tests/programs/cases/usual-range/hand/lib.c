/* A copy for a count of six, whose loops are laid out flat. The last few places take the generic
 * code. */
static int least(int a, int b) {
  return a < b ? a : b;
}
static inline __attribute__((always_inline)) int look(const short *height, int at, int ahead,
                                                      const int *effort) {
  int rise[6], worst = 0;
  for (int i = 0; i < ahead; i++)
    rise[i] = height[at + i] - height[at];
  for (int span = ahead; span >= 2; span--)
    for (int from = 0; from + span <= ahead; from++) {
      int climb = 0;
      for (int k = from + 1; k < from + span; k++)
        climb += rise[k] > rise[k - 1] ? rise[k] - rise[k - 1] : 0;
      int cost = climb * effort[span] - from * 3;
      if (cost > worst)
        worst = cost;
    }
  return worst;
}
__attribute__((noinline)) int hardest_stretch(const short *height, int at, int length,
                                              const int *effort) {
  int ahead = least(6, length - at);
  return ahead == 6 ? look(height, at, 6, effort) : look(height, at, ahead, effort);
}
