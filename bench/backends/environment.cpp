#include "bench/backends/environment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/launch/variables.h"
#include "reports/words.h"
#include "system/files.h"
#include "system/host.h"
#include "system/platform.h"

namespace trainbench {
namespace {

// Those that the user has a say on, by giving or unsetting them, are left out.
Environment without_users(Environment variables, const SelectedBackend& backend) {
  std::erase_if(variables, [&](const auto& variable) {
    return backend.variables.contains(variable.first) || backend.unset.contains(variable.first);
  });
  return variables;
}

Environment harness_variables(const SelectedBackend& backend, Parallelism parallelism,
                              const Cpu& cpu) {
  const auto [threads, ranks] = parallelism;
  // Ranks are given cores by their own hosts, whatever this one has.
  const bool has_cores = ranks > 1 || threads <= std::ssize(cpu.allowed);
  Environment variables = backend.entry.environment;
  variables.insert({{"OMP_NUM_THREADS", std::to_string(threads)},
                    {"MKL_NUM_THREADS", std::to_string(threads)},
                    {"OMP_DYNAMIC", "false"},
                    {"OMP_PROC_BIND", has_cores && platform.pins_threads ? "true" : "false"}});
  return without_users(variables, backend);
}

// The start of the name of a folder in TMPDIR that must outlive the worker; mostly none.
std::string cache_prefix(const SelectedBackend& backend) {
  return backend.entry.members.value("cache_prefix", "");
}

// One that the harness sets to the same value is not missed.
void record_removed(const Environment& inherited, SelectedBackend& backend) {
  VariableSources& sources = *backend.record.variable_sources;
  for (const auto& variable :
       without_users(variables_with_role(VariableRole::threads, inherited), backend)) {
    if (std::ranges::count(sources.harness, variable) == 0) sources.removed.insert(variable);
  }
}

std::optional<Finding> removal_note(const SelectedBackend& backend) {
  const Environment& removed = backend.record.variable_sources->removed;
  if (removed.empty()) return std::nullopt;
  return Finding{"variables-removed", Severity::note,
                 "workers do not inherit what could overrule --threads or the pinning: " +
                     assignments_text(removed),
                 fmt::format("to keep one, give it with the back end, as in NAME+{}={}",
                             removed.begin()->first, removed.begin()->second)};
}

std::optional<Finding> allocator_note(const SelectedBackend& backend) {
  std::vector<std::string> names;
  for (const auto& [name, value] : backend.record.variable_sources->harness) {
    if (tunes_allocator(name)) names.push_back(name);
  }
  if (names.empty()) return std::nullopt;
  return Finding{"allocator-tuned", Severity::note,
                 "except in a whole model, bench makes malloc keep freed memory for a framework; "
                 "a program that does not can be much slower than those times",
                 fmt::format("to time it untuned: NAME+unset={}", fmt::join(names, ","))};
}

std::optional<Finding> cache_note(const SelectedBackend& backend) {
  const std::string prefix = cache_prefix(backend);
  if (prefix.empty() || backend.variables.contains("TMPDIR")) return std::nullopt;
  return Finding{"cache-kept", Severity::note,
                 "compiled code is kept for later runs in " +
                     (temporary_root() / (prefix + user_name())).string()};
}

}  // namespace

Environment worker_variables(const SelectedBackend& backend, Parallelism parallelism,
                             const Cpu& cpu) {
  Environment variables = backend.variables;
  variables.merge(harness_variables(backend, parallelism, cpu));
  if (!cache_prefix(backend).empty()) variables.try_emplace("TMPDIR", temporary_root().string());
  return variables;
}

Environment worker_environment(const SelectedBackend& backend, int threads, const Cpu& cpu) {
  return combine_variables(worker_variables(backend, {threads, 1}, cpu), current_environment(),
                           backend.unset);
}

SelectedBackend without_allocator_tuning(SelectedBackend backend) {
  for (const auto& [name, value] : without_users(backend.entry.environment, backend)) {
    if (tunes_allocator(name)) backend.unset.insert(name);
  }
  return backend;
}

void record_variables(SelectedBackend& backend, const Cpu& cpu, const Settings& settings) {
  VariableSources& sources = backend.record.variable_sources.emplace();
  std::map<std::string, std::vector<std::string>> values;
  for (const Parallelism parallelism : settings.parallelisms()) {
    for (const auto& [name, value] : harness_variables(backend, parallelism, cpu)) {
      if (std::ranges::count(values[name], value) == 0) values[name].push_back(value);
    }
  }
  values.erase("TRAINBENCH_VARIANT");  // it only names the back end
  for (const auto& [name, each] : values) {
    sources.harness[name] = fmt::to_string(fmt::join(each, "|"));
  }
  sources.unset.assign(backend.unset.begin(), backend.unset.end());
  record_removed(current_environment(), backend);

  Environment& variables = backend.record.variables = backend.variables;
  variables.merge(without_users(backend.entry.environment, backend));
  for (const auto& variable :
       without_users(variables_with_role(VariableRole::time, current_environment()), backend)) {
    if (variables.insert(variable).second) sources.shell.insert(variable);
  }
}

void record_launcher_variables(const Environment& given, SelectedBackend& backend) {
  record_removed(given, backend);
  VariableSources& sources = *backend.record.variable_sources;
  for (const auto& variable :
       without_users(variables_with_role(VariableRole::time, given), backend)) {
    const bool is_recorded =
        sources.harness.contains(variable.first) || std::ranges::count(sources.shell, variable) > 0;
    if (!is_recorded) sources.launcher.insert(variable);
  }
}

std::vector<Finding> variable_notes(const std::vector<SelectedBackend>& backends, bool is_timed) {
  std::vector<Finding> notes;
  for (const SelectedBackend& backend : backends) {
    if (backend.status != Status::ok) continue;
    for (const std::optional<Finding>& note :
         {removal_note(backend), is_timed ? allocator_note(backend) : std::nullopt,
          cache_note(backend)}) {
      if (!note) continue;
      auto same = std::ranges::find_if(notes, [&](const Finding& earlier) {
        return earlier.message == note->message && earlier.fix == note->fix;
      });
      if (same == notes.end()) same = notes.insert(same, *note);
      same->backends.push_back(backend.label);
    }
  }
  return notes;
}

}  // namespace trainbench
