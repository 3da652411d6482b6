// The applicants change a little between rounds. A few are refused before the last rule.
#include "../common.h"
#include "loan.h"
int main() {
  uint32_t h = 1;
  std::vector<Applicant> applicants(1000);
  std::vector<int> scores(applicants.size());
  for (Applicant &who : applicants) {
    for (int &value : who)
      value = ((h = h * 1664525u + 1013904223u) >> 8) % 1000;
    who[Age] = 17 + who[Age] % 70;
  }
  for (int round = 0; round < 1000; round++) {
    rate(applicants, scores);
    for (int score : scores)
      h = h * 31 + score;
    applicants[h % 1000][Debt] = (h >> 12) % 1000;
  }
  printf("%08x\n", h);
}
