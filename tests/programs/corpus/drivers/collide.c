/* libccd: every box against every ball, by GJK, and the depth of each contact by MPR.
 * usage: collide BODIES */
#include "ccd/ccd.h"
#include "common.h"

struct body {
  ccd_vec3_t centre, half; /* a ball's radius is the first half-extent */
};

static void box_support(const void *object, const ccd_vec3_t *direction, ccd_vec3_t *point) {
  const struct body *box = object;
  for (int i = 0; i < 3; i++)
    point->v[i] = box->centre.v[i] + ccdSign(direction->v[i]) * box->half.v[i];
}

static void ball_support(const void *object, const ccd_vec3_t *direction, ccd_vec3_t *point) {
  const struct body *ball = object;
  ccdVec3Copy(point, direction);
  ccdVec3Scale(point, ball->half.v[0] / sqrt(ccdVec3Len2(direction)));
  ccdVec3Add(point, &ball->centre);
}

static void centre_of(const void *object, ccd_vec3_t *centre) {
  ccdVec3Copy(centre, &((const struct body *)object)->centre);
}

static struct body *scatter(size_t count, uint32_t *seed) {
  struct body *bodies = xmalloc(count * sizeof *bodies);
  for (size_t i = 0; i < count; i++)
    for (int axis = 0; axis < 3; axis++) {
      bodies[i].centre.v[axis] = rnd(seed) % 10007 / 2000.0;
      bodies[i].half.v[axis] = 0.5 + rnd(seed) % 1009 / 1000.0;
    }
  return bodies;
}

int main(int argc, char **argv) {
  if (argc != 2)
    die("usage: collide BODIES");
  size_t count = strtoul(argv[1], NULL, 10);
  uint32_t seed = (uint32_t)count + 1;
  struct body *boxes = scatter(count, &seed), *balls = scatter(count, &seed);
  uint64_t h = 0;
  ccd_t ccd;

  CCD_INIT(&ccd);
  ccd.support1 = box_support;
  ccd.support2 = ball_support;
  ccd.center1 = ccd.center2 = centre_of;
  ccd.max_iterations = 100;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < count; j++) {
      ccd_real_t depth;
      ccd_vec3_t direction, position;
      if (ccdGJKIntersect(&boxes[i], &balls[j], &ccd) &&
          !ccdMPRPenetration(&boxes[i], &balls[j], &ccd, &depth, &direction, &position))
        h = checksum(mix(h, j), &depth, sizeof depth);
    }
  report("collide", h);
  return 0;
}
