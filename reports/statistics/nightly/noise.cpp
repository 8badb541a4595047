#include "reports/statistics/nightly/noise.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "reports/statistics/statistics.h"

namespace trainbench {
namespace {

// The deviation of one night. A difference far beyond the usual is a step, and is cut down.
double deviation_of_neighbours(const std::vector<Night>& nights) {
  constexpr double cut_at_medians = 4.5;  // three deviations of a normal distribution
  std::vector<double> gaps;
  for (std::size_t i = 1; i < nights.size(); ++i) {
    gaps.push_back(std::abs(nights[i].relative - nights[i - 1].relative));
  }
  if (gaps.empty()) return 0;
  const double largest = cut_at_medians * median(gaps);
  double squares = 0;
  for (const double gap : gaps) squares += std::pow(std::min(gap, largest), 2);
  return std::sqrt(squares / 2 / static_cast<double>(gaps.size()));
}

}  // namespace

double Noise::disturbance(const Night& night) const {
  return error_per_reach * std::max(0.0, night.reach - calm_reach);
}

Noise learn_noise(const std::vector<Night>& nights) {
  std::vector<double> reaches(nights.size());
  std::ranges::transform(nights, reaches.begin(), &Night::reach);
  std::ranges::sort(reaches);
  const double widest_calm = 3 * reaches[reaches.size() / 4] + 0.01;
  const auto is_calm = [&](const Night& night) { return night.reach <= widest_calm; };
  std::vector<Night> calm;
  std::ranges::copy_if(nights, std::back_inserter(calm), is_calm);

  const double middle_reach = reaches[calm.size() / 2];
  // The calm deviation covers nights up to about this reach.
  Noise noise{.calm_reach = std::min(2 * middle_reach, 0.8 * widest_calm)};
  // Runs never agree better than one run knows its own time. That floor is worth a few nights.
  constexpr double least_deviation = 0.005;
  constexpr double nights_of_floor = 6;
  noise.calm_deviation =
      std::max({deviation_of_neighbours(calm), middle_reach / 2, least_deviation});
  noise.degrees_of_freedom = nights_of_floor + 0.6 * static_cast<double>(calm.size() - 1);

  // Until disturbed nights show otherwise, one is taken to be off by twice its interval's reach.
  double count = 2;
  double squares = count * 2 * 2;
  double calm_level = calm.front().relative;
  for (const Night& night : nights) {
    if (is_calm(night)) {
      calm_level = night.relative;
      continue;
    }
    const double error = std::abs(night.relative - calm_level) / (night.reach - noise.calm_reach);
    squares += std::pow(std::min(error, 4.0), 2);
    ++count;
  }
  noise.error_per_reach = std::sqrt(squares / count);
  return noise;
}

}  // namespace trainbench
