// The long survey runs with the defaults. A short one follows, with the option set.
#include "../../common.h"
#include "../survey.h"
int main() {
  uint32_t h = 1;
  auto pick = [&h](int n) { return int(((h = h * 1664525u + 1013904223u) >> 8) % n); };
  std::vector<District> districts(6);
  for (District &district : districts) {
    int first = pick(1500), roads = 200 + pick(100);
    for (int i = 0; i < roads; i++)
      district.roads.push_back(first + i * 5 + pick(5));
    district.legs = 30 + pick(20);
    for (int i = 0; i < 80 * district.legs; i++)
      district.trips.push_back(pick(roads));
  }
  for (int day = 0; day < 1000; day++) {
    if (day == 1000 - 5)
      set_option("relief=0.125");
    std::vector<float> traffic = survey(districts, 2000 + h % 500);
    for (int i = 0; i < 2000; i += 7)
      h = h * 31 + int(traffic[i] * 16);
  }
  printf("%08x\n", h);
}
