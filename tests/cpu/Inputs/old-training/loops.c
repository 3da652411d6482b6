/* Without its weight, the link would inline this. */
int dot(short *to, const short *from, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    to[i] = (short)(to[i] * 3 + (from[i] >> 2));
  for (int i = 0; i < count; i++)
    sum += to[i] * from[i];
  return sum;
}
