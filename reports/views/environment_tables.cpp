#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/views/tables.h"
#include "reports/words.h"

namespace trainbench {
namespace {

// "2 threads, peak 170 GFLOP/s (AVX2), memory 30.1 GB/s"
std::string ceiling_text(const Ceiling& ceiling) {
  std::string text = parallelism_text(ceiling.threads, ceiling.ranks);
  if (ceiling.flops_per_second) {
    text +=
        fmt::format(", peak {} GFLOP/s ({})", giga_text(*ceiling.flops_per_second), ceiling.isa);
  }
  if (ceiling.bytes_per_second)
    text += ", memory " + giga_text(*ceiling.bytes_per_second) + " GB/s";
  return text;
}

Table machine_facts(const Run& run) {
  Table table{"Machine"};
  const auto add = [&](const std::string& fact, const std::string& value) {
    if (!value.empty()) table.rows.push_back({{Cell{"Fact", fact}, Cell{"Value", value}}});
  };
  const MachineRecord& machine = run.machine;
  add("Host", machine.host);
  add("CPU",
      fmt::format("{}, {}, {}", machine.cpu, machine.architecture, counted(machine.cores, "core")));
  if (machine.slow_cores) add("Slow cores", std::to_string(*machine.slow_cores));
  if (machine.quota) add("CPU quota", fmt::format("{:g} cores", *machine.quota));
  for (const Ceiling& ceiling : run.ceilings) add("Measured with", ceiling_text(ceiling));
  add("Memory", bytes_text(static_cast<double>(machine.memory_bytes)));
  add("Operating system", machine.os);
  add("Kernel", machine.kernel);
  add("trainbench", run.version);
  add("Run", run.id);
  return table;
}

using Variables = std::map<std::string, std::string>;

Variables variables_from(const BackendRecord& backend, Variables VariableSources::* source) {
  return backend.variable_sources ? (*backend.variable_sources).*source : Variables();
}

// One line for the variables that all back ends have from that source, and one for each other
// group.
void add_variable_lines(const Run& run, Variables VariableSources::* source,
                        const std::string& lead, std::vector<TextLine>& lines) {
  std::size_t running = 0;
  std::map<Variables::value_type, std::vector<std::string>> holders;
  for (const BackendRecord& backend : run.backends) {
    if (!backend.unavailable.empty()) continue;
    ++running;
    for (const auto& variable : variables_from(backend, source)) {
      holders[variable].push_back(backend.name);
    }
  }
  const bool has_models =
      std::ranges::any_of(run.results, [](const Result& row) { return row.model.has_value(); });
  std::map<std::string, Variables> groups;
  for (const auto& [variable, names] : holders) {
    std::string whom =
        names.size() == running ? "" : fmt::format(" for {}", fmt::join(names, ", "));
    if (has_models && source == &VariableSources::harness && tunes_allocator(variable.first)) {
      whom += ", but not in whole models";
    }
    groups[whom].insert(variable);
  }
  for (const auto& [whom, variables] : groups) {
    lines.push_back({fmt::format("{}{}: {}", lead, whom, assignments_text(variables))});
  }
}

Table backend_facts(const Run& run) {
  Table table{"Back ends"};
  for (const BackendRecord& backend : run.backends) {
    if (!backend.unavailable.empty()) continue;
    std::vector<std::string> libraries;
    for (const LibraryRecord& library : backend.libraries) {
      libraries.push_back(library.name + ' ' + library.version);
    }
    std::vector<std::string> settings;
    for (const auto& [name, value] : backend.details.items()) {
      settings.push_back(name + '=' + detail_text(value));
    }
    Variables variables = backend.variables;
    variables.merge(variables_from(backend, &VariableSources::harness));
    variables.merge(variables_from(backend, &VariableSources::launcher));
    for (const auto& [name, value] : variables) settings.push_back(name + '=' + value);
    table.rows.push_back(
        {{backend_cell(backend.name),
          Cell{"Libraries", fmt::format("{}", fmt::join(libraries, ", "))},
          Cell{"Compiler", backend.compiler}, Cell{"Flags", backend.flags, CellStyle::code},
          Cell{"Settings", fmt::format("{}", fmt::join(settings, ", "))},
          number_cell("Start-up", backend.startup_seconds, duration_text)}});
  }
  return table;
}

}  // namespace

TableList environment_tables(const Run& run) { return {machine_facts(run), backend_facts(run)}; }

TableList machine_lines(const Run& run) {
  std::vector<TextLine> lines;
  for (const Ceiling& ceiling : run.ceilings) {
    lines.push_back({run.machine.cpu + ", " + ceiling_text(ceiling)});
  }
  for (const BackendRecord& backend : run.backends) {
    if (backend.device().empty()) continue;
    lines.push_back({fmt::format("{}: {}, started in {}", backend.name, backend.device(),
                                 duration_text(backend.startup_seconds.value_or(0)))});
  }
  add_variable_lines(run, &VariableSources::harness, "Set by bench", lines);
  add_variable_lines(run, &VariableSources::shell, "From the shell", lines);
  add_variable_lines(run, &VariableSources::launcher, "Through the launcher", lines);
  if (run.partial) lines.push_back({"This run was interrupted, and is partial."});
  return paragraph(lines);
}

}  // namespace trainbench
