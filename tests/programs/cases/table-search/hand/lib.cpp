// Nothing writes the rules, so the loop over them is laid out and each switch folds. No test is
// needed.
#include "../loan.h"
#include <algorithm>
namespace {
enum Test { Above, Below, Between, HasBits, Exceeds, PerUnit, Refuse };
struct Rule {
  Test test;
  Column column;
  int a, b, points;
};
Rule rules[] = {
    {Refuse, Age, 18, 0, 0},           {Between, Age, 25, 60, 12},
    {Above, Age, 75, 0, -9},           {Above, Income, 300, 0, 8},
    {Above, Income, 600, 0, 11},       {Below, Income, 120, 0, -20},
    {PerUnit, Income, 50, 12, 2},      {Exceeds, Debt, Income, 1, -14},
    {Exceeds, Debt, Savings, 3, -6},   {Below, Debt, 50, 0, 10},
    {Between, Debt, 400, 700, -4},     {Above, Debt, 900, 0, -17},
    {PerUnit, Savings, 100, 6, 3},     {Below, Savings, 30, 0, -8},
    {Exceeds, Savings, Amount, 1, 15}, {Refuse, Income, 4, 0, 0},
    {Above, Years, 100, 0, 5},         {Above, Years, 500, 0, 7},
    {Between, Years, 0, 24, -10},      {PerUnit, Late, 90, 8, -5},
    {Below, Late, 10, 0, 13},          {Exceeds, Late, Years, 2, -12},
    {Exceeds, Amount, Income, 4, -25}, {Exceeds, Amount, Income, 2, -7},
    {Between, Amount, 100, 350, 4},    {Above, Amount, 950, 0, -3},
    {HasBits, Flags, 1, 0, 6},         {HasBits, Flags, 6, 0, 9},
    {HasBits, Flags, 24, 0, -11},      {HasBits, Flags, 96, 0, 2},
    {Below, Age, 21, 0, -5},           {PerUnit, Years, 120, 5, 1},
    {Exceeds, Income, Debt, 5, 16},    {Between, Savings, 200, 800, 3},
    {HasBits, Flags, 384, 0, -2},      {Above, Late, 800, 0, -30},
};
int score(const Applicant &who) {
  int sum = 500;
#pragma clang loop unroll(full)
  for (const Rule &rule : rules) {
    int value = who[rule.column];
    switch (rule.test) {
    case Above:
      sum += value > rule.a ? rule.points : 0;
      break;
    case Below:
      sum += value < rule.a ? rule.points : 0;
      break;
    case Between:
      sum += value >= rule.a && value <= rule.b ? rule.points : 0;
      break;
    case HasBits:
      sum += (value & rule.a) == rule.a ? rule.points : 0;
      break;
    case Exceeds:
      sum += value > who[rule.a] * rule.b ? rule.points : 0;
      break;
    case PerUnit:
      sum += std::min(value / rule.a, rule.b) * rule.points;
      break;
    case Refuse:
      if (value < rule.a)
        return 0;
      break;
    }
  }
  return sum;
}
} // namespace
__attribute__((noinline)) void rate(const std::vector<Applicant> &applicants,
                                    std::vector<int> &scores) {
  for (size_t i = 0; i < applicants.size(); i++)
    scores[i] = score(applicants[i]);
}
