#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trainbench {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
// The parts between separators, trimmed; empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);
// The start of a user's text, short enough for a message.
std::string excerpt(std::string_view text);

}  // namespace trainbench
