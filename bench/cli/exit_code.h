#pragma once

#include <initializer_list>

namespace trainbench::exit_code {

inline constexpr int done = 0;
inline constexpr int slower = 1;
inline constexpr int bad_input = 2;
inline constexpr int bad_row = 3;
inline constexpr int cannot_run = 4;
inline constexpr int undecided = 5;

// The one that is reported when both apply.
constexpr int graver(int one, int other) {
  for (const int code : {bad_input, cannot_run, bad_row, slower, undecided}) {
    if (one == code || other == code) return code;
  }
  return done;
}

}  // namespace trainbench::exit_code
