#pragma once

#include <filesystem>
#include <optional>

#include "bench/measure/settings.h"
#include "workloads/case.h"

namespace trainbench {

// A case that the user selected.
struct Task {
  Case one;
  Index count = 1;
  bool named = false;             // by --case, and not through a suite or a file
  std::filesystem::path vectors;  // the file with its inputs; empty: seeded
  std::string name;               // what the user calls it
};

// A case's inputs, on disk for the workers, and what the driver expects back.
class Job {
 public:
  // `one` is what the ranks compute for the task. Computes the reference. Throws InputError if the
  // case cannot be checked.
  Job(Task task, Case one, const Settings& settings, std::filesystem::path folder);

  const Task& task() const { return task_; }
  const Case& one() const { return one_; }
  const std::filesystem::path& folder() const { return folder_; }
  const Expectations& expectations() const { return expectations_; }

 private:
  Task task_;
  Case one_;
  std::filesystem::path folder_;
  Expectations expectations_;
};

// Why the case does not fit in memory beside this many worker processes; empty if it does.
std::string why_too_large(const Case& one, std::size_t workers);

// Throws InputError if the task was named and there is a reason; others become skipped rows.
void refuse_if_named(const Task& task, const std::string& reason);

}  // namespace trainbench
