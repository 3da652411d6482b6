/* What libccd's CMake would generate. */
#define CCD_DOUBLE
