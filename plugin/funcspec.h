/* Marks that steer funcspec-lto from the source. They are empty for a compiler that has no
 * `annotate` attribute, so a program that uses them still builds anywhere.
 *
 *   FUNCSPEC_ALWAYS void blur(float *row, int radius);
 *   void blur(float *row, FUNCSPEC_ALWAYS int radius);
 *   FUNCSPEC_NEVER int equal_in_constant_time(const char *a, const char *b, int size);
 */
#ifndef FUNCSPEC_ANNOTATIONS_H
#define FUNCSPEC_ANNOTATIONS_H

#ifdef __has_attribute
#if __has_attribute(annotate)
#define FUNCSPEC_ANNOTATE(text) __attribute__((annotate(text)))
#define FUNCSPEC_NOINLINE __attribute__((noinline))
#endif
#endif
#ifndef FUNCSPEC_ANNOTATE
#define FUNCSPEC_ANNOTATE(text)
#define FUNCSPEC_NOINLINE
#endif

/* On a function or on one parameter: asks for clones on the constants that reach it. */
#define FUNCSPEC_ALWAYS FUNCSPEC_ANNOTATE("funcspec_always")

/* On a function: it is never cloned and never gains a guard. Nor is it inlined, since its
 * code would then be specialized as part of its caller's. */
#define FUNCSPEC_NEVER FUNCSPEC_ANNOTATE("funcspec_never") FUNCSPEC_NOINLINE

#endif
