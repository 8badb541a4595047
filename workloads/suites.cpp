#include "workloads/suites.h"

#include <fmt/format.h>

#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

struct SuiteFile {
  std::string_view name;
  std::string_view text;  // starts with "# description"
};

constexpr SuiteFile suite_files[] = {
#include "suites.inc"
};

}  // namespace

CountedCase parse_counted_case(std::string_view text) {
  constexpr std::string_view marker = " count=";
  const std::size_t at = text.rfind(marker);
  if (at == std::string_view::npos) return {parse_case(text)};
  return {parse_case(text.substr(0, at)), read_size(text.substr(at + marker.size()))};
}

std::string spell(const CountedCase& counted) {
  return spell(counted.one) + (counted.count == 1 ? "" : fmt::format(" count={}", counted.count));
}

std::vector<SuiteSummary> list_suites() {
  std::vector<SuiteSummary> suites;
  for (const SuiteFile& file : suite_files) {
    suites.push_back({std::string(file.name), std::string(split(file.text, '\n')[0].substr(2))});
  }
  return suites;
}

std::vector<CountedCase> load_suite(std::string_view name) {
  std::vector<std::string> names;
  for (const SuiteFile& file : suite_files) {
    names.emplace_back(file.name);
    if (file.name != lower_case(name)) continue;
    std::vector<CountedCase> cases;
    for (const std::string_view line : split(file.text, '\n')) {
      const std::string_view text = split(line, '#')[0];
      if (!text.empty()) cases.push_back(parse_counted_case(text));
    }
    return cases;
  }
  throw InputError(unknown_name("suite", name, names));
}

}  // namespace trainbench
