#include "../common.h"
uint32_t drive(int);
uint32_t policy(uint32_t h, uint32_t mode) {
  return h * 5 + mode;
}
int main(void) {
  printf("%08x\n", drive(1000));
}
