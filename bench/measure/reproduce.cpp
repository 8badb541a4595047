#include "bench/measure/reproduce.h"

#include <fmt/format.h>

#include <cctype>

#include "system/platform.h"
#include "workloads/input_error.h"

namespace trainbench {

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::vector<std::string> shell_words(const std::string& line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const bool separates = quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (separates) continue;
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else {
      const bool escapes = platform.backslash_escapes && letter == '\\' && quote != '\'';
      words.back() += escapes && at + 1 < line.size() ? line[++at] : letter;
    }
  }
  if (quote != 0) throw InputError(fmt::format("a {} is not closed", quote));
  return words;
}

void add_settings(std::vector<std::string>& words, Parallelism parallelism,
                  const Settings& settings) {
  const auto add = [&](const char* option, const auto& value) {
    words.insert(words.end(), {option, fmt::format("{}", value)});
  };
  add("--threads", parallelism.threads);
  if (parallelism.ranks > 1) add("--ranks", parallelism.ranks);
  if (settings.scaling == Scaling::weak) add("--scaling", "weak");
  if (!settings.launch.launcher.empty()) add("--launcher", shell_line(settings.launch.launcher));
  if (!settings.launch.host_file.empty()) add("--hostfile", settings.launch.host_file);
  if (settings.launch.oversubscribe) words.emplace_back("--oversubscribe");
  if (settings.device != 0) add("--device", settings.device);
  if (settings.timeout_seconds) add("--timeout", *settings.timeout_seconds);
}

std::string reproducing_command(const SelectedCase& selected, const SelectedBackend& backend,
                                Parallelism parallelism, const Settings& settings, bool timed) {
  std::vector<std::string> words{"bench", timed ? "run" : "verify", "--backend", backend.label};
  if (selected.vectors.empty()) {
    const auto [option, text] = selecting_option(selected.the_case);
    words.insert(words.end(), {option, text, "--seed", std::to_string(settings.seed)});
  } else {
    words.insert(words.end(), {"--vectors", selected.vectors.string()});
  }
  add_settings(words, parallelism, settings);
  if (settings.cold_cache && timed) words.insert(words.end(), {"--cache", "cold"});
  return shell_line(words);
}

}  // namespace trainbench
