#include "system/platform.h"

#include <algorithm>
#include <cctype>
#include <fstream>

namespace trainbench {

constinit const Platform platform{
    .name = "windows",
    .program_suffix = ".exe",
    .module_suffix = ".dll",
    .null_device = "NUL",
    .path_separator = ';',
    .library_path_variable = "PATH",
    .python = "python",  // python3 is the Store's advertisement
    .backslash_escapes = false,
    .debugger = "vsjitdebugger -p",
    .debugger_steps =
        "Or in Visual Studio: Debug > Attach to Process (Ctrl+Alt+P), choose the code type "
        "Native,\nselect those processes by their ID, and Attach.\n"};

// As the C runtime splits a command line: backslashes are special only before a quotation mark.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+-./:=@\\_").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::vector<std::string> library_files(const std::string& stem, const std::string& major) {
  const std::string file = stem + (major.empty() ? "" : '.' + major) + ".dll";
  return {file, "lib" + file};
}

std::string nvidia_library(const std::string& stem, int major) {
  if (stem == "cuda") return "nvcuda.dll";
  if (stem == "nvidia-ml") return "nvml.dll";
  return stem + "64_" + std::to_string(major) + ".dll";
}

// Pipes have no place among files here, so the file holds the pipe's name.
std::filesystem::path pipe_address(const std::filesystem::path& pipe) {
  std::string name;
  std::getline(std::ifstream(pipe), name);
  return name;
}

}  // namespace trainbench
