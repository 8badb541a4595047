#pragma once

// The balance-ball task: the rules of ML-Agents' 3DBall, with simple rolling physics. It is all
// inline, because the library that Python workers load links nothing else of the project.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "workloads/random.h"

namespace trainbench::balance_ball {

inline constexpr int revision = 1;

inline constexpr Index observation_floats = 8;
inline constexpr Index action_floats = 2;
inline constexpr Index max_decisions = 1000;
inline constexpr int ticks_per_decision = 5;
inline constexpr double tick_seconds = 0.02;
inline constexpr double half_width = 3;
inline constexpr double degree = std::numbers::pi / 180;

inline constexpr Index plates = 12;
inline constexpr Index buffer_steps = 12'000;
inline constexpr Index epochs = 3;
inline constexpr double discount = 0.99;
inline constexpr double gae_lambda = 0.99;
// The goal is this mean return over the latest episodes.
inline constexpr double goal_return = 95;
inline constexpr Index goal_episodes = 24;

enum class Outcome { goes_on, fell, cut_off };

constexpr double reward_of(Outcome outcome) { return outcome == Outcome::fell ? -1 : 0.1; }

struct Axis {
  double tilt = 0;  // radians
  double position = 0;
  double velocity = 0;
};

// One episode.
struct Plate {
  std::array<Axis, action_floats> axes;
  Index decisions = 0;
  double total_reward = 0;

  static Plate start(Random& random) {
    Plate plate;
    for (Axis& axis : plate.axes) {
      axis.tilt = random.uniform(-10, 10) * degree;
      axis.position = random.uniform(-1.5, 1.5);
    }
    return plate;
  }

  void observe(float* observation) const {
    const auto& [x, z] = axes;
    const double slope_x = std::sin(x.tilt);
    const double slope_z = std::sin(z.tilt);
    const std::array<double, observation_floats> values{
        std::sin(x.tilt / 2),
        std::sin(z.tilt / 2),
        x.position,
        -(x.position * slope_x + z.position * slope_z),
        z.position,
        x.velocity,
        -(x.velocity * slope_x + z.velocity * slope_z),
        z.velocity};
    std::ranges::copy(values, observation);
  }

  Outcome decide(const float* action) {
    constexpr double rolling_gravity = 5.0 / 7 * 9.81;
    constexpr double max_tilt = 29 * degree;
    bool on_plate = true;
    for (Axis& axis : axes) {
      const double turn = 2 * degree * std::clamp(*action++ / 3.0, -1.0, 1.0);
      for (int tick = 0; tick < ticks_per_decision; ++tick) {
        axis.tilt = std::clamp(axis.tilt + turn, -max_tilt, max_tilt);
        axis.velocity += tick_seconds * rolling_gravity * std::sin(axis.tilt);
        axis.position += tick_seconds * axis.velocity;
      }
      // Put this way round, a policy that gives NaN drops the ball and does not keep it for ever.
      on_plate &= std::abs(axis.position) <= half_width;
    }
    Outcome outcome = ++decisions < max_decisions ? Outcome::goes_on : Outcome::cut_off;
    if (!on_plate) outcome = Outcome::fell;
    total_reward += reward_of(outcome);
    return outcome;
  }
};

}  // namespace trainbench::balance_ball
