/* A bounded load for a memcached on loopback: batches of stores and multi-key fetches in its text
 * protocol. It prints a checksum of the replies, and the requests served in a second.
 *
 * usage: memload PORT-FILE BATCHES SEED LONGEST-VALUE
 * PORT-FILE is the one that the server wrote for MEMCACHED_PORT_FILENAME. */
#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { KEYS = 20000, STORES = 40, FETCHES = 20, KEYS_PER_FETCH = 10, MOST_VALUE_BYTES = 1000 };
enum { MOST_SECONDS = 60 };

static const char last_reply[] = "MN\r\n";
static uint32_t state;

static uint32_t random_below(uint32_t bound) {
  state = state * 1664525 + 1013904223;
  return (state >> 8) % bound;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int connect_to_server(const char *port_file) {
  FILE *in = fopen(port_file, "r");
  int port, server = socket(AF_INET, SOCK_STREAM, 0);
  if (!in || fscanf(in, "TCP INET: %d", &port) != 1)
    return -1;
  fclose(in);
  struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
  return connect(server, (struct sockaddr *)&address, sizeof address) ? -1 : server;
}

/* It ends with a command that does nothing, whose reply marks the end of the others. */
static size_t write_batch(char *batch, uint32_t longest_value) {
  char *to = batch;
  for (int i = 0; i < STORES; i++) {
    uint32_t key = random_below(KEYS), size = 1 + random_below(longest_value);
    to += sprintf(to, "set user:%u 0 0 %u noreply\r\n", key, size);
    memset(to, 'a' + (int)(key % 26), size);
    to = stpcpy(to + size, "\r\n");
  }
  for (int i = 0; i < FETCHES; i++) {
    to = stpcpy(to, "get");
    for (int k = 0; k < KEYS_PER_FETCH; k++)
      to += sprintf(to, " user:%u", random_below(KEYS));
    to = stpcpy(to, "\r\n");
  }
  return (size_t)(stpcpy(to, "mn\r\n") - batch);
}

int main(int argc, char **argv) {
  static char batch[STORES * (MOST_VALUE_BYTES + 64) + FETCHES * KEYS_PER_FETCH * 16],
      reply[FETCHES * KEYS_PER_FETCH * (MOST_VALUE_BYTES + 64)];
  alarm(MOST_SECONDS);
  if (argc != 5 || atoi(argv[4]) < 1 || atoi(argv[4]) > MOST_VALUE_BYTES)
    return 2;
  int server = connect_to_server(argv[1]), batches = atoi(argv[2]);
  state = (uint32_t)atoi(argv[3]);
  uint64_t sum = 0;
  double began = now();
  for (int i = 0; i < batches; i++) {
    size_t size = write_batch(batch, (uint32_t)atoi(argv[4])), got = 0, mark = strlen(last_reply);
    if (write(server, batch, size) != (ssize_t)size)
      return 1;
    while (got < mark || memcmp(reply + got - mark, last_reply, mark) != 0) {
      ssize_t more = read(server, reply + got, sizeof reply - got);
      if (more <= 0)
        return 1;
      got += (size_t)more;
    }
    for (size_t at = 0; at < got; at++)
      sum += (uint64_t)(unsigned char)reply[at] * (at + 1);
  }
  printf("Checksum: %llx\nRequests/s: %.0f\n", (unsigned long long)sum,
         batches * (STORES + FETCHES * KEYS_PER_FETCH) / (now() - began));
  return 0;
}
