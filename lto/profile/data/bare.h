/* The few functions of libc that the run-time calls, made of system calls.
 *
 * A program may define those names itself, or redirect them with --wrap: to an allocator with a
 * small arena, a mock that fails outside its test, or code that is instrumented and would enter
 * the run-time again. So where embed.c knows how to call the kernel, it links these in their place,
 * under private names. Each does only what the run-time asks of it, and only mmap and madvise may
 * be called by two threads at once. */
#ifndef FUNCSPEC_PROFILE_BARE_H
#define FUNCSPEC_PROFILE_BARE_H

/* embed.c defines this function. It takes a call's number on x86-64, its number in Linux's generic
 * table, and its arguments, all of 64 bits. */
#define FS_KERNEL_SYMBOL "funcspec.profile.kernel"
enum { FS_KERNEL_NUMBERS = 2, FS_KERNEL_ARGUMENTS = 6 };

#endif
