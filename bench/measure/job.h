#pragma once

#include <filesystem>
#include <optional>

#include "bench/backends/settings.h"
#include "workloads/case/case.h"

namespace trainbench {

// A case that the user selected.
struct SelectedCase {
  Case the_case;
  Index count = 1;
  bool named = false;             // by --case or --model, and not through a suite or a file
  std::filesystem::path vectors;  // the file with its inputs; empty: seeded
  std::string name;               // what the user calls it
  // If set, this is that case in another precision, which only GPUs run unless `on_cpus_too`.
  std::string asked_for;
  bool on_cpus_too = false;
};

// Every key that is known, with its value. Of a user's own keys those are the ones that are spelt.
std::map<std::string, std::string> keys_of(const Case& the_case);

// A case's inputs, on disk for the workers, and what the driver expects back.
struct Job {
  SelectedCase selected;
  Case the_case;  // what the ranks compute for it
  std::filesystem::path folder;
  Expectations expectations;
  std::vector<std::string> notes;  // for its rows
};

// Writes the folder and computes the reference. Throws InputError if the case cannot be checked.
Job make_job(const SelectedCase& selected, const Case& the_case, const Settings& settings,
             const std::filesystem::path& folder);

// Why the case does not fit in memory beside this many worker processes; empty if it does.
std::string why_too_large(const Case& the_case, std::size_t workers);

// Throws InputError if the case was named and there is a reason; others become skipped rows.
void refuse_if_named(const SelectedCase& selected, const std::string& reason);

}  // namespace trainbench
