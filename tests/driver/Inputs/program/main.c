/* Fails unless the calls with constants agree with those that hide them. */
unsigned sum(unsigned count, unsigned divisor);

int main(void) {
  volatile unsigned seven = 7, ten = 10;
  for (unsigned n = 0; n < 1000; n++)
    if (sum(n, 7) != sum(n, seven) || sum(n, 10) != sum(n, ten))
      return 1;
  return 0;
}
