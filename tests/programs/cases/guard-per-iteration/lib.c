/* The loop reloads its callback and its divisor from a context in each iteration, since the
 * callback might write them. */
struct sketch {
  const unsigned *keys;
  int count;
  unsigned buckets;
  unsigned (*hash)(unsigned);
  unsigned load;
};
static void fill(void *context) {
  struct sketch *sketch = context;
  unsigned load = 0;
  for (int salt = 0; salt < 600; salt++)
    for (int i = 0; i < sketch->count; i++)
      load += sketch->hash(sketch->keys[i] + salt) % sketch->buckets;
  sketch->load = load;
}
void (*volatile step)(void *) = fill;
unsigned load_of(const unsigned *keys, int count, unsigned buckets, unsigned (*hash)(unsigned)) {
  struct sketch halves[2] = {{keys, count / 2, buckets, hash},
                             {keys + count / 2, count / 2, buckets, hash}};
  for (int half = 0; half < 2; half++)
    step(&halves[half]);
  return halves[0].load + halves[1].load;
}
