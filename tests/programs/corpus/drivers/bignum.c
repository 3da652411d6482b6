/* libtommath: modular exponentiation, a factorial in decimal, a square root.
 * usage: bignum ROUNDS */
#include "common.h"
#include "tommath.h"

#define TRY(call) ((call) == MP_OKAY ? (void)0 : die(#call))

static void random_odd(mp_int *x, size_t bytes, uint32_t *seed) {
  unsigned char buffer[256];
  for (size_t i = 0; i < bytes; i++)
    buffer[i] = (unsigned char)rnd(seed);
  buffer[0] |= 0x80;
  buffer[bytes - 1] |= 1;
  TRY(mp_from_ubin(x, buffer, bytes));
}

static void print(const mp_int *x, int radix) {
  static char digits[1 << 16];
  TRY(mp_to_radix(x, digits, sizeof digits, NULL, radix));
  puts(digits);
}

int main(int argc, char **argv) {
  if (argc != 2)
    die("usage: bignum ROUNDS");
  mp_int base, exponent, modulus, result;
  uint32_t seed = 1;
  TRY(mp_init_multi(&base, &exponent, &modulus, &result, NULL));
  for (int i = atoi(argv[1]); i > 0; i--) {
    random_odd(&base, 120, &seed);
    random_odd(&exponent, 128, &seed);
    random_odd(&modulus, 128, &seed);
    TRY(mp_exptmod(&base, &exponent, &modulus, &result));
    print(&result, 16);
  }
  mp_set(&result, 1);
  for (mp_digit i = 2; i <= 2500; i++)
    TRY(mp_mul_d(&result, i, &result));
  print(&result, 10);
  TRY(mp_sqrt(&result, &base));
  print(&base, 10);
  return 0;
}
