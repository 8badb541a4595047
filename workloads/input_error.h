#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace trainbench {

// Something that the user gave is unusable. The message names it; the exit code is 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Ends a sentence: "; did you mean 'quick'?", or "." if nothing is near.
std::string did_you_mean(std::string_view given, const std::vector<std::string>& valid);

// "unknown suite 'quik'; did you mean 'quick'? Valid: ..."
std::string unknown_name(std::string_view kind, std::string_view given,
                         const std::vector<std::string>& valid);

}  // namespace trainbench
