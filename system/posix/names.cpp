#include <algorithm>
#include <cctype>

#include "system/platform.h"

namespace trainbench {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

std::string nvidia_library(const std::string& stem, int major) {
  return library_files(stem, std::to_string(major)).front();
}

std::filesystem::path pipe_address(const std::filesystem::path& pipe) { return pipe; }

}  // namespace trainbench
