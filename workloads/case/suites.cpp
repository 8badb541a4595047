#include "workloads/case/suites.h"

#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

struct SuiteFile {
  std::string_view name;
  std::string_view text;  // starts with "# description"
};

const SuiteFile suite_files[] = {
#include "suites.inc"
};

std::string_view suite_text(std::string_view name) {
  std::vector<std::string> names;
  for (const SuiteFile& file : suite_files) {
    if (file.name == lower_case(name)) return file.text;
    names.emplace_back(file.name);
  }
  throw InputError(unknown_name("suite", name, names));
}

}  // namespace

std::vector<SuiteSummary> list_suites() {
  std::vector<SuiteSummary> suites;
  for (const SuiteFile& file : suite_files) {
    suites.push_back({std::string(file.name), std::string(split(file.text, '\n')[0].substr(2))});
  }
  return suites;
}

std::vector<CountedCase> load_suite(std::string_view name) {
  std::vector<CountedCase> cases;
  for (const std::string_view line : split(suite_text(name), '\n')) {
    if (const auto counted = parse_list_line(line)) cases.push_back(*counted);
  }
  return cases;
}

bool suite_has_counts(std::string_view name) { return contains(suite_text(name), " count="); }

}  // namespace trainbench
