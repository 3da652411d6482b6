/* GSL: integrates an eccentric orbit, and the Lorenz system.  usage: orbit STEPS */
#include "common.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <math.h>

static int kepler(double t, const double y[], double slope[], void *unused) {
  double square = y[0] * y[0] + y[1] * y[1], cube = square * sqrt(square);
  (void)t;
  (void)unused;
  slope[0] = y[2];
  slope[1] = y[3];
  slope[2] = -y[0] / cube;
  slope[3] = -y[1] / cube;
  return GSL_SUCCESS;
}

static int lorenz(double t, const double y[], double slope[], void *rho) {
  (void)t;
  slope[0] = 10 * (y[1] - y[0]);
  slope[1] = y[0] * (*(double *)rho - y[2]) - y[1];
  slope[2] = y[0] * y[1] - 8 * y[2] / 3;
  return GSL_SUCCESS;
}

static void integrate(const gsl_odeiv2_system *system, const gsl_odeiv2_step_type *method,
                      double *y, int steps) {
  gsl_odeiv2_driver *driver = gsl_odeiv2_driver_alloc_y_new(system, method, 1e-3, 1e-10, 0);
  double t = 0;
  for (int step = 1; step <= steps; step++)
    if (gsl_odeiv2_driver_apply(driver, &t, step, y) != GSL_SUCCESS)
      die("the integration failed");
  printf("%.4f %.4f\n", y[0], y[1]);
  gsl_odeiv2_driver_free(driver);
}

int main(int argc, char **argv) {
  if (argc != 2)
    die("usage: orbit STEPS");
  double rho = 14, planet[] = {0.4, 0, 0, 2}, weather[] = {1, 1, 1};
  gsl_odeiv2_system orbit = {kepler, NULL, 4, NULL}, flow = {lorenz, NULL, 3, &rho};
  integrate(&orbit, gsl_odeiv2_step_rkf45, planet, atoi(argv[1]));
  integrate(&flow, gsl_odeiv2_step_rk8pd, weather, atoi(argv[1]));
}
