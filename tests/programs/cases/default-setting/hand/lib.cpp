// To subtract +0 changes nothing, so with the default the loop over the roads goes. The test is on
// the bits.
#include "../survey.h"
#include <cstdlib>
float relief = 0;
bool set_option(const std::string &text) {
  if (text.compare(0, 7, "relief=") != 0)
    return false;
  relief = strtof(text.c_str() + 7, nullptr);
  return true;
}
static std::vector<int> places(const District &district, int roads) {
  std::vector<int> place;
  place.reserve(district.roads.size());
  for (int road : district.roads)
    place.push_back(road % roads);
  return place;
}
static std::vector<float> count_trips(const std::vector<District> &districts, int roads,
                                      float drop) {
  std::vector<float> traffic(roads, 1.0f);
  for (const District &district : districts) {
    std::vector<int> place = places(district, roads);
    for (size_t trip = 0; trip + district.legs <= district.trips.size(); trip += district.legs) {
      for (int k = 0; k < district.legs; k++)
        traffic[place.at(district.trips[trip + k])] += 1.5f;
      if (__builtin_bit_cast(unsigned, drop) != 0)
        for (size_t k = 0; k < place.size(); k++)
          traffic[place[k]] -= drop;
    }
  }
  return traffic;
}
__attribute__((noinline)) std::vector<float> survey(const std::vector<District> &districts,
                                                    int roads) {
  return count_trips(districts, roads, relief);
}
