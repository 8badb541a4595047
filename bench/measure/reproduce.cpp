#include "bench/measure/reproduce.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace trainbench {
namespace {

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

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::string reproducing_command(const Task& task, const Contender& contender, Formation formation,
                                const Settings& settings, bool timed) {
  std::vector<std::string> words{"bench", timed ? "run" : "verify"};
  const auto add = [&](const char* option, const auto& value) {
    words.insert(words.end(), {option, fmt::format("{}", value)});
  };
  add("--backend", contender.label);
  if (task.vectors.empty()) {
    add("--case", spell(task.one));
    add("--seed", settings.seed);
  } else {
    add("--vectors", task.vectors.string());
  }
  add("--threads", formation.threads);
  if (formation.ranks > 1) add("--ranks", formation.ranks);
  if (settings.scaling == Scaling::weak) add("--scaling", "weak");
  if (!settings.launch.launcher.empty()) add("--launcher", shell_line(settings.launch.launcher));
  if (!settings.launch.host_file.empty()) add("--hostfile", settings.launch.host_file);
  if (settings.launch.oversubscribe) words.emplace_back("--oversubscribe");
  if (settings.device != 0) add("--device", settings.device);
  if (settings.timeout_seconds) add("--timeout", *settings.timeout_seconds);
  if (settings.cold_cache && timed) add("--cache", "cold");
  return shell_line(words);
}

}  // namespace trainbench
