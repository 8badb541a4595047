#include <fmt/format.h>

#include <algorithm>

#include "bench/backends/manifest.h"
#include "bench/doctor/facts/plain_text.h"
#include "bench/doctor/live/probes.h"
#include "bench/doctor/tables/look_up.h"
#include "workloads/input_error.h"

namespace trainbench::doctor {
namespace {

std::string examining_script() {
  return (own_worker_folder() / "python" / "examine_environment.py").string();
}

// What a process that died said last: its final lines, whole.
std::string last_words(const std::string& errors) {
  const std::string text = plain_text(errors);
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase(lines, "");
  std::string words;
  for (std::size_t at = lines.size() - std::min<std::size_t>(lines.size(), 3); at < lines.size();
       ++at) {
    words += (words.empty() ? ": " : " ") + std::string(lines[at]);
  }
  return words;
}

}  // namespace

std::optional<Python> Prober::python(const std::string& interpreter) const {
  const auto output = ask("python", {interpreter, examining_script()});
  if (!output) facts.failed_probes.push_back({"python", "cannot be started", interpreter});
  const MachineFacts found = published_facts("python", output.value_or(""));
  if (found.pythons.empty()) return std::nullopt;
  Python python = found.pythons.front();
  python.path = interpreter;
  return python;
}

void Prober::import_framework(Python& python, const Names& modules) const {
  Names arguments{*python.path, examining_script()};
  arguments.insert(arguments.end(), modules.begin(), modules.end());
  const CommandResult result = run_command({arguments, environment}, timeout_seconds);
  const MachineFacts found = published_facts("python", plain_text(result.output));
  std::vector<Framework> imported{{.name = modules.front()}};
  if (!found.pythons.empty()) imported = found.pythons.front().frameworks;
  // Each module is published before its import, so the last is the one that ended the process.
  if (!imported.empty() && !imported.back().imported) {
    imported.back().imported = false;
    imported.back().error = result.timed_out
                                ? fmt::format("it gave no answer within {:g} s", timeout_seconds)
                                : "Python " + result.describe() + last_words(result.errors);
  }
  for (Framework& framework : imported) {
    const auto listed = std::ranges::find_if(python.frameworks, [&](const Framework& other) {
      return other.name && framework.name == *other.name;
    });
    if (listed == python.frameworks.end()) continue;
    framework.missing_packages = listed->missing_packages;
    *listed = framework;
  }
}

}  // namespace trainbench::doctor
