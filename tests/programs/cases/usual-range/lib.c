/* A walker looks at the next six heights, or at fewer near the end of the trail. The count is
 * nearly always six. */
static int least(int a, int b) {
  return a < b ? a : b;
}
__attribute__((noinline)) int hardest_stretch(const short *height, int at, int length,
                                              const int *effort) {
  int ahead = least(6, length - at), rise[6], worst = 0;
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
