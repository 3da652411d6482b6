# An ordinary makefile, which names its compiler and knows nothing of LTO.
CC = gcc
CFLAGS = -O3 -Wall -Werror

app: main.o libsum.a
	$(CC) $(LDFLAGS) -o $@ main.o -L. -lsum

libsum.a: sum.o
	ar rcu $@ $^
	ranlib $@
