#include <string>
#include <vector>
struct District {
  std::vector<int> roads, trips;
  int legs;
};
bool set_option(const std::string &text);
std::vector<float> survey(const std::vector<District> &districts, int roads);
