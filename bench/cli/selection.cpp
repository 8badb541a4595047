#include "bench/cli/selection.h"

#include "workloads/input_error.h"
#include "workloads/suites.h"
#include "workloads/text.h"

namespace trainbench {

void CaseSelection::declare(Options& options) {
  options.value("--suite", "NAME", "A built-in suite; `bench list` names them (default: default)",
                [this](const std::string& names) {
                  for (const std::string_view name : split(names, ','))
                    add_suite(std::string(name));
                });
  options.value("--case", "CASE", "One case, such as gemm:m=64,n=128,k=256 or ppo:3dball",
                [this](const std::string& text) {
                  const CountedCase counted = parse_counted_case(text);
                  add({counted.one, counted.count, true});
                });
}

void CaseSelection::add(Task task) {
  const auto [place, is_new] =
      places_.try_emplace(spell(task.one) + ' ' + task.vectors.string(), tasks_.size());
  if (is_new) {
    tasks_.push_back(std::move(task));
    return;
  }
  tasks_[place->second].count += task.count;
  tasks_[place->second].named |= task.named;
}

const std::vector<Task>& CaseSelection::tasks(const std::string& default_suite) {
  if (tasks_.empty()) add_suite(default_suite);
  return tasks_;
}

void CaseSelection::add_suite(const std::string& name) {
  for (const CountedCase& counted : load_suite(name)) add({counted.one, counted.count});
}

void BackendSelection::declare(Options& options, const std::string& default_list) {
  default_list_ = default_list;
  options.value("--backend", "LIST",
                "Each is NAME[@PLACE][+VARIABLE=VALUE]... (default: " + default_list + ")",
                [this](const std::string& list) { lists_.push_back(list); });
}

std::vector<Contender> BackendSelection::contenders(const Cpu& cpu) const {
  try {
    return select_backends(lists_.empty() ? std::vector{default_list_} : lists_, cpu);
  } catch (const InputError& error) {
    throw InputError(std::string("--backend: ") + error.what());
  }
}

}  // namespace trainbench
