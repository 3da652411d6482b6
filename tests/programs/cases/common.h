/* Helpers shared by the cases. */
#include <stdint.h>
#include <stdio.h>
#define NOINLINE __attribute__((noinline))
#define STIR(h, k) (h) = ((h) ^ ((h) >> (7 + (k) % 17))) * (0x9E3779B1u + 2u * (k)) + (k);
#define STIR4(h, k) STIR(h, k) STIR(h, k + 1) STIR(h, k + 2) STIR(h, k + 3)
#define STIR16(h, k) STIR4(h, (k)) STIR4(h, (k + 4)) STIR4(h, (k + 8)) STIR4(h, (k + 12))
#define STIR64(h, k) STIR16(h, (k)) STIR16(h, (k + 16)) STIR16(h, (k + 32)) STIR16(h, (k + 48))
/* A body shaped to pass LLVM's default gates: over 500 instructions, with
   more than 20% of them foldable once `m` is known. Updates `h`. */
#define MODE_HEAVY_BODY(h, m)                                                                      \
  do {                                                                                             \
    uint32_t key_ = (m);                                                                           \
    STIR64(key_, 1);                                                                               \
    STIR64(key_, 70);                                                                              \
    (h) ^= key_;                                                                                   \
    STIR16(h, 200);                                                                                \
  } while (0)
static inline void fill(uint32_t *p, int n, uint32_t s) {
  for (int i = 0; i < n; i++)
    p[i] = s = s * 1664525u + 1013904223u;
}
