/* What every generated program may use. The functions are in native.c. */
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define BEGIN_C extern "C" {
#define END_C }
#else
#define BEGIN_C
#define END_C
#endif
#define NOINLINE __attribute__((noinline))
#define ARRAY_LENGTH 80

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef u32 (*op_fn)(u32, u32);

BEGIN_C
extern volatile u32 zero;

int run_programs(void);
/* Returns true in a new process, and then false in this one when that has ended. */
int start_program(int seed);
__attribute__((noreturn)) void end_program(u32 checksum);

u32 digest(const u32 array[ARRAY_LENGTH]);
/* Writes and reads the two ends of a buffer, which must therefore exist. */
u32 touch(void *buffer, size_t size, u32 value);
/* Fills a block. The bytes that it still holds when it is freed go into the output. */
void *new_secret(size_t size);
/* Under memcheck, any branch on the first one's result is counted in the output, until the second
 * has made it public again. */
u32 conceal(u32 value);
u32 reveal(u32 value);
END_C

static inline u32 fold(u64 x) {
  return (u32)(x ^ x >> 32);
}

static inline u32 bits(double x) {
  u64 raw;
  memcpy(&raw, &x, sizeof raw);
  return fold(raw);
}
