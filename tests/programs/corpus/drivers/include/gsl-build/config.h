/* What GSL's configure script would define, of the little that its ODE solvers use. */
#define HAVE_INLINE 1
#define GSL_COERCE_DBL(x) (x)
#define RETURN_IF_NULL(x)                                                                          \
  if (!(x))                                                                                        \
  return
