// ANN: the eight nearest neighbours of points in a 3-D cloud, by a kd-tree.
// usage: neighbours POINTS QUERIES
#include "ANN/ANN.h"
#include "common.h"

constexpr int dimensions = 3, wanted = 8;

static void place(ANNpoint point, uint32_t *seed) {
  for (int axis = 0; axis < dimensions; axis++)
    point[axis] = rnd(seed) / 4294967296.0;
}

int main(int argc, char **argv) {
  if (argc != 3 || atoi(argv[1]) < wanted)
    die("usage: neighbours POINTS QUERIES");
  int count = atoi(argv[1]);
  uint32_t seed = count;
  ANNpointArray cloud = annAllocPts(count, dimensions);
  ANNpoint query = annAllocPt(dimensions);
  ANNidx nearest[wanted];
  ANNdist distances[wanted];
  uint64_t h = 0;

  for (int i = 0; i < count; i++)
    place(cloud[i], &seed);
  ANNkd_tree *tree = new ANNkd_tree(cloud, count, dimensions, 8);
  for (int i = atoi(argv[2]); i > 0; i--) {
    place(query, &seed);
    tree->annkSearch(query, wanted, nearest, distances);
    h = checksum(h, nearest, sizeof nearest);
  }
  report("neighbours", h);
  delete tree;
  annClose();
}
