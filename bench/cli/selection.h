#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/cli/options.h"
#include "bench/measure/contender.h"
#include "bench/measure/job.h"

namespace trainbench {

// The cases that the options choose, in the order given. Equal ones merge, and their counts add.
class CaseSelection {
 public:
  void declare(Options& options);
  void add(Task task);

  bool is_empty() const { return tasks_.empty(); }
  // The suite's if nothing was chosen.
  const std::vector<Task>& tasks(const std::string& default_suite = "default");

 private:
  void add_suite(const std::string& name);

  std::vector<Task> tasks_;
  std::map<std::string, std::size_t> places_;
};

class BackendSelection {
 public:
  void declare(Options& options, const std::string& default_list = "all");
  bool is_empty() const { return lists_.empty(); }
  std::vector<Contender> contenders(const Cpu& cpu) const;

 private:
  std::string default_list_;
  std::vector<std::string> lists_;
};

}  // namespace trainbench
